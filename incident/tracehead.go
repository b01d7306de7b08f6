package incident

import (
	"cmp"
	"strings"
	"time"

	"github.com/klogparse/klogparse/internal/ascii"
	"github.com/klogparse/klogparse/internal/stall"
	"github.com/klogparse/klogparse/klog"
	"github.com/klogparse/klogparse/trace"
)

// A traceHead is what stalls, spells and the choice of the slowest need to know of a trace. A long log has tens of
// thousands of traces and its report shows few, so the tree of steps is built only once a finding asks for it.
type traceHead struct {
	// number is its place among the traces of the log, from 1.
	number     int
	start, end time.Time
	total      time.Duration
	role       traceRole
	holder     stall.Holder

	// lacksCause is set for a request whose own lines do not say where half of its time went.
	lacksCause bool
	// resource is that of a request, such as pods. For any other trace it is the field of that name.
	resource string
	// storageKey and webhook are the fields "key" and "webhook" of a trace that is no request.
	storageKey, webhook string

	traceSource
}

// A traceRole says how a trace is counted.
type traceRole uint8

const (
	otherOperation traceRole = iota
	// A backendCall is one to storage or a webhook.
	backendCall
	// A longRunningRequest, such as a watch, lasts as long as its client likes.
	longRunningRequest
	boundedRequest
)

// A countedTrace is the head of a trace, and what else follows from the trace alone and is needed only at once.
type countedTrace struct {
	traceHead
	// These are set for a bounded request. bucket is that of its total in a sketch.
	what   requestKey
	client clientKey
	bucket int
}

// read fills in r, which is the zero value, but for its number. If t is only lent by a trace.Skimmer, rec is its record,
// and otherwise nil.
func (r *countedTrace) read(t *trace.Trace, rec *klog.Record) {
	h := &r.traceHead
	h.start, h.end, h.total = t.Start, t.End(), t.Total
	if rec != nil {
		h.rec, h.sharesBlock = *rec, true
	} else {
		h.rec.Stream, h.rec.Pos, h.tree = t.Stream, t.Pos, t
	}
	own := t.Breakdown()
	h.holder = stall.Holder{Class: string(own.Dominant()), Part: string(own.StoragePart), Webhook: own.WebhookName}

	request, isRequest := t.Request()
	if !isRequest {
		h.resource, h.storageKey, h.webhook = t.Fields.Get("resource"), t.Fields.Get("key"), t.Fields.Get("webhook")
		h.role = otherOperation
		if t.IsBackendCall() {
			h.role = backendCall
		}
		return
	}
	h.resource = request.Resource
	h.lacksCause = len(t.Nested) == 0 && own.Other+own.Unaccounted >= t.Total/2 && !t.Start.IsZero()
	if request.LongRunning() {
		h.role = longRunningRequest
		return
	}
	h.role, r.bucket = boundedRequest, bucketOf(float64(t.Total))
	r.what = requestKey{request.Verb, cmp.Or(request.Resource, request.URL), request.Subresource}
	// A user agent reads "kubelet/v1.29.4 (linux/amd64)".
	program, _, _ := ascii.CutByte(request.UserAgent, '/')
	r.client = clientKey(cmp.Or(program, request.Client))
}

func (h *traceHead) canBeInStall() bool {
	if h.start.IsZero() || h.total <= 0 {
		return false
	}
	return h.role == boundedRequest || h.role == backendCall
}

// detach makes h share no memory with the input.
func (h *traceHead) detach() {
	if !h.sharesBlock {
		return
	}
	h.traceSource.detach()
	for _, text := range [...]*string{&h.resource, &h.storageKey, &h.webhook, &h.holder.Webhook} {
		*text = strings.Clone(*text)
	}
}
