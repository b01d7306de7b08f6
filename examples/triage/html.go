package main

import (
	"bytes"
	_ "embed"
	"errors"
	"fmt"
	"html/template"
	"io"
	"os"
	"strings"

	"github.com/klogparse/klogparse/examples/internal/cli"
)

var (
	//go:embed page.html
	pageSource string
	//go:embed page.css
	pageStyle string

	// The template escapes markup; "text" also makes control characters visible.
	pageTemplate = template.Must(template.New("page").Funcs(template.FuncMap{
		"text":  cli.Printable,
		"style": func() template.CSS { return template.CSS(pageStyle) },
		"sign":  func(l level) string { return levelSigns[l] },
	}).Parse(pageSource))
)

// openFindings is how many findings of a section show before the rest is unfolded.
const openFindings = 6

type page struct {
	Logs       []pageLog
	Comparison *section
	Boots      *timeline
}

type pageLog struct {
	*report
	ID       string
	Timeline *timeline
	Sections []pageSection
}

type pageSection struct {
	*section
	First, Rest []pageFinding
}

type pageFinding struct {
	*finding
	ID       string
	Open     bool // the details and the chart show without a click
	Rows     []pageRow
	Excerpts []pageExcerpt
}

type pageRow struct {
	bar
	Box box
}

type pageExcerpt struct{ Where, Text string }

type htmlOutput struct {
	path       string
	stdout     io.Writer
	page       page
	comparison comparison
}

func (o *htmlOutput) add(a *analysis) error {
	o.comparison.add(a)
	log := pageLog{report: a.report, ID: fmt.Sprintf("log%d", len(o.page.Logs)+1)}
	var marks []linkedMark
	for i, s := range a.report.Sections {
		var findings []pageFinding
		for j, f := range s.Findings {
			pf := newPageFinding(a, f, fmt.Sprintf("%s-%d-%d", log.ID, i+1, j+1))
			pf.Open = !s.Folded || j == 0 && f.Chart != nil
			for _, m := range f.Marks {
				marks = append(marks, linkedMark{m, pf.ID})
			}
			findings = append(findings, pf)
		}
		n := min(len(findings), openFindings)
		log.Sections = append(log.Sections, pageSection{s, findings[:n], findings[n:]})
	}
	log.Timeline = newTimeline(a, marks)
	o.page.Logs = append(o.page.Logs, log)
	return nil
}

func newPageFinding(a *analysis, f *finding, id string) pageFinding {
	pf := pageFinding{finding: f, ID: id}
	if f.Chart != nil {
		for _, b := range f.Chart.Bars {
			row := pageRow{bar: b}
			if row.Depth = min(b.Depth, 3); b.Length > 0 || b.From > 0 {
				row.Box.X, row.Box.Width = place(b.From, b.Length, f.Chart.Total)
			}
			pf.Rows = append(pf.Rows, row)
		}
	}
	for _, pos := range f.At {
		if text, ok := a.excerpts[pos]; ok {
			pf.Excerpts = append(pf.Excerpts, pageExcerpt{a.where(pos), text})
		}
	}
	return pf
}

func (o *htmlOutput) finish() error {
	if len(o.page.Logs) == 0 {
		return nil
	}
	if o.page.Comparison = o.comparison.section(); o.page.Comparison != nil {
		o.page.Boots = o.comparison.timeline()
	}
	if o.path == cli.Stdin {
		return pageTemplate.Execute(o.stdout, o.page)
	}
	var b bytes.Buffer
	if err := pageTemplate.Execute(&b, o.page); err != nil {
		return err
	}
	if err := os.WriteFile(o.path, b.Bytes(), 0o666); err != nil {
		return err
	}
	_, err := fmt.Fprintf(o.stdout, "Wrote %s, with %s.\n", cli.Printable(o.path), count(len(o.page.Logs), "log"))
	return err
}

// checkPagePath refuses to write the page over a log, which "triage -html *.log" would do.
func checkPagePath(path string, inputs []input) error {
	if path == "" || path == cli.Stdin {
		return nil
	}
	info, err := os.Stat(path)
	if err != nil || !info.Mode().IsRegular() || info.Size() == 0 {
		return nil //nolint:nilerr // There is nothing to lose; writing will report a bad path.
	}
	if name := strings.ToLower(path); !strings.HasSuffix(name, ".html") && !strings.HasSuffix(name, ".htm") {
		return errors.New("will not overwrite a file that is not named .html; the page's name goes right after -html")
	}
	for _, in := range inputs {
		if other, err := os.Stat(in.name); err == nil && !in.inDirectory && os.SameFile(info, other) {
			return errors.New("the page would overwrite its own input")
		}
	}
	return nil
}
