package klog

import (
	"strings"

	"github.com/klogparse/klogparse/internal/ascii"
	"github.com/klogparse/klogparse/internal/quote"
	"github.com/klogparse/klogparse/internal/tracetext"
)

// The rule for plain prefixes: whatever stands before a header, a trace line or a JSON record is a prefix. Its stamps
// change from line to line; the rest names a stream and is remembered, so that it also comes off lines with no header.
// A few prefixes are plain to see without a header, which matters for a process that dies before it logs one.

const (
	maxPrefix    = 256
	maxNameWords = 4 // more are a sentence, unless something marks them as a prefix
)

var stampKeys = [...]string{counter: "\ncounter", yearless: "\nyearless", dated: "\ndated", instant: "\ninstant"}

// peel takes one prefix off ln and returns the stream behind it, or nil if there is none.
// If done is set, the line has been dealt with.
func (p *Parser) peel(s *stream, ln *line) (inner *stream, done bool) {
	if ln.text == "" || startsTraceLine(ln.text) && !p.continuesPrevious(s) {
		return nil, false
	}
	st, stampLen := scanStamp(ln.text)
	if stampLen > 0 {
		if inner, done := p.unwrapCRI(s, ln, st, stampLen); inner != nil {
			return inner, done
		}
	}
	if n := noiseLen(ln.text); n > 0 {
		ln.skip(n)
		return s, false
	}
	if n, ok := p.hangingIndent(s, ln); ok {
		ln.skip(n)
		return p.previous, false
	}

	anchor := anchorIndex(ln)
	if anchor > 0 && (quote.Open(ln.text[:anchor]) || ln.text[anchor-1] == '\'' || s.quotes(ln, anchor)) {
		anchor = -1
	}
	if anchor <= 0 && s.open != nil && s.open.rec.Severity != 0 {
		return nil, false
	}

	n := stampLen
	if stampLen > 0 && (stampLen <= anchor || !s.bare && (st.kind == instant || st.kind == yearless) ||
		p.streams.find(s, stampKeys[st.kind]) != nil) {
		ln.addStamp(st)
		inner = p.streams.get(s, stampKeys[st.kind], "")
	} else if inner, n = p.streams.match(s, ln.text); inner == nil || anchor > 0 && n > anchor {
		if n = newPrefixLen(s, ln, anchor); n == 0 {
			return p.splitOffProse(s, ln, anchor), false
		}
		inner = p.streams.learn(s, ln.text[:n])
	}
	if s.open != nil {
		s.open.close()
	}
	ln.skip(n)
	return inner, false
}

// anchorIndex returns the index of the first header, trace line, JSON record or Docker wrapper in ln, or -1.
func anchorIndex(ln *line) int {
	anchor := ln.headerIndex()
	lead := ln.text[:min(len(ln.text), maxPrefix+32)]
	if anchor >= 0 {
		lead = lead[:min(len(lead), anchor)]
	}
	if i := tracetext.Index(lead); i >= 0 {
		anchor, lead = i, lead[:i]
	}
	if i := strings.IndexByte(lead, '{'); i >= 0 && (ascii.HasShape(lead[i:], `{"ts":0`) || strings.HasPrefix(lead[i:], dockerStart)) {
		return i
	}
	return anchor
}

// noiseLen returns the length of a start that says nothing: a byte order mark, the hole that copytruncate leaves in a
// file, or glog's complaint.
func noiseLen(text string) int {
	rest := strings.TrimLeft(strings.TrimPrefix(text, "\ufeff"), "\x00")
	return len(text) - len(strings.TrimPrefix(rest, "ERROR: logging before flag.Parse: "))
}

// continuesPrevious reports whether a line with no prefix of its own could continue the record of the line before it.
func (p *Parser) continuesPrevious(s *stream) bool {
	before := p.previous
	return s == p.streams.root && s != before && before.open != nil && before.open.rec.Severity != 0
}

// hangingIndent recognises the later lines of an entry whose prefix is printed once. journalctl indents them by its width.
func (p *Parser) hangingIndent(s *stream, ln *line) (n int, ok bool) {
	if !p.continuesPrevious(s) {
		return 0, false
	}
	if n = p.previousWidth; n > 0 && n <= len(ln.text) && isBlank(ln.text[:n]) && ln.headerIndex() < 0 {
		return n, true
	}
	return 0, startsTraceLine(ln.text)
}

