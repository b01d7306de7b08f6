package main

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/klogparse/klogparse/admission"
	"github.com/klogparse/klogparse/klog"
	"github.com/klogparse/klogparse/phases"
)

// A rejection is the requests that one webhook or plugin refused: by failing closed, or else by denying them.
type rejection struct {
	by        string
	count     int
	failures  *failures
	mayRepeat bool
	denials   []*admission.Event
}

func (w *writer) rejections() *section {
	var all []rejection
	for _, f := range w.failingWebhooks() {
		if f.rejected > 0 {
			all = append(all, rejection{by: f.webhook, count: f.rejected, failures: &f, mayRepeat: mayRepeat(&w.events[f.outages[0].Events[0]], f.rejected)})
		}
	}
	for _, denials := range w.eventGroups(admission.Denied, admission.DryRunRefused) {
		all = append(all, rejection{by: cmp.Or(denials[0].Webhook, denials[0].Plugin, "a plugin"), count: len(denials), denials: denials, mayRepeat: mayRepeat(denials[0], len(denials))})
	}
	slices.SortStableFunc(all, func(a, b rejection) int { return cmp.Compare(b.count, a.count) })
	w.concludeRejections(all)

	s := fill(&section{Title: "Rejected requests"}, w.top, all, func(r rejection) *finding {
		if r.failures != nil {
			return w.describeFailures(*r.failures)
		}
		return w.describeObjections(bad, "denied", r.denials)
	})
	if slices.ContainsFunc(w.runs, func(r phases.Run) bool { return r.Component == phases.APIServer && r.Outcome != phases.Failed }) ||
		slices.ContainsFunc(w.events, func(e admission.Event) bool { return e.Source == admission.Dispatcher }) {
		s.note("Denials by mutating webhooks, policies and built-in plugins leave no line in a server's log.")
	}
	return s
}

// mayRepeat reports whether n events like e may be of fewer requests. A controller logs a refusal as an error, and again
// as an Event, with nothing to join them on.
func mayRepeat(e *admission.Event, n int) bool {
	return n > 1 && e.Source == admission.Client && !e.Time.IsZero()
}

// requests says how many requests n events like e are of.
func requests(e *admission.Event, n int) string {
	if mayRepeat(e, n) {
		return "up to " + count(n, "request")
	}
	return count(n, "request")
}

// concludeRejections takes the rejections with the most frequent first.
func (w *writer) concludeRejections(all []rejection) {
	if len(all) == 0 {
		return
	}
	total, by, repeats := 0, w.clip(all[0].by), false
	for _, r := range all {
		total, repeats = total+r.count, repeats || r.mayRepeat
	}
	if all[0].failures != nil {
		by += ", which failed closed"
	}
	switch {
	case len(all) == 1:
	case 2*all[0].count > total:
		by = fmt.Sprintf("%d webhooks or plugins; %d by %s", len(all), all[0].count, by)
	default:
		by = fmt.Sprintf("%d webhooks or plugins", len(all))
	}
	amount := count(total, "request")
	if repeats {
		amount = "Up to " + amount
	}
	w.conclude(bad, "%s rejected by %s", amount, by)
}

// eventGroups returns the events of some kinds by who caused them. So that a request counts once,
// a group has only the source that reports most, and the dispatcher if it reports any.
func (w *writer) eventGroups(kinds ...admission.Kind) [][]*admission.Event {
	var events []*admission.Event
	for i := range w.events {
		if slices.Contains(kinds, w.events[i].Kind) {
			events = append(events, &w.events[i])
		}
	}
	groups := groupBy(events, func(e *admission.Event) string {
		if e.Kind == admission.ConversionFailed {
			group, _, _ := strings.Cut(e.Object.APIVersion, "/")
			return group + e.Object.Kind + e.Object.Resource
		}
		return e.Webhook + " " + e.Plugin
	})
	for i, group := range groups {
		sources := largestFirst(groupBy(group, func(e *admission.Event) admission.Source { return e.Source }))
		groups[i] = sources[max(0, slices.IndexFunc(sources, func(es []*admission.Event) bool { return es[0].Source == admission.Dispatcher }))]
	}
	return largestFirst(groups)
}

// describeObjections describes the denials or warnings of one webhook or plugin.
func (w *writer) describeObjections(l level, verb string, events []*admission.Event) *finding {
	first, last := events[0], events[len(events)-1]
	messages := largestFirst(groupBy(events, func(e *admission.Event) string { return e.Message }))
	var (
		at      []klog.Position
		details []string
	)
	shown := min(len(messages), max(1, w.top-1), 20)
	for _, same := range messages[:shown] {
		at, details = append(at, same[0].Pos), append(details, w.objection(same)...)
	}
	if len(messages) > shown {
		details = append(details, "and "+count(len(messages)-shown, "other message"))
	}
	what := verb + " " + requests(first, len(events))
	f := w.finding(l, w.subject(first)+" "+what+w.period(first.Time, last.Time), at...)
	f.Details = details
	for _, e := range events[:min(len(events), 200)] {
		f.Marks = append(f.Marks, mark{"denials and warnings", l.String(), w.subject(e), e.Time, e.Time})
	}
	return f
}

// objection returns the lines for events with the same message.
func (w *writer) objection(same []*admission.Event) []string {
	e, lead := same[0], ""
	if len(same) > 1 {
		lead = fmt.Sprintf("%d× ", len(same))
	} else if object := strings.TrimSpace(cmp.Or(e.Object.Resource, e.Object.Kind) + " " + e.Object.Name); object != "" {
		lead = w.clip(object) + ": "
	}
	switch {
	case e.Kind == admission.DryRunRefused:
		return []string{lead + "it does not support dry runs"}
	case len(e.Violations) == 0:
		return []string{lead + cmp.Or(w.clip(e.Message), "no explanation given")}
	}
	var lines []string
	for _, v := range e.Violations[:min(len(e.Violations), w.top)] {
		lines = append(lines, lead+w.clip(strings.TrimSpace(v.Policy+" "+v.Rule)+": "+cmp.Or(v.Message, e.Message)))
	}
	if more := len(e.Violations) - len(lines); more > 0 {
		lines = append(lines, "and "+count(more, "more violation"))
	}
	return lines
}

func (w *writer) otherAdmission() *section {
	conversions, warnings := w.eventGroups(admission.ConversionFailed), w.eventGroups(admission.Warned)
	if len(conversions) > 0 {
		w.conclude(warn, "Conversion failed for %s", count(len(conversions), "custom resource"))
	}
	if len(warnings) > 0 {
		w.conclude(warn, "%s warned, without rejecting anything", count(len(warnings), "admission plugin"))
	}
	s := fill(&section{Title: "Conversion failures and policy warnings"}, w.top, conversions, w.describeConversion)
	return fill(s, w.top, warnings, func(events []*admission.Event) *finding { return w.describeObjections(warn, "warned about", events) })
}

func (w *writer) describeConversion(events []*admission.Event) *finding {
	first, last := events[0], events[len(events)-1]
	kind := w.clip(strings.TrimSpace(first.Object.APIVersion + " " + cmp.Or(first.Object.Kind, first.Object.Resource)))
	f := w.finding(warn, fmt.Sprintf("The conversion webhook of %s failed, logged %s%s", kind, times(len(events)), w.period(first.Time, last.Time)), first.Pos, last.Pos)
	if f.Details = []string{w.clip(last.Message)}; causeWords[last.Cause].hint != "" {
		f.Details = append(f.Details, "hint: "+causeWords[last.Cause].hint)
	}
	f.Marks = []mark{{"conversion", "warn", kind, first.Time, last.Time}}
	return f
}
