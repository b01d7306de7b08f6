package phases

import (
	"strings"
	"time"
)

const (
	// maxAfterDeath is how many more records disprove a death that only foreign text tells of.
	maxAfterDeath = 8
	// maxBeforeStart is how long a new process can log before its first marker. More disproves such a death too.
	maxBeforeStart = 30 * time.Second
	// maxCauseAge is how long an error can explain a death. Hooks give up after a minute.
	maxCauseAge = 2 * time.Minute
)

// A death is the failure that a process ended with.
type death struct {
	failure Failure
	time    time.Time
	marker  *marker
	atStart bool // the process had only just started
	// doubtful marks one from foreign text, which may have been a line of some record's message.
	doubtful     bool
	recordsSince int
	resumed      time.Time // of the first of them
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
	for _, end := range [...]string{"\ngoroutine ", " [signal SIG", " Usage: "} {
		text, _, _ = strings.Cut(text, end)
	}
	if before, _, ok := strings.Cut(text, " [running"); ok { // in a collapsed log
		if i := strings.LastIndex(before, " goroutine "); i >= 0 {
			text = before[:i]
		}
	}
	return strings.TrimSpace(text)
}

// die records the failure of s.
func (l *life) die(s *sighting, text string) {
	d := &death{time: s.rec.Time, marker: s.marker, doubtful: s.has(hearsay)}
	d.failure = Failure{Class: l.classify(s, text), Text: keep(text), Pos: s.rec.Pos}
	if d.time.IsZero() {
		d.time = l.run.End
	}
	switch d.failure.Class {
	case Etcd:
		d.failure.Cause = l.run.Waiting.Etcd
	case PostStartHook, LeaderElection:
		if l.troubled(d.time) {
			d.failure.Cause = l.trouble
		}
	}
	l.death = d
}

// troubled reports whether the run logged an error shortly before t.
func (l *life) troubled(t time.Time) bool {
	return l.trouble.Text != "" && t.Sub(l.trouble.Time) < maxCauseAge
}

// confirm takes a second telling of the death. A record proves what foreign text only claims, and dates it.
func (d *death) confirm(s *sighting) {
	if d.doubtful && !s.has(hearsay) {
		d.doubtful, d.time = false, s.rec.Time
	}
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
	return soon && (!s.has(exits) || d.marker.role&exits == 0) && (!s.rec.Time.IsZero() || classOfText(text, false) != BadFlags)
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
	case r.Outcome == Incomplete || d.atStart && r.Serving.IsZero() || class == BadFlags || class == Bind || class == Etcd:
		r.Outcome, r.Ending = Failed, ""
	default:
		r.Ending = Crash
	}
}
