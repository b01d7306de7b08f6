package incident

import (
	"cmp"
	"strings"
	"time"

	"github.com/klogparse/klogparse/trace"
)

// This file describes one slow trace, and finds the call beside it that probably held it up.

// A causedTrace is a trace and its probable cause, which is nil for most.
type causedTrace struct{ trace, cause *traceHead }

// maxCalls is how many traces are searched for the one that held a request.
const maxCalls = 32

// recentCalls are the latest traces that are no requests, in the order of the log.
type recentCalls struct {
	calls []*traceHead
	// room has the calls, each in the place of the one that was maxCalls before it.
	room  *[maxCalls]traceHead
	added int
	// latestStarts has, for each call, the latest second in which it or any before it began.
	latestStarts []int64
}

func (r *recentCalls) add(call *traceHead) {
	if r.room == nil {
		r.room = new([maxCalls]traceHead)
	}
	place := &r.room[r.added%maxCalls]
	*place = *call
	r.added++
	latest := call.start.Unix()
	if n := len(r.calls); n > 0 {
		latest = max(latest, r.latestStarts[n-1])
	}
	r.calls, r.latestStarts = append(r.calls, place), append(r.latestStarts, latest)
	if len(r.calls) > maxCalls {
		r.calls, r.latestStarts = r.calls[1:], r.latestStarts[1:]
	}
}

// during returns the calls that may have run within a request. Most are long over when it begins.
func (r *recentCalls) during(request *traceHead) []*traceHead {
	earliest := request.start.Unix() - 1 // which allows for the rounding of clocks
	first := len(r.calls)
	for first > 0 && r.latestStarts[first-1] >= earliest {
		first--
	}
	return r.calls[first:]
}

// withCause looks among the calls for the one that probably held a request.
// Up to Kubernetes 1.25 such a call is a trace of its own with no request id, logged just before the request's:
//
//	Trace[1]: "Call validating webhook" webhook:a.example.com,resource:/v1, Resource=pods,... (total time: 1001ms):
//	Trace[2]: "Create" url:/api/v1/namespaces/a/pods,... (total time: 1003ms):
func withCause(request *traceHead, calls []*traceHead) causedTrace {
	if !request.lacksCause || len(calls) == 0 {
		return causedTrace{trace: request}
	}
	var found *traceHead
	for _, call := range calls {
		if !fillsMostOf(call, request) || !isFor(call, request.resource) {
			continue
		}
		if found != nil && found.webhook != call.webhook {
			return causedTrace{trace: request} // it could be either
		}
		if found == nil || call.rec.Pos.Offset > found.rec.Pos.Offset {
			found = call
		}
	}
	return causedTrace{request, found}
}

// clockRounding is how far the clocks of two traces can disagree, since they are cut to whole milliseconds.
const clockRounding = 2 * time.Millisecond

// fillsMostOf reports whether call ran during request, for half of its time or more.
func fillsMostOf(call, request *traceHead) bool {
	if call.total < request.total/2 || call.rec.Stream != request.rec.Stream {
		return false
	}
	if call.rec.Pos.Offset >= request.rec.Pos.Offset {
		return false // only an earlier record counts
	}
	return !call.start.Before(request.start.Add(-clockRounding)) && !call.end.After(request.end.Add(clockRounding))
}

// isFor reports whether a call names the resource: a webhook's as "Resource=pods", and etcd's as "key:/pods/a/web".
func isFor(call *traceHead, resource string) bool {
	if kind, ok := strings.CutSuffix(call.resource, resource); ok && strings.HasSuffix(kind, "Resource=") {
		return true
	}
	return call.key != "" && strings.Contains(call.key, "/"+resource+"/")
}

// A savedTrace is a causedTrace that stays valid when the heads are gone. If it has no cause, that is the zero value.
type savedTrace struct{ trace, cause traceSource }

func (t causedTrace) save() savedTrace {
	saved := savedTrace{trace: t.trace.traceSource}
	if t.cause != nil {
		saved.cause = t.cause.traceSource
	}
	return saved
}

func (t *savedTrace) hasCause() bool { return t.cause.tree != nil || t.cause.rec.Text != "" }

// detach makes t share no memory with the input, and returns it.
func (t *savedTrace) detach() *savedTrace {
	t.trace.detach()
	t.cause.detach()
	return t
}

// holder returns what held the request: by the call that was traced beside it, or else by its own steps.
func (t causedTrace) holder() holder {
	by := cmp.Or(t.cause, t.trace).holder
	return holder{trace.Class(by.Class), trace.StoragePart(by.Part), by.Webhook}.ifBackend()
}

func (t *savedTrace) slow() SlowTrace {
	whole := t.trace.whole()
	slow := SlowTrace{Trace: *whole, Breakdown: whole.Breakdown()}
	if t.hasCause() {
		slow.ProbableCause = t.cause.whole()
	}
	if r, isRequest := whole.Request(); isRequest {
		slow.Request, slow.Resource = new(r), joinResource(cmp.Or(r.Resource, r.URL), r.Subresource)
	}
	return slow
}

// describe completes a finding that is about t.
func (t *savedTrace) describe(f *Finding) {
	f.Slow = new(t.slow())
	if !t.hasCause() {
		f.Evidence = evidence(t.trace.rec.Pos)
	} else {
		f.Evidence = evidence(t.trace.rec.Pos, t.cause.rec.Pos)
	}
}

// joinResource returns what a request was for, such as pods or pods/status.
func joinResource(resource, subresource string) string {
	if subresource == "" {
		return resource
	}
	return resource + "/" + subresource
}
