package incident

import (
	"iter"
	"strings"

	"github.com/klogparse/klogparse/internal/audit"
	"github.com/klogparse/klogparse/internal/feed"
	"github.com/klogparse/klogparse/internal/telltale"
	"github.com/klogparse/klogparse/klog"
	"github.com/klogparse/klogparse/trace"
)

// A route says what the analysers get of one record. All of them follow the clock and the process of every record, but
// few find anything in its text. The others get it without the text, and so do not search that again.
// Package phases always gets it: that goes by the first bytes of a message, and makes no search that could be saved.
type route struct {
	// needText are the analysers that get the text.
	needText telltale.Analysers
	// redacted is set if the record has the bodies of audit events, in which the analysers would find errors. It is the
	// text without those. Package health still gets the bodies, as it reads the events itself.
	redacted *string
	// trace is set if the record is one whole trace.
	trace *countedTrace
}

// textFor returns the text that an analyser gets of rec.
func (r *route) textFor(analyser telltale.Analysers, rec *klog.Record) string {
	switch {
	case r.needText&analyser == 0:
		return ""
	case r.redacted != nil && analyser != telltale.Health:
		return *r.redacted
	}
	return rec.Text
}

// asRouted yields the records as an analyser gets them.
func asRouted(analyser telltale.Analysers, records []klog.Record, routes []route) iter.Seq[*klog.Record] {
	return func(yield func(*klog.Record) bool) {
		for i := range records {
			rec := records[i]
			rec.Text = routes[i].textFor(analyser, &rec)
			if !yield(&rec) {
				return
			}
		}
	}
}

// A dispatcher works out routes. A route depends on its record alone.
type dispatcher struct {
	skimmer trace.Skimmer
	// traces is the memory that the trace of a route is put in. The first used of them belong to routes that are alive.
	traces []*countedTrace
	used   int
}

// reset ends the life of the routes so far.
func (d *dispatcher) reset() {
	for _, t := range d.traces[:d.used] {
		*t = countedTrace{}
	}
	d.used = 0
}

func (d *dispatcher) route(rec *klog.Record) route {
	// Only in klog's own text format does the level say what a record is, and only with its newlines where it ends.
	isPlainKlog := rec.Severity != 0 && rec.Logger == "" && rec.Flags&(klog.JSON|klog.Collapsed) == 0
	if isPlainKlog && isLoneLine(rec.Text) {
		return route{needText: whoNeedsLine(rec)}
	}
	r := route{needText: telltale.All}
	// With --audit-log-path=- events stand between the records, and so look like further lines of one.
	if rec.Severity == 0 || audit.EventsBelow(rec.Text) < len(rec.Text) {
		if redacted := audit.Redact(rec); len(redacted) != len(rec.Text) {
			r.redacted = new(redacted)
		}
		return r
	}
	t := d.skimmer.Skim(*rec)
	if t == nil {
		return r
	}
	r.trace = d.nextTrace()
	r.trace.read(t, rec)
	if isPlainKlog && rec.Severity == klog.Info {
		r.needText = telltale.In(feed.Searchable(rec)) | telltale.Trace | telltale.Phases
	}
	return r
}

func (d *dispatcher) nextTrace() *countedTrace {
	if d.used == len(d.traces) {
		d.traces = append(d.traces, new(countedTrace))
	}
	d.used++
	return d.traces[d.used-1]
}

// isLoneLine reports whether a message is one line that is not part of a trace, with or without quotes around it.
func isLoneLine(text string) bool {
	return !strings.HasPrefix(strings.TrimPrefix(text, `"`), "Trace") && strings.IndexByte(text, '\n') < 0
}

// whoNeedsLine returns the analysers that can find something in a lone line.
func whoNeedsLine(rec *klog.Record) telltale.Analysers {
	// Every warning is either explained or counted, and the request log is read by its attributes.
	if rec.Severity > klog.Info || strings.HasSuffix(rec.File, "httplog.go") {
		return telltale.All &^ telltale.Trace
	}
	return telltale.In(rec.Text) | telltale.Phases
}
