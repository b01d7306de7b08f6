package stall

import (
	"slices"
	"sort"
)

// A queue has members in the order of their ends. Those that have departed stay in place until dropDeparted is called,
// so that a stall can lend them to its caller.
type queue[T any] struct {
	members []Member[T]
	// departed is how many of members, at the front, are no longer in the queue.
	departed int
}

func (q *queue[T]) held() []Member[T] { return q.members[q.departed:] }

func (q *queue[T]) dropDeparted() { q.members, q.departed = slices.Delete(q.members, 0, q.departed), 0 }

// insert puts a copy of m after the members that end no later, which is mostly all of them. None may have departed.
func (q *queue[T]) insert(m *Member[T]) {
	n := len(q.members)
	q.members = append(q.members, *m)
	if n > 0 && q.members[n-1].End.After(m.End) {
		at := sort.Search(n, func(i int) bool { return q.members[i].End.After(m.End) })
		copy(q.members[at+1:], q.members[at:])
		q.members[at] = *m
	}
}

// keepLast lets all but the last n members depart, and returns their size.
func (q *queue[T]) keepLast(n int) (bytes int) {
	for ; q.departed < len(q.members)-n; q.departed++ {
		bytes += q.members[q.departed].Bytes
	}
	return bytes
}
