package stall

import (
	"iter"
	"slices"
	"strings"
	"time"

	"github.com/klogparse/klogparse/internal/lru"
)

const (
	// patience is how far out of the order of their ends the traces of a stream may come.
	patience = 10 * time.Second
	// lookahead is how many later traces may come before one, however late that makes it. Up to Kubernetes 1.18 most
	// traces have no END line, and a trace.Assembler holds those back for 256 records while others pass.
	lookahead = 512
	// maxBytes limits the traces that a Finder holds.
	maxBytes = 32 << 20
)

// A Finder finds what [Among] finds, without keeping all the members. The comment on trace.StallFinder has its limits.
// The stalls that a method returns, and their members, are valid until the next call of Add, Advance or Flush.
type Finder[T any] struct {
	window  time.Duration
	streams lru.Map[string, *recent[T]]
	bytes   int // of the members in all streams
	// lenders are the streams that still have the members of stalls which were handed out.
	lenders []*recent[T]
	// settled is the memory for the stalls that Add returns.
	settled []Stall[T]
}

// NewFinder returns a Finder that has seen no trace. A window of zero or less means 100 ms.
func NewFinder[T any](window time.Duration) *Finder[T] {
	return &Finder[T]{window: orDefault(window)}
}

// Add takes a copy of the next member of a stream, and returns the stalls that it settles, usually none.
func (f *Finder[T]) Add(stream string, m *Member[T]) []Stall[T] {
	f.takeBack()
	s, known := f.streams.Get(stream)
	if !known {
		s = &recent[T]{stream: strings.Clone(stream)}
		f.streams.Put(s.stream, s)
	}
	stalls := f.settled
	if m.End.Before(s.horizon) {
		stalls = f.settleAll(stalls, s)
	}
	s.insert(m)
	f.bytes += m.Bytes
	if s.round.traces > lookahead {
		stalls = f.settle(stalls, s, s.endRound())
	}
	if f.bytes > maxBytes {
		stalls = f.makeRoom(stalls)
	}
	f.settled = stalls
	return stalls
}

// makeRoom settles stalls early, and appends them. It frees a quarter of the memory at least, so that it is seldom needed.
func (f *Finder[T]) makeRoom(stalls []Stall[T]) []Stall[T] {
	// Most of what many streams hold waits only for the end of its round, and giving that up cuts no stall in two.
	for s := range f.streams.Values() {
		stalls = f.settle(stalls, s, s.latest.Add(-patience))
	}
	for f.bytes > maxBytes*3/4 {
		_, quietest := f.streams.Oldest()
		stalls = f.settleAll(stalls, quietest)
		f.streams.Delete(quietest.stream)
	}
	return stalls
}

// takeBack ends the life of the stalls that were handed out.
func (f *Finder[T]) takeBack() {
	if len(f.lenders) == 0 {
		return
	}
	for _, s := range f.lenders {
		s.requests.dropDeparted()
		s.calls.dropDeparted()
	}
	clear(f.lenders)
	clear(f.settled)
	f.lenders, f.settled = f.lenders[:0], f.settled[:0]
}

// Advance returns the stalls that ended long enough before logTime, ordered by their ends.
func (f *Finder[T]) Advance(logTime time.Time) []Stall[T] {
	f.takeBack()
	var stalls []Stall[T]
	for _, s := range slices.Collect(f.streams.Values()) {
		stalls = f.settle(stalls, s, logTime.Add(-patience))
		if s.isEmpty() {
			f.streams.Delete(s.stream)
		}
	}
	Sort(stalls)
	return stalls
}

// Flush returns the stalls among the members that are held, ordered by their ends. The Finder stays usable.
func (f *Finder[T]) Flush() []Stall[T] {
	f.takeBack()
	var stalls []Stall[T]
	for s := range f.streams.Values() {
		stalls = f.settleAll(stalls, s)
	}
	f.streams = lru.Map[string, *recent[T]]{}
	Sort(stalls)
	return stalls
}

// Held yields the traces that f holds.
func (f *Finder[T]) Held() iter.Seq[*T] {
	return func(yield func(*T) bool) {
		for s := range f.streams.Values() {
			for t := range tracesIn(s.requests.held(), s.calls.held()) {
				if !yield(t) {
					return
				}
			}
		}
	}
}

// settle appends the stalls of s that are complete once every trace that ends before horizon has come.
func (f *Finder[T]) settle(stalls []Stall[T], s *recent[T], horizon time.Time) []Stall[T] {
	if horizon.After(s.horizon) {
		s.horizon = horizon
	}
	// A stall reaches from its first request over the window, and its calls a little further.
	undecided := horizon.Add(-f.window - rounding)
	rest := endings[T]{s.stream, s.requests.held(), s.calls.held()}
	for len(rest.requests) > 0 && rest.requests[0].End.Before(undecided) {
		stalls = rest.cutStall(stalls, f.window)
	}
	// A call ends at most a window before the first request of its stall.
	_, rest.calls = cutUpTo(rest.calls, undecided.Add(-f.window))
	f.bytes -= s.requests.keepLast(len(rest.requests)) + s.calls.keepLast(len(rest.calls))
	f.lenders = append(f.lenders, s)
	return stalls
}

// settleAll appends all the stalls of s, and leaves it empty.
func (f *Finder[T]) settleAll(stalls []Stall[T], s *recent[T]) []Stall[T] {
	stalls = f.settle(stalls, s, s.latest.Add(f.window).Add(f.window).Add(rounding+1))
	*s = recent[T]{stream: s.stream}
	return stalls
}

// recent has the members of one stream that may yet be part of a stall.
type recent[T any] struct {
	stream          string
	requests, calls queue[T]
	// horizon is the time before which no more traces are expected to end.
	horizon time.Time
	// latest is the latest end of a trace.
	latest time.Time
	round  round
}

// A round is a run of traces after which Add looks for settled stalls. Looking after every trace would be slow.
type round struct {
	traces int
	// earliest is the earliest of their ends.
	earliest time.Time
}

func (s *recent[T]) isEmpty() bool { return len(s.requests.held()) == 0 && len(s.calls.held()) == 0 }

func (s *recent[T]) insert(m *Member[T]) {
	if s.isEmpty() || !m.End.Before(s.latest) {
		s.latest = m.End
	}
	if m.IsRequest {
		s.requests.insert(m)
	} else {
		s.calls.insert(m)
	}
	if s.round.traces == 0 || m.End.Before(s.round.earliest) {
		s.round.earliest = m.End
	}
	s.round.traces++
}

// endRound begins the next round, and returns the time before which no later trace may end: one that did would be
// behind all of this round, and more than patience behind the latest.
func (s *recent[T]) endRound() time.Time {
	horizon := s.latest.Add(-patience)
	if s.round.earliest.Before(horizon) {
		horizon = s.round.earliest
	}
	s.round = round{}
	return horizon
}
