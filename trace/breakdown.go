package trace

import (
	"cmp"
	"slices"
	"strings"
	"time"
)

// A Breakdown divides the total of a trace. Its five durations are disjoint, never negative, and add up to the total.
type Breakdown struct {
	_ [0]func()

	// Storage is the time of class [Storage].
	Storage time.Duration `json:"storage_ns"`
	// Webhook is the time of class [Webhook].
	Webhook time.Duration `json:"webhook_ns"`
	// Response is the time of class [Response].
	Response time.Duration `json:"response_ns"`
	// Other is the time of class [Other]. Up to Kubernetes 1.25 that is most of a slow write, since its webhooks and
	// etcd calls are traces of their own.
	Other time.Duration `json:"other_ns"`
	// Unaccounted is the time that nothing printed covers. It is often the largest part: short steps are hidden, and a
	// request that fails does not reach its next step.
	Unaccounted time.Duration `json:"unaccounted_ns"`
	// Inferred reports that some time is counted for a nested trace whose end is not printed: it has no steps, or its
	// last one only announces the work. It is taken to last until the next item of its level, or its parent's end.
	Inferred bool `json:"inferred,omitzero"`
}

// Dominant returns the class that has more than half of the time, or the zero Class.
func (b Breakdown) Dominant() Class {
	half := (b.Storage + b.Webhook + b.Response + b.Other + b.Unaccounted) / 2
	for _, class := range [...]Class{Storage, Webhook, Response, Other} {
		if *b.of(class) > half {
			return class
		}
	}
	return ""
}

func (b *Breakdown) of(class Class) *time.Duration {
	switch class {
	case Storage:
		return &b.Storage
	case Webhook:
		return &b.Webhook
	case Response:
		return &b.Response
	default:
		return &b.Other
	}
}

// take moves time from Unaccounted to a class.
func (b *Breakdown) take(class Class, d time.Duration) {
	d = min(max(d, 0), b.Unaccounted)
	*b.of(class) += d
	b.Unaccounted -= d
}

// Breakdown returns where the time of t went.
//
// A step covers the time from End-Duration to End. Where steps overlap the most deeply nested one counts, and one of
// class [Other] only where no other does. Negative durations are ignored.
func (t Trace) Breakdown() Breakdown {
	b := Breakdown{Unaccounted: max(t.Total, 0)}
	if t.Name == "" {
		return b
	}
	c := collector{start: t.Start, total: b.Unaccounted, nesting: t.Fields.Get("verb") != ""}
	c.verbose = verbose(t.Steps, t.Nested, 1)
	if kind := kindOf(t.Name); !kind.mixed {
		c.add(interval{from: 0, to: c.total, class: kind.class, rank: 1})
	}
	c.collect(t.Name, t.Steps, t.Nested, 1, c.total)
	c.paint(&b)
	// The steps of one level are disjoint, so where there is just one their places do not matter.
	if len(t.Nested) == 0 {
		for _, s := range t.Steps {
			if s.End.IsZero() || t.Start.IsZero() {
				b.take(stepClass(t.Name, s.Name, c.nesting), s.Duration)
			}
		}
	}
	return b
}

// An interval is a claim on the time between two offsets from the trace's start. The higher rank wins.
type interval struct {
	from, to time.Duration
	class    Class
	rank     int
	inferred bool
}

type collector struct {
	start     time.Time
	total     time.Duration
	nesting   bool // the release prints webhooks as nested traces
	verbose   bool // every item is printed, however short
	intervals []interval
}

func (c *collector) add(iv interval) {
	if iv.class == Other {
		iv.rank = 0
	}
	if iv.from, iv.to = max(iv.from, 0), min(iv.to, c.total); iv.from < iv.to {
		c.intervals = append(c.intervals, iv)
	}
}

// verbose reports whether some step is too short to be printed below -v=4.
func verbose(steps []Step, nested []Span, depth int) bool {
	return slices.ContainsFunc(steps, func(s Step) bool { return s.Duration <= 0 }) ||
		depth <= maxDepth && slices.ContainsFunc(nested, func(s Span) bool { return verbose(s.Steps, s.Nested, depth+1) })
}

