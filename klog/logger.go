package klog

import (
	"strings"

	"github.com/klogparse/klogparse/internal/enum"
	"github.com/klogparse/klogparse/internal/kv"
	"github.com/klogparse/klogparse/internal/logger"
)

// A Logger is a writer of log entries other than klog, known by the form of its lines or by their tag in a journal.
// The zero value stands for klog itself and for plain text, and prints as "unknown", as the zero value of every
// such type does. A record is klog's if it has a Severity. More may be added.
type Logger string

// The loggers.
const (
	Zap      Logger = "zap"      // as JSON or console text: etcd from 3.5, its client, and most operators
	Logrus   Logger = "logrus"   // as text, for a terminal or as JSON: k3s, containerd and CRI-O
	Slog     Logger = "slog"     // Go's log/slog, as text or JSON
	Logfmt   Logger = "logfmt"   // any other line of key=value pairs, such as go-kit's
	JSONLog  Logger = "json"     // any other JSON object with a level and a message
	Capnslog Logger = "capnslog" // the text of etcd 3.4 and earlier, with its raft lines
	StdLog   Logger = "stdlog"   // Go's log package
	Systemd  Logger = "systemd"  // systemd's own lines in a journal
	Kernel   Logger = "kernel"   // the lines of Linux that a journal or syslog has tagged "kernel"; they have no level
)

// String returns the value, or "unknown".
func (l Logger) String() string { return enum.String(l) }

// MarshalText returns the same text as String.
func (l Logger) MarshalText() ([]byte, error) { return enum.Marshal(l) }

// UnmarshalText accepts any text, since the set is open.
func (l *Logger) UnmarshalText(text []byte) error { return enum.Unmarshal(l, text) }

// Level returns the Severity of r or, if that is zero, the level that its [Logger] gave it.
// Debug and notice are [Info], and panic is [Fatal]. It is zero for plain text, and for an entry with no level.
func (r Record) Level() Severity {
	if r.Severity != 0 || r.Logger == "" {
		return r.Severity
	}
	if level := logger.LeadingLevel(r.Text); level != 0 {
		return Severity(level)
	}
	entry, _, _ := readEntry(r.Logger, r.Text, nil)
	return Severity(entry.Level)
}

// isEntry reports whether the Text of r is the whole of another logger's entry.
func (r *Record) isEntry() bool { return r.Logger != "" && r.Severity == 0 }

// readEntry parses the text of an entry again, and appends its attributes to pairs unless that is nil.
// It fails if [Options.MaxRecordSize] has cut the text before its message.
func readEntry(by Logger, text string, pairs []kv.Pair) (logger.Entry, []kv.Pair, bool) {
	switch {
	case by == Systemd, by == Kernel:
		entry, pairs := logger.ForTag(string(by))(text, pairs)
		return entry, pairs, true
	case strings.HasPrefix(text, "{"):
		var members [16]kv.Pair
		return logger.FromObject(kv.ParseObject(text, members[:]), pairs)
	}
	return logger.FromText(text, pairs)
}

// entryPairs returns the attributes of an entry. It has its own memory for them, which escapes to the heap, so that the
// attributes of klog records need not.
func entryPairs(by Logger, text string) []kv.Pair {
	_, pairs, ok := readEntry(by, text, make([]kv.Pair, 0, 8))
	if !ok {
		return nil
	}
	return pairs
}
