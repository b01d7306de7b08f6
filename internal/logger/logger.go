// Package logger reads log entries that have no klog header: the JSON records of Kubernetes, and the lines of the
// loggers that write beside klog. Each format is one pure function and one row of the table below.
package logger

import (
	"strings"
	"time"

	"github.com/klogparse/klogparse/internal/ascii"
	"github.com/klogparse/klogparse/internal/header"
	"github.com/klogparse/klogparse/internal/kv"
	"github.com/klogparse/klogparse/internal/quote"
	"github.com/klogparse/klogparse/internal/stamp"
)

// The names of the loggers, which are the values of klog.Logger.
const (
	Zap      = "zap"
	Logrus   = "logrus"
	Slog     = "slog"
	Logfmt   = "logfmt"
	JSON     = "json"
	Capnslog = "capnslog"
	StdLog   = "stdlog"
	Systemd  = "systemd"
	Kernel   = "kernel"
)

// textFormats are tried in order on a line that is not JSON. Each rules out most lines by their first bytes.
var textFormats = []func(text string, pairs []kv.Pair) (Entry, []kv.Pair, bool){
	logfmt, capnslog, zapConsole, stdLog, logrusTerminal, unitLine,
}

// An Entry is what a logger states about one message.
type Entry struct {
	// Logger is empty for a JSON record of Kubernetes.
	Logger string
	// Level is zero if the entry has none.
	Level header.Severity
	// Time is when it was logged, if the entry states a date and a zone. If it states less, Wall has that.
	Time time.Time
	Wall stamp.Stamp

	File string
	Line int

	// Klog says that the entry counts as a klog record, with a Severity. Those with a numeric ts do.
	Klog bool
	// Weak says that the line is known only by a time at its start, which a prefix could be as well.
	Weak bool
	// Cut says that a line of text ends inside a value.
	Cut bool
	// MayHaveStack says that the following lines may be a stack trace that belongs to the entry.
	MayHaveStack bool

	// message is as printed, and quoted says whether that is with quotes and escapes.
	message string
	quoted  bool
}

// Message returns the decoded message.
func (e *Entry) Message() string {
	if e.quoted {
		return strings.TrimSuffix(quote.Unquote(e.message), "\n")
	}
	return e.message
}

// FromText reads an entry that is not JSON, and appends its attributes to pairs unless that is nil.
// Any lines after the first are its stack trace.
func FromText(text string, pairs []kv.Pair) (Entry, []kv.Pair, bool) {
	line, stack, hasStack := strings.Cut(text, "\n")
	if line == "" || ascii.IsSpace(line[0]) {
		return Entry{}, pairs, false
	}
	for _, read := range textFormats {
		if e, found, ok := read(line, pairs); ok {
			if hasStack {
				found = appendPair(found, "stacktrace", stack)
			}
			return e, found, true
		}
	}
	return Entry{}, pairs, false
}

// MayStart is a quick test of whether text can be an entry that is not Weak.
func MayStart(text string) bool {
	if strings.HasPrefix(text, "{") || strings.HasPrefix(text, "raft2") || ascii.HasAnyPrefix(text, logfmtStarts[:]) {
		return true
	}
	startsWithTime := ascii.HasShape(text, "0000-00-00") || ascii.HasShape(text, "0.000000")
	return startsWithTime || ascii.HasShape(text, "????[0000") && isUpper(text[:4])
}

// appendPair appends to pairs unless that is nil, which is how a caller says that it wants no attributes.
func appendPair(pairs []kv.Pair, key, raw string) []kv.Pair {
	if pairs == nil {
		return nil
	}
	return append(pairs, kv.Pair{Key: key, Raw: raw})
}

// setTime takes a time as a logger prints it, and reports whether it is one.
func (e *Entry) setTime(text string) bool {
	if t, _ := epochTime(text); !t.IsZero() {
		e.Time = t
		return true
	}
	st, n := stamp.Scan(text)
	if st.Kind < stamp.Yearless || n != len(text) {
		return false
	}
	if st.Kind == stamp.Instant {
		e.Time = st.ZonedTime()
		return !e.Time.IsZero()
	}
	e.Wall = st
	return st.Kind == stamp.Yearless || !st.Time().IsZero()
}

// setCaller takes "storage/alloc.go:328".
func (e *Entry) setCaller(caller string) {
	const maxDigits = 9
	digits := ascii.TrailingDigits(caller)
	file, hasColon := strings.CutSuffix(caller[:len(caller)-digits], ":")
	if !hasColon || digits > maxDigits {
		e.File, e.Line = caller, 0
		return
	}
	e.File, e.Line = file, ascii.Number(caller[len(caller)-digits:])
}

// isCaller reports whether a word is a place in Go source, such as "wal/wal.go:805".
func isCaller(word string) bool {
	digits := ascii.TrailingDigits(word)
	return digits > 0 && strings.HasSuffix(word[:len(word)-digits], ".go:") && !strings.Contains(word, " ")
}
