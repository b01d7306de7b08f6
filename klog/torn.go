package klog

import (
	"strings"

	"github.com/klogparse/klogparse/internal/ascii"
	"github.com/klogparse/klogparse/internal/quote"
)

// An opening is the first line of the input. Rotation and tail -c can tear the front off its prefix.
type opening struct {
	prefix string
	head   header
	stream *stream
}

// mendTornPrefix moves the first record to the stream of the second line, if its prefix is the end of that line's.
func (p *Parser) mendTornPrefix(s *stream, ln *line) {
	prefix, first := ln.prefix(), p.opening
	if p.opening = nil; ln.pos.Line == 1 {
		if prefix != "" && ln.pos.Offset == 0 && ln.headerIndex() == 0 {
			p.opening = &opening{prefix, ln.head, s}
		}
		return
	}
	if first == nil || first.stream.open == nil || len(first.prefix) >= len(prefix) ||
		!sameShape(first.prefix, prefix[len(prefix)-len(first.prefix):]) {
		return
	}
	sl := first.stream.open
	first.stream.open = nil
	if s.open != nil {
		s.open.close()
	}
	s.open, sl.stream, sl.rec.Stream = sl, s, s.name
	// The second line's stamp gives the year. It gives the zone too if it is about as old.
	sl.rec.Time = s.clock.resolve(&first.head, ln.stamp, &p.calendar, s.name)
	sl.rec.Flags = sl.rec.Flags&^(YearGuessed|ZoneAssumed) | s.clock.flags
	s.clock.compared, s.clock.start = s.clock.inStep, 0
}

// sameShape reports whether a and b differ only in their numbers.
func sameShape(a, b string) bool {
	for a != "" && b != "" {
		i, j := ascii.Digits(a), ascii.Digits(b)
		if (i == 0 || j == 0) && a[0] != b[0] {
			return false
		}
		a, b = a[max(i, 1):], b[max(j, 1):]
	}
	return a == b
}

// mendTornDocker restores the start of the first line of a Docker json-file log.
func mendTornDocker(ln *line) {
	i := ln.headerIndex()
	if i < 0 || !strings.HasSuffix(dockerStart, ln.text[:i]) {
		return
	}
	text := ln.text[i:]
	if end := quote.Index(text); end >= 0 && strings.HasPrefix(text[end:], `","stream":"std`) {
		ln.setText(dockerStart + text)
	}
}
