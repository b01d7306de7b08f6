package klog

import "strings"

// A line is one line of input on its way through the layers that wrap it.
type line struct {
	text  string // what is left to unwrap
	rest  string // text and all that follows it in its block
	whole string // text before any prefix came off
	pos   Position
	stamp stamp
	flags Flags
	depth int // layers taken off

	stampAfter int  // the length of the prefix before the layer that has the stamp
	irregular  bool // its way to its stream depends on more than its prefix

	head   header // the first in text
	headAt int    // its distance from the end of text, so that it outlasts skip; 0 if there is none
}

// setText starts on new text: a line of input, or one that a wrapper held.
func (ln *line) setText(text string) {
	ln.text, ln.rest, ln.whole = text, text, text
	ln.findHeader()
}

func (ln *line) findHeader() {
	ln.headAt = 0
	if i := ln.head.find(ln.text); i >= 0 {
		ln.headAt = len(ln.text) - i
	}
}

// headerIndex returns the index of the first header in the text, or -1.
func (ln *line) headerIndex() int {
	if ln.headAt == 0 || ln.headAt > len(ln.text) {
		return -1
	}
	return len(ln.text) - ln.headAt
}

func (ln *line) skip(n int) { ln.text, ln.rest = ln.text[n:], ln.rest[n:] }

// prefix returns what has been skipped.
func (ln *line) prefix() string { return ln.whole[:len(ln.whole)-len(ln.text)] }

// addStamp keeps the stamp that says most, and of equals the one closest to the process.
func (ln *line) addStamp(st stamp) {
	if st.kind >= ln.stamp.kind {
		ln.stamp, ln.stampAfter = st, len(ln.whole)-len(ln.text)
	}
}

const escape = '\x1b'

// stripColour removes the sequences by which grep, stern and compose colour their output.
func stripColour(s string) string {
	i := strings.IndexByte(s, escape)
	if i < 0 {
		return s
	}
	var b strings.Builder
	b.Grow(len(s))
	for ; i >= 0; i = strings.IndexByte(s, escape) {
		b.WriteString(s[:i])
		args, isCSI := strings.CutPrefix(s[i+1:], "[")
		if end := strings.TrimLeft(args, "0123456789;"); isCSI && end != "" && (end[0] == 'm' || end[0] == 'K') {
			s = end[1:]
		} else {
			b.WriteByte(escape)
			s = s[i+1:]
		}
	}
	b.WriteString(s)
	return b.String()
}

// restoreSpaces undoes the no-break spaces of a log that was copied from a web page, once a header has shown them.
func (p *Parser) restoreSpaces(ln *line) {
	const noBreak = "\u00a0"
	if !strings.Contains(ln.text, noBreak) {
		return
	}
	var restored line
	restored.setText(strings.ReplaceAll(ln.text, noBreak, " "))
	if i := restored.headerIndex(); p.fromWebPage || i >= 0 && i == anchorIndex(&restored) {
		*ln, p.fromWebPage = restored, true
	}
}

// trimCR removes the CR of a CRLF, and the second that a terminal adds to one.
func trimCR(s string) string {
	for s != "" && s[len(s)-1] == '\r' {
		s = s[:len(s)-1]
	}
	return s
}

func isBlank(s string) bool { return strings.TrimLeft(s, " \t\r") == "" }
