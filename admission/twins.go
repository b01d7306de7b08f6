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
	patience    = 1024 // records
)

// twins pairs the dispatcher's error records with the warnings that they repeat. Its lists are oldest first.
type twins struct {
	warnings []*warning // handed out, and not yet repeated
	held     []heldCall
	records  int // seen while a call was held
}

// A warning is what is needed to know an event again. It may also be of an error that came first.
type warning struct {
	form                          form
	kind                          Kind
	time                          time.Time
	stream, webhook, url, message string
}

// A heldCall is one that its client abandoned. It waits, as only its error has the URL.
type heldCall struct {
	event  *Event
	record int
}

// add appends the event of f to events, unless it is a repeat or has to wait.
func (t *twins) add(f *finding, events []Event) []Event {
	if f.form == bare || f.form == extra || f.form == failedOpen {
		if i := slices.IndexFunc(t.warnings, f.repeats); i >= 0 {
			t.warnings = slices.Delete(t.warnings, i, i+1)
			return events
		}
		if i := slices.IndexFunc(t.held, f.completes); i >= 0 {
			e := *t.held[i].event
			t.held = slices.Delete(t.held, i, i+1)
			e.Endpoint, e.Message = f.Endpoint, f.Message
			return append(events, e.clone())
		}
	}
	e := f.clone()
	switch f.form {
	case abandoned:
		if len(t.held) == maxWarnings {
			events = append(events, t.release())
		}
		held := e
		t.held = append(t.held, heldCall{&held, t.records})
		return events
	case failedOpen, failedClosed, rejected, bare:
		for len(t.warnings) == maxWarnings || len(t.warnings) > 0 && t.warnings[0].stream == f.Stream && apart(t.warnings[0].time, f.Time) {
			t.warnings[0], t.warnings = nil, t.warnings[1:]
		}
		t.warnings = append(t.warnings, &warning{f.form, e.Kind, e.Time, e.Stream, e.Webhook, e.Endpoint.URL, strings.Clone(head(e.Message, maxName))})
	}
	return append(events, e)
}

func apart(a, b time.Time) bool { return !a.IsZero() && !b.IsZero() && a.Sub(b).Abs() > twinWindow }

// repeats reports whether f and w are the two records of one call.
func (f *finding) repeats(w *warning) bool {
	var paired bool
	switch w.form {
	case failedOpen:
		paired = f.form == bare
	case bare: // an export with the newest record first
		paired = f.form == failedOpen && !f.Time.IsZero() && !f.Time.After(w.time)
	default:
		paired = f.form == extra
	}
	if !paired || w.webhook != f.Webhook || w.kind != f.Kind || w.stream != f.Stream {
		return false
	}
	if w.kind == CallFailed && (cutBeforeCause(w.url, w.message) || cutBeforeCause(f.Endpoint.URL, f.Message)) {
		return !apart(w.time, f.Time)
	}
	// In a collapsed log another logger's line can hang on either, and only a quoted denial keeps its newlines.
	same := w.form == rejected || strings.HasPrefix(w.message, f.Message) || strings.HasPrefix(f.Message, w.message)
	return same && w.url == f.Endpoint.URL && !apart(w.time, f.Time)
}

// cutBeforeCause reports whether a pager or a column limit ended the text of a call before the end of its URL.
func cutBeforeCause(url, message string) bool {
	const stage, verb = "failed to call webhook", "Post"
	return url == "" && (message == head(stage, len(message)) || head(message, len(verb)) == head(verb, len(message)))
}

// completes reports whether f is the error record of c.
func (f *finding) completes(c heldCall) bool {
	e := c.event
	return f.form == bare && f.Cause == Canceled && e.Webhook == f.Webhook && e.Stream == f.Stream && !apart(e.Time, f.Time)
}

func (t *twins) release() Event {
	e := *t.held[0].event
	t.held[0], t.held = heldCall{}, t.held[1:]
	return e
}

// expire returns the held calls whose error is overdue at rec.
func (t *twins) expire(rec *klog.Record) []Event {
	var events []Event
	for t.records++; len(t.held) > 0; events = append(events, t.release()) {
		if c := t.held[0]; t.records-c.record <= patience && (c.event.Stream != rec.Stream || !apart(c.event.Time, rec.Time)) {
			break
		}
	}
	return events
}

func (t *twins) flush() []Event {
	var events []Event
	for len(t.held) > 0 {
		events = append(events, t.release())
	}
	return events
}
