package admission

import (
	"slices"
	"strings"
	"time"

	"github.com/klogparse/klogparse/klog"
)

const (
	maxRemembered     = 1024 // calls in each list of a duplicateFilter
	maxWaitingRecords = 1024 // records that a canceled call waits for its error record
	duplicateWindow   = time.Second
)

// A duplicateFilter makes one event of the two records that the dispatcher writes for some calls:
//
//	W ... dispatcher.go:210] Failed calling webhook, failing open a.example.com: failed calling webhook "a.example.com": ...
//	E ... dispatcher.go:214] failed calling webhook "a.example.com": ...
//
// Its lists are oldest first.
type duplicateFilter struct {
	// reported are the calls whose event has been handed out, and whose second record may still come.
	reported []*reportedCall
	// waiting are the canceled calls whose event is held back, because only their second record has the URL.
	waiting []waitingCall
	// records counts the records that came while a call was waiting.
	records int
}

// add appends the event of f to events, unless it is a duplicate or has to wait.
func (d *duplicateFilter) add(f *finding, events []Event) []Event {
	if f.role.isErrorRecord() || f.role == failOpenWarning {
		if i := slices.IndexFunc(d.reported, func(c *reportedCall) bool { return c.isRepeatedBy(f) }); i >= 0 {
			d.reported = slices.Delete(d.reported, i, i+1)
			return events
		}
		if i := slices.IndexFunc(d.waiting, func(c waitingCall) bool { return c.isCompletedBy(f) }); i >= 0 {
			e := *d.waiting[i].event
			d.waiting = slices.Delete(d.waiting, i, i+1)
			e.Endpoint, e.Message = f.Endpoint, f.Message
			return append(events, e)
		}
	}
	switch f.role {
	case canceledWarning:
		if len(d.waiting) == maxRemembered {
			events = append(events, d.takeOldestWaiting())
		}
		d.waiting = append(d.waiting, waitingCall{event: new(f.Event), since: d.records, began: f.Time})
		return events
	case failOpenWarning, failOpenError, failClosedWarning, rejectionWarning:
		d.remember(&f.Event, f.role)
	}
	return append(events, f.Event)
}

// remember adds a call to those reported, and forgets the ones that it is too late for.
func (d *duplicateFilter) remember(e *Event, role role) {
	var forgotten *reportedCall
	for len(d.reported) > 0 {
		oldest := d.reported[0]
		overdue := oldest.stream == e.Stream && tooFarApart(oldest.time, e.Time)
		if !overdue && len(d.reported) < maxRemembered {
			break
		}
		forgotten, d.reported[0] = oldest, nil
		d.reported = d.reported[1:]
	}
	c := forgotten // Its memory serves again.
	if c == nil {
		c = new(reportedCall)
	}
	c.role, c.kind, c.time, c.stream, c.webhook = role, e.Kind, e.Time, e.Stream, e.Webhook
	c.url, c.message = e.Endpoint.URL, cloneHead(e.Message, maxName)
	d.reported = append(d.reported, c)
}

// cloneHead returns the first n bytes of s, without keeping the rest alive.
func cloneHead(s string, n int) string {
	if len(s) <= n {
		return s
	}
	return strings.Clone(s[:n])
}

func (d *duplicateFilter) isWaiting() bool { return len(d.waiting) > 0 }

// expire returns the events of the waiting calls whose error record is overdue when rec comes.
func (d *duplicateFilter) expire(rec *klog.Record) []Event {
	d.records++
	var events []Event
	for d.isWaiting() {
		oldest := d.waiting[0]
		tooManyRecords := d.records-oldest.since > maxWaitingRecords
		tooLate := oldest.event.Stream == rec.Stream && tooFarApart(oldest.event.Time, rec.Time)
		if !tooManyRecords && !tooLate {
			break
		}
		events = append(events, d.takeOldestWaiting())
	}
	return events
}

// advance returns the events of the waiting calls whose error record is overdue at now, even if it is a little late.
func (d *duplicateFilter) advance(now time.Time) []Event {
	for i := range d.waiting {
		if d.waiting[i].began.IsZero() {
			d.waiting[i].began = now
		}
	}
	var events []Event
	for d.isWaiting() && now.Sub(d.waiting[0].began) > 2*duplicateWindow {
		events = append(events, d.takeOldestWaiting())
	}
	return events
}

// flush returns the events of all waiting calls.
func (d *duplicateFilter) flush() []Event {
	var events []Event
	for d.isWaiting() {
		events = append(events, d.takeOldestWaiting())
	}
	return events
}

func (d *duplicateFilter) takeOldestWaiting() Event {
	e := *d.waiting[0].event
	d.waiting[0] = waitingCall{}
	d.waiting = d.waiting[1:]
	return e
}

// A reportedCall has what is needed to know the second record of a call.
type reportedCall struct {
	role                 role
	kind                 Kind
	time                 time.Time
	stream, webhook, url string
	message              string // only its start
}

// isRepeatedBy reports whether f is the other record of the call.
func (c *reportedCall) isRepeatedBy(f *finding) bool {
	if !c.expectsRole(f) {
		return false
	}
	if c.webhook != f.Webhook || c.kind != f.Kind || c.stream != f.Stream {
		return false
	}
	return c.agreesInText(f) && !tooFarApart(c.time, f.Time)
}

// expectsRole reports whether f has the role that the other record of the call would have.
func (c *reportedCall) expectsRole(f *finding) bool {
	switch c.role {
	case failOpenWarning:
		return f.role == failOpenError
	case failOpenError:
		// The error comes first in an export that starts with the newest record.
		return f.role == failOpenWarning && !f.Time.IsZero() && !f.Time.After(c.time)
	default:
		return f.role == surplusError
	}
}

// agreesInText reports whether nothing in the URL and message of f shows it to be another call.
func (c *reportedCall) agreesInText(f *finding) bool {
	if c.kind == CallFailed && (cutBeforeCause(c.url, c.message) || cutBeforeCause(f.Endpoint.URL, f.Message)) {
		return true // there is nothing to compare
	}
	if c.url != f.Endpoint.URL {
		return false
	}
	if c.role == rejectionWarning {
		return true // the warning quotes the denial, so only there it keeps its newlines in a collapsed log
	}
	// In a collapsed log, another logger's line can hang on the end of either.
	return strings.HasPrefix(c.message, f.Message) || strings.HasPrefix(f.Message, c.message)
}

// cutBeforeCause reports whether a pager or a column limit ended the text of a call before the end of its URL.
func cutBeforeCause(url, message string) bool {
	const stage, verb = "failed to call webhook", "Post"
	cutInStage := message == head(stage, len(message))
	cutInURL := head(message, len(verb)) == head(verb, len(message))
	return url == "" && (cutInStage || cutInURL)
}

// A waitingCall is one that "Context canceled when calling webhook NAME" told of.
type waitingCall struct {
	event *Event
	since int       // the filter's count of records when the call came
	began time.Time // that of the event, or else of the first advance after it
}

// isCompletedBy reports whether f is the error record of the call.
func (c waitingCall) isCompletedBy(f *finding) bool {
	if f.role != failOpenError || f.Cause != Canceled {
		return false
	}
	return c.event.Webhook == f.Webhook && c.event.Stream == f.Stream && !tooFarApart(c.event.Time, f.Time)
}

// tooFarApart reports whether records of these times cannot be of one call. An unknown time rules nothing out.
func tooFarApart(a, b time.Time) bool {
	if a.IsZero() || b.IsZero() {
		return false
	}
	return b.After(a.Add(duplicateWindow)) || a.After(b.Add(duplicateWindow))
}
