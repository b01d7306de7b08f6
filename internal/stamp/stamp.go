// Package stamp reads the part of a prefix or wrapper that changes from line to line, which is mostly a time.
package stamp

import (
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/klogparse/klogparse/internal/ascii"
)

// A Stamp is kept as text, since its time is needed only about once for each minute of a log.
type Stamp struct {
	Text string
	Kind Kind
}

// A Kind is what a Stamp states. A greater Kind says more about the time.
type Kind uint8

// The kinds.
const (
	None     Kind = iota
	Level         // a severity that a shipper or a logger has put before the line: INFO, [warn]
	Counter       // a line number, an uptime or a bare clock
	Yearless      // Jul  3 16:10:21
	Dated         // 2023-07-03 16:10:21
	Instant       // 2023-07-03T16:10:21Z, or microseconds since 1970
)

// LatestMicros is a time in the year 8940, in microseconds since 1970. Later times are damage, and would not fit RFC 3339.
const LatestMicros = 22e16

const dateTimeShape = "0000?00?00?00:00:00"

var (
	weekdays   = []string{"Mon", "Tue", "Wed", "Thu", "Fri", "Sat", "Sun"}
	zoneShapes = [...]string{"Z", "+00:00", "-00:00", "+0000", "-0000", " +0000", " -0000", " UTC"}
)

// Scan reads the stamp that s starts with. The length, 0 if there is none, includes brackets and one separator.
func Scan(s string) (st Stamp, n int) {
	start := 0
	if strings.HasPrefix(s, "[") {
		start = 1
	}
	// journalctl -o short-full prints "Mon 2023-07-03 16:10:21 CEST".
	hasWeekday := ascii.HasShape(s[start:], "??? 0000-") && slices.Contains(weekdays, s[start:start+3])
	if hasWeekday {
		start += len("Mon ")
	}
	st = DateTime(s[start:])
	if st.Kind == None {
		st = scanYearless(s[start:])
	}
	if st.Kind == None {
		if st, n = scanLevel(s); n > 0 {
			return st, n
		}
		return scanCounter(s)
	}
	n = start + len(st.Text)
	if hasWeekday && st.Kind == Dated && strings.HasPrefix(s[n:], " ") {
		zoneNameLen := max(0, strings.IndexByte(s[n+1:min(len(s), n+8)], ' '))
		n += 1 + zoneNameLen
	}
	if n < len(s) && (s[n] == ']' || s[n] == ':') {
		n++
	}
	if n < len(s) && ascii.IsOneOf(s[n], " \t,") {
		n++
	}
	return st, n
}

// DateTime reads the date and time that s starts with, and its zone if it has one.
func DateTime(s string) Stamp {
	if !ascii.HasShape(s, dateTimeShape) || s[4] != '-' && s[4] != '/' {
		return Stamp{}
	}
	n := len(dateTimeShape) + fractionLen(s[len(dateTimeShape):])
	for _, shape := range zoneShapes {
		if ascii.HasShape(s[n:], shape) {
			return Stamp{s[:n+len(shape)], Instant}
		}
	}
	return Stamp{s[:n], Dated}
}

// fractionLen returns the length of the ".352610" or ",352" that s starts with, or 0.
func fractionLen(s string) int {
	if !ascii.HasShape(s, ".0") && !ascii.HasShape(s, ",0") {
		return 0
	}
	return 1 + ascii.Digits(s[1:])
}

// scanYearless reads syslog's "Jul  3 16:10:21", whose month may be in any language.
func scanYearless(s string) Stamp {
	const longestMonth = 12
	n := strings.IndexByte(s[:min(len(s), longestMonth+1)], ' ')
	if n < 2 || strings.ContainsAny(s[:n], ":[]>|\t") {
		return Stamp{}
	}
	for _, shape := range [...]string{" 00 00:00:00", "  0 00:00:00", " 0 00:00:00"} {
		if ascii.HasShape(s[n:], shape) {
			n += len(shape)
			return Stamp{s[:n+fractionLen(s[n:])], Yearless}
		}
	}
	return Stamp{}
}

