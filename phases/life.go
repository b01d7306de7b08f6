package phases

import (
	"strings"
	"time"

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
		if err, ok := s.rec.Attr("err"); ok {
			text += ": " + err.Value
		}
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

	booted       bool
	estimate     bool      // ready rests on a marker that comes a little early
	stillBooting time.Time // of the latest sign that it was
	refused      bool      // the first attempt to read the lease failed
	gapped       bool      // it handled requests before the log shows it serving, so the log has been filtered
	nameless     int       // caches with no name that have not synced
	lapsed       bool      // the lease could not be renewed
	trouble      Evidence  // the latest error that could explain a failure
	death        *death
	// shadowed is set while a later start in the same stream may be the same component's, and so own the records.
	shadowed  bool
	installed []uint64 // hashes, sorted
}

func (l *life) has(m milestone) bool { return l.reached[m].Text != "" }

func (l *life) reach(m milestone, s *sighting) {
	// A wait that is given up at shutdown falls through to the next marker.
	if !l.has(m) && l.run.Ending != Shutdown {
		l.reached[m] = s.evidence()
		if l.doubted() {
			l.death = nil
		}
	}
}

// owns reports whether a record with the pid can be of this run. JSON and foreign text have none.
func (l *life) owns(pid int) bool { return pid == l.pid || pid == 0 || l.pid == 0 }

// over reports whether the process has said that it ends.
func (l *life) over() bool { return l.death != nil || l.run.Ending == Shutdown }

// doubted reports whether only foreign text says that the process ended. Any progress disproves that.
func (l *life) doubted() bool { return l.death != nil && l.death.doubtful }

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
	if s.marker.reaches != noMilestone {
		l.reach(s.marker.reaches, s)
	}
	if s.marker.effect != nil {
		s.marker.effect(l, s)
	}
}

// pass takes any record of the run's process.
func (l *life) pass(rec *klog.Record) {
	if l.doubted() {
		d := l.death
		if d.recordsSince++; d.recordsSince == 1 {
			d.resumed = rec.Time
		}
		if d.recordsSince > maxAfterDeath || rec.Time.Sub(d.resumed) > maxBeforeStart {
			l.death = nil
		}
	}
	l.run.EndPos = rec.Pos
	if rec.Time.After(l.run.End) {
		l.run.End = rec.Time
	}
}
