package klog

import (
	"strings"

	"github.com/klogparse/klogparse/internal/ascii"
	"github.com/klogparse/klogparse/internal/header"
	"github.com/klogparse/klogparse/internal/stamp"
	"github.com/klogparse/klogparse/internal/tracetext"
)

// A fastPath hands out records without routing or queueing them, which makes a Reader twice as fast.
//
// Most records have the prefix of the one before, and are one line or one trace that another header follows. A Reader
// has that next header at hand, so it knows that the record is whole. A Parser has not, and takes such lines in
// takeUsualLine. The property tests hold both to the records of the general path.
type fastPath struct {
	parser *Parser
	// active is set while no record is open, and the next line is known to start with the last prefix and a header.
	active bool
	// next is that header, and nextLen the length of its line with the newline.
	next    header.Header
	nextLen int
	// joined is memory in which the lines of a trace are joined.
	joined []byte
}

// enter makes the fast path active if it can take the first line of block. It then finishes the record before that line.
func (f *fastPath) enter(block string) bool {
	p := f.parser
	if !prefixSuffices(p) || !f.lookAhead(block) {
		return false
	}
	p.assembler.close(&p.router.lastPrefix.stream.track)
	p.release()
	f.active = true
	return true
}

// prefixSuffices reports whether a line that starts with the last prefix needs neither routing nor a turn in the queue.
func prefixSuffices(p *Parser) bool {
	last := &p.router.lastPrefix
	switch {
	case last.stream != p.router.previous.stream:
		return false // the line before was not reached by a plain prefix
	case !p.router.hindsight.settled:
		return false // the first prefix has yet to be compared with another
	case last.streamsCreated != p.router.streams.created:
		return false // a new stream may claim the prefix
	case !p.queue.waitsOnlyFor(&last.stream.track):
		return false // other records have to come out first
	case p.splitter.fromWebPage || p.splitter.mode == Always || p.splitter.inLine():
		return false // the splitter has to see each line
	}
	return true
}

// read reads the record that block starts with, and returns its length. If it cannot see that the record is whole, it
// returns 0 and is no longer active.
func (f *fastPath) read(rec *Record, block string) int {
	p := f.parser
	last, end, lines := &p.router.lastPrefix, f.nextLen, 1
	first := trimCR(block[len(last.text) : end-1])
	text := first[f.next.Len:]
	f.active = false
	if endsInBlockMark(text) {
		return 0
	}
	// Looking ahead overwrites the header, so it is read first. If the general path has to take the line after all, it
	// asks the clock the same again, which changes nothing.
	t := &last.stream.track
	rec.Stream, rec.Pos, rec.Flags = t.name, p.pos, 0
	p.assembler.readHeader(t, rec, &f.next, first, last.stampIn(block))
	if !f.lookAhead(block[end:]) {
		text, end, lines = f.joinTrace(block, text, end)
		if lines == 1 || !f.lookAhead(block[end:]) {
			return 0
		}
	}
	if end > p.assembler.maxRecord {
		return 0
	}
	rec.Text, f.active = text, true
	p.skip(int64(end), lines)
	return end
}

// lookAhead reports whether the first line of text has the last prefix and a header, and is not collapsed.
// It notes that header in f.next.
func (f *fastPath) lookAhead(text string) bool {
	last := &f.parser.router.lastPrefix
	start := len(last.text)
	if !last.starts(text) || len(text) == start || !header.CanStart(text[start]) {
		return false
	}
	line := text[start:]
	line = line[:strings.IndexByte(line, '\n')]
	f.nextLen = start + len(line) + 1
	return f.next.Parse(line) && last.leadsToRecord(&f.next, line)
}

// leadsToRecord reports whether line, which came after the prefix and starts with the header h, is one record and not
// collapsed. It is small enough to be inlined.
func (l *lastPrefix) leadsToRecord(h *header.Header, line string) bool {
	return h.Padding == header.Intact && l.text == "" || l.leadsToUnusualRecord(h, line)
}

