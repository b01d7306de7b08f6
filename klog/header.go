package klog

import (
	"strings"
	"time"

	"github.com/klogparse/klogparse/internal/ascii"
)

// A header is the start of a record, as k8s.io/klog/v2/internal/buffer writes it, or one of its variants:
//
//	I0529 02:01:52.352610       1 options.go:220]
//	I20240529 02:01:52.352610 12345 a.cc:9]        C++ glog
//	I0529 02:01:52.352610]                         ktesting
type header struct {
	severity   Severity
	padding    padding
	minute     minute
	minuteText [minuteEnd - 1]byte // what minute was read from; the next header mostly has the same
	year       int                 // 0 unless stated
	second     int
	micro      int
	pid        int
	line       int
	size       int // in bytes, with the space after the bracket
	// The file name is kept as indexes, since a header with no pointer in it is much cheaper to write and copy.
	fileAt, fileEnd int
}

// file returns the file name, given the text that starts with the header.
func (h *header) file(text string) string { return text[h.fileAt:h.fileEnd] }

// A minute is a month, day, hour and minute. Records of one minute share all the costly work on their time.
type minute struct{ month, day, hour, min uint8 }

// padding is what the pid field tells of the white space of its line.
type padding uint8

const (
	intact   padding = iota
	squeezed         // narrower than klog ever writes it
	full             // seven digits leave no padding to lose
)

const (
	minuteEnd   = len("I0529 02:01")
	clockEnd    = len("I0529 02:01:52.352610")
	maxFileName = 256
	maxHeader   = 2 * maxFileName
)

var (
	severities = [256]Severity{'I': Info, 'W': Warning, 'E': Error, 'F': Fatal}
	monthDays  = [13]uint8{0, 31, 29, 31, 30, 31, 30, 31, 31, 30, 31, 30, 31}
)

// pair returns the value of two digits, or 255 if they are none.
func pair(a, b byte) uint8 {
	if a, b = a-'0', b-'0'; a > 9 || b > 9 {
		return 255
	}
	return a*10 + b
}

// parse reads the header that s starts with. If there is none, h is left in no particular state.
func (h *header) parse(s string) bool {
	if len(s) <= clockEnd || severities[s[0]] == 0 {
		return false
	}
	h.severity, h.year = severities[s[0]], 0
	t := s
	if s[5] != ' ' {
		if len(s) <= clockEnd+4 || ascii.Digits(s[1:9]) != 8 {
			return false
		}
		if h.year, t = ascii.Number(s[1:5]), s[4:]; h.year < 1970 || h.year >= 9000 {
			return false
		}
	}
	if !h.parseClock(t) {
		return false
	}
	n := len(s) - len(t) + clockEnd
	if s[n] == ']' {
		h.pid, h.fileAt, h.fileEnd, h.line, h.padding = 0, 0, 0, 0, intact
		n++
	} else if n = h.parseCaller(s, n); n == 0 {
		return false
	}
	if n < len(s) && s[n] == ' ' {
		n++
	}
	h.size = n
	return true
}

func (h *header) parseClock(s string) bool {
	_ = s[clockEnd]
	if text := s[1:minuteEnd]; text != string(h.minuteText[:]) || h.minute.month == 0 {
		m := minute{pair(s[1], s[2]), pair(s[3], s[4]), pair(s[6], s[7]), pair(s[9], s[10])}
		if s[5] != ' ' || s[8] != ':' || m.month > 12 || m.day-1 >= monthDays[m.month] || m.hour >= 24 || m.min >= 60 {
			return false
		}
		h.minute = m
		copy(h.minuteText[:], text)
	}
	sec, a, b, c := pair(s[12], s[13]), pair(s[15], s[16]), pair(s[17], s[18]), pair(s[19], s[20])
	h.second, h.micro = int(sec), int(a)*10000+int(b)*100+int(c)
	return s[11] == ':' && s[14] == '.' && sec <= 60 && a|b|c < 128
}

// parseCaller reads the "   1 options.go:220]" at index start and returns its end, or 0.
func (h *header) parseCaller(s string, start int) int {
	s = s[:min(len(s), maxHeader-1)]
	i := start
	if strings.HasPrefix(s[i:], "    ") {
		i += 4
	}
	for i < len(s) && s[i] == ' ' {
		i++
	}
	spaces, pid := i-start, 0
	for ; i < len(s) && ascii.IsDigit(s[i]); i++ {
		pid = pid*10 + int(s[i]-'0')
	}
	digits := i - start - spaces
	if spaces == 0 || digits == 0 || digits > 18 || i == len(s) || s[i] != ' ' {
		return 0
	}
	for i < len(s) && s[i] == ' ' {
		i++
	}
	for end := i; ; end++ {
		n := strings.IndexByte(s[end:], ']')
		if n < 0 {
			return 0
		}
		end += n
		colon, line := end-1, 0
		for scale := 1; ascii.IsDigit(s[colon]); colon, scale = colon-1, scale*10 {
			line += scale * int(s[colon]-'0')
		}
		if colon <= i || colon+1 == end || end-colon > 10 || s[colon] != ':' {
			continue
		}
		h.pid, h.fileAt, h.fileEnd, h.line = pid, i, colon, line
		switch {
		case spaces > 1 || strings.HasSuffix(s[i:colon], ".cc"): // C++ glog pads to five columns
			h.padding = intact
		case digits < 7:
			h.padding = squeezed
		default:
			h.padding = full
		}
		return end + 1
	}
}

// find reads the first header in s and returns its index, or -1.
func (h *header) find(s string) int {
	if h.parse(s) {
		return 0
	}
	// Closing brackets are rare and quick to find, so look for the end of a header and walk back.
	for end := 0; ; end++ {
		n := strings.IndexByte(s[end:], ']')
		if n < 0 {
			return -1
		}
		end += n
		start := clockEndBefore(s[:end]) - clockEnd
		if start >= 4 && ascii.IsDigit(s[start]) {
			start -= 4
		}
		if start >= 0 && h.parse(s[start:]) {
			return start
		}
	}
}

// clockEndBefore returns where the clock ends if s ends as a header does before its bracket, and 0 if it does not.
func clockEndBefore(s string) int {
	i := len(s) - ascii.TrailingDigits(s) - 1
	switch {
	case i < 0 || i == len(s)-1:
		return 0
	case s[i] == '.':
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
	return spacesStart(s, i-ascii.TrailingDigits(s[:i]))
}

// spacesStart returns the start of the spaces that end at index i of s.
func spacesStart(s string, i int) int {
	for i > 0 && s[i-1] == ' ' {
		i--
	}
	return i
}

// in returns the minute as a wall clock read as UTC. The year must have that day.
func (m minute) in(year int) time.Time {
	return time.Date(year, time.Month(m.month), int(m.day), int(m.hour), int(m.min), 0, 0, time.UTC)
}

// existsIn reports whether the year has the day of m.
func (m minute) existsIn(year int) bool {
	return m.month != 2 || m.day != 29 || year%4 == 0 && (year%100 != 0 || year%400 == 0)
}

// since returns how much later in the year m is than o.
func (m minute) since(o minute) time.Duration {
	const leapYear = 2000
	return m.in(leapYear).Sub(o.in(leapYear))
}

func minuteOf(t time.Time) minute {
	return minute{uint8(t.Month()), uint8(t.Day()), uint8(t.Hour()), uint8(t.Minute())}
}