// quotes reports whether the open record of s only quotes the header at the anchor, on one of its later lines.
func (s *stream) quotes(ln *line, anchor int) bool {
	if s.open == nil || s.open.form != freeText || anchor != ln.headerIndex() || ln.head.pid == s.open.rec.PID {
		return false
	}
	return s.open.announces || ln.text[0] == '\t' || !isPrefix(ln.text[:anchor])
}

// newPrefixLen returns the length of a prefix that s has not seen before, up to its first stamp, or 0.
func newPrefixLen(s *stream, ln *line, anchor int) int {
	if n := evidentPrefixLen(s, ln); n > 0 && (anchor < 0 || n <= anchor) {
		return n
	}
	if anchor <= 0 || !isPrefix(ln.text[:anchor]) {
		return 0
	}
	return stampIndex(ln.text[:anchor])
}

// stampIndex returns the index of the first stamp after the start of prefix, or its length.
func stampIndex(prefix string) int {
	for i := 1; i < len(prefix); i++ {
		if prefix[i] == ' ' || strings.IndexByte(" \t:,|", prefix[i-1]) < 0 {
			continue
		}
		// A short bare number may be part of a name, as in "worker 2". A long one is a time since 1970.
		if st, n := scanStamp(prefix[i:]); n > 0 && (st.kind > counter || strings.ContainsAny(st.text, ":.") || ascii.Digits(st.text) >= 10) {
			return i
		}
	}
	return len(prefix)
}

// isPrefix tells a prefix from a sentence, or from output that lacked its newline.
func isPrefix(s string) bool {
	if len(s) > maxPrefix || strings.IndexByte(" \t:|]>-,`", s[len(s)-1]) < 0 ||
		strings.HasPrefix(s, "Error") || strings.HasPrefix(s, "Flag --") {
		return false
	}
	if i := stampIndex(s); i < len(s) {
		if st, _ := scanStamp(s[i:]); st.kind > counter {
			return true
		}
	}
	end := strings.TrimRight(s, " :")
	return len(strings.Fields(s)) <= maxNameWords || strings.HasSuffix(end, "]") || strings.HasSuffix(end, "|") ||
		strings.HasSuffix(end, "\t") || strings.HasSuffix(end, " -")
}

// evidentPrefixLen returns the length of a prefix that needs no header to be known as one, or 0.
//
//	[pod/NAME/CONTAINER]       kubectl logs --prefix
//	host kubelet[812]:         journalctl and syslog
//	kube-apiserver-1  |        compose
//	>                          Markdown
func evidentPrefixLen(s *stream, ln *line) int {
	text := ln.text[:min(len(ln.text), maxPrefix)]
	if s.bare {
		return 0
	}
	if strings.HasPrefix(text, "> ") {
		return 2
	}
	first, rest, _ := strings.Cut(text, " ")
	second, _, _ := strings.Cut(rest, " ")
	afterSyslogDate := s.id.key == stampKeys[yearless]
	n := 0
	switch {
	case first == "":
	case strings.HasPrefix(first, "[pod/") && strings.HasSuffix(first, "]"), isTag(first, afterSyslogDate):
		n = len(first) + 1
	case isTag(second, afterSyslogDate) && (afterSyslogDate || s.id.key == stampKeys[instant]):
		n = len(first) + len(second) + 2
	case s.path == "" && ascii.IsLetter(first[0]) && strings.HasPrefix(strings.TrimLeft(rest, " "), "| "):
		n = strings.Index(text, " | ") + 3
	}
	return min(n, len(text))
}

// isTag reports whether word is a syslog tag, such as "kubelet[812]:".
func isTag(word string, pidOptional bool) bool {
	if name, ok := strings.CutSuffix(word, "]:"); ok {
		pid := ascii.TrailingDigits(name)
		return pid > 0 && strings.HasSuffix(name[:len(name)-pid], "[") && !startsTraceLine(word)
	}
	return pidOptional && strings.HasSuffix(word, ":")
}

// splitOffProse makes the text before a header a line of its own. It returns s if ln is left at that header.
func (p *Parser) splitOffProse(s *stream, ln *line, anchor int) *stream {
	if anchor <= 0 || anchor != ln.headerIndex() {
		return nil
	}
	before := *ln
	before.setText(strings.TrimRight(ln.text[:anchor], " "))
	p.addText(s, &before)
	ln.skip(anchor)
	ln.irregular = true
	return s
}
