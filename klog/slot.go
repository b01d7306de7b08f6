package klog

import (
	"strings"

	"github.com/klogparse/klogparse/internal/tracetext"
)

// A slot is a record while its lines are gathered.
type slot struct {
	rec    Record
	stream *stream // nil once the record is finished
	form   form
	// The text grows along rest, the block that it was cut from, for as long as the lines follow each other there.
	// After that it is in buf, and rec.Text stays behind until the end.
	rest      string
	buf       []byte
	multiline bool
	announces bool // the first line ends in a colon, so quoted output may follow
}

// form is which lines can continue a record.
type form uint8

const (
	unused    form = iota // a place kept for a line that is not yet whole
	oneLine               // not looked at yet: most records have no second line
	freeText              // printf style: any line that no other logger starts
	sealed                // a whole structured record: none
	inBlock               // after key=<: indented lines, then " >"
	inTrace               // lines with the same trace id
	inItem                // a field of a trace holds a newline: any line, until the item's end
	inForeign             // any line that is no record
)

// classify finds the form of a record when a second line asks to join it.
func (s *slot) classify() {
	if s.form != oneLine {
		return
	}
	text := s.rec.Text
	if _, n := tracetext.Marker(text); n > 0 {
		s.enterTraceLine(text[n:])
		return
	}
	switch {
	case opensBlock(text):
		s.form, s.rec.Text = inBlock, trimSpaces(text)
	case isWholeStructured(text, s.rec.Flags):
		s.form = sealed
	default:
		s.form, s.announces = freeText, strings.HasSuffix(strings.TrimRight(text, " "), ":")
	}
}

func (s *slot) enterTraceLine(item string) {
	if s.form = inTrace; tracetext.Unfinished(item) {
		s.form = inItem
	}
}

func (s *slot) blockIsOpen() bool {
	return s.form == inBlock || s.form == oneLine && opensBlock(s.rec.Text)
}

// endsInBlockMark allows for the spaces that copying from a terminal adds.
func endsInBlockMark(text string) bool { return strings.HasSuffix(trimSpaces(text), "=<") }

func trimSpaces(s string) string { return s[:spacesStart(s, len(s))] }

func opensBlock(text string) bool {
	return endsInBlockMark(text) && strings.Contains(text, `"`)
}

// claims reports whether ln surely continues the record, so that nothing in it is a prefix, wrapper or header.
func (s *slot) claims(ln *line) bool {
	switch s.classify(); s.form {
	case inBlock:
		_, indented := blockLine(ln.text)
		return indented
	case inItem:
		return ln.headerIndex() < 0
	case inTrace:
		return s.sameTrace(ln.text) > 0
	}
	return false
}

// sameTrace returns the length of the marker that text starts with, if it has the record's trace id, and else 0.
func (s *slot) sameTrace(text string) int {
	if _, n := tracetext.Marker(text); n > 0 && strings.HasPrefix(s.rec.Text, trimSpaces(text[:n])) {
		return n
	}
	return 0
}

// blockLine returns a line of a key=< block as klog wrote it, and whether it is indented as one.
// The TAB becomes spaces in journalctl and in editors, and #011 in rsyslog.
func blockLine(text string) (string, bool) {
	switch {
	case strings.HasPrefix(text, "\t"), closesBlock(text):
		return text, true
	case text == ">" || strings.HasPrefix(text, "> "):
		return " " + text, true
	}
	for _, indent := range [...]string{"        ", "    ", "#011", "  ", " "} {
		if content, ok := strings.CutPrefix(text, indent); ok {
			return "\t" + content, true
		}
	}
	return "\t" + text, false
}

func closesBlock(text string) bool { return text == " >" || strings.HasPrefix(text, " > ") }

// size returns the length of the text so far.
func (s *slot) size() int { return max(len(s.rec.Text), len(s.buf)) }

// extend adds a line, or as much of it as fits the limit.
func (s *slot) extend(text string, limit int) {
	room := limit - s.size() - 1
	if len(text) > room {
		if !isBlank(text) {
			s.rec.Flags |= Truncated
		}
		if room < 0 {
			return
		}
		text = text[:room]
	}
	s.multiline = true
	if len(s.buf) == 0 {
		// Comparing a string with itself costs nothing, and that is the usual case.
		n := len(s.rec.Text)
		if n < len(s.rest) && s.rest[n] == '\n' && strings.HasPrefix(s.rest[n+1:], text) {
			s.rec.Text = s.rest[:n+1+len(text)]
			return
		}
		s.buf = append(s.buf, s.rec.Text...)
	}
	s.buf = append(append(s.buf, '\n'), text...)
}

// close finishes the record.
func (s *slot) close() {
	if s.multiline {
		s.joinLines()
	}
	if s.blockIsOpen() {
		s.rec.Flags |= Truncated
	}
	s.stream.open, s.stream = nil, nil
}

func (s *slot) joinLines() {
	text := s.rec.Text
	if len(s.buf) > 0 {
		text = string(s.buf)
	}
	end := len(strings.TrimRight(text, " \t\r\n"))
	if i := strings.IndexByte(text[end:], '\n'); i >= 0 {
		text = text[:end+i]
	}
	s.rec.Text = text
}
