package report

import (
	"bytes"
	"cmp"
	_ "embed"
	"errors"
	"fmt"
	"html/template"
	"io"
	"slices"
	"sync"

	"github.com/klogparse/klogparse/incident"
	"github.com/klogparse/klogparse/internal/printable"
)

var (
	//go:embed page.html
	pageSource string
	//go:embed page.css
	pageStyle string
)

// pageTemplate escapes markup, and its function "text" also makes control characters visible.
var pageTemplate = sync.OnceValue(func() *template.Template {
	return template.Must(template.New("page").Funcs(template.FuncMap{
		"text":  printable.String,
		"style": func() template.CSS { return template.CSS(pageStyle) },
		"sign":  func(t tone) string { return signs[t] },
	}).Parse(pageSource))
})

// openEntries is how many entries of a section show before the rest is unfolded.
const openEntries = 6

// pageData is what page.html is filled with.
type pageData struct {
	// Cluster is nil on the page of one log.
	Cluster *pageCluster
	Logs    []pageLog
}

type pageCluster struct {
	*Cluster
	Stories  []pageStory
	Timeline *timeline
	Boots    *timeline
	Others   []pageOther
	// LeftOut counts the logs that have something to say and no room for it.
	LeftOut int
}

// A pageOther is an entry with the id of its log, if the page has that.
type pageOther struct {
	*entry
	Target string
}

type pageLog struct {
	*Log
	ID       string
	Short    string
	Worst    verdictLine
	Stories  []pageStory
	Timeline *timeline
	Sections []pageSection
}

type pageSection struct {
	*section
	First, Rest []pageEntry
}

type pageEntry struct {
	*entry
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

// WritePage writes a report as one self-contained HTML page. The excerpts go by the names of the logs, and passedOver
// counts the files that were not read as logs.
func WritePage(w io.Writer, r *incident.Report, passedOver int, excerpts map[string]*Excerpts, style Style) error {
	mostLogs := len(r.Logs)
	for {
		var data pageData
		if len(r.Logs) == 1 {
			data.Logs = []pageLog{layOut(Describe(r, style), excerpts[r.Logs[0].Name], "log1")}
		} else {
			data = layOutCluster(DescribeCluster(r, passedOver, style), excerpts, mostLogs)
		}
		page := boundedBuffer{limit: style.MaxPageSize}
		err := pageTemplate().Execute(&page, data)
		switch {
		case err == nil:
			_, err = page.text.WriteTo(w)
			return err
		case !errors.Is(err, errTooLarge):
			return err
		case style.Top > openEntries:
			style.Top /= 2
		case mostLogs > 1:
			mostLogs /= 2
		default:
			style.MaxPageSize = 0 // there is nothing more to leave out
		}
	}
}

var errTooLarge = errors.New("the page is too large")

// A boundedBuffer refuses to grow past its limit, unless that is zero.
type boundedBuffer struct {
	text  bytes.Buffer
	limit int
}

func (b *boundedBuffer) Write(p []byte) (int, error) {
	if b.limit > 0 && b.text.Len()+len(p) > b.limit {
		return 0, errTooLarge
	}
	return b.text.Write(p)
}

// layOutCluster prepares the page on several logs. The gravest mostLogs of them get an article.
func layOutCluster(c *Cluster, excerpts map[string]*Excerpts, mostLogs int) pageData {
	v := c.view
	told := c.Stories[:min(len(c.Stories), v.Top)]
	data := pageData{Cluster: &pageCluster{Cluster: c, Stories: pageStories(told)}}
	logs := slices.DeleteFunc(c.Logs(), func(log *Log) bool { return len(log.Sections) == 0 })
	slices.SortStableFunc(logs, func(a, b *Log) int { return cmp.Compare(b.gravity(), a.gravity()) })
	data.Cluster.LeftOut = max(len(logs)-mostLogs, 0)
	logs = logs[:len(logs)-data.Cluster.LeftOut]
	ids := map[string]string{}
	for i, log := range logs {
		name := log.axis.log.Name
		ids[name] = fmt.Sprintf("log%d", i+1)
		laidOut := layOut(log, excerpts[name], ids[name])
		laidOut.Short, laidOut.Worst = v.names[name], log.worst()
		data.Logs = append(data.Logs, laidOut)
	}
	for _, e := range c.Others.Entries {
		data.Cluster.Others = append(data.Cluster.Others, pageOther{e, ids[e.log]})
	}
	data.Cluster.Timeline = v.clusterTimeline(data.Cluster.Stories, ids)
	if comparison := v.report.Comparison; comparison != nil {
		data.Cluster.Boots = comparisonTimeline(comparison, v.bootNames())
	}
	return data
}

// worst returns the gravest line of the log's verdict, or its first if none is grave.
func (log *Log) worst() verdictLine {
	return slices.MaxFunc(log.Verdict, func(a, b verdictLine) int { return cmp.Compare(gravities[a.Tone], gravities[b.Tone]) })
}

func (log *Log) gravity() int { return gravities[log.worst().Tone] }

var gravities = map[tone]int{good: 1, warn: 2, bad: 3}

// layOut prepares one log for the page.
func layOut(log *Log, excerpts *Excerpts, id string) pageLog {
	added := pageLog{Log: log, ID: id, Stories: pageStories(log.Stories)}
	var marks []linkedMark
	for i, s := range log.Sections {
		var entries []pageEntry
		for j, e := range s.Entries {
			leadingChart := j == 0 && e.Chart != nil
			pe := pageEntry{entry: e, ID: fmt.Sprintf("%s-%d-%d", added.ID, i+1, j+1), Open: !s.Folded || leadingChart, Rows: chartRows(e.Chart)}
			for _, at := range e.At {
				if text, ok := excerpts.texts[at.Position]; ok {
					pe.Excerpts = append(pe.Excerpts, pageExcerpt{log.axis.where(at.Position), text})
				}
			}
			for _, m := range e.Marks {
				marks = append(marks, linkedMark{m, pe.ID})
			}
			entries = append(entries, pe)
		}
		n := min(len(entries), openEntries)
		added.Sections = append(added.Sections, pageSection{s, entries[:n], entries[n:]})
	}
	added.Timeline = logTimeline(log.axis, marks, bandsOf(added.Stories))
	return added
}

// chartRows lays out a chart, which may be nil.
func chartRows(c *chart) []pageRow {
	const maxDepth = 3 // page.css indents no further
	if c == nil {
		return nil
	}
	var rows []pageRow
	for _, b := range c.Bars {
		row := pageRow{bar: b}
		row.Depth = min(b.Depth, maxDepth)
		if b.Length > 0 || b.From > 0 {
			row.Box.X, row.Box.Width = place(b.From, b.Length, c.Total)
		}
		rows = append(rows, row)
	}
	return rows
}
