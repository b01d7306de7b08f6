package trace

import (
	"strconv"
	"strings"
	"time"

	"github.com/klogparse/klogparse/internal/quote"
	"github.com/klogparse/klogparse/internal/tracetext"
	"github.com/klogparse/klogparse/klog"
)

// A builder makes a Trace of its items, as k8s.io/utils/trace writes them after "Trace[id]: ":
//
//	"name" fields (start) (total time: 566ms):     head
//	---"name" fields 52ms (11:29:19.022)           step, from Kubernetes 1.19
//	["name" fields 513ms (11:29:19.022)            nested trace; a ] after any clock closes one
//	[722ms] [721ms] name fields                    step, up to 1.18
//	[566ms] [566ms] END                            always from 1.19; before that only if the last stretch was slow
type builder struct {
	trace   Trace
	open    []Span // the nested traces that have not been closed, outermost first
	tooDeep int    // levels open beyond maxDepth
	wrapped int    // levels made for brackets whose opening is lost

	headed  bool
	clocked bool // the form of 1.19 and later
	ended   bool

	items, bytes int
	lastRecord   int
}

func (b *builder) start(rec *klog.Record, id string, pos klog.Position) {
	n, _ := strconv.ParseInt(id, 10, 64) // a marker has at most 18 digits
	*b = builder{trace: Trace{ID: n, Stream: strings.Clone(rec.Stream), Pos: pos}}
}

func isHead(item string) bool { return strings.HasPrefix(item, `"`) }

func (b *builder) add(item string, rec *klog.Record) {
	const overhead = 128 // of a Step or Span, roughly
	b.items++
	b.bytes += len(item) + overhead
	var ok bool
	switch text := strings.TrimLeft(item, " "); {
	case isHead(item):
		ok = b.addHead(item, rec)
	case strings.HasPrefix(text, `---"`):
		ok = b.addClocked(text[len("---"):], false)
	case strings.HasPrefix(text, `["`):
		ok = b.addClocked(text[len("["):], true)
	default:
		ok = b.addBracketed(text)
	}
	if !ok {
		b.trace.Truncated = true
	}
}

// summary splits `"name" fields`, and copies it away from the record.
func summary(s string) (name, raw string, ok bool) {
	s = strings.Clone(s)
	n := quote.Len(s)
	if n == 0 {
		return "", "", false
	}
	return quote.Unquote(s[:n]), strings.TrimPrefix(s[n:], " "), true
}

func (b *builder) addHead(item string, rec *klog.Record) bool {
	t := &b.trace
	head, whole := tracetext.FindHead(item)
	if !whole || head.Index < quote.Len(item) {
		// The last field may be cut, so the fields stay raw.
		line, _, _ := strings.Cut(item, "\n")
		t.Name, t.RawFields, _ = summary(line)
		return false
	}
	t.Name, t.RawFields, _ = summary(strings.TrimSuffix(item[:head.Index], " "))
	t.Fields, t.Start, t.Total = splitFields(t.Name, t.RawFields), head.Start, head.Total
	if b.headed, b.clocked = true, !head.Zoned; b.clocked && !t.Start.IsZero() {
		t.Start = placeStart(head, rec)
	}
	return !t.Start.IsZero()
}

// addClocked takes a step or the opening of a nested trace. Its clock is kept as a time of year 1 until finish.
func (b *builder) addClocked(item string, nested bool) bool {
	b.clocked = true
	tail, ok := tracetext.FindTail(item)
	if !ok {
		return false
	}
	name, raw, ok := summary(item[:tail.Start])
	if !ok {
		return false
	}
	clock := clockDay.Add(tail.Clock)
	switch {
	case b.tooDeep > 0 || nested && len(b.open)+b.wrapped >= maxDepth:
		if ok = false; nested {
			b.tooDeep++
		}
	case nested:
		b.open = append(b.open, Span{Name: name, Fields: splitFields(name, raw), RawFields: raw, Start: clock, AtMost: tail.Duration})
	default:
		steps, _ := b.level()
		*steps = append(*steps, Step{Name: name, Fields: splitFields(name, raw), RawFields: raw, Duration: tail.Duration, End: clock})
	}
	for range tail.Closes {
		ok = b.closeSpan() && ok
	}
	return ok
}

// level returns where the next item goes.
func (b *builder) level() (*[]Step, *[]Span) {
	if n := len(b.open); n > 0 {
		return &b.open[n-1].Steps, &b.open[n-1].Nested
	}
	return &b.trace.Steps, &b.trace.Nested
}

// closeSpan takes a closing bracket, and reports whether it had an opening one.
func (b *builder) closeSpan() bool {
	t := &b.trace
	switch n := len(b.open); {
	case b.tooDeep > 0:
		b.tooDeep--
	case n > 0:
		span := b.open[n-1]
		b.open = b.open[:n-1]
		_, nested := b.level()
		*nested = append(*nested, span)
	default:
		// With the head lost, all that came so far was inside the span that ends here.
		if !b.headed && b.wrapped < maxDepth {
			t.Steps, t.Nested = nil, []Span{{Steps: t.Steps, Nested: t.Nested}}
			b.wrapped++
		}
		return false
	}
	return true
}

// addBracketed takes END, or a step of Kubernetes 1.18 or earlier.
func (b *builder) addBracketed(item string) bool {
	elapsed, duration, n := bracketPair(item)
	if n == 0 {
		return false
	}
	line, _, _ := strings.Cut(item[n:], "\n")
	line = strings.TrimRight(line, " ")
	t := &b.trace
	if line == "END" || strings.HasPrefix(line, "END ") { // in a collapsed log, foreign text may follow
		b.ended, t.Total = true, elapsed
		return true
	}
	if b.clocked || strings.HasPrefix("END", line) {
		return false
	}
	step := Step{Duration: duration}
	step.Name, step.RawFields = cutFields(strings.Clone(line))
	if step.Fields = splitFields(step.Name, step.RawFields); !t.Start.IsZero() {
		step.End = t.Start.Add(elapsed)
	}
	t.Steps = append(t.Steps, step)
	return true
}

// bracketPair reads "[722ms] [721ms] " and returns its length, or 0.
func bracketPair(s string) (elapsed, duration time.Duration, n int) {
	var both [2]time.Duration
	for i := range both {
		rest, opens := strings.CutPrefix(s[n:min(len(s), n+40)], "[")
		text, _, closes := strings.Cut(rest, "] ")
		if !opens || !closes {
			return 0, 0, 0
		}
		d, err := time.ParseDuration(text)
		if err != nil {
			return 0, 0, 0
		}
		both[i], n = d, n+len("[] ")+len(text)
	}
	if both[0] < 0 {
		return 0, 0, 0
	}
	return both[0], both[1], n
}

// cutFields splits "Listed items from cache count:5", which has nothing else to mark the boundary.
func cutFields(s string) (name, raw string) {
	for i := 0; i < len(s); i++ {
		if s[i] != ' ' {
			continue
		}
		if n := keyLen(s[i+1:]); n > 0 && !strings.HasPrefix(s[i+n+2:], " ") {
			return s[:i], s[i+1:]
		}
	}
	return s, ""
}

func (b *builder) finish() Trace {
	t := &b.trace
	// An old trace needs no END. But its total is over the threshold, so some stretch of it was slow enough to print.
	if !b.headed || len(b.open) > 0 || !b.ended && (b.clocked || len(t.Steps) == 0) {
		t.Truncated = true
	}
	for b.tooDeep = 0; len(b.open) > 0; {
		b.closeSpan()
	}
	if b.clocked {
		placeClocks(t)
	}
	return *t
}
