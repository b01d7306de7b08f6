package trace

import (
	"slices"
	"time"

	"github.com/klogparse/klogparse/internal/stall"
)

// A SettledStall is a stall that no later trace can join. Its indexes count the calls of [StallFinder.Add], from 0.
type SettledStall struct {
	_ [0]func()

	Stall
	// Members are the traces that Traces and then Evidence index, in that order.
	Members []*Trace `json:"members"`
}

// A StallFinder finds the stalls in a sequence of traces without keeping them all.
//
// It finds what [Stalls] finds, as long as the traces of a stream come nearly in the order of their ends: each at most
// 10 s or 512 traces late. That holds for what an [Assembler] makes of a server's log. Where time goes back further, as
// in logs that were joined, the stream is flushed and starts anew. When the traces held pass 32 MiB, it waits only for
// those that are up to 10 s late, and if that is not enough it flushes the quietest streams.
//
// The zero value has the default options.
type StallFinder struct {
	finder *stall.Finder[*Trace]
	added  int // counts the calls of Add
}

// NewStallFinder returns a StallFinder that has seen no trace.
func NewStallFinder(opts *StallOptions) *StallFinder {
	return &StallFinder{finder: stall.NewFinder[*Trace](opts.window())}
}

// prepared returns the finder, which the zero StallFinder has yet to make.
func (f *StallFinder) prepared() *stall.Finder[*Trace] {
	if f.finder == nil {
		f.finder = NewStallFinder(nil).finder
	}
	return f.finder
}

// Add takes the next trace and returns the stalls that it settles, usually none. It may keep t, which the caller
// must then leave unchanged. Add settles stalls only about once in 512 traces of a stream, so a caller that follows a
// live log also calls [StallFinder.Advance].
func (f *StallFinder) Add(t *Trace) []SettledStall {
	m, ok := memberOf(t, f.added)
	f.added++
	if !ok {
		return nil
	}
	m.Bytes = len(t.Stream) + len(t.RawFields) + sizeOf(asSpan(t))
	return settled(f.prepared().Add(t.Stream, &m))
}

// Advance says that the log has been read up to logTime. It returns the stalls that ended
// long enough before that, which is 10 s and the window, ordered by their ends. Advance the [Assembler] first.
//
// logTime is by the log's clock: it is the time of the latest record, plus the time since that record came.
func (f *StallFinder) Advance(logTime time.Time) []SettledStall {
	return settled(f.prepared().Advance(logTime))
}

// Flush returns the stalls among the traces that are held, ordered by their ends. The StallFinder stays usable.
func (f *StallFinder) Flush() []SettledStall { return settled(f.prepared().Flush()) }

func settled(found []stall.Stall[*Trace]) []SettledStall {
	var stalls []SettledStall
	for i := range found {
		s := SettledStall{Stall: stallOf(&found[i])}
		for _, m := range slices.Concat(stall.ByIndex(found[i].Requests), stall.ByIndex(found[i].Calls)) {
			s.Members = append(s.Members, m.Trace)
		}
		stalls = append(stalls, s)
	}
	return stalls
}

// sizeOf estimates the memory of a trace or a nested one.
func sizeOf(s *Span) int {
	const perSpan, perStep, perField = 320, 96, 32
	size := perSpan + len(s.Name) + len(s.RawFields) + perField*len(s.Fields)
	for i := range s.Steps {
		step := &s.Steps[i]
		size += perStep + len(step.Name) + len(step.RawFields) + perField*len(step.Fields)
	}
	for i := range s.Nested {
		size += sizeOf(&s.Nested[i])
	}
	return size
}
