package main

import (
	"cmp"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/klogparse/klogparse/trace"
)

// A chart is a file of the Trace Event Format. Its times are in microseconds.
type chart struct {
	Events []event `json:"traceEvents"`

	processes, tracks int
	undated           int
}

type event struct {
	Name     string            `json:"name"`
	Category string            `json:"cat,omitzero"`
	Phase    string            `json:"ph"` // X has a duration, i is a mark, M names a process
	Start    int64             `json:"ts"`
	Duration int64             `json:"dur"`
	Process  int               `json:"pid"`
	Track    int               `json:"tid"`
	Args     map[string]string `json:"args,omitempty"`
}

// A box is a trace, span or step, with what is drawn under it.
type box struct {
	name, category string
	start, end     int64
	args           map[string]string
	inside         []*box
}

// rounding is by how much boxes can seem to overlap because the log's clocks are cut to milliseconds.
const rounding = 2000

func (c *chart) addFile(name string, traces []trace.Trace) {
	streams := map[string][]*box{}
	for _, t := range traces {
		if t.Start.IsZero() {
			c.undated++
			continue
		}
		root := traceBox(t)
		streams[t.Stream] = root.evict(append(streams[t.Stream], root))
	}
	for _, stream := range slices.Sorted(maps.Keys(streams)) {
		c.processes++
		c.Events = append(c.Events, event{
			Name: "process_name", Phase: "M", Process: c.processes,
			Args: map[string]string{"name": strings.TrimSpace(name + " " + stream)},
		})
		c.addTracks(streams[stream])
	}
}

func traceBox(t trace.Trace) *box {
	b := &box{name: t.Name, category: "trace", start: t.Start.UnixMicro(), end: t.End().UnixMicro()}
	if r, ok := t.Request(); ok {
		b.name = r.Verb + " " + r.URL
	}
	line := strconv.Itoa(t.Pos.Line)
	b.args, b.inside = args(t.Fields, line), boxes(t.Steps, t.Nested, line)
	if t.Truncated {
		b.args["truncated"] = "true"
	}
	return b
}

// boxes returns the items of one level that have a place in time.
func boxes(steps []trace.Step, nested []trace.Span, line string) []*box {
	var all []*box
	for _, s := range nested {
		inside := boxes(s.Steps, s.Nested, line)
		if s.Start.IsZero() {
			all = append(all, inside...)
			continue
		}
		// AtMost is no duration. The span is known to have run only up to the last thing in it.
		b := &box{name: s.Name, category: "span", start: s.Start.UnixMicro(), args: args(s.Fields, line), inside: inside}
		b.end, b.args["at most"] = b.start, s.AtMost.String()
		for _, in := range inside {
			b.end = max(b.end, in.end)
		}
		all = append(all, b)
	}
	for _, s := range steps {
		if !s.End.IsZero() && s.Duration >= 0 {
			start, end := s.End.Add(-s.Duration).UnixMicro(), s.End.UnixMicro()
			all = append(all, &box{name: s.Name, category: "step", start: start, end: end, args: args(s.Fields, line)})
		}
	}
	return all
}

// args has the trace's line in the log, which ties together the boxes that are on different tracks.
func args(fields trace.Fields, line string) map[string]string {
	m := map[string]string{"log line": line}
	for _, f := range fields {
		m[f.Key] = f.Value
	}
	return m
}

// evict leaves in b only the boxes that fit there side by side, and appends the others to roots.
func (b *box) evict(roots []*box) []*box {
	slices.SortStableFunc(b.inside, func(x, y *box) int { return cmp.Or(cmp.Compare(x.start, y.start), cmp.Compare(x.end, y.end)) })
	kept, free := b.inside[:0], b.start
	for _, in := range b.inside {
		if in.start >= free-rounding && in.end <= b.end+rounding {
			in.start = min(max(in.start, free), b.end)
			in.end = min(max(in.end, in.start), b.end)
			kept, free = append(kept, in), in.end
		} else {
			roots = append(roots, in)
		}
		roots = in.evict(roots)
	}
	b.inside = kept
	return roots
}

// addTracks draws each root on a track that is free for all of its time.
func (c *chart) addTracks(roots []*box) {
	slices.SortStableFunc(roots, func(x, y *box) int { return cmp.Compare(x.start, y.start) })
	byEnd := slices.SortedStableFunc(slices.Values(roots), func(x, y *box) int { return cmp.Compare(x.end, y.end) })
	trackOf := map[*box]int{}
	var free []int
	for _, b := range roots {
		for ; byEnd[0].end < b.start; byEnd = byEnd[1:] {
			free = append(free, trackOf[byEnd[0]])
		}
		if n := len(free); n > 0 {
			trackOf[b], free = free[n-1], free[:n-1]
		} else {
			c.tracks++
			trackOf[b] = c.tracks
		}
		c.draw(b, trackOf[b])
	}
}

func (c *chart) draw(b *box, track int) {
	e := event{Name: b.name, Category: b.category, Phase: "X", Start: b.start, Duration: b.end - b.start, Process: c.processes, Track: track, Args: b.args}
	if e.Duration == 0 {
		e.Phase = "i"
	}
	c.Events = append(c.Events, e)
	for _, in := range b.inside {
		c.draw(in, track)
	}
}
