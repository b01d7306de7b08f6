package main

import (
	"cmp"
	"slices"
	"strings"

	"github.com/klogparse/klogparse/trace"
)

const maxWaterfallBars = 40

// waterfall returns the steps and nested traces of t, each at its place in time.
func (w *writer) waterfall(t *trace.Trace) *chart {
	bars := w.levelBars(t, t.Steps, t.Nested, 1)
	whole := bar{Label: cmp.Or(t.Name, "total"), Value: duration(t.Total), Length: t.Total, Class: cmp.Or(string(t.Breakdown().Dominant()), "unaccounted")}
	if len(bars) == 0 {
		whole.Note = "no step was logged"
	}
	return &chart{Total: t.Total, Bars: append([]bar{whole}, bars[:min(len(bars), maxWaterfallBars)]...)}
}

func (w *writer) levelBars(t *trace.Trace, steps []trace.Step, nested []trace.Span, depth int) []bar {
	var items [][]bar
	for _, s := range steps {
		b := bar{Label: w.clip(s.Name), Value: duration(s.Duration), Class: "step", Depth: depth}
		if err := cmp.Or(s.Fields.Get("err"), s.Fields.Get("error")); err != "" && err != "<nil>" {
			b.Class, b.Note = "bad", w.clip(err)
		}
		if s.End.IsZero() {
			b.Note = strings.TrimSuffix("place in time unknown; "+b.Note, "; ")
		} else {
			b.From, b.Length = s.End.Sub(t.Start)-s.Duration, s.Duration
		}
		items = append(items, []bar{b})
	}
	for _, s := range nested {
		// Only an upper bound is known, so the bar is an outline.
		b := bar{Label: w.clip(s.Name), Value: "≤ " + duration(s.AtMost), Note: w.clip(s.Fields.Get("webhook")), Class: "bound", Depth: depth}
		if !s.Start.IsZero() {
			b.From, b.Length = s.Start.Sub(t.Start), s.AtMost
		}
		items = append(items, append([]bar{b}, w.levelBars(t, s.Steps, s.Nested, depth+1)...))
	}
	slices.SortStableFunc(items, func(a, b []bar) int { return cmp.Compare(a[0].From, b[0].From) })
	return slices.Concat(items...)
}

func (w *writer) traceDetails(t *trace.Trace) []string {
	var parts, lines []string
	for _, part := range shares(t.Breakdown()) {
		parts = append(parts, part.Class+" "+duration(part.Length))
	}
	if len(parts) > 0 {
		lines = append(lines, strings.TrimSpace(w.period(t.Start, t.End())+": "+strings.Join(parts, ", ")))
	}
	if r, ok := t.Request(); ok && r.UserAgent+r.Client != "" {
		lines = append(lines, "client: "+w.clip(r.Client+" "+r.UserAgent))
	}
	return lines
}
