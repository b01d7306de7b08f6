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

// failures are all the outages of one webhook.
type failures struct {
	webhook                     string
	outages                     []admission.Outage
	calls, rejected, letThrough int
}

func (w *writer) failingWebhooks() []failures {
	var all []failures
	for _, outages := range groupBy(w.outages, func(o admission.Outage) string { return o.Webhook }) {
		f := failures{webhook: outages[0].Webhook, outages: outages}
		for _, o := range outages {
			f.calls, f.rejected, f.letThrough = f.calls+len(o.Events), f.rejected+o.Rejected, f.letThrough+o.LetThrough
		}
		all = append(all, f)
	}
	return all
}

// failedOpen lists the failing webhooks that rejected nothing. The others are among the rejections.
func (w *writer) failedOpen() *section {
	quiet := slices.DeleteFunc(w.failingWebhooks(), func(f failures) bool { return f.rejected > 0 })
	open := slices.DeleteFunc(w.failingWebhooks(), func(f failures) bool { return f.letThrough == 0 })
	var calls []string
	total := 0
	for _, f := range open {
		calls, total = append(calls, strconv.Itoa(f.letThrough)), total+f.letThrough
	}
	switch {
	case len(open) == 1:
		w.conclude(warn, "Webhook %s failed open %s: requests went on without it", w.clip(open[0].webhook), times(total))
	case len(open) > 4:
		w.conclude(warn, "%d webhooks failed open, %d times in all: requests went on without them", len(open), total)
	case len(open) > 1:
		w.conclude(warn, "%d webhooks failed open, %s times: requests went on without them", len(open), some(calls, 4))
	case len(quiet) > 0:
		w.conclude(warn, "%s failed, with no word of what became of the requests", count(len(quiet), "webhook"))
	}
	if len(quiet) > w.top {
		slices.SortStableFunc(quiet, func(a, b failures) int { return cmp.Compare(b.calls, a.calls) })
	}
	return fill(&section{Title: "Failed webhook calls that rejected nothing"}, w.top, quiet, w.describeFailures)
}

// summary says what came of calls like e.
func (f failures) summary(e *admission.Event) (level, string) {
	switch {
	case f.rejected == f.calls:
		return bad, "failed closed and rejected " + requests(e, f.rejected)
	case f.rejected > 0:
		return bad, "failed " + times(f.calls) + " and rejected " + requests(e, f.rejected)
	case f.letThrough == f.calls:
		return warn, "failed open " + times(f.calls)
	}
	return warn, "failed " + times(f.calls)
}

func (w *writer) describeFailures(f failures) *finding {
	var (
		calls   []*admission.Event
		at      []klog.Position
		details []string
		marks   []mark
		spans   []string
	)
	for _, o := range f.outages {
		for _, i := range o.Events {
			calls = append(calls, &w.events[i])
		}
		l, what := failures{calls: len(o.Events), rejected: o.Rejected, letThrough: o.LetThrough}.summary(calls[0])
		marks = append(marks, mark{f.webhook, l.String(), what, o.Start, o.End})
		spans = append(spans, count(len(o.Events), "call")+w.period(o.Start, o.End))
	}
	causes := groupBy(calls, func(e *admission.Event) admission.Cause { return e.Cause })
	for _, same := range causes {
		timing, allocation := w.serviceTiming(same[0])
		at, details = append(at, same[0].Pos, allocation), append(details, w.describeCause(same)+timing)
	}
	// The hint is for the most frequent cause, and of equals for the later.
	slices.Reverse(causes)
	for _, same := range largestFirst(causes) {
		if hint := causeWords[same[0].Cause].hint; hint != "" {
			details = append(details, "hint: "+hint)
			break
		}
	}
	l, what := f.summary(calls[0])
	if len(spans) > 1 {
		what += " in " + count(len(spans), "outage")
		if len(spans) > w.top {
			spans = []string{"all" + w.period(f.outages[0].Start, f.outages[len(spans)-1].End)}
		}
		details = append(details, "outages: "+some(spans, 50))
	} else {
		what += w.period(f.outages[0].Start, f.outages[0].End)
	}
	found := w.finding(l, w.subject(calls[0])+" "+what, append(at, calls[len(calls)-1].Pos)...)
	found.Details, found.Marks = details, marks
	return found
}

// describeCause describes calls that failed for one reason.
func (w *writer) describeCause(same []*admission.Event) string {
	e := same[0]
	line := fmt.Sprintf("%d× %s", len(same), cmp.Or(causeWords[e.Cause].name, string(e.Cause)))
	switch {
	case e.Cause == "" || e.Cause == admission.Proxy || e.Cause == admission.HTTPStatus || e.Cause == admission.BadResponse:
		return line + ": " + w.clip(e.Message) // the name alone says too little
	case e.Endpoint.Dialed != "" && !slices.ContainsFunc(same, func(o *admission.Event) bool { return o.Endpoint.Dialed != e.Endpoint.Dialed }):
		return line + " at " + w.clip(e.Endpoint.Dialed)
	}
	return line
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
		return fmt.Sprintf(": %s did not exist yet, and got its IP %s later", e.Endpoint.Service, duration(gap)), best.Pos
	}
	return fmt.Sprintf(", %s after Service %s got its IP", duration(gap), e.Endpoint.Service), best.Pos
}