// levelWords are the severities that stand in prefixes, with the single letters of Google Cloud's viewer and the
// priorities of syslog.
var levelWords = map[string]bool{
	"trace": true, "debug": true, "default": true, "info": true, "notice": true, "warn": true, "warning": true,
	"err": true, "error": true, "crit": true, "critical": true, "alert": true, "emerg": true, "fatal": true,
	"i": true, "w": true, "e": true, "f": true,
}

// scanLevel reads a severity and the white space after it: "INFO ", "[warn] ", "level=error " or "daemon.info ".
func scanLevel(s string) (Stamp, int) {
	const longest = len("severity=CRITICAL")
	if s == "" || !ascii.IsLetter(s[0]) && s[0] != '[' && s[0] != '<' {
		return Stamp{}, 0
	}
	end := 0
	for end < min(len(s), longest) && s[end] > ' ' {
		end++
	}
	if end == len(s) || s[end] != ' ' && s[end] != '\t' {
		return Stamp{}, 0
	}
	word := s[:end]
	for _, label := range [...]string{"level=", "severity=", "daemon.", "user."} {
		word = strings.TrimPrefix(word, label)
	}
	name := strings.Trim(word, "[]<>:|")
	var lower [longest]byte
	for i := range len(name) {
		lower[i] = name[i] | 0x20
	}
	if !levelWords[string(lower[:len(name)])] {
		return Stamp{}, 0
	}
	// "Error: " starts a message, and "default" or "e" may be a namespace or a pod.
	capitals := name == strings.ToUpper(name)
	if !capitals && (word == name+":" || len(name) == 1 || name == "default") {
		return Stamp{}, 0
	}
	// Shorter words are padded to line up with "WARNING ". Before other text the spaces may be its own indent.
	n := end + 1
	text := strings.TrimLeft(s[n:min(len(s), n+2*longest)], " ")
	if ascii.HasShape(text, "?0000 00:") || ascii.HasShape(text, "0000-00-00") || ascii.HasShape(text, "Trace[0") {
		n += strings.Index(s[n:], text)
	}
	return Stamp{s[:end], Level}, n
}

// scanCounter reads a word of digits and punctuation: "12:", "[   3.141592]" or "00:01:02".
func scanCounter(s string) (Stamp, int) {
	const maxIndent, maxLen = 16, 48
	lead := s[:min(len(s), maxIndent)]
	n := len(lead) - len(strings.TrimLeft(lead, " [<"))
	if n == len(s) || !ascii.IsDigit(s[n]) {
		return Stamp{}, 0
	}
	// The line number of grep -n may stand before a line that starts with a time of its own.
	if colon := n + ascii.Digits(s[n:min(len(s), maxLen)]); strings.HasPrefix(s[colon:], ":") {
		if rest := s[colon+1:]; DateTime(rest).Kind != None || ascii.HasShape(rest, "0.000000") {
			return Stamp{s[:colon+1], Counter}, colon + 1
		}
	}
	for n < min(len(s), maxLen) && ascii.IsOneOf(s[n], "0123456789:.,-+/]>TZ") {
		n++
	}
	if n < len(s) {
		// grep -n puts no space after its "12:", so a space there belongs to the text. So may the T of "12:Trace".
		separator := strings.LastIndexAny(s[:n], ":-")
		if separator == n-1 || !ascii.IsSpace(s[n]) {
			n = separator
		}
		n++
	}
	isAddress := strings.Count(s[:n], ".") > 2 // which names a stream
	if n == 0 || isAddress {
		return Stamp{}, 0
	}
	if ascii.HasShape(s[max(0, n-len("0:00:00 ")):], "0:00:00 ") {
		n += halfOfDayLen(s[n:])
	}
	return Stamp{s[:n], Counter}, n
}

