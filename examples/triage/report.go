package main

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/klogparse/klogparse/examples/internal/cli"
	"github.com/klogparse/klogparse/klog"
	"github.com/klogparse/klogparse/phases"
)

// A report is what is said about one log, in words. The text and the page both print it.
// Its strings may hold anything that the log does.
type report struct {
	Name     string
	Intro    string
	Verdict  []*finding
	Sections []*section
}

type section struct {
	Title    string
	Findings []*finding
	More     int  // findings left out
	Folded   bool // its findings are many and alike, so the page shows one line of each
	Table    *table
	Notes    []string
}

// note adds a remark, unless it is empty or already there.
func (s *section) note(text string) {
	if text != "" && !slices.Contains(s.Notes, text) {
		s.Notes = append(s.Notes, text)
	}
}

type finding struct {
	Level   level
	Text    string
	Details []string
	Chart   *chart
	Where   string          // the first of At, in words
	At      []klog.Position // of the records that it rests on
	Marks   []mark          // for the timeline
}

type level int

const (
	neutral level = iota
	good
	warn
	bad
)

func (l level) String() string { return [...]string{"neutral", "good", "warn", "bad"}[l] }

// A chart is bars on one time axis.
type chart struct {
	Total time.Duration
	Bars  []bar
}

type bar struct {
	Label, Value, Note string
	From, Length       time.Duration
	Class              string // a colour of the page
	Depth              int
}

// A mark is a stretch of time in one lane of the timeline.
type mark struct {
	Lane, Class, Label string
	Start, End         time.Time
}

// A table's first column is text, and the others are numbers.
type table struct {
	Head []string
	Rows [][]string
}

// style is how much is shown.
type style struct {
	top   int // findings in a list
	width int // bytes of a message
}

// A writer puts an analysis into words.
type writer struct {
	*analysis
	style
	forPage bool
	verdict []*finding

	streamsOf map[phases.Component]int
}

func newReport(a *analysis, s style, forPage bool) *report {
	w := &writer{analysis: a, style: s, forPage: forPage, streamsOf: map[phases.Component]int{}}
	for _, runs := range programs(a.runs) {
		w.streamsOf[runs[0].Component]++
	}
	r := &report{Name: a.name, Intro: w.intro()}
	if a.name == cli.Stdin {
		r.Name = "standard input"
	}
	if a.err != nil {
		w.conclude(bad, "The log could not be read to its end: %v", a.err)
	}
	var notes []string
	for _, s := range []*section{
		w.boots(), w.rejections(), w.failedOpen(), w.otherAdmission(),
		w.stallList(), w.slowRequests(), w.slowOperations(), w.installs(), w.warnings(),
	} {
		if len(s.Findings) > 0 {
			r.Sections = append(r.Sections, s)
		} else {
			notes = append(notes, s.Notes...)
		}
	}
	if len(notes) > 0 {
		r.Sections = append(r.Sections, &section{Title: "Notes", Notes: notes})
	}
	switch {
	case len(w.verdict) > 0:
	case a.records == 0:
		w.conclude(neutral, "Nothing recognisable: no klog records, traces or admission errors")
	default:
		w.conclude(neutral, "No boot, admission error or trace in these records")
	}
	slices.SortStableFunc(w.verdict, func(x, y *finding) int { return cmp.Compare(y.Level/bad, x.Level/bad) })
	r.Verdict = w.verdict
	return r
}

// conclude adds a line to the verdict.
func (w *writer) conclude(l level, format string, args ...any) {
	w.verdict = append(w.verdict, &finding{Level: l, Text: fmt.Sprintf(format, args...)})
}

func (w *writer) intro() string {
	text := count(w.records, "klog record")
	if start := w.first.Format("2006-01-02 15:04:05 -07:00"); w.last.After(w.first) {
		text += " over " + duration(w.last.Sub(w.first)) + " from " + start
	} else if w.records > 0 {
		text += " at " + start
	}
	var caveats []string
	for _, c := range []struct {
		applies bool
		text    string
	}{
		{w.flags&klog.YearGuessed != 0, "year guessed"},
		{w.flags&klog.ZoneAssumed != 0, "zone assumed"},
		{w.flags&klog.Collapsed != 0, "white space collapsed"},
		{w.truncated > 0, fmt.Sprintf("%d cut short", w.truncated)},
		{w.foreign > 0, count(w.foreign, "line") + " of other text"},
	} {
		if c.applies {
			caveats = append(caveats, c.text)
		}
	}
	if len(caveats) > 0 {
		text += " (" + strings.Join(caveats, ", ") + ")"
	}
	return text
}

// maxExcerpts is how many records one finding points at.
const maxExcerpts = 8

// finding returns a finding that rests on the records at the positions.
func (w *writer) finding(l level, text string, at ...klog.Position) *finding {
	at = slices.Compact(slices.DeleteFunc(slices.Clone(at), func(p klog.Position) bool { return p.Line == 0 }))
	f := &finding{Level: l, Text: text, At: at[:min(len(at), maxExcerpts)]}
	if len(at) > 0 {
		f.Where = w.where(at[0])
	}
	return f
}

func (a *analysis) where(p klog.Position) string {
	if a.flags&klog.Collapsed != 0 && p.Line == 1 {
		return fmt.Sprintf("byte %d", p.Offset)
	}
	return fmt.Sprintf("line %d", p.Line)
}

// clock returns a time of day, with its date if the log has several.
func (a *analysis) clock(t time.Time) string {
	if !a.first.IsZero() && a.last.Sub(a.first) < 24*time.Hour {
		return t.Format(time.TimeOnly)
	}
	return t.Format("Jan 2 15:04:05")
}

// period returns " at START" or " from START to END", or "" if the times are unknown.
func (a *analysis) period(start, end time.Time) string {
	switch from, to := a.clock(start), a.clock(end); {
	case start.IsZero():
		return ""
	case from == to:
		return " at " + from
	case start.YearDay() == end.YearDay() && end.Sub(start) < 24*time.Hour:
		return " from " + from + " to " + end.Format(time.TimeOnly)
	default:
		return " from " + from + " to " + to
	}
}

// fill adds the findings of the first items to s, as many as the style shows.
func fill[T any](s *section, top int, items []T, describe func(T) *finding) *section {
	shown := min(len(items), top)
	for _, item := range items[:shown] {
		s.Findings = append(s.Findings, describe(item))
	}
	s.More += len(items) - shown
	return s
}

// groupBy returns the items that share a key, in the order in which the keys first occur.
func groupBy[T any, K comparable](items []T, key func(T) K) [][]T {
	var groups [][]T
	index := map[K]int{}
	for _, item := range items {
		k := key(item)
		i, seen := index[k]
		if !seen {
			i, index[k], groups = len(groups), len(groups), append(groups, nil)
		}
		groups[i] = append(groups[i], item)
	}
	return groups
}

// largestFirst sorts groups by their size.
func largestFirst[T any](groups [][]T) [][]T {
	slices.SortStableFunc(groups, func(a, b []T) int { return cmp.Compare(len(b), len(a)) })
	return groups
}

// fraction returns part of whole as a number from 0 to 1.
func fraction(part, whole time.Duration) float64 {
	if whole <= 0 {
		return 0
	}
	return min(max(float64(part)/float64(whole), 0), 1)
}
