package trace

import (
	"strings"

	"github.com/klogparse/klogparse/internal/tracetext"
	"github.com/klogparse/klogparse/klog"
)

// A Skimmer reads traces in memory that it uses again, for a program that counts many and keeps few.
// The zero value is ready to use. It is not safe for concurrent use.
type Skimmer struct {
	builder builder
	memory  reusedMemory
}

// Skim returns the trace in rec, if rec is a klog record that holds all of one trace and no other. From Kubernetes 1.19
// on, nearly every trace is such a record. For any other it returns nil, and then only an [Assembler] can tell whether
// the record holds lines of a trace.
//
// The result holds only while the Assembler that takes the other records has nothing pending. Otherwise give rec to that
// one, as the example does, and flush it at the end of the log.
//
// The next call overwrites the trace and its slices, so a copy of *t is not safe to keep either. To keep a trace, give
// rec to an Assembler. The strings of a skimmed trace do stay valid. They are cut from rec, and keep a block of the input
// alive unless they are copied with [strings.Clone].
func (s *Skimmer) Skim(rec klog.Record) *Trace {
	if rec.Severity == 0 {
		return nil
	}
	text := textWithItems(&rec)
	if !strings.HasPrefix(text, "Trace[") || !strings.HasSuffix(strings.TrimSuffix(text, "\n"), " END") {
		return nil
	}
	s.memory.reset()
	b, id := &s.builder, ""
	for item := range tracetext.Items(text, mayHoldSeveral(&rec)) {
		switch {
		case id == "" && isHead(item.Text):
			id = item.ID
			b.start(&rec, id, rec.Pos, &s.memory)
		case item.ID != id, isHead(item.Text):
			return nil // the item is of another trace
		case b.hasEnd, b.full():
			return nil // the trace has ended before this item
		}
		b.add(item.Text, &rec)
	}
	if id == "" || !b.hasEnd {
		return nil
	}
	return b.finish()
}

// reusedMemory is where the builder of a Skimmer puts the lists of a trace.
type reusedMemory struct {
	fields Fields
	steps  lists[Step]
	spans  lists[Span]
}

func (m *reusedMemory) reset() { m.fields, m.steps.used, m.spans.used = m.fields[:0], 0, 0 }

// lists is room for the few short lists that a usual trace has.
type lists[T any] struct {
	room [][listLen]T
	used int
}

const listLen, maxLists = 4, 8

// next returns an empty list. Once the room is used up that is nil, to which append gives new memory.
func (l *lists[T]) next() []T {
	if l.used == maxLists {
		return nil
	}
	if l.used == len(l.room) {
		l.room = make([][listLen]T, maxLists)
	}
	l.used++
	return l.room[l.used-1][:0]
}
