package tracetext

import (
	"slices"
	"strings"
	"time"

	"github.com/klogparse/klogparse/internal/ascii"
)

// A Head is the end of a trace's first line: when it started and how long it took.
type Head struct {
	Index int       // of the parenthesis that opens the start time
	Start time.Time // without Zoned, a wall clock read as UTC; zero if damaged
	Zoned bool      // the form of Kubernetes 1.18 and earlier, which states its zone
	Total time.Duration
}

// FindHead reads the end of a first line, in either of its forms:
//
//	(25-Dec-2026 11:29:18.970) (total time: 566ms):
//	(started: 2020-05-29 11:28:26.803470748 +0000 UTC m=+18.88) (total time: 1.224510301s):
func FindHead(s string) (Head, bool) {
	i, total, ok := findTotal(s)
	if !ok {
		return Head{}, false
	}
	d, ok := Duration(total)
	h := Head{Index: ascii.LastIndexByte(s[:i], '('), Total: d}
	if !ok || h.Index < 0 {
		return Head{}, false
	}
	start := s[h.Index+1 : i]
	start, h.Zoned = strings.CutPrefix(start, "started: ")
	if h.Zoned {
		h.Start = GoTime(start)
	} else {
		h.Start = wallTime(start)
	}
	return h, true
}

// Duration is time.ParseDuration for a length of time that is not negative. It is much quicker on the forms that
// nearly all traces have: 566ms, 566.371202ms and 1.224510301s.
func Duration(s string) (time.Duration, bool) {
	if d, ok := plainDuration(s); ok {
		return d, true
	}
	d, err := time.ParseDuration(s)
	return d, err == nil && d >= 0
}

// plainDuration reads a number of seconds or milliseconds that is a whole number of nanoseconds.
func plainDuration(s string) (time.Duration, bool) {
	const maxWholeDigits = 9 // so many seconds cannot overflow
	number, ok := strings.CutSuffix(s, "s")
	// places is how many digits after the point make a nanosecond.
	places := 9
	if strings.HasSuffix(number, "m") {
		number, places = number[:len(number)-1], 6
	}
	whole := ascii.Digits(number)
	if !ok || whole == 0 || whole > maxWholeDigits {
		return 0, false
	}
	fraction, hasPoint := strings.CutPrefix(number[whole:], ".")
	if !hasPoint && fraction != "" {
		return 0, false
	}
	if len(fraction) > places || ascii.Digits(fraction) < len(fraction) {
		return 0, false
	}
	nanoseconds := int64(ascii.Number(number[:whole]))*powersOfTen[places] + int64(ascii.Number(fraction))*powersOfTen[places-len(fraction)]
	return time.Duration(nanoseconds), true
}

var powersOfTen = [...]int64{1, 1e1, 1e2, 1e3, 1e4, 1e5, 1e6, 1e7, 1e8, 1e9}

// totalLabel stands between the start and the total of a head.
const totalLabel = ") (total time: "

// findTotal returns the index of totalLabel in the first line that ends as a head does, with "566ms):", and the total
// after it. It takes the last label there, since a client can put one in its user agent, and looks past the first line,
// since a field can hold newlines. If no line ends so, the log may be collapsed, and it takes the last label of the
// first line.
func findTotal(s string) (index int, total string, ok bool) {
	for start := 0; start < len(s); {
		line, _, _ := ascii.CutByte(s[start:], '\n')
		if text := trimLineEnd(line); strings.HasSuffix(text, "s):") {
			text = text[:len(text)-len("):")]
			if i := ascii.LastIndexByte(text, ')'); i >= 0 && strings.HasPrefix(text[i:], totalLabel) {
				return start + i, text[i+len(totalLabel):], true
			}
		}
		start += len(line) + 1
	}
	line, _, _ := ascii.CutByte(s, '\n')
	index = strings.LastIndex(line, totalLabel)
	if index < 0 {
		return 0, "", false
	}
	total, _, ok = ascii.CutByte(s[index+len(totalLabel):], ')')
	return index, total, ok
}

// trimLineEnd removes the spaces and CRs that a line ends with.
func trimLineEnd(line string) string {
	for strings.HasSuffix(line, " ") || strings.HasSuffix(line, "\r") {
		line = line[:len(line)-1]
	}
	return line
}

