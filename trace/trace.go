package trace

import (
	"slices"
	"time"

	"github.com/klogparse/klogparse/klog"
)

// A Trace is one slow operation.
type Trace struct {
	_ [0]func()

	// ID ties the lines of a block together. It is random and not unique, and 0 up to Kubernetes 1.7.
	ID int64 `json:"id"`
	// Name is empty if the first line is missing.
	Name string `json:"name"`
	// Fields are split from RawFields.
	Fields Fields `json:"fields,omitempty"`
	// RawFields is the fields as printed.
	RawFields string `json:"raw_fields,omitzero"`
	// Start is zero if the first line is missing. From Kubernetes 1.19 it is in the zone of the trace's record.
	Start time.Time `json:"start,omitzero"`
	// Total is the time from start to end. It is 0 if no line that states it is left. Up to Kubernetes 1.7 only
	// END states it, and without one it reaches to the last step.
	Total time.Duration `json:"total_ns"`
	// Steps are the printed steps of the trace itself. END is not one.
	Steps []Step `json:"steps,omitempty"`
	// Nested are the printed traces inside this one, in the order of their creation.
	Nested []Span `json:"nested,omitempty"`
	// Truncated reports that lines are missing or damaged, or that a limit of [Assembler] was passed.
	Truncated bool `json:"truncated,omitzero"`
	// Stream is that of the trace's record.
	Stream string `json:"stream,omitzero"`
	// Pos is where the trace's first record starts. In foreign text, Line is that of the trace.
	Pos klog.Position `json:"pos,omitzero"`
}

// End returns when the operation ended, or the zero time if Start is unknown.
func (t Trace) End() time.Time {
	if t.Start.IsZero() {
		return time.Time{}
	}
	return t.Start.Add(t.Total)
}

// Request returns the API call that t is of, and false for any other trace, such as one of etcd or a webhook.
func (t Trace) Request() (Request, bool) { return requestOf(&t) }

// IsBackendCall reports whether t is of a call that the API server made to storage or to a webhook. Up to Kubernetes 1.25
// such a call is a trace of its own, and the only sign of what the request that made it waited for. From 1.26 it is
// mostly nested in the trace of that request, and [Trace.Breakdown] counts its time.
func (t Trace) IsBackendCall() bool {
	class := kindOf(t.Name).class
	return class == Storage || class == Webhook
}

// Breakdown returns where the time of t went.
//
// A step covers the time from End-Duration to End. Where steps overlap the most deeply nested one counts, and one of
// class [Other] only where no other does. Negative durations are ignored.
func (t Trace) Breakdown() Breakdown { return breakdownOf(&t) }

// Intervals returns when the steps and nested traces of t ran, at any depth, with the ends and classes that
// [Trace.Breakdown] goes by. They overlap, and are ordered by their starts.
// An item whose clock cannot be trusted, or whose duration is negative, has no interval.
func (t Trace) Intervals() []Interval {
	line := timeline{listsIntervals: true}
	line.read(&t)
	slices.SortStableFunc(line.intervals, func(a, b Interval) int { return a.Start.Compare(b.Start) })
	return line.intervals
}

// A Span is a trace nested in another. The log does not say how long it ran.
type Span struct {
	_ [0]func()

	// Name is empty if the line that opened the span is missing.
	Name string `json:"name"`
	// Fields are split from RawFields.
	Fields Fields `json:"fields,omitempty"`
	// RawFields is the fields as printed.
	RawFields string `json:"raw_fields,omitzero"`
	// Start is zero if the printed clock cannot be trusted.
	Start time.Time `json:"start,omitzero"`
	// AtMost is the printed number: the time from Start until the whole trace was logged. The span may have ended long
	// before, so these numbers overlap, and their sum means nothing.
	AtMost time.Duration `json:"at_most_ns"`
	// Steps are the printed steps of the span itself.
	Steps []Step `json:"steps,omitempty"`
	// Nested are the printed traces inside this one.
	Nested []Span `json:"nested,omitempty"`
}

// A Step is the stretch of time that led up to a named point.
type Step struct {
	_ [0]func()

	// Name is the point that was reached: "About to store object in database" is the time before storing.
	Name string `json:"name"`
	// Fields are split from RawFields.
	Fields Fields `json:"fields,omitempty"`
	// RawFields is the fields as printed.
	RawFields string `json:"raw_fields,omitzero"`
	// Duration is the time since the item before it at the same level, printed or not. It can be negative.
	Duration time.Duration `json:"duration_ns"`
	// End is when the point was reached. Kubernetes 1.19 to 1.21 print 00 for its seconds: they are rebuilt if just
	// one value fits, and otherwise End is zero.
	End time.Time `json:"end,omitzero"`
}

// A Field is one key and value.
type Field struct {
	_ [0]func()

	// Key is empty for text before the first key.
	Key string `json:"key"`
	// Value is as printed; nothing in it is escaped.
	Value string `json:"value"`
}

// Fields are in printed order. Nothing marks where a value ends, so for keys that this package does not know the split
// is a guess: a comma, a word and a colon start a field. The 256th field takes all that is left.
type Fields []Field

// Get returns the value of the last field that has the key, or "".
func (fs Fields) Get(key string) string {
	for i := len(fs) - 1; i >= 0; i-- {
		if fs[i].Key == key {
			return fs[i].Value
		}
	}
	return ""
}
