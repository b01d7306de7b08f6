package trace

import (
	"time"

	"github.com/klogparse/klogparse/internal/tracetext"
	"github.com/klogparse/klogparse/internal/zone"
	"github.com/klogparse/klogparse/klog"
)

// From Kubernetes 1.19 a trace prints its start with no zone, and its other clocks with no date.
// Until May 2021 the layout of those had a literal 00 for the seconds, and for some months of 2020 so had the start's.

const (
	day   = 24 * time.Hour
	slack = 2 * time.Millisecond // clocks and durations are cut to whole milliseconds
	// lateness is how long after its end a trace may be logged. Nested traces can still add steps until then.
	lateness = 500 * time.Millisecond
)

// clockDay holds a printed clock until its date is known.
var clockDay = time.Time{}.Add(day)

// placeStart returns the instant at which a trace started.
func placeStart(head tracetext.Head, rec *klog.Record) time.Time {
	loc := rec.Time.Location()
	if rec.Flags&klog.JSON != 0 || rec.Severity == 0 && !rec.Time.IsZero() {
		// The record's time is an instant, and says nothing of the process's zone.
		if proven := zone.Between(head.Start.Add(head.Total), rec.Time); proven != nil {
			loc = proven
		}
	}
	return zone.Place(head.Start, loc)
}

// printsSeconds reports whether a first line shows that its program has neither fault.
func printsSeconds(t *Trace, rec *klog.Record) bool {
	const lastFaultyLine = 205 // of the call to klog; later versions have it further down
	return rec.File == "trace.go" && rec.Line > lastFaultyLine || t.Fields.Get("audit-id") != ""
}

// lostSeconds returns the seconds that a start printed with 00 lacks, going by when the trace was logged.
func lostSeconds(t *Trace, rec *klog.Record) time.Duration {
	if t.Start.Second() != 0 || rec.Severity == 0 {
		return 0
	}
	// The record was written as the trace ended, so only its seconds can be off, and by whole ones.
	late := sinceMidnight(rec.Time.Add(-t.Total).In(t.Start.Location())) - sinceMidnight(t.Start)
	if seconds := late.Truncate(time.Second); seconds > 0 && seconds < time.Minute && late-seconds < 5*slack {
		return seconds
	}
	return 0
}

func sinceMidnight(t time.Time) time.Duration {
	h, m, s := t.Clock()
	return time.Duration((h*60+m)*60+s)*time.Second + time.Duration(t.Nanosecond())
}

// A placer turns the printed clocks of a trace into instants. It works in offsets from the trace's start.
type placer struct {
	start      time.Time
	startClock time.Duration
	total      time.Duration
	noSeconds  bool
}

// placeClocks sets the clocks of t. With noSeconds, each stands for any second of its minute, 00 included.
func placeClocks(t *Trace, noSeconds bool) {
	if len(t.Steps) > 0 || len(t.Nested) > 0 {
		p := placer{start: t.Start, startClock: sinceMidnight(t.Start), total: t.Total, noSeconds: noSeconds}
		p.place(t.Steps, t.Nested, 0)
	}
}

// place sets the clocks of one level, which starts no earlier than from.
func (p *placer) place(steps []Step, nested []Span, from time.Duration) {
	var later time.Duration // the steps still to come
	for i := range steps {
		later += max(0, steps[i].Duration)
	}
	earliest := from
	for i := range steps {
		s := &steps[i]
		if later -= max(0, s.Duration); p.noSeconds {
			s.End, earliest = p.instant(s.End, earliest+max(0, s.Duration), p.total-later)
		} else {
			s.End, _ = p.instant(s.End, max(0, s.Duration-day/2), p.total+lateness)
		}
	}
	for i := range nested {
		s, begin := &nested[i], from
		if p.noSeconds {
			// AtMost reaches from the start to when the trace was logged.
			s.Start, begin = p.instant(s.Start, max(from, p.total-s.AtMost), min(p.total, p.total-s.AtMost+lateness))
		} else {
			s.Start, _ = p.instant(s.Start, 0, p.total+lateness)
		}
		p.place(s.Steps, s.Nested, begin)
	}
}

// instant returns the one instant between two offsets that the clock can stand for, or else the zero time,
// and the earliest offset that it can have.
func (p *placer) instant(clock time.Time, from, to time.Duration) (time.Time, time.Duration) {
	switch first, n := p.candidates(clock, from, to); {
	case n == 0 || p.start.IsZero():
		return time.Time{}, from
	case n == 1:
		return p.start.Add(first), first
	default:
		return time.Time{}, first
	}
}

// candidates returns the first offset between from and to that the clock can stand for, and 2 for several, 1 or 0.
func (p *placer) candidates(clock time.Time, from, to time.Duration) (first time.Duration, n int) {
	from, to = max(from, 0)-slack, to+slack
	seconds := 1
	if p.noSeconds {
		seconds = 60
	}
	for second := range seconds {
		offset := clock.Sub(clockDay) + time.Duration(second)*time.Second - p.startClock
		if offset = from + ((offset-from)%day+day)%day; offset > to {
			continue
		}
		if n == 0 || offset < first {
			first = offset
		}
		if n++; offset+day <= to {
			n++
		}
	}
	return first, min(n, 2)
}
