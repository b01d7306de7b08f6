package main

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"golang.org/x/exp/stats"

	"github.com/klogparse/klogparse/klog"
	"github.com/klogparse/klogparse/phases"
	"github.com/klogparse/klogparse/trace"
)

// slowest returns the traces that pass the test, the longest first.
func (w *writer) slowest(test func(r trace.Request, isRequest bool) bool) []*trace.Trace {
	var traces []*trace.Trace
	for i := range w.traces {
		if test(w.traces[i].Request()) {
			traces = append(traces, &w.traces[i])
		}
	}
	slices.SortStableFunc(traces, func(a, b *trace.Trace) int { return cmp.Compare(b.Total, a.Total) })
	return traces
}

func (w *writer) slowRequests() *section {
	requests := w.slowest(func(r trace.Request, ok bool) bool { return ok && !r.LongRunning() })
	s := fill(&section{Title: "Slowest requests", Folded: true}, w.top, requests, w.describeTrace)
	if len(requests) == 0 {
		s.note(w.whyNoTraces())
		return s
	}
	s.note("Traces are a sample of slow calls only (500 ms or more), so these figures say nothing of the rest.")
	if len(requests) == 1 {
		w.conclude(warn, "1 slow request, of %s", duration(requests[0].Total))
	} else if len(w.stalls) == 0 {
		w.conclude(warn, "%s; the slowest took %s", count(len(requests), "slow request"), duration(requests[0].Total))
	}
	if len(requests) > 1 {
		s.Table = &table{Head: []string{"by request, and by client", "count", "median", "p99"}}
		w.addRows(s.Table, requests, func(r trace.Request) string { return r.Verb + " " + resource(r) })
		w.addRows(s.Table, requests, func(r trace.Request) string { return "from " + client(r) })
	}
	return s
}

// whyNoTraces keeps a log with no traces from passing for one in which nothing was slow.
func (w *writer) whyNoTraces() string {
	note := ""
	for _, r := range w.runs {
		var minor int
		_, err := fmt.Sscanf(r.Version, "v1.%d", &minor)
		switch {
		case r.Component != phases.APIServer || r.Outcome == phases.Failed || r.Outcome == phases.Incomplete && r.Serving.IsZero():
		case err == nil && minor >= 31 && !w.verbose:
			return "Whether any request was slow is unknown: from Kubernetes 1.31 traces need -v=2 or higher."
		case err != nil && !w.verbose:
			note = "No slow request was traced. From Kubernetes 1.31 that needs -v=2; the log states no version."
		case note == "":
			note = "No slow request was traced; only calls of 500 ms or more are."
		}
	}
	return note
}

// slowOperations lists the traces that are no requests. The text shows them only if there is no request to show.
func (w *writer) slowOperations() *section {
	s := &section{Title: "Other slow operations", Folded: true}
	others := w.slowest(func(r trace.Request, ok bool) bool { return !ok || r.LongRunning() })
	if len(others) == len(w.traces) && len(others) > 0 {
		w.conclude(neutral, "%s; the longest took %s", count(len(others), "traced operation"), duration(others[0].Total))
	} else if !w.forPage && len(others) > 0 && w.top < len(w.traces) {
		return s
	}
	return fill(s, w.top, others, w.describeTrace)
}

func (w *writer) addRows(t *table, requests []*trace.Trace, key func(trace.Request) string) {
	name := func(t *trace.Trace) string { r, _ := t.Request(); return key(r) }
	groups := largestFirst(groupBy(requests, name))
	for _, group := range groups[:min(len(groups), w.top, max(15, w.width/10))] {
		totals := make([]float64, len(group))
		for i, t := range group {
			totals[i] = float64(t.Total)
		}
		q := stats.Quantiles(totals, 0.5, 0.99)
		t.Rows = append(t.Rows, []string{w.clip(name(group[0])), strconv.Itoa(len(group)), duration(time.Duration(q[0])), duration(time.Duration(q[1]))})
	}
}

func resource(r trace.Request) string {
	return strings.TrimSuffix(cmp.Or(r.Resource, r.URL)+"/"+r.Subresource, "/")
}

