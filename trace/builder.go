package trace

import (
	"slices"
	"strings"
	"time"

	"github.com/klogparse/klogparse/internal/ascii"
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
	trace Trace
	// reused is nil unless the trace is only lent to the caller. Then nothing is copied from its record.
	reused *reusedMemory
	// open holds the nested traces that have not been closed, outermost first.
	open []Span
	// skippedLevels is how many nested traces are open beyond maxDepth. Their items are left out.
	skippedLevels int
	// deepest is how many levels the tree has.
	deepest int

	hasHead bool
	hasEnd  bool
	// hasClocks reports the form of 1.19 and later, in which items end in a time of day.
	hasClocks bool
	// hasSeconds reports that those clocks are known to state their seconds. Some releases print 00 instead.
	hasSeconds bool
	// missingFromStart is what the start lacks if it too was printed with 00. It counts only without hasSeconds.
	missingFromStart time.Duration

	// items and bytes are how many items were added, and roughly how much memory they take.
	items, bytes int
	// lastRecord is the Assembler's count of records when the latest item came.
	lastRecord int
	// lastTime is the time of that record. If it had none, the next call of Advance sets it.
	lastTime time.Time
}

// start makes b the builder of a new trace.
func (b *builder) start(rec *klog.Record, id string, pos klog.Position, reused *reusedMemory) {
	var n int64
	for i := range len(id) { // a marker has at most 18 digits
		n = 10*n + int64(id[i]-'0')
	}
	*b = builder{}
	b.reused = reused
	b.trace.ID, b.trace.Stream, b.trace.Pos = n, b.own(rec.Stream), pos
}

// own returns some text of a record as the trace may hold it.
func (b *builder) own(text string) string {
	if b.reused != nil {
		return text
	}
	return strings.Clone(text)
}

// count notes an item and the memory that it takes, apart from its fields.
func (b *builder) count(item string) {
	const perItem = 128
	b.items++
	b.bytes += len(item) + perItem
}

// fields splits the fields of an item, and notes the memory that they take.
func (b *builder) fields(name, raw string) Fields {
	const perField = 32
	if raw == "" {
		return nil
	}
	var fields Fields
	if m := b.reused; m != nil {
		before := len(m.fields)
		m.fields = appendFields(m.fields, name, raw)
		fields = slices.Clip(m.fields[before:])
	} else {
		var room [16]Field // so that the result is allocated once, at its size
		split := appendFields(room[:0], name, raw)
		fields = make(Fields, len(split))
		copy(fields, split)
	}
	b.bytes += perField * len(fields)
	return fields
}

// addStep adds a step to the innermost open span, or else to the trace itself.
func (b *builder) addStep(step *Step) {
	steps, _ := b.currentLevel()
	if *steps == nil && b.reused != nil {
		*steps = b.reused.steps.next()
	}
	*steps = append(*steps, *step)
}

// addSpan adds a span to a list of them.
func (b *builder) addSpan(list *[]Span, span *Span) {
	if *list == nil && b.reused != nil {
		*list = b.reused.spans.next()
	}
	*list = append(*list, *span)
}

func (b *builder) full() bool { return b.bytes > maxBytes }

// add takes the next item, which is in rec. One that is damaged marks the trace as truncated.
func (b *builder) add(item string, rec *klog.Record) {
	b.count(item)
	b.lastTime = rec.Time
	var whole bool
	switch text := ascii.TrimLeadingSpaces(item); {
	case isHead(item):
		whole = b.addHead(item, rec)
	case strings.HasPrefix(text, `---"`):
		whole = b.addWithClock(text[len("---"):], false)
	case strings.HasPrefix(text, `["`):
		whole = b.addWithClock(text[len("["):], true)
	default:
		whole = b.addWithDurations(text)
	}
	if !whole {
		b.trace.Truncated = true
	}
}

// addHead takes the first line of a trace, and reports whether it is whole.
func (b *builder) addHead(item string, rec *klog.Record) bool {
	t := &b.trace
	head, ok := tracetext.FindHead(item)
	if ok {
		t.Name, t.RawFields, ok = splitQuotedName(b.own(strings.TrimSuffix(item[:head.Index], " ")))
	}
	if !ok {
		// The last field may be cut, so the fields stay raw.
		line, _, _ := strings.Cut(item, "\n")
		t.Name, t.RawFields, _ = splitQuotedName(b.own(line))
		return false
	}
	t.Fields = b.fields(t.Name, t.RawFields)
	t.Start, t.Total = head.Start, head.Total
	b.hasHead, b.hasClocks = true, !head.Zoned
	if t.Start.IsZero() {
		return false
	}
	if b.hasClocks {
		t.Start = startInstant(head, rec)
		b.hasSeconds = printsSeconds(t, rec)
		if !b.hasSeconds {
			b.missingFromStart = secondsLostFromStart(t, rec)
		}
	}
	return !t.Start.IsZero()
}