// GoTime reads what time.Time.String prints. It returns the zero time for anything else.
func GoTime(s string) time.Time {
	parts := strings.SplitN(s, " ", 4)
	if len(parts) < 3 {
		return time.Time{}
	}
	// The zone's name and the monotonic reading, as in "UTC m=+18.88", add nothing to the date, clock and offset.
	n := len(parts[0]) + len(" ") + len(parts[1]) + len(" ") + len(parts[2])
	t, err := time.ParseInLocation("2006-01-02 15:04:05 -0700", s[:n], time.UTC)
	_, offset := t.Zone()
	plausibleYear := t.Year() >= 1970 && t.Year() < 9000
	plausibleZone := max(offset, -offset) < 24*60*60
	if err != nil || !plausibleYear || !plausibleZone {
		return time.Time{}
	}
	return t
}

// wallTime reads 02-Jan-2006 15:04:05.000, at a fraction of the cost of time.Parse.
func wallTime(s string) time.Time {
	if len(s) < len("02-Jan-2006 15:04:05.000") {
		return time.Time{}
	}
	punctuated := s[2] == '-' && s[6] == '-' && s[11] == ' ' && s[20] == '.'
	century, year := ascii.TwoDigits(s[7:]), ascii.TwoDigits(s[9:])
	millis, hasMillis := milliseconds(s[21:])
	if !punctuated || min(century, year) < 0 || !hasMillis {
		return time.Time{}
	}
	day, isDay := ascii.Date(100*century+year, monthNumber(s[3:6]), ascii.TwoDigits(s))
	clock, isClock := ascii.Clock(s[12:])
	if !isDay || !isClock {
		return time.Time{}
	}
	return day.Add(clock + millis)
}

// milliseconds reads the first three bytes of s, and reports whether they are digits.
func milliseconds(s string) (time.Duration, bool) {
	hundredths := ascii.TwoDigits(s)
	return time.Duration(10*hundredths+int(s[2]-'0')) * time.Millisecond, hundredths >= 0 && ascii.IsDigit(s[2])
}

var monthNames = [...][3]byte{
	{'J', 'a', 'n'}, {'F', 'e', 'b'}, {'M', 'a', 'r'}, {'A', 'p', 'r'}, {'M', 'a', 'y'}, {'J', 'u', 'n'},
	{'J', 'u', 'l'}, {'A', 'u', 'g'}, {'S', 'e', 'p'}, {'O', 'c', 't'}, {'N', 'o', 'v'}, {'D', 'e', 'c'},
}

// monthNumber returns 1 for Jan and so on, or 0. Arrays are compared in place, and strings by a call.
func monthNumber(name string) int { return slices.Index(monthNames[:], [3]byte([]byte(name))) + 1 }

// FindOldestHead reads the first line of a trace of Kubernetes 1.7 or earlier, which has no id and no total.
// The name is still quoted, and n is the length of the line.
//
//	Trace "Create /api/v1/services" (started 2017-04-18 09:12:45.01 -0400 EDT):
func FindOldestHead(s string) (name string, start time.Time, n int) {
	rest, ok := strings.CutPrefix(s, "Trace ")
	if !ok || !strings.HasPrefix(rest, `"`) {
		return "", start, 0
	}
	line, _, _ := strings.Cut(rest, "\n")
	name, when, _ := strings.Cut(line, " (started ")
	when, _, ok = strings.Cut(when, "):")
	start = GoTime(when)
	if !ok || start.IsZero() {
		return "", time.Time{}, 0
	}
	return name, start, len("Trace ") + len(name) + len(" (started ") + len(when) + len("):")
}

// AfterHead returns what follows the first line of text if that line is the whole head of a trace, and else all of text.
// A head is most of the bytes of its trace, and has no error in it: its fields say what the client asked for.
//
//	Trace[1]: "Get" url:/api/v1/nodes/a,user-agent:kubelet (25-Dec-2026 11:29:18.970) (total time: 566ms):
func AfterHead(text string) string {
	if !strings.HasPrefix(text, opener) {
		return text
	}
	end := strings.IndexByte(text, '\n')
	if end < 0 || !strings.HasSuffix(text[:end], "s):") {
		return text
	}
	return text[end+1:]
}
