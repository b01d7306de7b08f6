package klog

import (
	"slices"
	"sort"
)

// Records come out in the order of their first lines, so an open one holds back those of other streams.
// It is closed when this much waits behind it.
const (
	maxWaitingRecords = 4096
	maxWaitingBytes   = 4 << 20
)

// A queue is the records that have been started and not yet handed out.
type queue struct {
	slots []*slot
	head  int // slots[head:ready] can be handed out
	ready int
	free  []*slot
}

// push returns an empty slot for a record that starts at pos.
func (q *queue) push(pos Position) *slot {
	if q.head >= 64 && 2*q.head >= len(q.slots) {
		q.slots = q.slots[:copy(q.slots, q.slots[q.head:])]
		q.head, q.ready = 0, q.ready-q.head
	}
	var s *slot
	if n := len(q.free); n > 0 {
		s, q.free = q.free[n-1], q.free[:n-1]
	} else {
		s = new(slot)
	}
	s.rec.Pos = pos
	if n := len(q.slots); n == q.ready || q.slots[n-1].rec.Pos.Offset <= pos.Offset {
		q.slots = append(q.slots, s)
		return s
	}
	// A line that came in fragments started before those that passed in the meantime.
	waiting := q.slots[q.ready:]
	i := sort.Search(len(waiting), func(i int) bool { return waiting[i].rec.Pos.Offset > pos.Offset })
	q.slots = slices.Insert(q.slots, q.ready+i, s)
	return s
}

// pop moves the next finished record to rec, and reports whether there was one.
func (q *queue) pop(rec *Record) bool {
	for q.head < q.ready {
		s := q.slots[q.head]
		q.head++
		used := s.form != unused
		if used {
			*rec = s.rec
		}
		s.rec, s.rest, s.multiline, s.announces = Record{}, "", false, false
		if s.buf = s.buf[:0]; cap(s.buf) > 4<<10 {
			s.buf = nil
		}
		q.free = append(q.free, s)
		if used {
			return true
		}
	}
	return false
}

func (q *queue) drain() []Record {
	var recs []Record
	for rec := (Record{}); q.pop(&rec); {
		recs = append(recs, rec)
	}
	return recs
}

// crowded reports whether too much waits behind the first open record.
func (p *Parser) crowded() bool {
	waiting := p.queue.slots[p.queue.ready+1:]
	if len(waiting) == 0 {
		return false
	}
	// Many open records can grow side by side while none starts, so the input since then is bounded too.
	since := waiting[0].rec.Pos.Offset
	return len(waiting) > maxWaitingRecords || waiting[len(waiting)-1].rec.Pos.Offset-since > maxWaitingBytes ||
		p.pos.Offset-since > maxWaitingBytes+int64(p.maxLine)
}

// release makes the finished records at the front of the queue available.
func (p *Parser) release() {
	for q := &p.queue; q.ready < len(q.slots); {
		if s := q.slots[q.ready]; s.stream == nil {
			q.ready++
		} else if p.crowded() {
			p.force(s)
		} else {
			return
		}
	}
}

// closeAll finishes every record and makes it available.
func (p *Parser) closeAll() {
	for q := &p.queue; q.ready < len(q.slots); q.ready++ {
		for s := q.slots[q.ready]; s.stream != nil; {
			p.force(s)
		}
	}
}

// force takes one step to finish s: a kept place gives way to the records of its line.
func (p *Parser) force(s *slot) {
	if s.form == unused {
		p.completeFragment(s.stream, Truncated)
	} else {
		s.close()
	}
}
