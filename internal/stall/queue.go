package stall

import (
	"slices"
	"sort"
)

// A queue has members in the order of their ends. Those that have left it stay in place until dropLeft is called, so
// that a stall can lend them to its caller.
type queue[T any] struct {
	members []Member[T]
	// left is how many of members, at the front, have left.
	left int
}

func (q *queue[T]) held() []Member[T] { return q.members[q.left:] }

func (q *queue[T]) dropLeft() { q.members, q.left = slices.Delete(q.members, 0, q.left), 0 }

// insert puts a copy of m after the members that end no later, which is mostly all of them. None may have left.
func (q *queue[T]) insert(m *Member[T]) {
	n := len(q.members)
	q.members = append(q.members, *m)
	if n > 0 && q.members[n-1].End.After(m.End) {
		at := sort.Search(n, func(i int) bool { return q.members[i].End.After(m.End) })
		copy(q.members[at+1:], q.members[at:])
		q.members[at] = *m
	}
}

// keepLast lets all but the last n members leave, and returns their size.
func (q *queue[T]) keepLast(n int) (bytes int) {
	for ; q.left < len(q.members)-n; q.left++ {
		bytes += q.members[q.left].Bytes
	}
	return bytes
}
