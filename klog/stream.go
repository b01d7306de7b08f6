package klog

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"github.com/klogparse/klogparse/internal/clock"
	"github.com/klogparse/klogparse/internal/logger"
	"github.com/klogparse/klogparse/internal/prefix"
	"github.com/klogparse/klogparse/internal/stamp"
)

// maxStreams bounds the streams that a Parser remembers. A forgotten one is learnt again from its next header.
const maxStreams = 4096

// A stream is the lines that share their prefixes and wrappers. Streams form a tree with one level for each layer.
// This line is in the stream "cp1 kubelet[812]: ", which is inside the stream of all lines with a syslog date:
//
//	May 29 02:01:52 cp1 kubelet[812]: I0529 02:01:52.352610     812 a.go:9] text
type stream struct {
	id streamID
	// path is the names of its layers, joined by spaces. It is empty if none of them has a name.
	path string
	// pid is the process that its layers name, or 0.
	pid int
	// tagged reads its lines if its layers name systemd or the kernel, and is otherwise nil.
	tagged logger.TaggedFormat
	// guessed is set if only the anchor behind it showed its name to be a prefix.
	guessed bool
	// layerStart is the index at which its prefix started in its latest line.
	layerStart int
	// lastUse is the streamTable's count of look-ups when it last found this stream.
	lastUse uint64

	// prefixLens are the lengths of the prefixes of its inner streams, longest first.
	prefixLens []int
	// recent is the inner stream that was found last, which spares most look-ups the map.
	recent *stream

	// bare is set once a record has come with no further layer. A date at the start of a line is then some logger's
	// own, and not a prefix.
	bare bool
	// fragments is the start of a line whose rest is still to come, or nil.
	fragments *fragments
	// keepsNewlines is set once a payload has ended in a newline, so that one which does not is a piece of a line.
	keepsNewlines bool
	// pretty is the start of an entry of journalctl -o json-pretty, or nil.
	pretty *fragments

	// track belongs to the assembler. The router only hands it over.
	track track
}

// layerInside returns the stream just inside outer that s is, or is behind, if only prefixes lie between the two.
// Otherwise it returns nil.
func (s *stream) layerInside(outer *stream) *stream {
	for ; s.id.outer != nil && s.id.layer.isPrefix(); s = s.id.outer {
		if s.id.outer == outer {
			return s
		}
	}
	return nil
}

// namedByGuess reports whether the prefixes that lead from outer to s have a name, and none that is evidently one.
func (s *stream) namedByGuess(outer *stream) bool {
	named := s.path != outer.path
	for ; s != outer; s = s.id.outer {
		if s.id.layer.kind == nameLayer && !s.guessed {
			return false
		}
	}
	return named
}

// A streamID is a layer inside a stream.
type streamID struct {
	outer *stream
	layer layer
}

// A layer is one prefix or wrapper, without what changes from line to line.
type layer struct {
	kind  layerKind
	stamp stamp.Kind // of a stampLayer
	key   string     // of any other: the text of a prefix, the channel of a wrapper or the name of a section
}

func (l layer) isPrefix() bool { return l.kind == nameLayer || l.kind == stampLayer }

// taggedFormat returns the format of the lines behind l, whose label is given, or nil if that says nothing of them.
func (l layer) taggedFormat(label string) logger.TaggedFormat {
	tag := lastWord(label)
	// A container or a section may be called kernel too. Only a journal and syslog mean Linux: "cp1 kernel: ".
	isOfJournal := l.kind == wrapperLayer || strings.HasSuffix(strings.TrimSpace(l.key), ":")
	if tag == logger.Kernel && !isOfJournal {
		return nil
	}
	return logger.ForTag(tag)
}

type layerKind uint8

const (
	nameLayer layerKind = iota
	stampLayer
	wrapperLayer
	sectionLayer
)

// stampLayerOf returns the layer that all stamps of a kind share.
func stampLayerOf(kind stamp.Kind) layer { return layer{kind: stampLayer, stamp: kind} }

// A streamTable is the tree of streams.
type streamTable struct {
	all      map[streamID]*stream
	calendar *clock.Calendar
	lookUps  uint64
	// created counts the streams that there have ever been.
	created int
}

// find returns the stream behind a layer of s, or nil if there has been none.
func (t *streamTable) find(s *stream, l layer) *stream {
	inner := s.recent
	if inner == nil || inner.id.layer != l {
		inner = t.all[streamID{s, l}]
		if inner == nil {
			return nil
		}
		s.recent = inner
	}
	t.lookUps++
	inner.lastUse = t.lookUps
	return inner
}

// get returns the stream behind a layer of s. If it is new, it takes its name from that of s and from label.
// pid is that of the label's process, if the label does not state it.
func (t *streamTable) get(s *stream, l layer, label string, pid int) *stream {
	if inner := t.find(s, l); inner != nil {
		return inner
	}
	if t.all == nil {
		t.all = map[streamID]*stream{}
	}
	if len(t.all) >= maxStreams {
		t.forgetOlderHalf()
	}
	l.key = strings.Clone(l.key)
	inner := &stream{id: streamID{s, l}, path: s.path, pid: s.pid, tagged: s.tagged}
	name := s.track.name
	if label, labelPID := prefix.Label(label); label != "" {
		inner.path = strings.Clone(strings.TrimPrefix(s.path+" "+label, " "))
		inner.pid, inner.tagged = cmp.Or(pid, labelPID), l.taggedFormat(label)
		name = inner.path
	}
	inner.track = newTrack(name, t.calendar)
	t.all[inner.id] = inner
	t.created++
	return t.find(s, l)
}

// learnPrefix returns the stream of the lines of s that start with text, and makes matchPrefix know it.
// guessed says that only the anchor behind text shows it to be a prefix.
func (t *streamTable) learnPrefix(s *stream, text string, guessed bool) *stream {
	longestFirst := func(a, b int) int { return b - a }
	if i, known := slices.BinarySearchFunc(s.prefixLens, len(text), longestFirst); !known {
		s.prefixLens = slices.Insert(s.prefixLens, i, len(text))
	}
	inner := t.get(s, layer{kind: nameLayer, key: text}, text, 0)
	inner.guessed = guessed
	return inner
}

// matchPrefix returns the inner stream of s that has the longest prefix of text, and the length of that; or nil.
func (t *streamTable) matchPrefix(s *stream, text string) (*stream, int) {
	for _, n := range s.prefixLens {
		key := text[:min(n, len(text))]
		if n == len(text)+1 {
			key += " " // an empty line whose trailing space was trimmed
		}
		if len(key) != n {
			continue
		}
		if inner := t.find(s, layer{kind: nameLayer, key: key}); inner != nil {
			return inner, min(n, len(text))
		}
	}
	return nil, 0
}

// forgetOlderHalf makes room. The open records of the forgotten streams keep their places in the queue.
func (t *streamTable) forgetOlderHalf() {
	byUse := slices.SortedFunc(maps.Values(t.all), func(a, b *stream) int { return cmp.Compare(a.lastUse, b.lastUse) })
	for _, s := range byUse[:len(byUse)/2] {
		t.forget(s)
	}
}

// forget makes the layer of s unknown.
func (t *streamTable) forget(s *stream) {
	delete(t.all, s.id)
	s.id.outer.recent = nil
}
