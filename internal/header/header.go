// Package header reads the start of a klog record, as k8s.io/klog/v2/internal/buffer writes it, and its variants:
//
//	I0529 02:01:52.352610       1 options.go:220]
//	I20240529 02:01:52.352610 12345 a.cc:9]        C++ glog
//	I0529 02:01:52.352610]                         ktesting
package header

import (
	"encoding/binary"
	"strings"

	"github.com/klogparse/klogparse/internal/ascii"
)

const (
	// ClockEnd is the length of a header up to the end of its clock.
	ClockEnd = len("I0529 02:01:52.352610")
	// MaxLen is the length of the longest header.
	MaxLen = 2 * maxFileName

	minuteEnd   = len("I0529 02:01")
	yearLen     = len("2024")
	maxFileName = 256
)

// A Severity has the values of klog.Severity.
type Severity uint8

// The severities.
const (
	Info Severity = iota + 1
	Warning
	Error
	Fatal
)

var severities = [256]Severity{'I': Info, 'W': Warning, 'E': Error, 'F': Fatal}

// CanStart reports whether a header can start with c.
func CanStart(c byte) bool { return severities[c] != 0 }

// Padding is what the pid field tells of the white space of its line. klog pads the pid to seven columns, so a
// narrower field shows that runs of white space have been collapsed.
type Padding uint8

const (
	// Intact is a pid with several spaces before it.
	Intact Padding = iota
	// Squeezed is a short pid with one space before it.
	Squeezed
	// Full is a pid of seven digits, which has no padding to lose.
	Full
)

// A Header is the parsed start of a record. It holds no pointer, which makes it much cheaper to write and to copy.
type Header struct {
	Severity Severity
	Padding  Padding
	Minute   Minute
	// minuteText is what Minute was read from. The next header mostly has the same, and is then not read again.
	minuteText [minuteEnd - 1]byte
	pidField   pidField

	Year   int // 0 unless the header states it
	Second int
	Micro  int
	PID    int
	Line   int
	// Len is the length in bytes, with the space after the bracket.
	Len int

	fileStart, fileEnd int
}

// File returns the file name, given the text that starts with the header.
func (h *Header) File(text string) string { return text[h.fileStart:h.fileEnd] }

// Parse reads the header that s starts with. If there is none, h is left in no particular state.
func (h *Header) Parse(s string) bool {
	if len(s) <= ClockEnd || !CanStart(s[0]) {
		return false
	}
	h.Severity, h.Year = severities[s[0]], 0
	shift := 0 // by how much a year moves the rest to the right
	if s[5] != ' ' {
		if !h.parseYear(s) {
			return false
		}
		shift = yearLen
	}
	if !h.parseClock(s[shift:]) {
		return false
	}
	end := shift + ClockEnd
	if s[end] == ']' { // ktesting prints no pid and no file
		h.PID, h.fileStart, h.fileEnd, h.Line, h.Padding = 0, 0, 0, 0, Intact
		end++
	} else {
		end = h.parseCaller(s, end)
		if end == 0 {
			return false
		}
	}
	if end < len(s) && s[end] == ' ' {
		end++
	}
	h.Len = end
	return true
}

// parseYear reads the year in the "I20240529" of C++ glog.
func (h *Header) parseYear(s string) bool {
	if len(s) <= ClockEnd+yearLen || ascii.Digits(s[1:9]) != 8 {
		return false
	}
	h.Year = ascii.Number(s[1 : 1+yearLen])
	return h.Year >= 1970 && h.Year < 9000
}

// parseClock reads the "0529 02:01:52.352610" that follows the first byte of s.
func (h *Header) parseClock(s string) bool {
	_ = s[ClockEnd] // one bounds check for all below
	// Arrays are compared in place, and strings by a call.
	if text := [minuteEnd - 1]byte([]byte(s[1:minuteEnd])); text != h.minuteText || h.Minute.Month == 0 {
		m := Minute{twoDigits(s[1], s[2]), twoDigits(s[3], s[4]), twoDigits(s[6], s[7]), twoDigits(s[9], s[10])}
		if s[5] != ' ' || s[8] != ':' || !m.Valid() {
			return false
		}
		h.Minute, h.minuteText = m, text
	}
	second := twoDigits(s[12], s[13])
	micro, isNumber := sixDigits(s[13:ClockEnd])
	h.Second, h.Micro = int(second), micro
	punctuated := s[11] == ':' && s[14] == '.'
	return punctuated && second <= 60 && isNumber
}