// addWithClock takes `"name" fields 52ms (11:29:19.022)`, which is a step or opens a nested trace, and reports whether
// all of it found its place. The clock is kept as a time of undatedDay until finish.
func (b *builder) addWithClock(item string, opensSpan bool) bool {
	b.hasClocks = true
	tail, ok := tracetext.FindTail(item)
	if !ok {
		return false
	}
	name, raw, ok := splitQuotedName(b.own(item[:tail.Start]))
	if !ok {
		return false
	}
	clock := undatedDay.Add(tail.Clock)
	if tail.Clock%time.Minute >= time.Second {
		b.hasSeconds = true
	}
	tooDeep := b.skippedLevels > 0 || opensSpan && len(b.open) >= maxDepth
	switch {
	case tooDeep:
		if opensSpan {
			b.skippedLevels++
		}
	case opensSpan:
		b.addSpan(&b.open, &Span{Name: name, Fields: b.fields(name, raw), RawFields: raw, Start: clock, AtMost: tail.Duration})
		b.deepest = max(b.deepest, len(b.open))
	default:
		b.addStep(&Step{Name: name, Fields: b.fields(name, raw), RawFields: raw, Duration: tail.Duration, End: clock})
	}
	whole := !tooDeep
	for range tail.Closes {
		wasOpen := b.closeSpan()
		whole = whole && wasOpen
	}
	return whole
}

// currentLevel returns where the next item goes.
func (b *builder) currentLevel() (*[]Step, *[]Span) {
	if n := len(b.open); n > 0 {
		return &b.open[n-1].Steps, &b.open[n-1].Nested
	}
	return &b.trace.Steps, &b.trace.Nested
}

// closeSpan takes a closing bracket, and reports whether there was an opening one.
func (b *builder) closeSpan() bool {
	if b.skippedLevels > 0 {
		b.skippedLevels--
		return true
	}
	if n := len(b.open); n > 0 {
		span := &b.open[n-1]
		b.open = b.open[:n-1]
		_, nested := b.currentLevel()
		b.addSpan(nested, span)
		return true
	}
	// With the head lost, all that came so far was inside the span that ends here.
	if t := &b.trace; !b.hasHead && b.deepest < maxDepth {
		t.Steps, t.Nested = nil, []Span{{Steps: t.Steps, Nested: t.Nested}}
		b.deepest++
	}
	return false
}

// addWithDurations takes `[722ms] [721ms] name`, which is END or a step of Kubernetes 1.18 or earlier, and reports
// whether it is whole.
func (b *builder) addWithDurations(item string) bool {
	elapsed, duration, n := durationPair(item)
	if n == 0 {
		return false
	}
	line := item[n:]
	if line != "END" {
		line, _, _ = ascii.CutByte(line, '\n')
		line = ascii.TrimTrailingSpaces(line)
	}
	t := &b.trace
	if line == "END" || strings.HasPrefix(line, "END ") { // in a collapsed log, foreign text may follow
		b.hasEnd, t.Total = true, elapsed
		return true
	}
	isCutEnd := line == "" || line == "E" || line == "EN"
	if isCutEnd || b.hasClocks {
		return false
	}
	step := Step{Duration: duration}
	step.Name, step.RawFields = splitUnquotedName(b.own(line))
	step.Fields = b.fields(step.Name, step.RawFields)
	if !t.Start.IsZero() {
		step.End = t.Start.Add(elapsed)
	}
	b.addStep(&step)
	return true
}

// finish returns the trace, with its open spans closed and its clocks dated.
func (b *builder) finish() *Trace {
	t := &b.trace
	if b.lacksLines() {
		t.Truncated = true
	}
	b.skippedLevels = 0
	for len(b.open) > 0 {
		b.closeSpan()
	}
	if b.hasClocks {
		if !b.hasSeconds {
			t.Start = t.Start.Add(b.missingFromStart)
		}
		dateClocks(t, !b.hasSeconds)
	}
	return t
}

// lacksLines reports whether the items so far cannot be a whole trace.
func (b *builder) lacksLines() bool {
	if !b.hasHead || len(b.open) > 0 {
		return true
	}
	if b.hasEnd {
		return false
	}
	if b.hasClocks || b.full() {
		return true
	}
	// An old trace needs no END. But its total is over the threshold, so some stretch of it was slow enough to print.
	return len(b.trace.Steps) == 0
}
