package trace

import (
	"time"

	"github.com/klogparse/klogparse/internal/stall"
)

// A Stall is two or more requests that were held up by the same thing, as shown by their being released together.
type Stall struct {
	_ [0]func()

	// Start is when the first of the requests started.
	Start time.Time `json:"start"`
	// End is when the last of them ended.
	End time.Time `json:"end"`
	// Traces are the requests, as ascending indexes into the slice given to [Stalls].
	Traces []int `json:"traces"`
	// Evidence are the storage and webhook traces that ended with the requests, indexed likewise.
	// From Kubernetes 1.26 those are nested in the requests instead.
	Evidence []int `json:"evidence,omitempty"`
	// HeldBy is [Storage], [Webhook] or [Response] if the requests and the evidence mostly agree on it, and else zero.
	HeldBy Class `json:"held_by,omitzero"`
	// StoragePart is set if HeldBy is [Storage] and the traces that name a part mostly agree on it.
	StoragePart StoragePart `json:"storage_part,omitzero"`
	// WebhookName is set if HeldBy is [Webhook] and the traces that name a webhook mostly agree on it.
	WebhookName string `json:"webhook_name,omitzero"`
	// Stream is that of the traces.
	Stream string `json:"stream,omitzero"`
}

// StallOptions tune [Stalls] and [StallFinder]. A nil *StallOptions is the zero value.
type StallOptions struct {
	_ [0]func()

	// Window is how soon after the first of them the requests of a stall must end. Zero or less means 100 ms.
	Window time.Duration
}

func (o *StallOptions) window() time.Duration {
	if o == nil {
		return 0
	}
	return o.Window
}

// Stalls returns the stalls among traces, ordered by their ends, in O(n log n) time.
//
// Overlap alone proves nothing on a busy server. A stall is the requests of one stream that were under way when the
// first of them ended, and ended within the window after it. Long-running requests take no part.
func Stalls(traces []Trace, opts *StallOptions) []Stall {
	streams := map[string][]stall.Member[*Trace]{}
	for i := range traces {
		t := &traces[i]
		if m, ok := memberOf(t, i); ok {
			streams[t.Stream] = append(streams[t.Stream], m)
		}
	}
	var found []stall.Stall[*Trace]
	for stream, members := range streams {
		found = append(found, stall.Among(stream, members, opts.window())...)
	}
	stall.Sort(found)
	var stalls []Stall
	for i := range found {
		stalls = append(stalls, stallOf(&found[i]))
	}
	return stalls
}

// memberOf returns t as the member of a stall, or false if it can take no part in one.
func memberOf(t *Trace, index int) (stall.Member[*Trace], bool) {
	r, isRequest := requestOf(t)
	m := stall.Member[*Trace]{Trace: t, Start: t.Start, End: t.End(), IsRequest: isRequest, Index: index}
	switch {
	case t.Start.IsZero() || t.Total <= 0:
		return m, false
	case isRequest:
		return m, !r.LongRunning()
	}
	return m, t.IsBackendCall()
}

func stallOf(found *stall.Stall[*Trace]) Stall {
	holder := found.HeldBy(func(t **Trace) stall.Holder {
		b := breakdownOf(*t)
		return stall.Holder{Class: string(b.Dominant()), Part: string(b.StoragePart), Webhook: b.WebhookName}
	})
	return Stall{
		Start: found.Start, End: found.End, Stream: found.Stream,
		Traces: indexesOf(found.Requests), Evidence: indexesOf(found.Calls),
		HeldBy: Class(holder.Class), StoragePart: StoragePart(holder.Part), WebhookName: holder.Webhook,
	}
}

func indexesOf(members []stall.Member[*Trace]) []int {
	var indexes []int
	for _, m := range stall.ByIndex(members) {
		indexes = append(indexes, m.Index)
	}
	return indexes
}
