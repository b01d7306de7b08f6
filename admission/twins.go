package admission

import (
	"slices"
	"strings"
	"time"

	"github.com/klogparse/klogparse/klog"
)

const (
	maxWarnings = 1024
	twinWindow  = time.Second
)

// twins pairs the dispatcher's error records with the warnings that they repeat.
type twins struct {
	warnings []warning // that no error has repeated yet, oldest first
	held     int       // how many of them are of abandoned calls
}

// A warning has been handed out, unless it is of an abandoned call. That one waits, as only its error has the URL.
type warning struct {
	event *Event
	form  form
}

// add appends the event of f to events, unless it is a repeat or has to wait.
func (t *twins) add(f *finding, events []Event) []Event {
	if f.form == bare || f.form == extra {
		if i := t.find(f); i >= 0 {
			w := t.warnings[i]
			t.warnings = slices.Delete(t.warnings, i, i+1)
			if w.form != abandoned {
				return events
			}
			t.held--
			w.event.Endpoint, w.event.Message = f.Endpoint, f.Message
			return append(events, w.event.clone())
		}
	}
	event := f.clone()
	if f.form != abandoned {
		events = append(events, event)
	} else {
		t.held++
	}
	if f.form == failedOpen || f.form == failedClosed || f.form == rejected || f.form == abandoned {
		for len(t.warnings) > 0 && (len(t.warnings) >= maxWarnings || t.warnings[0].expired(f.Stream, f.Time)) {
			events = t.release(t.warnings[0], events)
			t.warnings = t.warnings[1:]
		}
		kept := event
		if kept.Violations = nil; len(kept.Message) > maxName {
			kept.Message = strings.Clone(kept.Message[:maxName])
		}
		t.warnings = append(t.warnings, warning{&kept, f.form})
	}
	return events
}

// find returns the index of the warning that f repeats, or -1.
func (t *twins) find(f *finding) int {
	return slices.IndexFunc(t.warnings, func(w warning) bool {
		e := w.event
		if e.Webhook != f.Webhook || e.Kind != f.Kind || e.Stream != f.Stream || w.expired(f.Stream, f.Time) {
			return false
		}
		switch w.form {
		case abandoned:
			return f.form == bare && f.Cause == Canceled
		case rejected:
			return f.form == extra
		default:
			// In a collapsed log another logger's line can hang on either.
			return (f.form == bare) == (w.form == failedOpen) && e.Endpoint.URL == f.Endpoint.URL &&
				(strings.HasPrefix(e.Message, f.Message) || strings.HasPrefix(f.Message, e.Message))
		}
	})
}

func (w warning) expired(stream string, now time.Time) bool {
	return w.event.Stream == stream && !now.IsZero() && !w.event.Time.IsZero() && now.Sub(w.event.Time).Abs() > twinWindow
}

func (t *twins) release(w warning, events []Event) []Event {
	if w.form != abandoned {
		return events
	}
	t.held--
	return append(events, *w.event)
}

// expire hands out the abandoned calls whose error is overdue at rec, or all if rec is nil.
func (t *twins) expire(rec *klog.Record, events []Event) []Event {
	t.warnings = slices.DeleteFunc(t.warnings, func(w warning) bool {
		over := w.form == abandoned && (rec == nil || w.expired(rec.Stream, rec.Time))
		if over {
			events = t.release(w, events)
		}
		return over
	})
	return events
}
