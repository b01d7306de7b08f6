package klog

import (
	"strings"
	"time"
)

// A Parser turns lines into records, for callers that are handed lines and own the clock: shippers and followers.
// It reads all that a [Reader] does but gzip and UTF-16. It is not safe for concurrent use.
//
// Lines that name their pod or unit may share a Parser. Otherwise use one for each container.
type Parser struct {
	maxRecord int
	maxLine   int // of a physical line, which holds its wrappers too
	mode      Mode
	calendar  calendar

	pos     Position // of the next byte
	line    line     // the one in hand
	cutter  cutter
	streams streams
	queue   queue

	previous      *stream // of the latest line
	previousWidth int     // of that line's prefix
	opening       *opening
	trail         trail
	fromWebPage   bool // a header has had no-break spaces
}

// NewParser returns a Parser with the given options, which may be nil.
func NewParser(opts *Options) *Parser {
	p := new(Parser)
	p.init(opts)
	return p
}

func (p *Parser) init(opts *Options) {
	if opts == nil {
		opts = new(Options)
	}
	p.mode, p.pos.Line = opts.Collapsed, 1
	if p.maxRecord = min(opts.MaxRecordSize, 1<<30); p.maxRecord <= 0 {
		p.maxRecord = defaultMaxRecordSize
	}
	p.maxLine = max(p.maxRecord, blockSize) + 4<<10
	p.calendar = calendar{reference: opts.Reference, given: true, location: opts.Location}
	if opts.Reference.IsZero() {
		p.calendar = calendar{reference: time.Now(), guessed: true, location: opts.Location}
	}
	p.streams.init(opts.Stream)
	p.previous = p.streams.root
}

// AddLine takes the next line, with or without its line end, and returns the records that it completes.
// A record is complete when the next one of its stream starts, so the latest is always pending.
// Records come out in the order of their first lines.
func (p *Parser) AddLine(line string) []Record {
	p.addLines(line)
	return p.queue.drain()
}

// Flush returns the pending records. The Parser stays usable, but lines that would have continued one of them come out
// as foreign text, so a follower should flush when its input has been idle.
func (p *Parser) Flush() []Record {
	p.closeAll()
	return p.queue.drain()
}

// Parse reads text that is one record, in any form that a [Parser] reads. If it is not, Parse returns the first record
// that it found, which may be foreign text, and a [*SyntaxError].
func Parse(text string, opts *Options) (Record, error) {
	p := NewParser(opts)
	p.addLines(text)
	switch recs := p.Flush(); {
	case len(recs) == 0:
		return Record{}, &SyntaxError{Pos: Position{Line: 1}, Msg: "no text"}
	case recs[0].Severity == 0:
		return recs[0], &SyntaxError{Pos: recs[0].Pos, Msg: "no record header"}
	case len(recs) > 1:
		return recs[0], &SyntaxError{Pos: recs[1].Pos, Msg: "more text after the record"}
	default:
		return recs[0], nil
	}
}

func (p *Parser) addLines(text string) {
	if p.previous == nil {
		p.init(nil)
	}
	for {
		n := strings.IndexByte(text, '\n')
		if n < 0 {
			n = len(text)
		}
		p.addLine(text, n, true, 0)
		if text = text[min(n+1, len(text)):]; text == "" {
			return
		}
	}
}

// addLine takes the first n bytes of block as the rest of a line. coloured is false if it surely has no escapes.
func (p *Parser) addLine(block string, n int, coloured bool, flags Flags) {
	next := Position{Offset: p.pos.Offset + int64(n) + 1, Line: p.pos.Line + 1}
	ln := &p.line
	ln.setText(trimCR(block[:n]))
	ln.rest = block
	if p.cutter.state == betweenLines && (ln.headAt == 0 || p.fromWebPage) {
		p.restoreSpaces(ln)
	}
	if p.cutter.state != betweenLines || p.looksCollapsed(ln) {
		p.cut(ln.text, true, flags)
	} else {
		p.addPiece(ln, coloured, flags)
	}
	p.pos = next
}

// addPiece takes a whole line, or one record's share of a collapsed one, that starts at p.pos.
func (p *Parser) addPiece(ln *line, coloured bool, flags Flags) {
	ln.pos, ln.flags, ln.stamp, ln.depth, ln.irregular = p.pos, flags, stamp{}, 0, false
	if len(ln.text) > p.maxLine {
		ln.setText(ln.text[:p.maxLine])
		ln.flags |= Truncated
	}
	if coloured {
		if text := stripColour(ln.text); len(text) != len(ln.text) {
			ln.setText(text)
		}
	}
	if ln.pos.Offset == 0 {
		mendTornDocker(ln)
	}
	p.route(p.streams.root, ln)
	p.release()
}

// maxLayers bounds the prefixes and wrappers around one line. What lies deeper is text.
const maxLayers = 16

// route takes one layer after another off a line of stream s, and adds what is left to the innermost stream.
func (p *Parser) route(s *stream, ln *line) {
	for ; ln.depth < maxLayers; ln.depth++ {
		if ln.headerIndex() == 0 {
			p.startRecord(s, ln)
			return
		}
		if s.open != nil && s.open.claims(ln) {
			break
		}
		if p.unwrap(s, ln) {
			return
		}
		inner, done := p.peel(s, ln)
		if done {
			return
		}
		if inner == nil {
			break
		}
		s = inner
	}
	p.addText(s, ln)
}
