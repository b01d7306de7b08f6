// Package phrase finds which of some hundred fixed phrases a text has, in one pass and with no allocation.
//
// Each phrase is entered in a hash table under the four groups of eight bytes in its last eleven bytes. Wherever the
// phrase stands in a text, one of those groups starts at a multiple of four, so only those places are looked up.
// A phrase of seven to ten bytes has groups of four bytes instead. Those would serve the long phrases too, but a quarter
// of the groups of four bytes in an error are part of some phrase.
package phrase

import (
	"encoding/binary"
	"math/bits"
	"strings"
)

const (
	longGroup, shortGroup = 8, 4
	stride                = 4
	// minLong and minShort are the lengths of the shortest phrases that have such a group at every place within a stride.
	minLong, minShort = longGroup + stride - 1, shortGroup + stride - 1
)

// A Set is a set of the numbers from 0 to 255.
type Set [4]uint64

// Add puts n in the set.
func (s *Set) Add(n int) { s[n/64] |= 1 << (n % 64) }

// Has reports whether n is in the set.
func (s *Set) Has(n int) bool { return s[n/64]&(1<<(n%64)) != 0 }

// IsEmpty reports whether the set has no number.
func (s *Set) IsEmpty() bool { return s[0]|s[1]|s[2]|s[3] == 0 }

// Pop removes the lowest number and returns it, or -1 if the set is empty.
func (s *Set) Pop() int {
	for i, word := range s {
		if word != 0 {
			s[i] &= word - 1
			return i*64 + bits.TrailingZeros64(word)
		}
	}
	return -1
}

// An Index maps phrases to numbers. The zero value is empty, and it is safe for concurrent searches.
type Index struct {
	// long and short have, for the hash of a group of that kind, the place in entries of the latest group with that
	// hash, counted from 1.
	long    [1 << longBits]uint16
	short   [1 << shortBits]uint16
	entries []entry
	// tiny has the phrases that are too short for either table.
	tiny []entry
}

const longBits, shortBits = 15, 13

// An entry is one group of a phrase.
type entry struct {
	phrase string
	offset int    // of the group in the phrase
	number int    // what Find reports
	next   uint16 // the entry before it with the same hash, as in the tables
}

// Add enters a phrase. Several phrases may share a number. Each one of under seven bytes costs a search of its own.
func (x *Index) Add(phrase string, number int) {
	if len(phrase) < minShort {
		x.tiny = append(x.tiny, entry{phrase: phrase, number: number})
		return
	}
	for back := range stride {
		var group [longGroup]byte
		var offset int
		var head *uint16
		if len(phrase) >= minLong {
			offset = len(phrase) - longGroup - back
			copy(group[:], phrase[offset:])
			head = &x.long[hashOf(group[:]).ofLong()]
		} else {
			offset = len(phrase) - shortGroup - back
			copy(group[:], phrase[offset:])
			head = &x.short[hashOf(group[:]).ofShort()]
		}
		x.entries = append(x.entries, entry{phrase, offset, number, *head})
		*head = uint16(len(x.entries))
	}
}

// Find returns the numbers of the phrases that text has.
func (x *Index) Find(text string) Set {
	var found Set
	x.search(&found, text, false)
	return found
}

// HasAny reports whether text has any of the phrases.
func (x *Index) HasAny(text string) bool {
	var found Set
	x.search(&found, text, true)
	return !found.IsEmpty()
}

// A window is the bytes of four groups in a row. Hits are rare, so one branch rules out all four.
type window [3*stride + longGroup]byte

// search adds the numbers of the phrases in text to found. With firstOnly it may stop at any of them.
func (x *Index) search(found *Set, text string, firstOnly bool) {
	for i := range x.tiny {
		if e := &x.tiny[i]; strings.Contains(text, e.phrase) {
			found.Add(e.number)
		}
	}
	if len(text) < minShort {
		return
	}
	bytes := []byte(text) // They are only read, so the compiler makes no copy.
	at := 0
	for ; at+len(window{}) <= len(bytes); at += 4 * stride {
		w := (*window)(bytes[at : at+len(window{})])
		a, b, c, d := hashOf(w[:8]), hashOf(w[4:12]), hashOf(w[8:16]), hashOf(w[12:])
		if x.hits(a)|x.hits(b)|x.hits(c)|x.hits(d) == 0 {
			continue
		}
		x.addIn(found, text, at, w)
		if firstOnly && !found.IsEmpty() {
			return
		}
	}
	// The groups that are left reach past the end, where zeros stand in.
	var w window
	copy(w[:], bytes[at:])
	if x.hits(hashOf(w[:8]))|x.hits(hashOf(w[4:12]))|x.hits(hashOf(w[8:16]))|x.hits(hashOf(w[12:])) != 0 {
		x.addIn(found, text, at, &w)
	}
}

// hits is zero unless a group with the hash is in one of the tables.
func (x *Index) hits(h hash) uint16 { return x.long[h.ofLong()] | x.short[h.ofShort()] }

// addIn adds the phrases of which text has a group in the window, which starts at an index.
func (x *Index) addIn(found *Set, text string, at int, w *window) {
	for i := 0; i < 4*stride; i += stride {
		h := hashOf(w[i : i+longGroup])
		if first := x.long[h.ofLong()]; first != 0 {
			x.addAround(found, text, at+i, first)
		}
		if first := x.short[h.ofShort()]; first != 0 {
			x.addAround(found, text, at+i, first)
		}
	}
}

// addAround adds the phrases of a chain of entries that text has with their group at the index.
func (x *Index) addAround(found *Set, text string, at int, first uint16) {
	for next := first; next != 0; {
		e := &x.entries[next-1]
		start := at - e.offset
		end := start + len(e.phrase)
		// The phrases of a chain are alike in the middle, so their ends rule them out soonest.
		fits := start >= 0 && end <= len(text) && text[end-1] == e.phrase[len(e.phrase)-1]
		if fits && text[start] == e.phrase[0] && text[start:end] == e.phrase {
			found.Add(e.number)
		}
		next = e.next
	}
}

// A hash is that of eight bytes. Its lower half depends on the first four alone, so it serves both kinds of group.
type hash uint64

func hashOf(group []byte) hash { return hash(binary.LittleEndian.Uint64(group) * 0x9e3779b97f4a7c15) }

func (h hash) ofLong() uint64 { return uint64(h) >> (64 - longBits) }

func (h hash) ofShort() uint32 { return uint32(h) >> (32 - shortBits) }
