package klog

import (
	"strings"

	"github.com/klogparse/klogparse/internal/ascii"
	"github.com/klogparse/klogparse/internal/foreign"
	"github.com/klogparse/klogparse/internal/header"
	"github.com/klogparse/klogparse/internal/kv"
	"github.com/klogparse/klogparse/internal/logger"
	"github.com/klogparse/klogparse/internal/prefix"
	"github.com/klogparse/klogparse/internal/stamp"
	"github.com/klogparse/klogparse/internal/wrapper"
)

// maxLayers bounds the prefixes and wrappers around one line. What lies deeper is text.
const maxLayers = 16

// A router finds the stream of each line. It takes one layer after another off the line, and gives what is left to the
// assembler. Wrappers come off in unwrap.go.
type router struct {
	assembler *assembler
	maxLine   int

	streams *streamTable
	// input is the stream of the whole input. root is that of the section which it is in, or else input.
	input, root *stream

	// previous is the latest line that was not blank.
	previous previousLine
	// hindsight corrects a prefix that the next line shows to be none.
	hindsight hindsight
	// lastPrefix is how the latest header was reached, for the fast path.
	lastPrefix lastPrefix

	// members is memory for the JSON object in hand.
	members []kv.Pair
}

// A previousLine is what the router remembers of a line.
type previousLine struct {
	stream *stream
	// whole is the line with its prefix, which is prefixLen bytes long.
	whole     string
	prefixLen int
	escaped   bool
}

// leadsOn reports whether a line of s starts with the kind of stamp that p had as its prefix, and p has left a record
// open which that line may continue.
func (p *previousLine) leadsOn(s *stream, ln *line) bool {
	inner := p.stream.layerInside(s)
	if inner == nil || !p.stream.track.isOpen() || p.stream.track.holdsForeign() {
		return false
	}
	st, n := stamp.Scan(ln.text)
	return n > 0 && inner.id.layer == stampLayerOf(st.Kind)
}

func newRouter(a *assembler, name string, maxLine int) router {
	input := &stream{track: newTrack(name, a.calendar)}
	streams := &streamTable{calendar: a.calendar}
	return router{
		assembler: a, maxLine: maxLine, streams: streams, hindsight: hindsight{assembler: a, streams: streams},
		input: input, root: input, previous: previousLine{stream: input},
	}
}

// add takes a line of input.
func (r *router) add(ln *line) { r.route(r.root, ln) }

// route takes a line that is known to be of stream s, or of one inside it.
func (r *router) route(s *stream, ln *line) {
	for ; ln.depth < maxLayers; ln.depth++ {
		if (s.pretty != nil || ln.text == "{") && r.holdPretty(s, ln) {
			return
		}
		if ln.headerIndex() == 0 {
			r.startRecord(s, ln)
			return
		}
		if r.assembler.claims(&s.track, ln) {
			break
		}
		ln.irregular = ln.irregular || wrapper.MayStart(ln.text)
		if strings.HasPrefix(ln.text, "{") && r.addObjects(s, ln) {
			return
		}
		if payload, ok := wrapper.FromText(ln.text); ok && r.believes(s, &payload) {
			inner, done := r.unwrap(s, ln, &payload)
			if done {
				return
			}
			s = inner
			continue
		}
		if !hasPrefixedHeader(s, ln) && r.addHeaderless(s, ln) {
			return
		}
		inner := r.stripPrefix(s, ln)
		if inner == nil {
			break
		}
		s = inner
	}
	r.addText(s, ln)
}

// stripPrefix takes one layer of prefix off a line of s, and returns the stream behind it, or nil if there is none.
func (r *router) stripPrefix(s *stream, ln *line) *stream {
	if n := prefix.NoiseLen(ln.text); n > 0 {
		ln.skip(n)
		return s
	}
	search := prefixSearch{streams: r.streams, previous: &r.previous, outer: s, line: ln}
	if n, ok := search.hangingIndent(); ok && s == r.root {
		ln.skip(n)
		return r.previous.stream
	}
	found := search.find()
	switch {
	case found.stream != nil:
		r.assembler.close(&s.track)
		found.stream.layerStart = len(ln.prefix())
		ln.addStamp(found.stamp)
		ln.skip(found.len)
		return found.stream
	case found.len > 0: // a sentence before a header, as when some output lacked its newline
		prose := *ln
		prose.setText(ascii.TrimTrailingSpaces(ln.text[:found.len]))
		r.addText(s, &prose)
		ln.skip(found.len)
		ln.irregular = true
		return s
	}
	return nil
}

