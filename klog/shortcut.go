package klog

import (
	"strings"

	"github.com/klogparse/klogparse/internal/ascii"
	"github.com/klogparse/klogparse/internal/tracetext"
)

// Most records have the prefix of the one before, and are one line or one trace that another header follows.
// A Reader has that next line at hand, so it can hand them out without routing or queueing them.
// A Parser takes no shortcut, and the tests hold the two to the same records.

// A trail is how the latest header was reached: a line that starts the same way belongs to the same stream.
type trail struct {
	stream  *stream // nil if the way depended on more than the prefix
	created int     // streams at the time; a new one may claim the prefix

	prefix           string
	stampAt, stampTo int // the part of prefix whose digits may change
	kind             stampKind
}

// noteTrail is called when all layers are off ln, and a header of s is left.
func (p *Parser) noteTrail(s *stream, ln *line) {
	t := &p.trail
	if ln != &p.line || ln.irregular || ln.flags != 0 || ln.pos.Line <= 2 || ln.stamp.kind == counter {
		if t.stream != nil {
			t.stream = nil
		}
		return
	}
	t.stream, t.created, t.prefix, t.kind = s, p.streams.created, ln.prefix(), ln.stamp.kind
	t.stampAt, t.stampTo = 0, 0
	if t.kind != noStamp {
		t.stampAt = ln.stampAfter + strings.Index(t.prefix[ln.stampAfter:], ln.stamp.text)
		t.stampTo = t.stampAt + len(ln.stamp.text)
	}
}

// follows reports whether text starts with the prefix, the digits of its stamp aside.
func (t *trail) follows(text string) bool { return t.prefix == "" || t.matches(text) }

func (t *trail) matches(text string) bool {
	if len(text) < len(t.prefix) || text[:t.stampAt] != t.prefix[:t.stampAt] || text[t.stampTo:len(t.prefix)] != t.prefix[t.stampTo:] {
		return false
	}
	got, want := text[t.stampAt:t.stampTo], t.prefix[t.stampAt:t.stampTo]
	var diff byte
	for i := range len(got) {
		diff |= shapes[got[i]] ^ shapes[want[i]]
	}
	return diff == 0
}

// shapes maps the digits to 0 and other bytes to themselves. Which digits differ is random, so a branch would be slow.
var shapes = func() (table [256]byte) {
	for c := range table {
		if table[c] = byte(c); ascii.IsDigit(byte(c)) {
			table[c] = '0'
		}
	}
	return table
}()

// lookAhead reports whether the first line of text has the trail's prefix and a header, and is not collapsed.
// It notes the header in r.next.
func (r *Reader) lookAhead(text string) bool {
	t := &r.parser.trail
	if !t.follows(text) || len(text) == len(t.prefix) || severities[text[len(t.prefix)]] == 0 {
		return false
	}
	r.nextLen = strings.IndexByte(text, '\n') + 1
	h, line := &r.next, text[len(t.prefix):r.nextLen-1]
	if !h.parse(line) || h.padding == squeezed || h.padding == full && hasSibling(h, line[h.size:]) {
		return false
	}
	// Behind a prefix, a header with an odd file name is not found.
	return t.prefix == "" || clockEndBefore(line[:strings.IndexByte(line, ']')]) == clockEnd
}

// startShortcut reports whether the next line is a header on the trail. It then finishes the record before it.
func (r *Reader) startShortcut() bool {
	p := &r.parser
	s, waiting := p.trail.stream, p.queue.slots[p.queue.ready:]
	if s != p.previous || p.trail.created != p.streams.created || len(waiting) != 1 || waiting[0] != s.open ||
		r.coloured || p.fromWebPage || p.mode == Always || p.cutter.state != betweenLines || !r.lookAhead(r.block[r.at:]) {
		return false
	}
	s.open.close()
	p.release()
	return true
}

// shortcut reads the record whose header is r.next, and reports true, if another header on the trail follows
// it within the block.
func (r *Reader) shortcut(rec *Record) bool {
	p, t, h := &r.parser, &r.parser.trail, &r.next
	s, block, end, lines := t.stream, r.block[r.at:], r.nextLen, 1
	first := trimCR(block[len(t.prefix) : end-1])
	text := first[h.size:]
	if endsInBlockMark(text) {
		return false
	}
	// Looking ahead overwrites h. If that fails, the clock is asked the same again, which changes nothing.
	rec.Time = s.clock.resolve(h, stamp{block[t.stampAt:t.stampTo], t.kind}, &p.calendar, s.name)
	rec.Severity, rec.PID, rec.File, rec.Line = h.severity, h.pid, h.file(first), h.line
	rec.Stream, rec.Pos, rec.Flags = s.name, p.pos, s.clock.flags
	if !r.lookAhead(block[end:]) {
		if text, end, lines = r.joinTrace(block, text, end); lines == 1 || !r.lookAhead(block[end:]) {
			return false
		}
	}
	if rec.Text = text; end > p.maxRecord {
		return false
	}
	r.at += end
	p.pos.Offset += int64(end)
	p.pos.Line += lines
	return true
}

// joinTrace adds to text, the first line of block up to index end, the lines that have its trace id.
func (r *Reader) joinTrace(block, text string, end int) (joined string, newEnd, lines int) {
	t := &r.parser.trail
	_, n := tracetext.Marker(text)
	// Where nothing stands between the lines, the block already holds them joined.
	marker, start := trimSpaces(text[:n]), end-1-len(text)
	inPlace, buf := t.prefix == "" && block[end-2] != '\r', r.joined[:0]
	if !inPlace && n > 0 {
		buf = append(buf, text...)
	}
	for lines = 1; n > 0 && t.follows(block[end:]) && strings.HasPrefix(block[end+len(t.prefix):], marker); lines++ {
		end += len(t.prefix)
		line := block[end : end+strings.IndexByte(block[end:], '\n')]
		if end += len(line) + 1; !inPlace {
			buf = append(append(buf, '\n'), trimCR(line)...)
		} else if line[len(line)-1] == '\r' {
			return "", 0, 1
		}
	}
	if inPlace {
		return block[start : end-1], end, lines
	}
	if cap(buf) <= blockSize {
		r.joined = buf
	}
	return string(buf), end, lines
}
