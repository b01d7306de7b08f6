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
	deepest int    // levels in the tree

	headed  bool
	clocked bool // the form of 1.19 and later
	ended   bool

	hasSeconds bool          // the clocks are known to state their seconds
	startLag   time.Duration // what the start lacks, unless hasSeconds

	items, bytes int
	lastRecord   int
}

func (b *builder) start(rec *klog.Record, id string, pos klog.Position) {
	n, _ := strconv.ParseInt(id, 10, 64) // a marker has at most 18 digits
	*b = builder{trace: Trace{ID: n, Stream: strings.Clone(rec.Stream), Pos: pos}}
}

func isHead(item string) bool { return strings.HasPrefix(item, `"`) }

// canBeItem reports whether text starts as an item does, or as one that was cut short.
func canBeItem(text string) bool {
	text = strings.TrimLeft(text, " ")
	return text == "" || strings.IndexByte("\"[-\n", text[0]) >= 0
}

// count notes an item and the memory that it takes, roughly.
func (b *builder) count(item string) {
	const perItem, perField = 128, 32
	b.items++
	b.bytes += len(item) + perItem + perField*min(strings.Count(item, ","), maxFields)
}

func (b *builder) full() bool { return b.bytes > maxBytes }

func (b *builder) add(item string, rec *klog.Record) {
	b.count(item)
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
	if n := quote.Len(item); !whole || n == 0 || head.Index < n {
		// The last field may be cut, so the fields stay raw.
		line, _, _ := strings.Cut(item, "\n")
		t.Name, t.RawFields, _ = summary(line)
		return false
	}
	t.Name, t.RawFields, _ = summary(strings.TrimSuffix(item[:head.Index], " "))
	t.Fields, t.Start, t.Total = splitFields(t.Name, t.RawFields), head.Start, head.Total
	if b.headed, b.clocked = true, !head.Zoned; b.clocked && !t.Start.IsZero() {
		t.Start = placeStart(head, rec)
		if b.hasSeconds = printsSeconds(t, rec); !b.hasSeconds {
			b.startLag = lostSeconds(t, rec)
		}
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
	b.hasSeconds = b.hasSeconds || tail.Clock%time.Minute >= time.Second
	switch {
	case b.tooDeep > 0 || nested && len(b.open) >= maxDepth:
		if ok = false; nested {
			b.tooDeep++
		}
	case nested:
		b.open = append(b.open, Span{Name: name, Fields: splitFields(name, raw), RawFields: raw, Start: clock, AtMost: tail.Duration})
		b.deepest = max(b.deepest, len(b.open))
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
		if !b.headed && b.deepest < maxDepth {
			t.Steps, t.Nested = nil, []Span{{Steps: t.Steps, Nested: t.Nested}}
			b.deepest++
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
	if b.clocked || line == "" || line == "E" || line == "EN" {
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
		if i == 1 && text == s[1:n-2] { // as in END
			return both[0], both[0], 2 * n
		}
		d, err := time.ParseDuration(text)
		if err != nil || i == 0 && d < 0 {
			return 0, 0, 0
		}
		both[i], n = d, n+len("[] ")+len(text)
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
	if !b.headed || len(b.open) > 0 || !b.ended && (b.full() || b.clocked || len(t.Steps) == 0) {
		t.Truncated = true
	}
	for b.tooDeep = 0; len(b.open) > 0; {
		b.closeSpan()
	}
	if b.clocked {
		if !b.hasSeconds {
			t.Start = t.Start.Add(b.startLag)
		}
		placeClocks(t, !b.hasSeconds)
	}
	return *t
}
