package main

import (
	"fmt"
	"strings"

	"github.com/klogparse/klogparse/examples/internal/cli"
	"github.com/klogparse/klogparse/klog"
)

const (
	excerptBytes = 4 << 10
	excerptLines = 40
)

// readExcerpts reads the log again for the records that the findings rest on.
func readExcerpts(path string, opts *klog.Options, r *report) map[klog.Position]string {
	wanted := map[int64][]klog.Position{}
	for _, s := range r.Sections {
		for _, f := range s.Findings {
			for _, pos := range f.At {
				wanted[pos.Offset] = append(wanted[pos.Offset], pos)
			}
		}
	}
	excerpts := map[klog.Position]string{}
	// The first reading has reported any fault.
	_ = eachRecord(path, opts, func(rec *klog.Record) {
		for _, pos := range wanted[rec.Pos.Offset] {
			// Foreign text and the record behind it can share a line.
			if _, found := excerpts[pos]; !found || rec.Severity != 0 {
				excerpts[pos] = excerpt(rec, pos.Line-rec.Pos.Line)
			}
		}
	})
	return excerpts
}

// excerpt returns a record as klog wrote it, from some line on, without its wrappers.
func excerpt(rec *klog.Record, skip int) string {
	text := rec.Text
	for range skip {
		_, text, _ = strings.Cut(text, "\n")
	}
	if rec.Severity != 0 && rec.Flags&klog.JSON == 0 {
		text = fmt.Sprintf("%c%s %7d %s:%d] %s", " IWEF"[rec.Severity], rec.Time.Format("0102 15:04:05.000000"), rec.PID, rec.File, rec.Line, text)
	}
	lines := strings.Split(text[:min(len(text), excerptBytes)], "\n")
	cut := len(text) > excerptBytes || len(lines) > excerptLines
	lines = lines[:min(len(lines), excerptLines)]
	for i, line := range lines {
		lines[i] = cli.Printable(strings.ReplaceAll(line, "\t", "    "))
	}
	if cut {
		lines = append(lines, "…")
	}
	return strings.Join(lines, "\n")
}
