package incident

import (
	"cmp"
	"strings"
	"time"

	"github.com/klogparse/klogparse/trace"
)

// This file finds the call beside a slow request that probably held it up.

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
	if before, ok := strings.CutSuffix(call.resource, resource); ok && strings.HasSuffix(before, "Resource=") {
		return true
	}
	return call.storageKey != "" && strings.Contains(call.storageKey, "/"+resource+"/")
}

// holder returns what held the request: by the call that was traced beside it, or else by its own steps.
func (t causedTrace) holder() holder {
	by := cmp.Or(t.cause, t.trace).holder
	return holder{trace.Class(by.Class), trace.StoragePart(by.Part), by.Webhook}.ifBackend()
}