// startRecord takes a line of s that has nothing left before its header.
func (r *router) startRecord(s *stream, ln *line) {
	r.enter(s, ln)
	r.lastPrefix.note(s, ln, r.streams.created)
	s.bare = true
	r.assembler.startRecord(&s.track, ln)
}

// addHeaderless takes a line of s, and reports true, if it starts a record although it has no whole header.
func (r *router) addHeaderless(s *stream, ln *line) bool {
	if clipped, ok := header.ParseClipped(ln.text); ok {
		r.enter(s, ln)
		r.assembler.startClipped(&s.track, ln, clipped)
		return true
	}
	entry, _, ok := logger.FromText(ln.text, nil)
	if !ok && s.tagged != nil && !ascii.IsBlank(ln.text) {
		entry, _ = s.tagged(ln.text, nil)
		ok = true
	}
	if !ok || entry.Weak && r.previous.leadsOn(s, ln) {
		return false
	}
	r.addEntry(s, ln, &entry)
	return true
}

// addEntry takes a line of s that is a JSON record or the entry of another logger.
func (r *router) addEntry(s *stream, ln *line, entry *logger.Entry) {
	r.enter(s, ln)
	s.bare = s.bare || !entry.Weak
	if entry.Cut {
		ln.flags |= Truncated
	}
	r.assembler.addEntry(&s.track, ln, entry, s.pid)
	// A supervisor may give the last words of a component in its own:
	//
	//	time="2025-03-14T08:00:00Z" level=fatal msg="apiserver panic: F0314 08:00:00.000000 1 hooks.go:203] ..."
	if ln.headerAt == 0 || entry.Klog {
		return
	}
	message := entry.Message()
	if i := new(header.Header).Find(message); i >= 0 {
		ln.flags &^= JSON
		r.addLines(s, ln, message[i:])
	}
}

// addText takes a line of s that starts no record. It continues the open one, or is foreign text.
func (r *router) addText(s *stream, ln *line) {
	if ascii.IsBlank(ln.text) {
		// Editors and Markdown drop the prefix of an empty line. They cannot drop a wrapper that has escapes.
		if ln.depth == 0 && !s.track.isOpen() && !r.previous.escaped {
			s = r.previous.stream
		}
		r.assembler.addBlank(&s.track, ln.text)
		return
	}
	r.enter(s, ln)
	if r.assembler.continueRecord(&s.track, ln) {
		return
	}
	// A section mark that just one of several pods or units prints is only text.
	if name, ok := foreign.SectionMark(ln.text); ok && s.path == r.root.path {
		r.assembler.close(&s.track)
		r.startSection(name, ln)
		return
	}
	r.assembler.addForeign(&s.track, ln)
}

// startSection makes a section mark a record of its own, in the section that it starts or, with no name, ends.
func (r *router) startSection(name string, mark *line) {
	section := r.root
	r.root = r.input
	if name != "" {
		section = r.streams.get(r.input, layer{kind: sectionLayer, key: name}, name, 0)
		r.root = section
	}
	r.assembler.addAlone(&section.track, mark)
	r.previous.stream = r.root
}

// repeatPrefix notes a line that has the last prefix, and that the Parser has given to the assembler by itself.
func (r *router) repeatPrefix(whole string) {
	r.previous.whole, r.previous.prefixLen, r.previous.escaped = whole, len(r.lastPrefix.text), false
}

// enter notes that ln, which has no layer left, belongs to s. It may show that the line before it was misread.
func (r *router) enter(s *stream, ln *line) {
	if !r.hindsight.settled {
		r.hindsight.judgeFirstPrefix(s, ln)
	}
	if before := r.previous.stream; before != s && before.track.holdsForeign() {
		r.hindsight.judgeForeignPrefix(r.previous, s, ln)
	}
	r.previous = previousLine{stream: s, whole: ln.whole, prefixLen: len(ln.prefix()), escaped: ln.escaped}
}
