package main

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"time"

	"github.com/klogparse/klogparse/klog"
	"github.com/klogparse/klogparse/trace"
)

var holders = map[trace.Class]string{trace.Storage: "storage (etcd)", trace.Webhook: "a webhook", trace.Response: "writing responses"}

func (w *writer) stallList() *section {
	w.concludeStalls()
	stalls := slices.Clone(w.stalls)
	if len(stalls) > w.top || w.forPage {
		slices.SortStableFunc(stalls, func(a, b trace.Stall) int { return cmp.Compare(len(b.Traces), len(a.Traces)) })
	}
	return fill(&section{Title: "Stalls: slow requests that were released together", Folded: true}, w.top, stalls, w.describeStall)
}

func (w *writer) concludeStalls() {
	if len(w.stalls) == 0 {
		return
	}
	var sizes []int
	var longest time.Duration
	for _, s := range w.stalls {
		sizes, longest = append(sizes, len(s.Traces)), max(longest, s.End.Sub(s.Start))
	}
	size := strconv.Itoa(slices.Min(sizes))
	if slices.Max(sizes) > slices.Min(sizes) {
		size += " to " + strconv.Itoa(slices.Max(sizes))
	}
	text := fmt.Sprintf("%s of %s requests", count(len(sizes), "stall"), size)
	if len(sizes) > 1 {
		text += " each"
	}
	most := largestFirst(groupBy(w.stalls, func(s trace.Stall) trace.Class { return s.HeldBy }))[0]
	if holder := holders[most[0].HeldBy]; holder != "" && len(most) == len(w.stalls) {
		text += ", held by " + holder
	} else if holder != "" {
		text += fmt.Sprintf(", %d of them held by %s", len(most), holder)
	}
	w.conclude(warn, "%s; the longest took %s", text, duration(longest))
}

func (w *writer) describeStall(s trace.Stall) *finding {
	what := fmt.Sprintf("%s waited up to %s", count(len(s.Traces), "request"), duration(s.End.Sub(s.Start)))
	if holder := holders[s.HeldBy]; holder != "" {
		what += " for " + w.holderName(s, holder)
	}
	var at []klog.Position
	for _, i := range slices.Concat(s.Traces, s.Evidence) {
		at = append(at, w.traces[i].Pos)
	}
	f := w.finding(warn, w.clock(s.End)+"  "+what, at...)
	f.Marks = []mark{{"stalls", cmp.Or(string(s.HeldBy), "other"), what, s.Start, s.End}}
	if w.forPage {
		f.Chart = &chart{Total: s.End.Sub(s.Start)}
		for _, i := range s.Traces[:min(len(s.Traces), 12)] {
			t := &w.traces[i]
			f.Chart.Bars = append(f.Chart.Bars, bar{
				Label: w.traceName(t), Value: duration(t.Total), From: t.Start.Sub(s.Start), Length: t.Total, Class: f.Marks[0].Class,
			})
		}
	}
	return f
}

// holderName names the webhook that held a stall up, if its traces name just one.
func (w *writer) holderName(s trace.Stall, otherwise string) string {
	var names []string
	for _, i := range slices.Concat(s.Traces, s.Evidence) {
		names = append(names, webhooksOf(&w.traces[i])...)
	}
	if names = slices.Compact(names); s.HeldBy == trace.Webhook && len(names) == 1 {
		return "webhook " + w.clip(names[0])
	}
	return otherwise
}

// webhooksOf returns the webhooks that t is, or has, a call of.
func webhooksOf(t *trace.Trace) []string {
	names := []string{t.Fields.Get("webhook")}
	for _, s := range t.Nested {
		names = append(names, s.Fields.Get("webhook"))
	}
	return slices.DeleteFunc(names, func(name string) bool { return name == "" })
}
