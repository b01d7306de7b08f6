package report

import (
	"fmt"
	"strings"

	"github.com/klogparse/klogparse/internal/audit"
	"github.com/klogparse/klogparse/internal/printable"
	"github.com/klogparse/klogparse/klog"
)

const (
	excerptBytes = 4 << 10
	excerptLines = 40
)

// Excerpts collects the records that the findings of a log rest on, from a second reading of that log.
type Excerpts struct {
	// wanted has the positions by the offset of their record. In foreign text several can share one.
	wanted map[int64][]klog.Position
	texts  map[klog.Position]string
}

// NewExcerpts returns an empty collection for the entries of log.
func NewExcerpts(log *Log) *Excerpts {
	x := &Excerpts{wanted: map[int64][]klog.Position{}, texts: map[klog.Position]string{}}
	for _, s := range log.Sections {
		for _, e := range s.Entries {
			for _, at := range e.At {
				x.wanted[at.Offset] = append(x.wanted[at.Offset], at.Position)
			}
		}
	}
	return x
}

// Add takes the next record of the log, and keeps it if it is wanted.
func (x *Excerpts) Add(rec klog.Record) {
	wanted := x.wanted[rec.Pos.Offset]
	if len(wanted) > 0 {
		rec.Text = audit.Redact(&rec)
	}
	for _, pos := range wanted {
		// Foreign text and the record behind it can share a line. The record is the one that is meant.
		_, found := x.texts[pos]
		if !found || rec.Severity != 0 {
			x.texts[pos] = excerpt(&rec, pos.Line-rec.Pos.Line)
		}
	}
}

// excerpt returns a record as klog wrote it, from some line on, without its wrappers.
func excerpt(rec *klog.Record, skip int) string {
	text := rec.Text
	for range skip {
		_, text, _ = strings.Cut(text, "\n")
	}
	if line, _, _ := strings.Cut(text, "\n"); audit.IsLine(line) {
		text = line // The lines after it are other requests.
	}
	if rec.Severity != 0 && rec.Flags&klog.JSON == 0 {
		text = fmt.Sprintf("%c%s %7d %s:%d] %s", " IWEF"[rec.Severity], rec.Time.Format("0102 15:04:05.000000"), rec.PID, rec.File, rec.Line, text)
	}
	lines := strings.Split(text[:min(len(text), excerptBytes)], "\n")
	cut := len(text) > excerptBytes || len(lines) > excerptLines
	lines = lines[:min(len(lines), excerptLines)]
	for i, line := range lines {
		lines[i] = printable.String(strings.ReplaceAll(line, "\t", "    "))
	}
	if cut {
		lines = append(lines, "…")
	}
	return strings.Join(lines, "\n")
}
