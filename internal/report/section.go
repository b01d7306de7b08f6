package report

import (
	"fmt"
	"time"

	"github.com/klogparse/klogparse/incident"
)

// A section is what is said about one topic. If it has no entries, only its notes and its verdict are printed.
type section struct {
	Title   string
	Entries []*entry
	More    int  // findings left out
	Folded  bool // its entries are many and alike, so the page shows one line of each
	Table   *table
	Notes   []string

	// verdict is what the topic adds to the lines at the top of the report.
	verdict []verdictLine
	// leads puts the section and its verdict before those of the other topics.
	leads bool
}

// conclude adds a line to the verdict.
func (s *section) conclude(t tone, format string, args ...any) {
	s.verdict = append(s.verdict, verdictLine{t, fmt.Sprintf(format, args...)})
}

// list adds entries for the first limit findings, and counts the rest.
func (s *section) list(v *view, findings []*incident.Finding, limit int, describe func(*view, *incident.Finding) *entry) {
	shown := min(len(findings), limit)
	for _, f := range findings[:shown] {
		s.Entries = append(s.Entries, describe(v, f))
	}
	s.More += len(findings) - shown
}

type verdictLine struct {
	Tone tone
	Text string
}

// An entry is one finding in words.
type entry struct {
	Tone    tone
	Text    string
	Details []string
	Chart   *chart
	Where   string           // the first of At, in words
	At      []incident.Place // of the records that it rests on
	Marks   []mark           // for the timeline

	// log names the log of Where, in the report on several.
	log string
	// leavesBroken is set, in that report, if the entry tells of a component that failed or did not boot.
	leavesBroken bool
	// outlivesIncidents is set, in that report, if it tells of a lasting fault that incidents which are over must not hide.
	outlivesIncidents bool
	// hint says what to check. That report has room for it only where the entry decides the verdict.
	hint string
}

// A tone is the colour of a line. Its value is a class of page.css.
type tone string

const (
	neutral tone = "neutral"
	good    tone = "good"
	warn    tone = "warn"
	bad     tone = "bad"
)

// signs stand before the lines of the verdict.
var signs = map[tone]string{neutral: "-", good: "OK", warn: "WARN", bad: "FAIL"}

func toneOf(level incident.Level) tone {
	switch level {
	case incident.LevelFail:
		return bad
	case incident.LevelWarn:
		return warn
	}
	return neutral
}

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

// fraction returns part of whole as a number from 0 to 1.
func fraction(part, whole time.Duration) float64 {
	if whole <= 0 {
		return 0
	}
	return min(max(float64(part)/float64(whole), 0), 1)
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
