package main

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"time"

	"github.com/klogparse/klogparse/admission"
	"github.com/klogparse/klogparse/klog"
	"github.com/klogparse/klogparse/phases"
)

// failedOpen lists the outages that rejected nothing. The others are among the rejections.
func (w *writer) failedOpen() *section {
	var quiet, open []admission.Outage
	for _, o := range w.outages {
		if o.Rejected == 0 {
			quiet = append(quiet, o)
		}
		if o.LetThrough > 0 {
			open = append(open, o)
		}
	}
	var calls []string
	total := 0
	for _, group := range groupBy(open, func(o admission.Outage) string { return o.Webhook }) {
		n := 0
		for _, o := range group {
			n += o.LetThrough
		}
		calls, total = append(calls, strconv.Itoa(n)), total+n
	}
	switch {
	case len(calls) == 1:
		w.conclude(warn, "Webhook %s failed open %s: requests went on without it", w.clip(open[0].Webhook), count(total, "time"))
	case len(calls) > 4:
		w.conclude(warn, "%d webhooks failed open, %d times in all: requests went on without them", len(calls), total)
	case len(calls) > 1:
		w.conclude(warn, "%d webhooks failed open, %s times: requests went on without them", len(calls), some(calls, 4))
	case len(quiet) > 0:
		w.conclude(warn, "%s, with no word of what became of the requests", count(len(quiet), "webhook outage"))
	}
	if len(quiet) > w.top {
		slices.SortStableFunc(quiet, func(a, b admission.Outage) int { return cmp.Compare(len(b.Events), len(a.Events)) })
	}
	return fill(&section{Title: "Failed webhook calls that rejected nothing"}, w.top, quiet, w.describeOutage)
}

func (w *writer) describeOutage(o admission.Outage) *finding {
	l, what := warn, "failed "+count(len(o.Events), "time")
	switch {
	case o.Rejected > 0 && o.Rejected < len(o.Events):
		l, what = bad, what+" and rejected "+count(o.Rejected, "request")
	case o.Rejected > 0:
		l, what = bad, "failed closed and rejected "+count(o.Rejected, "request")
	case o.LetThrough == len(o.Events):
		what = "failed open " + count(o.LetThrough, "time")
	}
	var (
		at      []klog.Position
		details []string
		hint    string
	)
	for _, c := range o.Causes {
		e := &w.events[o.Events[slices.IndexFunc(o.Events, func(i int) bool { return w.events[i].Cause == c.Cause })]]
		words := causeWords[c.Cause]
		line := fmt.Sprintf("%d× %s", c.Calls, cmp.Or(words.name, string(c.Cause)))
		if c.Cause == "" {
			line += ": " + w.clip(e.Message)
		} else if e.Endpoint.Dialed != "" {
			line += " at " + w.clip(e.Endpoint.Dialed)
		}
		timing, allocation := w.serviceTiming(e)
		at, details, hint = append(at, e.Pos, allocation), append(details, line+timing), cmp.Or(words.hint, hint)
	}
	if hint != "" { // of the cause that came last
		details = append(details, "hint: "+hint)
	}
	f := w.finding(l, w.subject(&w.events[o.Events[0]])+" "+what+w.period(o.Start, o.End), append(at, w.events[o.Events[len(o.Events)-1]].Pos)...)
	f.Details = details
	f.Marks = []mark{{o.Webhook, l.String(), what, o.Start, o.End}}
	return f
}

// subject names the webhook or plugin of an event.
func (w *writer) subject(e *admission.Event) string {
	switch {
	case e.Webhook == "":
		return cmp.Or(e.Plugin, "An admission plugin")
	case e.TypeInferred:
		return fmt.Sprintf("%s (%s, inferred)", w.clip(e.Webhook), e.Type)
	case e.Type != "":
		return fmt.Sprintf("%s (%s)", w.clip(e.Webhook), e.Type)
	}
	return w.clip(e.Webhook)
}

// serviceTiming relates a failed call to when its Service got an IP, if the log has that and it is close.
func (w *writer) serviceTiming(e *admission.Event) (string, klog.Position) {
	const near = 10 * time.Minute
	missing, name := e.Cause == admission.ServiceNotFound, e.Endpoint.Namespace+"/"+e.Endpoint.Service
	var best phases.Install
	gap := near
	for i := range w.runs {
		for _, in := range w.runs[i].Installs {
			if d := e.Time.Sub(in.Time); in.Kind == phases.Service && in.Name == name && (d < 0) == missing && d.Abs() < gap {
				best, gap = in, d.Abs()
			}
		}
	}
	switch {
	case best.Name == "":
		return "", klog.Position{}
	case missing:
		return fmt.Sprintf(": %s did not exist yet, and got its IP %s later", name, duration(gap)), best.Pos
	}
	return fmt.Sprintf(", %s after Service %s got its IP", duration(gap), name), best.Pos
}
