package phases

import (
	"slices"
	"strings"

	"github.com/klogparse/klogparse/klog"
)

const maxText = 2 << 10

// A sighting is a record that matches a marker.
type sighting struct {
	rec       klog.Record
	message   string
	marker    *marker
	component Component // that it proves, if any
}

func (s *sighting) has(r role) bool { return s.marker.role&r != 0 }

func (s *sighting) evidence() Evidence {
	text := s.rec.Text
	if s.rec.Flags&klog.JSON != 0 {
		text = s.message
	}
	return Evidence{Time: s.rec.Time, Text: keep(text), Pos: s.rec.Pos}
}

// keep returns a bounded copy of text, which does not hold a read block alive.
func keep(text string) string {
	if len(text) > maxText {
		text = strings.ToValidUTF8(text[:maxText], "")
	}
	return strings.Clone(text)
}

// A life is a Run in progress.
type life struct {
	run     Run // but for what result works out
	pid     int
	hint    Component // what it probably is, if nothing comes to prove it
	seen    uint64
	reached [milestones]Evidence

	booted   bool
	estimate bool     // ready rests on a marker that comes a little early
	trouble  Evidence // the latest error that could explain a failure
	death    *death
	// shadowed is set while a later start in the same stream may be the same component's, and so own the records.
	shadowed  bool
	installed map[installKey]struct{}
}

func (l *life) has(m milestone) bool { return l.reached[m].Text != "" }

func (l *life) reach(m milestone, s *sighting) {
	if m != noMilestone && !l.has(m) {
		l.reached[m] = s.evidence()
	}
}

// owns reports whether a record with the pid can be of this run. JSON and foreign text have none.
func (l *life) owns(pid int) bool { return pid == l.pid || pid == 0 || l.pid == 0 }

// over reports whether the process has said that it ends.
func (l *life) over() bool { return l.death != nil || l.run.Ending == Shutdown }

// starting reports whether the log has the run's start, and nothing later than its options.
func (l *life) starting() bool {
	return !l.run.Start.IsZero() && !l.over() && !l.booted && l.run.Version == "" &&
		!l.has(chained) && !l.has(serving) && !l.has(started)
}

// bootShown reports whether the log has any of the boot.
func (l *life) bootShown() bool { return !l.run.Start.IsZero() || l.seen != 0 || l.has(chained) }

// apply takes a marker that belongs to the run.
func (l *life) apply(s *sighting) {
	l.seen |= s.marker.bit
	l.shadowed = false
	if l.death != nil && l.death.doubtful && s.marker.reaches != noMilestone {
		l.death = nil
	}
	l.reach(s.marker.reaches, s)
	if s.marker.effect != nil {
		s.marker.effect(l, s)
	}
}

// pass takes any record of the run's process.
func (l *life) pass(rec *klog.Record) {
	if d := l.death; d != nil && d.doubtful {
		if d.recordsSince++; d.recordsSince > maxAfterDeath {
			l.death = nil
		}
	}
	l.run.EndPos = rec.Pos
	if rec.Time.After(l.run.End) {
		l.run.End = rec.Time
	}
}

// result returns the run as it stands, or false if it shows too little to be one.
func (l *life) result() (Run, bool) {
	r := l.run
	if r.Component == "" {
		r.Component = l.hint
	}
	if r.Component == "" && r.Version == "" && !l.has(serving) && l.death == nil {
		return Run{}, false
	}
	r.Serving, r.Ready, r.ReadyEvidence = l.reached[serving].Time, l.reached[ready].Time, l.reached[ready]
	r.Installs = slices.Clone(r.Installs)
	for i := range r.Installs {
		r.Installs[i].IPs = slices.Clone(r.Installs[i].IPs)
	}
	r.Waiting.Caches, r.Waiting.Checks = cloneList(r.Waiting.Caches), cloneList(r.Waiting.Checks)

	// With --leader-elect=false nothing marks the end of a boot, so the caches have to.
	unelected := (r.Component == Scheduler || r.Component == ControllerManager) &&
		l.has(synced) && !l.has(campaigning) && len(r.Waiting.Caches) == 0
	switch {
	case l.booted || unelected:
		r.Outcome = Booted
	case l.bootShown():
		r.Outcome = Incomplete
	}
	if l.death != nil {
		l.death.settle(&r, l)
	}
	if !r.Ready.IsZero() {
		r.Waiting = Waiting{}
	}
	r.Phases = l.phases(&r, r.Ready.IsZero() && !unelected)
	if n := len(r.Phases); r.Outcome == Failed && n > 0 && r.Phases[n-1].Unfinished {
		r.Failure.Phase = r.Phases[n-1].Name
	}
	return r, true
}

func cloneList(list []string) []string { return append([]string(nil), list...) }

// phases lays the milestones end to end. With open set, the phase after the last of them is under way.
func (l *life) phases(r *Run, open bool) []Phase {
	var phases []Phase
	rows, at, next := phaseTable[r.Component], r.Start, 0
	for i, row := range rows {
		end := l.reached[row.end]
		if end.Time.IsZero() || row.end == ready && r.Ready.IsZero() || row.end == synced && len(r.Waiting.Caches) > 0 ||
			row.name == "election" && !l.has(campaigning) {
			continue
		}
		next = i + 1
		// If the log begins with this marker, it shows nothing of the phase before.
		if at.IsZero() || end.Pos == r.Pos && end.Time.Equal(at) {
			at = end.Time
			continue
		}
		p := Phase{Name: row.name, Start: at, End: at, Evidence: end}
		if end.Time.After(at) { // times can step back a little
			p.End = end.Time
		}
		phases, at = append(phases, p), p.End
	}
	if open && next < len(rows) && !at.IsZero() {
		p := Phase{Name: rows[next].name, Start: at, End: at, Unfinished: true}
		if r.End.After(at) {
			p.End = r.End
		}
		phases = append(phases, p)
	}
	return phases
}