// client returns the program in a user agent, or else the address.
func client(r trace.Request) string {
	program, _, _ := strings.Cut(r.UserAgent, "/")
	return cmp.Or(program, r.Client, "an unknown client")
}

func (w *writer) traceName(t *trace.Trace) string {
	if r, ok := t.Request(); ok {
		object := strings.Trim(r.Namespace+"/"+r.Name, "/")
		if r.Name == "" && object != "" {
			object = "in " + object
		}
		return w.clip(r.Verb + " " + resource(r) + " " + object)
	}
	subject := cmp.Or(t.Fields.Get("webhook"), t.Fields.Get("key"), t.Fields.Get("name"), t.Fields.Get("type"))
	return w.clip(cmp.Or(t.Name, "a trace with no first line") + " " + subject)
}

// shares returns the parts of a breakdown that have any time, in the order in which a request passes them.
func shares(b trace.Breakdown) []bar {
	return slices.DeleteFunc([]bar{
		{Class: "webhook", Length: b.Webhook}, {Class: "storage", Length: b.Storage}, {Class: "response", Length: b.Response},
		{Class: "other", Length: b.Other}, {Class: "unaccounted", Length: b.Unaccounted},
	}, func(part bar) bool { return part.Length == 0 })
}

func (w *writer) describeTrace(t *trace.Trace) *finding {
	text, b := duration(t.Total)+"  "+w.traceName(t), t.Breakdown()
	at := []klog.Position{t.Pos}
	var parts []string
	for _, part := range shares(b) {
		if percent := 100 * part.Length.Seconds() / t.Total.Seconds(); percent >= 10 {
			parts = append(parts, fmt.Sprintf("%.0f%% %s", percent, part.Class))
		}
	}
	if len(parts) > 0 {
		text += ": " + strings.Join(parts, ", ")
	}
	if b.Inferred {
		text += " (inferred)"
	}
	if inner := w.innerTrace(t, b); inner != nil {
		text += "; probably " + w.clip(cmp.Or(inner.Fields.Get("webhook"), inner.Name))
		at = append(at, inner.Pos)
	}
	if t.Truncated {
		text += " (trace cut short)"
	}
	f := w.finding(neutral, text, at...)
	if w.forPage {
		f.Chart, f.Details = w.waterfall(t), w.traceDetails(t)
		if r, ok := t.Request(); ok && !r.LongRunning() {
			f.Marks = []mark{{"slow requests", cmp.Or(string(b.Dominant()), "unaccounted"), text, t.Start, t.End()}}
		}
	}
	return f
}

// innerTrace returns the webhook or etcd call that probably made a request slow whose own steps do not tell.
// Up to Kubernetes 1.25 such a call is a trace of its own with no request id, logged just before the request's.
func (w *writer) innerTrace(t *trace.Trace, b trace.Breakdown) *trace.Trace {
	const lookBack, rounding = 32, 2 * time.Millisecond
	r, isRequest := t.Request()
	if !isRequest || len(t.Nested) > 0 || t.Start.IsZero() || b.Other+b.Unaccounted < t.Total/2 {
		return nil
	}
	at, _ := slices.BinarySearchFunc(w.traces, t.Pos.Offset, func(o trace.Trace, offset int64) int { return cmp.Compare(o.Pos.Offset, offset) })
	var found *trace.Trace
	for i := at - 1; i >= max(0, at-lookBack); i-- {
		o := &w.traces[i]
		if o.Stream != t.Stream || o.Total < t.Total/2 || o.Start.Before(t.Start.Add(-rounding)) || o.End().After(t.End().Add(rounding)) {
			continue
		}
		sameResource := strings.HasSuffix(o.Fields.Get("resource"), "Resource="+r.Resource) || strings.Contains(o.Fields.Get("key"), "/"+r.Resource+"/")
		if !sameResource {
			continue
		}
		if found != nil && found.Fields.Get("webhook") != o.Fields.Get("webhook") {
			return nil // it could be either
		}
		found = cmp.Or(found, o)
	}
	return found
}