// sixDigits returns the value of the last six of eight bytes, and whether they are digits. It works on all of them at once.
func sixDigits(s string) (int, bool) {
	const ones = 0x010101010101
	digits := binary.LittleEndian.Uint64([]byte(s))>>16 ^ '0'*ones
	// Each digit is now its value, and adding 6 to any higher value sets one of the four upper bits.
	isNumber := (digits|(digits+6*ones))&(0xf0*ones) == 0
	pairs := digits*10 + digits>>8 // in every second byte
	return int(uint8(pairs))*10000 + int(uint8(pairs>>16))*100 + int(uint8(pairs>>32)), isNumber
}

// notDigits is too high for any field of a clock.
const notDigits = 255

// twoDigits returns the value of two digits, or notDigits.
func twoDigits(a, b byte) uint8 {
	a, b = a-'0', b-'0'
	if a > 9 || b > 9 {
		return notDigits
	}
	return a*10 + b
}

// parseCaller reads the "       1 options.go:220]" at index start and returns its end, or 0.
func (h *Header) parseCaller(s string, start int) int {
	const maxLineDigits = 9
	s = s[:min(len(s), MaxLen-1)]
	i := start + pidFieldLen
	if !h.pidField.isRepeatedBy(s[start:]) {
		i = start + h.pidField.parse(s[start:])
	}
	if i == start {
		return 0
	}
	for i < len(s) && s[i] == ' ' {
		i++
	}
	// A file name can hold any byte, so the header ends at the first bracket that follows a colon and a number.
	for bracket := i; ; bracket++ {
		n := strings.IndexByte(s[bracket:], ']')
		if n < 0 {
			return 0
		}
		bracket += n
		colon, line := bracket-1, 0
		for scale := 1; ascii.IsDigit(s[colon]); colon, scale = colon-1, scale*10 {
			line += scale * int(s[colon]-'0')
		}
		lineDigits := bracket - colon - 1
		hasNumber := lineDigits > 0 && lineDigits <= maxLineDigits
		if !hasNumber || colon <= i || s[colon] != ':' {
			continue
		}
		h.PID, h.Padding = h.pidField.pid, h.pidField.padding
		h.fileStart, h.fileEnd, h.Line = i, colon, line
		if h.Padding != Intact && strings.HasSuffix(s[i:colon], ".cc") {
			h.Padding = Intact // C++ glog pads to five columns only.
		}
		return bracket + 1
	}
}

// Find reads the first header in s and returns its index, or -1.
func (h *Header) Find(s string) int {
	if h.Parse(s) {
		return 0
	}
	// Closing brackets are rare and quick to find, so look for the end of a header and walk back.
	for bracket := 0; ; bracket++ {
		n := strings.IndexByte(s[bracket:], ']')
		if n < 0 {
			return -1
		}
		bracket += n
		start := clockEndBefore(s[:bracket]) - ClockEnd
		if start >= yearLen && ascii.IsDigit(s[start]) {
			start -= yearLen
		}
		if start >= 0 && h.Parse(s[start:]) {
			return start
		}
	}
}

// Findable reports whether the header that s starts with would also be found behind other text.
// One whose file name has a space or a bracket is not.
func Findable(s string) bool {
	return clockEndBefore(s[:strings.IndexByte(s, ']')]) == ClockEnd
}

// clockEndBefore returns where the clock ends if s ends as a header does before its bracket, and 0 if it does not.
func clockEndBefore(s string) int {
	digits := ascii.TrailingDigits(s)
	i := len(s) - digits - 1
	switch {
	case i < 0 || digits == 0:
		return 0
	case s[i] == '.': // ktesting's header ends with the clock
		return len(s)
	case s[i] != ':':
		return 0
	}
	for stop := max(0, i-maxFileName); i > stop && s[i] != ' ' && s[i] != ']'; {
		i--
	}
	if s[i] != ' ' {
		return 0
	}
	pidStart := i - ascii.TrailingDigits(s[:i])
	return len(ascii.TrimTrailingSpaces(s[:pidStart]))
}
