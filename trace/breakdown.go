package trace

import (
	"cmp"
	"slices"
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
	// Inferred reports that some time is counted for a nested trace with no steps, whose end is not printed.
	// It is taken to last until the next item of its level starts, or its parent ends.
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
	if class, whole := spanClass(t.Name); whole {
		c.add(interval{from: 0, to: c.total, class: class, rank: 1})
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

// collect adds the intervals of one level, which ends no later than the offset end.
func (c *collector) collect(name string, steps []Step, nested []Span, depth int, end time.Duration) {
	if c.start.IsZero() || depth > maxDepth+1 {
		return
	}
	var starts []time.Duration // of the level's items
	for _, s := range steps {
		if to := s.End.Sub(c.start); !s.End.IsZero() && s.Duration >= 0 {
			c.add(interval{from: to - s.Duration, to: to, class: stepClass(name, s.Name, c.nesting), rank: 2 * depth})
			starts = append(starts, to-s.Duration)
		}
	}
	for _, s := range nested {
		if !s.Start.IsZero() {
			starts = append(starts, s.Start.Sub(c.start))
		}
	}
	slices.Sort(starts)
	for _, s := range nested {
		to := end
		if from := s.Start.Sub(c.start); !s.Start.IsZero() {
			// An item that starts with the span, give or take the rounding, runs beside it or around it.
			if next, _ := slices.BinarySearch(starts, from+slack+1); next < len(starts) {
				to = min(end, starts[next])
			}
			if len(s.Steps) == 0 {
				class, whole := spanClass(s.Name)
				if !whole {
					class = Other
				}
				c.add(interval{from: from, to: min(to, from+s.AtMost+slack), class: class, rank: 2*depth + 1, inferred: true})
			}
		}
		if len(s.Steps) > 0 {
			to = end // its steps may prove that it ran beside the next item
		}
		c.collect(s.Name, s.Steps, s.Nested, depth+1, to)
	}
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
