package admission

import (
	"cmp"
	"slices"
	"time"
)

// An Outage is a run of failed calls of one webhook. The log has no line for a call that succeeds,
// so the webhook may have been down before Start and after End, and up in between.
type Outage struct {
	_ [0]func()

	// Webhook is the webhook's name.
	Webhook string `json:"webhook"`
	// Start is the time of the first call; zero if the events have no times.
	Start time.Time `json:"start,omitzero"`
	// End is the time of the last call.
	End time.Time `json:"end,omitzero"`
	// Events are the calls in order of time, as indexes into the slice given to [Outages]. They are of one [Source].
	Events []int `json:"events"`
	// Rejected is how many of them failed closed.
	Rejected int `json:"rejected"`
	// LetThrough is how many of them failed open.
	LetThrough int `json:"let_through"`
	// Causes are in the order in which they first occurred.
	Causes []CauseCount `json:"causes"`
}

// A CauseCount is how many calls of an [Outage] failed for one reason.
type CauseCount struct {
	_ [0]func()

	// Cause is zero for the calls whose cause is unknown.
	Cause Cause `json:"cause"`
	// Calls is their number.
	Calls int `json:"calls"`
}

// OutageOptions tune [Outages]. A nil *OutageOptions is the zero value.
type OutageOptions struct {
	_ [0]func()

	// Gap is the longest time between two failed calls of one outage. Zero or less means five minutes.
	Gap time.Duration
}

// Outages groups the failed calls among events by webhook and time, over all streams, and orders them by their starts.
//
// One call can be reported by the dispatcher, in a trace and by its client. So that it counts once, an outage has only
// the dispatcher's events if there are any, else the clients', else the traces'.
func Outages(events []Event, opts *OutageOptions) []Outage {
	gap := 5 * time.Minute
	if opts != nil && opts.Gap > 0 {
		gap = opts.Gap
	}
	var calls []int
	dispatched := map[string]bool{}
	for i := range events {
		if e := &events[i]; e.Kind == CallFailed {
			calls = append(calls, i)
			dispatched[e.Webhook] = dispatched[e.Webhook] || e.Source == Dispatcher
		}
	}
	// A report with no time may be of any of the dispatcher's calls.
	calls = slices.DeleteFunc(calls, func(i int) bool {
		return events[i].Time.IsZero() && events[i].Source != Dispatcher && dispatched[events[i].Webhook]
	})
	slices.SortStableFunc(calls, func(a, b int) int {
		return cmp.Or(cmp.Compare(events[a].Webhook, events[b].Webhook), events[a].Time.Compare(events[b].Time))
	})

	var outages []Outage
	for len(calls) > 0 {
		n := 1
		for n < len(calls) && events[calls[n]].Webhook == events[calls[0]].Webhook &&
			events[calls[n]].Time.Sub(events[calls[n-1]].Time) <= gap {
			n++
		}
		outages, calls = append(outages, newOutage(events, calls[:n])), calls[n:]
	}
	slices.SortFunc(outages, func(a, b Outage) int { return cmp.Or(a.Start.Compare(b.Start), cmp.Compare(a.Events[0], b.Events[0])) })
	return outages
}

// sourceRanks puts first the source that misses fewest calls.
var sourceRanks = map[Source]int{Dispatcher: 3, Client: 2, Trace: 1}

func newOutage(events []Event, calls []int) Outage {
	best := 0
	for _, i := range calls {
		best = max(best, sourceRanks[events[i].Source])
	}
	var o Outage
	for _, i := range calls {
		e := &events[i]
		if sourceRanks[e.Source] != best {
			continue
		}
		if o.Events == nil {
			o.Webhook, o.Start = e.Webhook, e.Time
		}
		o.Events, o.End = append(o.Events, i), e.Time
		switch e.FailurePolicy {
		case FailClosed:
			o.Rejected++
		case FailOpen:
			o.LetThrough++
		}
		if c := slices.IndexFunc(o.Causes, func(c CauseCount) bool { return c.Cause == e.Cause }); c >= 0 {
			o.Causes[c].Calls++
		} else {
			o.Causes = append(o.Causes, CauseCount{Cause: e.Cause, Calls: 1})
		}
	}
	return o
}
