package klog

import (
	"strings"
	"time"

	"github.com/klogparse/klogparse/internal/tracetext"
)

// A long run of foreign lines goes on in a new record, so that none of them is dropped or given another's time.
const (
	maxForeign     = 1 << 20
	maxForeignSpan = time.Second
)

// begin closes the open record of s, and opens one that starts with what is left of ln.
func (p *Parser) begin(s *stream, ln *line, f form) *slot {
	if s.open != nil {
		s.open.close()
	}
	sl := p.queue.push(ln.pos)
	sl.stream, sl.form, sl.rest, s.open = s, f, ln.rest, sl
	rec := &sl.rec
	rec.Text, rec.Stream, rec.Flags = ln.text, s.name, ln.flags
	if len(rec.Text) > p.maxRecord {
		rec.Text = rec.Text[:p.maxRecord]
		rec.Flags |= Truncated
	}
	return sl
}

// startRecord opens a record at the header that ln starts with.
func (p *Parser) startRecord(s *stream, ln *line) {
	p.enter(s, ln)
	p.noteTrail(s, ln)
	h := &ln.head
	file := h.file(ln.text)
	ln.skip(h.size)
	rec := &p.begin(s, ln, oneLine).rec
	rec.Severity, rec.PID, rec.File, rec.Line = h.severity, h.pid, file, h.line
	rec.Time = s.clock.resolve(h, ln.stamp, &p.calendar, s.name)
	rec.Flags |= s.clock.flags
	s.bare = true
}

// enter notes that ln, now unwrapped, belongs to s.
func (p *Parser) enter(s *stream, ln *line) {
	// What looked like a prefix was the time of another logger of this stream, whose run of lines ends here.
	if before := p.previous; before.id.outer == s && before.name == s.name && before.open != nil && before.open.form == inForeign {
		before.open.close()
	}
	p.previous, p.previousWidth = s, len(ln.whole)-len(ln.text)
	if ln.pos.Line <= 2 {
		p.mendTornPrefix(s, ln)
	}
}

// addText takes a line with no header: it continues the open record, or is foreign.
func (p *Parser) addText(s *stream, ln *line) {
	if isBlank(ln.text) {
		if s.open == nil && ln.depth == 0 {
			s = p.previous // editors and Markdown drop the indent of an empty line
		}
		if sl := s.open; sl != nil {
			text := ln.text
			if sl.classify(); sl.form == inBlock {
				text, _ = blockLine(text)
			}
			sl.extend(text, p.maxRecord)
		}
		return
	}
	p.enter(s, ln)
	if sl := s.open; sl != nil && sl.rec.Severity != 0 && sl.continueWith(ln.text, p.maxRecord) {
		sl.rec.Flags |= ln.flags
		return
	}
	p.addForeign(s, ln)
}

// continueWith adds text to the record and reports true, if it belongs there.
func (s *slot) continueWith(text string, limit int) bool {
	switch s.classify(); s.form {
	case inBlock:
		content, indented := blockLine(text)
		if !indented && startsForeign(text) {
			return false
		}
		if text = content; closesBlock(text) {
			if text = trimSpaces(text); !endsInBlockMark(text) {
				s.form = sealed
			}
		}
	case inTrace, inItem:
		if n := s.sameTrace(text); n > 0 {
			s.enterTraceLine(text[n:])
		} else if s.form == inTrace {
			return false
		} else if tracetext.Finishes(text) {
			s.form = inTrace
		}
	case sealed:
		if s.rec.Severity != Fatal || !startsStack(text) {
			return false
		}
		s.form = freeText
	default:
		if startsForeign(text) || startsStack(text) && !s.expectsStack() {
			return false
		}
	}
	s.extend(text, limit)
	return true
}

// expectsStack reports whether the record is of a kind that prints goroutines.
func (s *slot) expectsStack() bool {
	return s.rec.Severity >= Error || s.multiline || s.announces ||
		s.rec.File == "httplog.go" || s.rec.File == "wrap.go" || strings.Contains(s.rec.Text, "panic")
}

func (p *Parser) addForeign(s *stream, ln *line) {
	if p.startSection(s, ln) {
		return
	}
	p.noteDate(s, ln.text)
	var stamped time.Time
	if ln.stamp.kind == instant {
		stamped = ln.stamp.time()
	}
	if sl := s.open; sl != nil && sl.form == inForeign && sl.size()+len(ln.text) < min(p.maxRecord, maxForeign) &&
		stamped.Sub(sl.rec.Time).Abs() <= maxForeignSpan {
		sl.extend(ln.text, p.maxRecord)
		sl.rec.Flags |= ln.flags
		return
	}
	if s.clock.loc != nil && !stamped.IsZero() {
		stamped = stamped.In(s.clock.loc)
	}
	p.begin(s, ln, inForeign).rec.Time = stamped
}
