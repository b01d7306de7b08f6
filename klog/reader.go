package klog

import (
	"bytes"
	"io"
	"slices"
	"strings"
)

// blockSize is how much is read at a time. The records of one block share one allocation.
const blockSize = 64 << 10

// A Reader reads the records of a log. It starts no goroutine, and reads only as far as the next record needs.
// It is not safe for concurrent use.
type Reader struct {
	parser   Parser
	src      io.Reader
	decoding bool // src has been looked at, and yields UTF-8

	buf      []byte // the start of a line
	nextPart int    // the length at which buf is offered to the parser without its end
	block    string // whole lines
	at       int    // of the next line in block
	coloured bool   // block has escapes

	onTrail bool // no record is open, and the next line has the header next
	next    header
	nextLen int    // of that line, with its newline
	joined  []byte // scratch space

	srcErr error // what src returned; block may still have lines
	err    error // what Read returns once the records have run out
}

// NewReader returns a Reader of r with the given options, which may be nil.
// For a file, [Open] knows more about the year.
func NewReader(r io.Reader, opts *Options) *Reader {
	reader := &Reader{src: r, nextPart: blockSize}
	reader.parser.init(opts)
	return reader
}

// Read returns the next record, in the order of their first lines, and [io.EOF] after the last.
//
// Text that is no record is not an error: it comes as a record with no severity. If the input fails or is not text,
// Read returns all that came before the fault and then a [*ReadError]. Once it has returned an error it always does.
//
// A record is known to be whole only when the next one starts, so on a live pipe the latest record waits.
// Followers use a [Parser].
func (r *Reader) Read() (rec Record, err error) {
	for q := &r.parser.queue; q.head == q.ready || !q.pop(&rec); {
		switch {
		case r.onTrail:
			if r.onTrail = r.shortcut(&rec); r.onTrail {
				return rec, nil
			}
			r.addLine()
		case r.at < len(r.block):
			if r.onTrail = r.startShortcut(); !r.onTrail {
				r.addLine()
			}
		case r.err != nil:
			return Record{}, r.err
		case r.srcErr != nil:
			r.finish()
		default:
			r.fill()
		}
	}
	return rec, nil
}

func (r *Reader) addLine() {
	rest := r.block[r.at:]
	n := strings.IndexByte(rest, '\n')
	r.parser.addLine(rest, n, r.coloured, 0)
	r.at += n + 1
}

// fill reads once, and moves the whole lines to r.block.
func (r *Reader) fill() {
	if !r.decoding {
		r.decoding = true
		if r.src, r.parser.pos.Offset, r.srcErr = decode(r.src); r.srcErr != nil {
			return
		}
	}
	old := len(r.buf)
	r.buf = slices.Grow(r.buf, blockSize)
	n, err := readSome(r.src, r.buf[old:old+blockSize])
	r.buf, r.srcErr = r.buf[:old+n], err

	used := 0
	if i := lastNewline(r.buf[old:]); i >= 0 {
		used = old + i + 1
		r.block, r.at = string(r.buf[:used]), 0
		r.coloured = strings.IndexByte(r.block, escape) >= 0
	} else if len(r.buf) >= r.nextPart {
		used = r.parser.addPart(string(r.buf))
	} else {
		return
	}
	if rest := r.buf[used:]; cap(r.buf) > 16*blockSize && len(rest) < blockSize {
		r.buf = bytes.Clone(rest)
	} else if used > 0 {
		r.buf = r.buf[:copy(r.buf, rest)]
	}
	// Doubling keeps the work on one long line linear.
	r.nextPart = min(max(blockSize, 2*len(r.buf)), r.parser.maxLine+overlap+1)
}

// lastNewline is bytes.LastIndexByte, but quick on a collapsed log, where there is nothing to find.
func lastNewline(b []byte) int {
	if bytes.IndexByte(b, '\n') < 0 {
		return -1
	}
	return bytes.LastIndexByte(b, '\n')
}

// finish takes the last line, which has no newline, and closes the pending records.
func (r *Reader) finish() {
	p, flags := &r.parser, Flags(0)
	if r.err = io.EOF; r.srcErr != io.EOF {
		r.err = &ReadError{Pos: Position{Offset: p.pos.Offset + int64(len(r.buf)), Line: p.pos.Line}, Err: r.srcErr}
		flags = Truncated
	}
	if len(r.buf) > 0 {
		p.addLine(string(r.buf), len(r.buf), true, flags)
	}
	p.closeAll()
	r.buf = nil
}

// readSome reads at least one byte, or fails.
func readSome(r io.Reader, b []byte) (int, error) {
	for range 100 {
		if n, err := r.Read(b); n > 0 || err != nil {
			return n, err
		}
	}
	return 0, io.ErrNoProgress
}
