package klog

import (
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/klogparse/klogparse/internal/ascii"
)

// A stamp is the part of a prefix or wrapper that changes from line to line.
// Its time is needed about once a minute, so it is kept as text.
type stamp struct {
	text string
	kind stampKind
}

// A greater stampKind says more about the time.
type stampKind uint8

const (
	noStamp  stampKind = iota
	counter            // a line number, an uptime or a bare clock
	yearless           // Jul  3 16:10:21
	dated              // 2023-07-03 16:10:21
	instant            // 2023-07-03T16:10:21Z, or microseconds since 1970
)

const dateTime = "0000?00?00?00:00:00"

var weekdays = []string{"Mon", "Tue", "Wed", "Thu", "Fri", "Sat", "Sun"}

// scanStamp reads the stamp that s starts with. The length includes brackets and one separator after it.
func scanStamp(s string) (st stamp, n int) {
	start := 0
	if strings.HasPrefix(s, "[") {
		start = 1
	}
	weekday := ascii.HasShape(s[start:], "??? 0000-") && slices.Contains(weekdays, s[start:start+3])
	if weekday {
		start += 4
	}
	if st = scanDateTime(s[start:]); st.kind == noStamp {
		if st = scanYearless(s[start:]); st.kind == noStamp {
			return scanCounter(s)
		}
	}
	n = start + len(st.text)
	if weekday && st.kind == dated && strings.HasPrefix(s[n:], " ") {
		n += 1 + max(0, strings.IndexByte(s[n+1:min(len(s), n+8)], ' ')) // journalctl -o short-full: a zone's name
	}
	if n < len(s) && (s[n] == ']' || s[n] == ':') {
		n++
	}
	if n < len(s) && (s[n] == ' ' || s[n] == '\t' || s[n] == ',') {
		n++
	}
	return st, n
}

func scanDateTime(s string) stamp {
	if !ascii.HasShape(s, dateTime) || s[4] != '-' && s[4] != '/' {
		return stamp{}
	}
	n := len(dateTime) + fractionLen(s[len(dateTime):])
	for _, shape := range [...]string{"Z", "+00:00", "-00:00", "+0000", "-0000", " +0000", " -0000", " UTC"} {
		if ascii.HasShape(s[n:], shape) {
			return stamp{s[:n+len(shape)], instant}
		}
	}
	return stamp{s[:n], dated}
}

func fractionLen(s string) int {
	if len(s) < 2 || s[0] != '.' && s[0] != ',' || !ascii.IsDigit(s[1]) {
		return 0
	}
	return 1 + ascii.Digits(s[1:])
}

// scanYearless reads syslog's date, whose month may be in any language.
func scanYearless(s string) stamp {
	n := strings.IndexByte(s[:min(len(s), 13)], ' ')
	if n < 2 || strings.ContainsAny(s[:n], ":[]>|\t") {
		return stamp{}
	}
	for _, shape := range [...]string{" 00 00:00:00", "  0 00:00:00", " 0 00:00:00"} {
		if ascii.HasShape(s[n:], shape) {
			n += len(shape)
			return stamp{s[:n+fractionLen(s[n:])], yearless}
		}
	}
	return stamp{}
}

// scanCounter reads a word of digits and punctuation: "12:", "[   3.141592]", "00:01:02".
func scanCounter(s string) (stamp, int) {
	n := len(s) - len(strings.TrimLeft(s[:min(len(s), 16)], " [<")) - max(0, len(s)-16)
	if n == len(s) || !ascii.IsDigit(s[n]) {
		return stamp{}, 0
	}
	for n < min(len(s), 48) && strings.IndexByte("0123456789:.,-+/]>TZ", s[n]) >= 0 {
		n++
	}
	// grep -n puts no space after its number, so one there belongs to the text. So may a T.
	if i := strings.LastIndexAny(s[:n], ":-"); n < len(s) && (i == n-1 || !ascii.IsSpace(s[n])) {
		n = i + 1
	} else if n < len(s) {
		n++
	}
	if n == 0 || strings.Count(s[:n], ".") > 2 { // an address names a stream
		return stamp{}, 0
	}
	return stamp{s[:n], counter}, n
}

// time returns the time of a stamp that states a date, and else the zero time. Without a zone it is read as UTC.
func (st stamp) time() time.Time {
	s := st.text
	if st.kind < dated {
		return time.Time{}
	}
	if !ascii.HasShape(s, dateTime) || ascii.IsDigit(s[4]) {
		micros, err := strconv.ParseInt(s, 10, 64)
		if err != nil || micros <= 0 || micros > latestMicros {
			return time.Time{}
		}
		return time.UnixMicro(micros).UTC()
	}
	date, isDate := ascii.Date(ascii.Number(s[:4]), ascii.Number(s[5:7]), ascii.Number(s[8:10]))
	clock, isClock := ascii.Clock(s[11:])
	if !isDate || !isClock {
		return time.Time{}
	}
	s = s[len(dateTime):]
	if n := fractionLen(s); n > 0 {
		clock += time.Duration(ascii.Number((s[1:n] + "00000000")[:9]))
		s = s[n:]
	}
	if s = strings.TrimPrefix(s, " "); len(s) >= len("+0000") {
		offset := time.Duration(ascii.Number(s[1:3])*60+ascii.Number(s[len(s)-2:])) * time.Minute
		if s[0] == '-' {
			offset = -offset
		}
		clock -= offset
	}
	return date.Add(clock)
}

// latestMicros is in the year 8940. Later times are damage, and would not fit RFC 3339.
const latestMicros = 22e16
