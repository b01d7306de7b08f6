// Package stall groups the requests that were released together. It needs only the times of a trace, so package trace
// uses it for whole traces, and package incident for their heads.
package stall

import (
	"cmp"
	"iter"
	"slices"
	"time"
)

const (
	defaultWindow = 100 * time.Millisecond
	// rounding is how far two times can disagree because clocks and durations are cut to whole milliseconds.
	rounding = 2 * time.Millisecond
)

// A Member is a trace that can take part in a stall: a request, or a call to storage or a webhook.
type Member[T any] struct {
	// Trace is the caller's name for it.
	Trace      T
	Start, End time.Time
	IsRequest  bool
	// Index is its place among the caller's traces.
	Index int
	// Bytes is the memory that Trace holds, which only a [Finder] needs.
	Bytes int
}

// A Stall is two or more requests of one stream that were under way when the first of them ended, and that ended within
// a window after it.
type Stall[T any] struct {
	Stream     string
	Start, End time.Time
	// Requests, and the Calls that ended with them, are in the order of their ends.
	Requests, Calls []Member[T]
}

// ByIndex returns the members in the order of their indexes.
func ByIndex[T any](members []Member[T]) []*Member[T] {
	sorted := make([]*Member[T], len(members))
	for i := range members {
		sorted[i] = &members[i]
	}
	slices.SortFunc(sorted, func(a, b *Member[T]) int { return cmp.Compare(a.Index, b.Index) })
	return sorted
}

// Among returns the stalls among all the members of one stream. A window of zero or less means 100 ms.
func Among[T any](stream string, members []Member[T], window time.Duration) []Stall[T] {
	slices.SortStableFunc(members, func(a, b Member[T]) int { return a.End.Compare(b.End) })
	all := endings[T]{stream: stream}
	for i := range members {
		if members[i].IsRequest {
			all.requests = append(all.requests, members[i])
		} else {
			all.calls = append(all.calls, members[i])
		}
	}
	var stalls []Stall[T]
	for len(all.requests) > 0 {
		stalls = all.cutStall(stalls, orDefault(window))
	}
	return stalls
}

// Sort orders stalls by their ends, and then by their streams.
func Sort[T any](stalls []Stall[T]) {
	slices.SortStableFunc(stalls, func(a, b Stall[T]) int {
		return cmp.Or(a.End.Compare(b.End), cmp.Compare(a.Stream, b.Stream))
	})
}

func orDefault(window time.Duration) time.Duration {
	if window <= 0 {
		return defaultWindow
	}
	return window
}

// endings are the members of one stream, each list in the order of their ends.
type endings[T any] struct {
	stream          string
	requests, calls []Member[T]
}

// cutStall removes the earliest request and those that ended within the window after it. If they are a stall, it
// appends that to stalls. It leaves the members that it has removed in any order.
func (all *endings[T]) cutStall(stalls []Stall[T], window time.Duration) []Stall[T] {
	firstEnd := all.requests[0].End
	var ended []Member[T]
	ended, all.requests = cutUpTo(all.requests, firstEnd.Add(window))
	together := underWayAt(ended, firstEnd)
	if len(together) < 2 {
		return stalls
	}
	found := Stall[T]{Stream: all.stream, Start: together[0].Start, End: together[len(together)-1].End, Requests: together}
	for i := range together {
		if start := together[i].Start; start.Before(found.Start) {
			found.Start = start
		}
	}
	// A call ends a moment before its request.
	_, all.calls = cutUpTo(all.calls, firstEnd.Add(-window))
	found.Calls, all.calls = cutUpTo(all.calls, found.End.Add(rounding))
	return append(stalls, found)
}

// underWayAt moves the members that started before t to the front, in their order, and returns them.
func underWayAt[T any](members []Member[T], t time.Time) []Member[T] {
	n := 0
	for i := range members {
		if !members[i].Start.Before(t) {
			continue
		}
		if i > n {
			members[i], members[n] = members[n], members[i]
		}
		n++
	}
	return members[:n]
}

// cutUpTo splits sorted members after the last that ends no later than t.
func cutUpTo[T any](members []Member[T], t time.Time) (upTo, later []Member[T]) {
	n := 0
	for n < len(members) && !members[n].End.After(t) {
		n++
	}
	return members[:n], members[n:]
}

// tracesIn yields the traces of some requests and calls.
func tracesIn[T any](requests, calls []Member[T]) iter.Seq[*T] {
	return func(yield func(*T) bool) {
		for _, members := range [...][]Member[T]{requests, calls} {
			for i := range members {
				if !yield(&members[i].Trace) {
					return
				}
			}
		}
	}
}