// halfOfDayLen returns the length of the AM or PM that s starts with, with one separator, or 0. In text that was copied
// from Rancher's viewer, the line follows with no space:
//
//	4/11/2017 12:17:46 AMI0411 05:17:46.485121       1 leaderelection.go:247] lock is held
func halfOfDayLen(s string) int {
	const n = len("AM")
	if !strings.HasPrefix(s, "AM") && !strings.HasPrefix(s, "PM") {
		return 0
	}
	switch rest := s[n:]; {
	case rest == "":
	case ascii.IsSpace(rest[0]):
		return n + 1
	case ascii.HasShape(rest, "?0000 00:"), ascii.HasShape(rest, "Trace[0"):
	case 'A' <= rest[0] && rest[0] <= 'Z':
		return 0 // It may be the start of a word, such as AMQP or PMTU.
	}
	return n
}

// Time returns the time of a stamp that states a date, in UTC, and else the zero time.
// A stamp with no zone is read as UTC.
func (st Stamp) Time() time.Time {
	t, _ := st.parse()
	return t
}

// ZonedTime is Time in the zone that the stamp states.
func (st Stamp) ZonedTime() time.Time {
	t, offset := st.parse()
	if offset == 0 || t.IsZero() {
		return t
	}
	if offset.Abs() >= 24*time.Hour {
		return time.Time{}
	}
	return t.In(time.FixedZone("", int(offset/time.Second)))
}

// Wall returns the wall clock of a stamp with no zone, read as UTC, or the zero time for any other. One with no year is
// given a leap year, and its month must be in English.
func (st Stamp) Wall() time.Time {
	const months, leapYear = "JanFebMarAprMayJunJulAugSepOctNovDec", 2000
	if st.Kind == Dated {
		return st.Time()
	}
	name, rest, _ := strings.Cut(st.Text, " ")
	month := strings.Index(months, name)
	if st.Kind != Yearless || len(name) != 3 || month%3 != 0 {
		return time.Time{}
	}
	day, rest, _ := strings.Cut(strings.TrimLeft(rest, " "), " ")
	date, isDate := ascii.Date(leapYear, month/3+1, ascii.Number(day))
	clock, isClock := ascii.Clock(rest)
	if !isDate || !isClock {
		return time.Time{}
	}
	return date.Add(clock + fraction(rest[len("00:00:00"):]))
}

// parse returns the time in UTC, and the offset that the stamp states.
func (st Stamp) parse() (time.Time, time.Duration) {
	s := st.Text
	if st.Kind < Dated {
		return time.Time{}, 0
	}
	if !ascii.HasShape(s, dateTimeShape) || ascii.IsDigit(s[4]) {
		return fromMicros(s), 0
	}
	date, isDate := ascii.Date(ascii.Number(s[:4]), ascii.Number(s[5:7]), ascii.Number(s[8:10]))
	clock, isClock := ascii.Clock(s[11:])
	if !isDate || !isClock {
		return time.Time{}, 0
	}
	rest := s[len(dateTimeShape):]
	n := fractionLen(rest)
	return date.Add(clock + fraction(rest[:n]) - offset(rest[n:])), offset(rest[n:])
}

func fromMicros(s string) time.Time {
	micros, err := strconv.ParseInt(s, 10, 64)
	if err != nil || micros <= 0 || micros > LatestMicros {
		return time.Time{}
	}
	return time.UnixMicro(micros).UTC()
}

// fraction returns the value of ".352610", or 0 for "".
func fraction(s string) time.Duration {
	var nanos time.Duration
	for i := 1; i <= 9; i++ {
		nanos *= 10
		if i < len(s) {
			nanos += time.Duration(s[i] - '0')
		}
	}
	return nanos
}

// offset returns the value of one of the zoneShapes, or 0 for "".
func offset(zone string) time.Duration {
	zone = strings.TrimPrefix(zone, " ")
	if len(zone) < len("+0000") {
		return 0
	}
	d := time.Duration(ascii.Number(zone[1:3])*60+ascii.Number(zone[len(zone)-2:])) * time.Minute
	if zone[0] == '-' {
		return -d
	}
	return d
}
