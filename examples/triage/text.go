package main

import (
	"fmt"
	"io"
	"strings"
	"unicode/utf8"

	"github.com/klogparse/klogparse/examples/internal/cli"
)

const (
	barColumns  = 30
	noteColumns = 110
)

var levelSigns = [...]string{neutral: "-", good: "OK", warn: "WARN", bad: "FAIL"}

type textOutput struct {
	w          io.Writer
	comparison comparison
	printed    bool
	err        error
}

// line is the only way to the terminal, so nothing from a log can act on it.
func (o *textOutput) line(format string, args ...any) {
	if o.err == nil {
		_, o.err = io.WriteString(o.w, strings.TrimRight(cli.Printable(fmt.Sprintf(format, args...)), " ")+"\n")
	}
}

func (o *textOutput) add(a *analysis) error {
	if o.printed {
		o.line("")
		o.line("%s", strings.Repeat("=", 80))
	}
	o.printed = true
	o.comparison.add(a)
	o.line("%s", a.report.Name)
	o.line("%s", a.report.Intro)
	o.line("")
	for _, f := range a.report.Verdict {
		o.line("%-4s  %s", levelSigns[f.Level], f.Text)
	}
	for _, s := range a.report.Sections {
		o.section(s)
	}
	return o.err
}

func (o *textOutput) finish() error {
	if s := o.comparison.section(); s != nil {
		o.line("")
		o.line("%s", strings.Repeat("=", 80))
		o.section(s)
	}
	return o.err
}

func (o *textOutput) section(s *section) {
	o.line("")
	if s.More > 0 {
		o.line("%s (%d more with -all)", s.Title, s.More)
	} else {
		o.line("%s", s.Title)
	}
	for _, f := range s.Findings {
		if f.Where != "" {
			o.line("  %s  [%s]", f.Text, f.Where)
		} else {
			o.line("  %s", f.Text)
		}
		for _, detail := range f.Details {
			o.line("    %s", detail)
		}
		if f.Chart != nil {
			o.chart(f.Chart)
		}
	}
	if s.Table != nil {
		o.table(s.Table)
	}
	for _, note := range s.Notes {
		o.note(note)
	}
}

func (o *textOutput) note(text string) {
	line := ""
	for word := range strings.FieldsSeq(text) {
		if len(line)+len(word) >= noteColumns {
			o.line(" %s", line)
			line = ""
		}
		line += " " + word
	}
	if line != "" {
		o.line(" %s", line)
	}
}

func (o *textOutput) chart(c *chart) {
	for _, b := range c.Bars {
		from := min(int(fraction(b.From, c.Total)*barColumns+0.5), barColumns-1)
		drawn := "▏"
		if n := int(fraction(b.From+b.Length, c.Total)*barColumns+0.5) - from; n > 0 {
			drawn = strings.Repeat("█", n)
		}
		o.line("    %-9s %8s  %-*s  %s", b.Label, b.Value, barColumns, strings.Repeat(" ", from)+drawn, b.Note)
	}
}

func (o *textOutput) table(t *table) {
	rows := append([][]string{t.Head}, t.Rows...)
	widths := make([]int, len(t.Head))
	for _, row := range rows {
		for i, cell := range row {
			widths[i] = max(widths[i], utf8.RuneCountInString(cell))
		}
	}
	for _, row := range rows {
		line := fmt.Sprintf("%-*s", widths[0], row[0])
		for i := 1; i < len(row); i++ {
			line += fmt.Sprintf("  %*s", widths[i], row[i])
		}
		o.line("    %s", line)
	}
}
