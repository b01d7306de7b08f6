package admission

import (
	"path"
	"strings"

	"github.com/klogparse/klogparse/internal/feed"
	"github.com/klogparse/klogparse/internal/lru"
	"github.com/klogparse/klogparse/klog"
)

const maxStreams = 1024

// A Decoder finds the events in a sequence of records, of an API server or of any client. The zero value is ready to use.
//
// One call is one event. The API server logs some calls in a warning and again in an error: the event comes with the
// first, and the second is passed over if it follows within a second of log time and 1024 other warnings.
// Only "Context canceled when calling webhook" waits for its error, which has the URL, for up to 1024 records.
// The Decoder also remembers the release that each of up to 1024 streams has stated, by which it infers [Event.Type].
type Decoder struct {
	twins    twins
	releases lru.Map[string, release]
}

// Add takes the next record and returns the events that it completes, usually none. They share no memory with rec.
func (d *Decoder) Add(rec klog.Record) []Event {
	var events []Event
	if len(d.twins.held) > 0 {
		events = d.twins.expire(&rec)
	}
	if strings.HasPrefix(rec.Text, "Version: v") || rec.Flags&klog.JSON != 0 && strings.Contains(rec.Text, `"Version: v`) {
		d.noteRelease(&rec)
	}
	if !hasKeyword(rec.Text) {
		return events
	}
	locator := feed.Locate(&rec)
	found := scanRecord(&rec)
	for i := range found {
		f := &found[i]
		f.Time, f.Stream, f.Pos = rec.Time, rec.Stream, locator.At(f.index)
		d.attribute(f, &rec)
		events = d.twins.add(f, events)
	}
	return events
}

// Flush returns the events that still wait for their second record. The Decoder stays usable.
func (d *Decoder) Flush() []Event { return d.twins.flush() }

func (d *Decoder) noteRelease(rec *klog.Record) {
	if r := parseRelease(strings.TrimPrefix(rec.Message(), "Version: ")); r != 0 {
		if d.releases.Put(strings.Clone(rec.Stream), r); d.releases.Len() > maxStreams {
			oldest, _ := d.releases.Oldest()
			d.releases.Delete(oldest)
		}
	}
}

// attribute settles who reported f, and what its record proves about the webhook.
func (d *Decoder) attribute(f *finding, rec *klog.Record) {
	dir, file := path.Split(rec.File)
	// Up to 1.12 the code was in admission.go, and up to 1.21 JSON has no caller.
	byDispatcher := file == "dispatcher.go" || file == "admission.go" || file == "" && rec.Flags&klog.JSON != 0
	if f.Source == "" {
		if f.Source = Client; byDispatcher && (f.form == bare || f.form == extra) {
			f.Source = Dispatcher
		}
	}
	if f.Source != Dispatcher {
		// Foreign text may be the server's own record with its header lost. A record of another file is not.
		if rec.Severity != 0 {
			f.form = wrapped
		}
		if rec.Severity != 0 || f.Reason == "InternalError" {
			f.FailurePolicy = closedIfCall(f.Kind)
		}
		return
	}
	if f.form == bare {
		f.FailurePolicy = FailOpen
	}
	switch {
	case f.Type != "":
	case path.Base(dir) == string(Mutating):
		f.Type = Mutating
	case path.Base(dir) == string(Validating):
		f.Type = Validating
	case file == "dispatcher.go":
		r, _ := d.releases.Get(rec.Stream)
		f.Type = inferType(f.form, rec.Line, r)
		f.TypeInferred = f.Type != ""
	}
}

// ReadAll returns the events of a log, in input order. If reading fails, it returns those before the fault too.
func ReadAll(r *klog.Reader) ([]Event, error) {
	return feed.All(r, new(Decoder), func(e *Event) klog.Position { return e.Pos })
}

// Parse returns the events in the text of an error, or nil: that of a client-go error, the output of kubectl, helm or
// Terraform, an Event's message, or a Status in JSON. Refusals by RBAC are not admission, and give none.
//
// The events have no time, and their Pos has only the line.
func Parse(text string) []Event {
	var d Decoder
	return append(d.Add(klog.Record{Text: text, Pos: klog.Position{Line: 1}}), d.Flush()...)
}
