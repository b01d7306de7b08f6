package phases

import (
	"strings"
	"time"

	"github.com/klogparse/klogparse/klog"
)

// failureClasses tell a class by the text of the error. The first row that matches counts.
var failureClasses = []struct {
	class    FailureClass
	contains string
}{
	{PostStartHook, `PostStartHook "`},
	{PostStartHook, "Unable to perform initial "}, // to 1.27, from the bootstrap controller's hook
	{LeaderElection, "eaderelection lost"},
	{Bind, "failed to create listener"},
	{Bind, "bind: "},
	{Etcd, "error creating storage factory"},
	{Etcd, "Unable to create storage backend"},
	{Flags, "unknown flag"},
	{Flags, "unknown shorthand flag"},
	{Flags, "flag needs an argument"},
	{Flags, "flag provided but not defined"},
	{Flags, `invalid argument "`},
	{Flags, "feature gate"},
	{Flags, "invalid configuration"},
	{Flags, "ubelet config file"},
	{Flags, " --"},
	{Flags, "[--"},
}

// waitErrors are how a wait for etcd ends. They never name it.
var waitErrors = []string{"deadline exceeded", "timed out", "connection refused", "etcdserver: "}

// maxAfterDeath is how many more records disprove a death that only foreign text tells of.
const maxAfterDeath = 8

// A death is the failure that a process ended with.
type death struct {
	failure Failure
	time    time.Time
	marker  *marker
	atStart bool // the process had only just started
	// doubtful marks one from foreign text, which may have been a line of some record's message.
	doubtful     bool
	recordsSince int
}

// failureText returns the error of a fatal record, without a stack.
func failureText(s *sighting) string {
	text := s.message
	if err, ok := s.rec.Attr("err"); ok && s.has(exits) {
		text = err.Value
	} else if ok {
		text += ": " + err.Value
	} else if s.marker == &errorMarker {
		text = strings.TrimPrefix(text, errorMarker.prefix)
	}
	for _, end := range [...]string{"\ngoroutine ", " goroutine 1", " Usage: "} {
		text, _, _ = strings.Cut(text, end)
	}
	return strings.TrimSpace(text)
}

func classOfText(text string) FailureClass {
	for _, row := range failureClasses {
		if strings.Contains(text, row.contains) || row.contains == " --" && strings.HasPrefix(text, "--") {
			return row.class
		}
	}
	return ""
}

// classify returns the class of an error that ends the run as it stands.
func (l *life) classify(s *sighting, text string) FailureClass {
	waited := false
	for _, phrase := range waitErrors {
		waited = waited || strings.Contains(text, phrase)
	}
	class := classOfText(text)
	switch {
	case waited && l.run.Waiting.Etcd.Text != "" && !l.has(serving):
		return Etcd
	case s.marker == &panicMarker:
		return Panic
	case class == "" && !waited && s.has(exits) && l.run.Component == APIServer && l.starting():
		return Flags // it logs its version once its options are valid
	}
	return class
}

// die records the failure of s.
func (l *life) die(s *sighting, text string) {
	d := &death{time: s.rec.Time, marker: s.marker, doubtful: s.marker == &errorMarker || s.marker == &panicMarker}
	d.failure = Failure{Class: l.classify(s, text), Text: keep(text), Pos: s.rec.Pos}
	if class := d.failure.Class; class == Etcd || class == PostStartHook || class == LeaderElection {
		d.failure.Cause = l.trouble
	}
	if d.time.IsZero() {
		d.time = l.run.End
	}
	l.death = d
}

// restates reports whether s tells of this death again, and not of the next process's.
func (d *death) restates(s *sighting, text string) bool {
	soon := s.rec.Time.IsZero() || d.time.IsZero() || s.rec.Time.Sub(d.time).Abs() < 2*time.Second
	switch {
	case s.marker == d.marker:
		return !s.has(exits) && s.marker != &panicMarker && soon // other goroutines fail too
	case strings.Contains(text, d.failure.Text) || strings.Contains(d.failure.Text, text):
		return soon || d.doubtful
	}
	return soon && (!s.has(exits) || d.marker.role&exits == 0) && (!s.rec.Time.IsZero() || classOfText(text) != Flags)
}

// settle writes the death into the result of the run.
func (d *death) settle(r *Run, l *life) {
	failure := d.failure
	r.Failure, r.End, r.EndPos = &failure, d.time, failure.Pos
	switch class := failure.Class; {
	case class == PostStartHook && (l.estimate || !l.has(ready)):
		// /readyz waits for every hook.
		r.Outcome, r.Ending, r.Ready, r.ReadyEvidence, r.Installs = Failed, "", time.Time{}, Evidence{}, nil
	case r.Outcome == Booted || class == LeaderElection:
		r.Ending = Crash
	case r.Outcome == Incomplete || d.atStart || class == Flags || class == Bind || class == Etcd:
		r.Outcome, r.Ending = Failed, ""
	default:
		r.Ending = Crash
	}
}

// foreignDeath returns the marker of a line with which a process ends, or nil.
func foreignDeath(line string) *marker {
	switch {
	case strings.HasPrefix(line, errorMarker.prefix):
		return &errorMarker
	case strings.HasPrefix(line, "panic: "), strings.HasPrefix(line, "fatal error: "):
		return &panicMarker
	}
	return nil
}

// gluedDeath returns the foreign last words that hang on a record of a collapsed log, or "".
func gluedDeath(rec *klog.Record) string {
	if i := strings.Index(rec.Text, " panic: "); i >= 0 && !strings.HasSuffix(rec.Text[:i], " a") && strings.Contains(rec.Text[i:], " [running]:") {
		return rec.Text[i+1:]
	}
	if i := strings.Index(rec.Text, " Error: "); i >= 0 && !strings.HasSuffix(rec.Text, `"`) {
		return rec.Text[i+1:]
	}
	return ""
}
