package phases

import (
	"cmp"
	"slices"
	"strings"

	"github.com/klogparse/klogparse/internal/feed"
	"github.com/klogparse/klogparse/internal/lru"
	"github.com/klogparse/klogparse/klog"
)

const maxStreams = 1024

// A Tracker finds the runs in a sequence of records. The zero value is ready to use.
//
// Streams are tracked apart. Beyond 1024 of them, the runs of the one that has been quiet for longest are handed out.
type Tracker struct {
	streams lru.Map[string, *stream]
	recent  *stream

	stranger stranger
	sighting sighting // kept here so that it is not allocated for each marker
}

// Add takes the next record and returns the runs that it completes, usually none. They share no memory with rec.
//
// A run is complete when the next one of its component starts, since even a fatal record need not be its last.
// [Tracker.Current] shows it before that.
func (t *Tracker) Add(rec klog.Record) []Run {
	if rec.Severity == 0 {
		return t.addLines(&rec, rec.Text)
	}
	st := t.find(rec.Stream)
	if st == nil {
		t.stranger.pass(&rec)
	}
	message := rec.Text
	if rec.Flags&klog.JSON != 0 {
		message = jsonMessage(&rec)
	}
	var runs []Run
	matched := false
	if rows := candidates(message); rows != nil || rec.Severity == klog.Fatal {
		s := &t.sighting
		if matched = s.read(&rec, message, rows); matched {
			runs = t.take(st, s)
			st = t.recent
		}
		s.release()
	}
	booting := st != nil && st.pass(&rec)
	if booting && !matched {
		runs = t.addBooting(st, &rec)
	}
	if rec.Flags&klog.Collapsed != 0 || booting && !st.configured() {
		if words := lastWords(&rec, booting); words != "" {
			runs = append(runs, t.addLines(&rec, words)...)
		}
	}
	return runs
}

// addBooting looks for what matters only until a run is ready, and costs more to find.
func (t *Tracker) addBooting(st *stream, rec *klog.Record) []Run {
	var m *marker
	switch {
	case (strings.HasSuffix(rec.File, "healthz.go") || rec.File == "") && strings.Contains(rec.Text, probeFailed):
		m = &probeMarker
	case rec.Severity >= klog.Warning && strings.Contains(rec.Text, "etcdserver: "):
		m = &etcdMarker
	}
	if m == nil {
		return nil
	}
	return t.take(st, &sighting{rec: *rec, message: rec.Message(), marker: m, component: m.component})
}

// addLines looks for the last words of a process in text, which is of rec.
func (t *Tracker) addLines(rec *klog.Record, text string) (runs []Run) {
	locator, at := feed.Locate(rec), 0
	for line := range strings.Lines(text) {
		if m := foreignDeath(line); m != nil {
			s := sighting{message: strings.TrimSpace(line), marker: m}
			if s.rec = (klog.Record{Stream: rec.Stream, Pos: locator.At(at)}); rec.Severity == 0 {
				s.rec.Time = rec.Time
			}
			runs = append(runs, t.take(t.find(rec.Stream), &s)...)
		}
		at += len(line)
	}
	return runs
}

// take gives a marker to its stream, which is nil if it is new, and returns the runs that this completes.
func (t *Tracker) take(st *stream, s *sighting) (runs []Run) {
	known := st != nil
	if !known {
		if s.has(follows) {
			return nil
		}
		if t.streams.Len() >= maxStreams {
			runs = t.evict(runs)
		}
		st = &stream{name: strings.Clone(s.rec.Stream)}
		t.streams.Put(st.name, st)
		t.recent = st
	}
	if s.has(fatal) {
		st.fail(s, known || s.rec.Severity == 0 || t.stranger.fresh(s.rec.Time))
	} else {
		st.add(s)
	}
	if len(st.ended) > 0 {
		runs, st.ended = append(st.ended, runs...), nil
	}
	return runs
}

func (t *Tracker) find(name string) *stream {
	if t.recent == nil || t.recent.name != name {
		t.recall(name)
	}
	return t.recent
}

// recall is apart from find so that find is inlined.
func (t *Tracker) recall(name string) {
	t.recent, _ = t.streams.Get(name)
}

func (t *Tracker) evict(runs []Run) []Run {
	name, st := t.streams.Oldest()
	t.streams.Delete(name)
	for _, l := range st.lives {
		runs = st.appendResult(runs, l)
	}
	return runs
}

// Current returns the runs in progress as they stand, in input order. It is for input that is still being written.
func (t *Tracker) Current() []Run {
	var runs []Run
	for st := range t.streams.Values() {
		for _, l := range st.lives {
			runs = st.appendResult(runs, l)
		}
	}
	for i := range runs {
		detach(&runs[i])
	}
	slices.SortStableFunc(runs, func(a, b Run) int { return cmp.Compare(a.Pos.Offset, b.Pos.Offset) })
	return runs
}

// Flush returns the runs in progress and forgets them. The Tracker stays usable.
func (t *Tracker) Flush() []Run {
	runs := t.Current()
	*t = Tracker{}
	return runs
}

// ReadAll returns the runs of a log, in input order. If reading fails, it returns what came before the fault too.
func ReadAll(r *klog.Reader) ([]Run, error) {
	return feed.All(r, new(Tracker), func(r *Run) klog.Position { return r.Pos })
}