func (l *lastPrefix) leadsToUnusualRecord(h *header.Header, line string) bool {
	if h.Padding == header.Squeezed {
		return false
	}
	if h.Padding == header.Full && hasSibling(h, line[h.Len:]) {
		return false
	}
	return l.text == "" || header.Findable(line)
}

// joinTrace adds to text, which is the message of the line that ends at index end of block, the following lines that
// have its trace id. It returns the end of the last of them, and the number of lines with the first.
func (f *fastPath) joinTrace(block, text string, end int) (joined string, newEnd, lines int) {
	last := &f.parser.router.lastPrefix
	_, n := tracetext.Marker(text)
	if n == 0 {
		return text, end, 1
	}
	marker, start := ascii.TrimTrailingSpaces(text[:n]), end-1-len(text)
	// Where nothing stands between the lines, the block already holds them joined.
	inPlace := last.text == "" && block[end-2] != '\r'
	buf := f.joined[:0]
	if !inPlace {
		buf = append(buf, text...)
	}
	for lines = 1; last.starts(block[end:]) && strings.HasPrefix(block[end+len(last.text):], marker); lines++ {
		end += len(last.text)
		line := block[end : end+strings.IndexByte(block[end:], '\n')]
		end += len(line) + 1
		if !inPlace {
			buf = append(append(buf, '\n'), trimCR(line)...)
		} else if line[len(line)-1] == '\r' {
			return "", 0, 1 // the line ends are mixed, which the general path sorts out
		}
	}
	if inPlace {
		return block[start : end-1], end, lines
	}
	if cap(buf) <= blockSize {
		f.joined = buf
	}
	return string(buf), end, lines
}

// A lastPrefix is the prefix before the latest header. A line that starts the same way belongs to the same stream.
// The router writes it, and the fast path reads it.
type lastPrefix struct {
	// stream is nil if the way to it depended on more than the prefix.
	stream *stream
	// streamsCreated is how many streams there had been at the time.
	streamsCreated int

	text string
	// The digits between these indexes of text may change from line to line.
	stampStart, stampEnd int
	stampKind            stamp.Kind
}

// note takes a line of s that has nothing left before its header.
func (l *lastPrefix) note(s *stream, ln *line, streamsCreated int) {
	variesInWidth := ln.stamp.Kind == stamp.Counter
	if ln.irregular || ln.flags != 0 || variesInWidth {
		l.stream = nil
		return
	}
	l.stream, l.streamsCreated, l.text, l.stampKind = s, streamsCreated, ln.prefix(), ln.stamp.Kind
	l.stampStart, l.stampEnd = 0, 0
	if l.stampKind != stamp.None {
		l.stampStart = ln.stampAfter + strings.Index(l.text[ln.stampAfter:], ln.stamp.Text)
		l.stampEnd = l.stampStart + len(ln.stamp.Text)
	}
}

// stampIn returns the stamp of a line that starts with the prefix.
func (l *lastPrefix) stampIn(line string) stamp.Stamp {
	if l.stampKind == stamp.None {
		return stamp.Stamp{}
	}
	return stamp.Stamp{Text: line[l.stampStart:l.stampEnd], Kind: l.stampKind}
}

// starts reports whether text starts with the prefix, the digits of its stamp aside. It is small enough to be inlined.
func (l *lastPrefix) starts(text string) bool { return l.text == "" || l.matches(text) }

func (l *lastPrefix) matches(text string) bool {
	if len(text) < len(l.text) {
		return false
	}
	if text[:l.stampStart] != l.text[:l.stampStart] || text[l.stampEnd:len(l.text)] != l.text[l.stampEnd:] {
		return false
	}
	got, want := text[l.stampStart:l.stampEnd], l.text[l.stampStart:l.stampEnd]
	var diff byte
	for i := range len(got) {
		diff |= digitsAsZero[got[i]] ^ digitsAsZero[want[i]]
	}
	return diff == 0
}

// digitsAsZero maps the digits to 0 and other bytes to themselves. Which digits differ is random, so a branch would be slow.
var digitsAsZero = func() (table [256]byte) {
	for c := range table {
		table[c] = byte(c)
		if ascii.IsDigit(byte(c)) {
			table[c] = '0'
		}
	}
	return table
}()
