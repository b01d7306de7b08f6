package klog

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"github.com/klogparse/klogparse/internal/ascii"
)

// maxStreams bounds the prefixes that a Parser remembers. A forgotten one is learnt again from its next header.
const maxStreams = 4096

// A stream is the lines that share their prefixes and wrappers. Streams form a tree with one level for each layer.
type stream struct {
	id   streamID
	name string // for records
	path string // what the input calls it; empty if nothing
	used uint64

	lengths []int   // of the prefixes of the inner streams, longest first
	recent  *stream // the inner stream that was used last

	bare     bool  // records have been seen with no further prefix
	open     *slot // the record that may go on
	fragment *fragment
	clock    clock
}

// A streamID is a layer inside a stream. The text of a prefix is its own key; other layers' keys start with a newline.
type streamID struct {
	outer *stream
	key   string
}

type streams struct {
	top  *stream // the input
	root *stream // the section that it is in
	all  map[streamID]*stream
	tick uint64

	created int // streams so far
}

func (t *streams) init(name string) {
	t.top = &stream{name: name}
	t.root = t.top
}

// find returns the inner stream of s that has the key, or nil.
func (t *streams) find(s *stream, key string) *stream {
	inner := s.recent
	if inner == nil || inner.id.key != key {
		if inner = t.all[streamID{s, key}]; inner == nil {
			return nil
		}
		s.recent = inner
	}
	t.tick++
	inner.used = t.tick
	return inner
}

// get returns the inner stream of s that has the key. A new one adds label to the name.
func (t *streams) get(s *stream, key, label string) *stream {
	if inner := t.find(s, key); inner != nil {
		return inner
	}
	if t.all == nil {
		t.all = map[streamID]*stream{}
	} else if len(t.all) >= maxStreams {
		t.forgetOlderHalf()
	}
	inner := &stream{id: streamID{s, strings.Clone(key)}, name: s.name, path: s.path}
	if label = streamLabel(label); label != "" {
		inner.path = strings.Clone(strings.TrimPrefix(s.path+" "+label, " "))
		inner.name = inner.path
	}
	t.all[inner.id] = inner
	t.created++
	return t.find(s, key)
}

// learn returns the inner stream of s whose lines start with prefix.
func (t *streams) learn(s *stream, prefix string) *stream {
	if i, known := slices.BinarySearchFunc(s.lengths, len(prefix), func(a, b int) int { return b - a }); !known {
		s.lengths = slices.Insert(s.lengths, i, len(prefix))
	}
	return t.get(s, prefix, prefix)
}

// match returns the inner stream of s that has the longest prefix of text, and the length of that.
func (t *streams) match(s *stream, text string) (*stream, int) {
	for _, n := range s.lengths {
		key := text[:min(n, len(text))]
		if n == len(text)+1 {
			key += " " // an empty line whose trailing space was trimmed
		}
		if len(key) == n {
			if inner := t.find(s, key); inner != nil {
				return inner, min(n, len(text))
			}
		}
	}
	return nil, 0
}

// forgetOlderHalf makes room. The pending records of the forgotten streams stay in the queue.
func (t *streams) forgetOlderHalf() {
	byUse := slices.SortedFunc(maps.Values(t.all), func(a, b *stream) int { return cmp.Compare(a.used, b.used) })
	for _, s := range byUse[:len(byUse)/2] {
		delete(t.all, s.id)
		s.id.outer.recent = nil
	}
}

// decoration is what prefixes hold besides names and stamps.
const decoration = " \t>*|:-,`•│"

// streamLabel reduces a prefix to the name in it. The pid goes, so that a unit keeps its name when it restarts.
func streamLabel(prefix string) string {
	s := strings.Trim(prefix, decoration)
	if body, ok := strings.CutSuffix(s, "]"); ok {
		if i := len(body) - ascii.TrailingDigits(body) - 1; i > 0 && i < len(body)-1 && body[i] == '[' && body[i-1] != ' ' {
			s = body[:i]
		} else if strings.LastIndexByte(body, '[') == 0 {
			s = body[1:]
		}
	}
	return strings.Join(strings.Fields(s), " ")
}
