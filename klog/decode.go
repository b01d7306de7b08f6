package klog

import (
	"bufio"
	"bytes"
	"compress/gzip"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"strings"
	"unicode/utf16"
	"unicode/utf8"
)

const (
	sniffLen      = 512
	maxGzipLayers = 4
)

// otherFormats are the files that people take for a log, by the bytes at an offset.
var otherFormats = []struct {
	offset              int
	magic, what, advice string
}{
	{0, "PK\x03\x04", "a zip archive", "unpack it with unzip"},
	{0, "PK\x05\x06", "an empty zip archive", "there is no log in it"},
	{257, "ustar\x00", "a tar archive", "unpack it with tar -xf"},
	{257, "ustar  \x00", "a tar archive", "unpack it with tar -xf"},
	{0, "\xfd7zXZ\x00", "xz-compressed", "unpack it with xz -d"},
	{0, "\x28\xb5\x2f\xfd", "zstd-compressed", "unpack it with zstd -d"},
	{4, "1AY&SY", "bzip2-compressed", "unpack it with bzip2 -d"},
	{0, "\x04\x22\x4d\x18", "lz4-compressed", "unpack it with lz4 -d"},
	{0, "7z\xbc\xaf\x27\x1c", "a 7z archive", "unpack it with 7z x"},
	{0, "LPKSHHRH", "a systemd journal file", "print it with journalctl --file"},
	{0, "\x7fELF", "a program", "give the log that it wrote"},
	{0, "%PDF-", "a PDF document", "give the log as text"},
	{0, "\x89PNG", "a PNG image", "give the log as text"},
	{0, "\xff\xfe\x00\x00", "UTF-32", "convert it with iconv -f UTF-32 -t UTF-8"},
	{0, "\x00\x00\xfe\xff", "UTF-32", "convert it with iconv -f UTF-32 -t UTF-8"},
}

var errBinary = fmt.Errorf("%w: it is binary data; give the log as text, plain or gzipped", ErrFormat)

// decode returns a reader of the text in r, as UTF-8, and the number of bytes that it passed over at the start.
func decode(r io.Reader) (text io.Reader, skipped int64, err error) {
	for layer := 0; ; layer++ {
		src := &sniffer{r: r}
		skipped = src.skipHole()
		head := src.head()
		switch {
		case strings.HasPrefix(head, "\x1f\x8b") && layer < maxGzipLayers:
			if r, err = gzip.NewReader(src); err != nil {
				return nil, 0, fmt.Errorf("damaged gzip data: %w", err)
			}
			r = gzipErrors{r}
			continue
		case skipped > 0 && head == "" && errors.Is(src.err, io.EOF):
			return nil, 0, errBinary
		}
		for _, f := range otherFormats {
			if len(head) >= f.offset && strings.HasPrefix(head[f.offset:], f.magic) {
				return nil, 0, fmt.Errorf("%w: it is %s; %s", ErrFormat, f.what, f.advice)
			}
		}
		if order := utf16Order(head); order != nil {
			return &utf16Reader{r: bufio.NewReaderSize(src, blockSize), order: order}, 0, nil
		}
		if isBinary(head) {
			return nil, 0, errBinary
		}
		return src, skipped, nil
	}
}

// gzipErrors says where an "unexpected EOF" comes from.
type gzipErrors struct{ r io.Reader }

func (g gzipErrors) Read(b []byte) (int, error) {
	n, err := g.r.Read(b)
	if err != nil && err != io.EOF {
		err = fmt.Errorf("unpacking gzip: %w", err)
	}
	return n, err
}

// A sniffer lets the start of a reader be seen before it is read.
type sniffer struct {
	r   io.Reader
	buf []byte
	err error
}

func (s *sniffer) Read(b []byte) (int, error) {
	switch {
	case len(s.buf) > 0:
		n := copy(b, s.buf)
		s.buf = s.buf[n:]
		return n, nil
	case s.err != nil:
		return 0, s.err
	}
	return readSome(s.r, b)
}

// more reads on, and reports whether there may have been more.
func (s *sniffer) more() bool {
	if s.err != nil {
		return false
	}
	b := make([]byte, 8*sniffLen)
	n, err := readSome(s.r, b)
	s.buf, s.err = append(s.buf, b[:n]...), err
	return true
}

// skipHole passes over the NULs that start a file which was truncated under its writer.
func (s *sniffer) skipHole() (n int64) {
	for len(s.buf) < 4 && bytes.Count(s.buf, []byte{0}) == len(s.buf) {
		if !s.more() {
			break
		}
	}
	if !bytes.HasPrefix(s.buf, []byte{0, 0, 0, 0}) {
		return 0
	}
	for {
		rest := bytes.TrimLeft(s.buf, "\x00")
		n += int64(len(s.buf) - len(rest))
		if s.buf = rest; len(rest) > 0 || !s.more() {
			return n
		}
	}
}

// head returns the first line if it is plainly text, so that a slow pipe is not waited for, and else sniffLen bytes.
func (s *sniffer) head() string {
	for {
		head := string(s.buf[:min(len(s.buf), sniffLen)])
		if line, _, ok := strings.Cut(head, "\n"); ok && len(line) > clockEnd && utf8.ValidString(line) && controls(line) == 0 {
			return line
		}
		if len(head) == sniffLen || !s.more() {
			return head
		}
	}
}

func controls(s string) (n int) {
	for _, c := range []byte(s) {
		if c < ' ' && (c < '\t' || c > '\r') && c != escape {
			n++
		}
	}
	return n
}

func isBinary(head string) bool {
	return controls(head) > 1+len(head)/32 && new(header).find(head) < 0
}

// utf16Order returns the byte order of UTF-16 text, or nil. With no byte order mark, it must start in ASCII.
func utf16Order(head string) binary.ByteOrder {
	var zeros [2]int
	for i := range min(len(head), 16) {
		if head[i] == 0 {
			zeros[i%2]++
		}
	}
	switch {
	case strings.HasPrefix(head, "\xff\xfe"), zeros == [2]int{0, 8}:
		return binary.LittleEndian
	case strings.HasPrefix(head, "\xfe\xff"), zeros == [2]int{8, 0}:
		return binary.BigEndian
	}
	return nil
}

// A utf16Reader turns UTF-16 into UTF-8. It needs a buffer with room for any rune.
type utf16Reader struct {
	r     *bufio.Reader
	order binary.ByteOrder
	err   error
}

func (u *utf16Reader) Read(b []byte) (int, error) {
	out := b[:0]
	for len(b)-len(out) >= utf8.UTFMax && (len(out) == 0 || u.r.Buffered() >= 2) {
		r, ok := u.peek()
		if !ok {
			if odd, _ := u.r.Discard(u.r.Buffered()); odd > 0 {
				out = utf8.AppendRune(out, utf8.RuneError)
			}
			return len(out), u.err
		}
		_, _ = u.r.Discard(2) // they have been peeked at
		if utf16.IsSurrogate(r) {
			low, _ := u.peek()
			if r = utf16.DecodeRune(r, low); r != utf8.RuneError {
				_, _ = u.r.Discard(2)
			}
		}
		out = utf8.AppendRune(out, r)
	}
	return len(out), nil
}

func (u *utf16Reader) peek() (rune, bool) {
	if u.err != nil {
		return 0, false
	}
	unit, err := u.r.Peek(2)
	if u.err = err; err != nil {
		return 0, false
	}
	return rune(u.order.Uint16(unit)), true
}