// A level is when the items of one trace or span start, as sorted offsets.
type level struct {
	starts     []time.Duration
	longStarts []time.Duration // of the steps that are too long to lie before a span that starts with them
	parallel   int             // spans of a parallel kind
	end        time.Duration
}

// next returns the first of the offsets from the given one on, or the level's end.
func (l *level) next(offsets []time.Duration, from time.Duration) time.Duration {
	if i, _ := slices.BinarySearch(offsets, from); i < len(offsets) {
		return min(offsets[i], l.end)
	}
	return l.end
}

// collect adds the intervals of one level, which ends no later than the offset end.
func (c *collector) collect(name string, steps []Step, nested []Span, depth int, end time.Duration) {
	if c.start.IsZero() || depth > maxDepth+1 {
		return
	}
	l := level{end: end}
	for _, s := range steps {
		if to := s.End.Sub(c.start); !s.End.IsZero() && s.Duration >= 0 {
			from := to - s.Duration
			c.add(interval{from: from, to: to, class: stepClass(name, s.Name, c.nesting), rank: 2 * depth})
			if l.starts = append(l.starts, from); s.Duration > slack {
				l.longStarts = append(l.longStarts, from)
			}
		}
	}
	for _, s := range nested {
		if !s.Start.IsZero() {
			l.starts = append(l.starts, s.Start.Sub(c.start))
		}
		if kindOf(s.Name).parallel {
			l.parallel++
		}
	}
	slices.Sort(l.starts)
	slices.Sort(l.longStarts)
	for i := range nested {
		s, to := &nested[i], end
		if !s.Start.IsZero() && endsUnseen(s) {
			to = c.infer(s, &l, depth)
		}
		c.collect(s.Name, s.Steps, s.Nested, depth+1, to)
	}
}

// endsUnseen reports whether no step marks the end of a span's work.
func endsUnseen(s *Span) bool {
	n := len(s.Steps)
	return n == 0 || !kindOf(s.Name).mixed && strings.HasPrefix(s.Steps[n-1].Name, "About to ")
}

// infer adds the interval of a span that lasts until the next item of its level, and returns its end.
func (c *collector) infer(s *Span, l *level, depth int) time.Duration {
	kind, from := kindOf(s.Name), s.Start.Sub(c.start)
	var to time.Duration
	if kind.threshold > 0 && (!c.verbose || kind.parallel && l.parallel > 1) {
		// What starts too soon to follow the span ran beside it. A step is timed from the end of the webhook that was
		// called last, which may be a fast and hidden one.
		to = l.next(l.starts, from+kind.threshold-slack)
	} else {
		to = min(l.next(l.starts, from+slack+1), l.next(l.longStarts, from-slack))
	}
	class := kind.class
	if kind.mixed {
		class = Other
	}
	to = min(to, from+s.AtMost+slack)
	c.add(interval{from: from, to: to, class: class, rank: 2*depth + 1, inferred: true})
	return to
}

// paint gives each stretch between two interval ends to the best interval that covers it.
func (c *collector) paint(b *Breakdown) {
	edges := make([]time.Duration, 0, 2*len(c.intervals))
	for _, iv := range c.intervals {
		edges = append(edges, iv.from, iv.to)
	}
	slices.Sort(edges)
	edges = slices.Compact(edges)
	// Of equals a webhook comes first: storage waits for admission, never the other way round.
	slices.SortStableFunc(c.intervals, func(x, y interval) int {
		return cmp.Or(cmp.Compare(y.rank, x.rank), cmp.Compare(y.class, x.class))
	})
	// unpainted[i] leads to the first stretch from i on that has no owner yet.
	unpainted := make([]int, len(edges))
	for i := range unpainted {
		unpainted[i] = i
	}
	for _, iv := range c.intervals {
		for i, _ := slices.BinarySearch(edges, iv.from); ; {
			for unpainted[i] != i {
				i, unpainted[i] = unpainted[i], unpainted[unpainted[i]]
			}
			if edges[i] >= iv.to {
				break
			}
			b.take(iv.class, edges[i+1]-edges[i])
			b.Inferred = b.Inferred || iv.inferred
			unpainted[i] = i + 1
		}
	}
}
