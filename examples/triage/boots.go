package main

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/klogparse/klogparse/klog"
	"github.com/klogparse/klogparse/phases"
)

func (w *writer) boots() *section {
	loops := crashLoops(w.runs)
	// Show what went wrong, then API servers, then what came last; but in the order of the log.
	picked := slices.Clone(loops)
	slices.Reverse(picked)
	slices.SortStableFunc(picked, func(a, b []*phases.Run) int { return cmp.Compare(interest(b[0]), interest(a[0])) })
	picked = picked[:min(len(picked), max(w.top, 5))]
	charted := map[*phases.Run]bool{}
	for _, loop := range picked {
		if len(loop) == 1 && len(loop[0].Phases) > 1 && len(charted) < max(1, w.top-1) {
			charted[loop[0]] = true
		}
	}
	slices.SortFunc(picked, func(a, b []*phases.Run) int { return cmp.Compare(a[0].Pos.Offset, b[0].Pos.Offset) })

	s := &section{Title: "Boots", More: len(loops) - len(picked)}
	for _, loop := range picked {
		f := w.describeLoop(loop)
		if charted[loop[0]] {
			f.Chart = phaseChart(loop[0])
		}
		s.Findings = append(s.Findings, f)
	}
	w.concludeBoots()
	return s
}

func interest(r *phases.Run) int {
	switch {
	case r.Component == phases.APIServer && r.Outcome != "":
		return 3
	case r.Failure != nil:
		return 2
	case r.Outcome != "":
		return 1
	}
	return 0
}

type program struct {
	stream    string
	component phases.Component
}

func programs(runs []phases.Run) [][]*phases.Run {
	all := make([]*phases.Run, len(runs))
	for i := range runs {
		all[i] = &runs[i]
	}
	return groupBy(all, func(r *phases.Run) program { return program{r.Stream, r.Component} })
}

// crashLoops joins the consecutive runs of a program that ended the same way, unless that was well.
func crashLoops(runs []phases.Run) [][]*phases.Run {
	var loops [][]*phases.Run
	for _, runs := range programs(runs) {
		for i, r := range runs {
			if i > 0 && fate(r) != "" && fate(r) == fate(runs[i-1]) {
				loops[len(loops)-1] = append(loops[len(loops)-1], r)
			} else {
				loops = append(loops, []*phases.Run{r})
			}
		}
	}
	return loops
}

func fate(r *phases.Run) string {
	switch {
	case r.Failure != nil: // numbers are ports, pids and times
		return string(r.Outcome) + strings.Join(strings.FieldsFunc(r.Failure.Text, func(c rune) bool { return c >= '0' && c <= '9' }), "")
	case r.Outcome == phases.Incomplete && r.Ending == "":
		return string(r.Outcome)
	}
	return ""
}

// concludeBoots gives the state in which the log leaves each program.
func (w *writer) concludeBoots() {
	const shown = 4
	all := programs(w.runs)
	slices.SortStableFunc(all, func(a, b []*phases.Run) int {
		x, y := a[len(a)-1], b[len(b)-1]
		return cmp.Or(cmp.Compare(runLevel(y)/warn, runLevel(x)/warn), cmp.Compare(interest(y), interest(x)))
	})
	for _, runs := range all[:min(len(all), shown)] {
		last, failures, silent := runs[len(runs)-1], 0, 0
		for _, r := range runs[:len(runs)-1] {
			if r.Failure != nil {
				failures++
			} else if r.Ending == "" && r.Component == phases.APIServer { // the others can stop in order and say nothing
				silent++
			}
		}
		text, l := w.runName(last)+" "+story(last), runLevel(last)
		if failures > 0 {
			text, l = text+"; "+count(failures, "earlier run")+" failed", max(l, warn)
		}
		if silent > 0 {
			text, l = text+"; "+count(silent, "earlier run")+" stopped with no shutdown record", max(l, warn)
		}
		if len(runs) > 1 && failures+silent == 0 {
			text += "; " + count(len(runs)-1, "earlier run")
		}
		w.conclude(l, "%s", text)
	}
	if len(all) > shown {
		w.conclude(neutral, "%s in the log", count(len(all)-shown, "more program"))
	}
}

func (w *writer) describeLoop(loop []*phases.Run) *finding {
	first, r := loop[0], loop[len(loop)-1]
	at := []klog.Position{first.Pos}
	for _, p := range r.Phases {
		at = append(at, p.Evidence.Pos)
	}
	text := w.runName(r)
	switch {
	case len(loop) > 1 && r.Failure != nil:
		text += fmt.Sprintf(" failed %d times in a crash loop%s%s", len(loop), w.period(first.End, r.End), because(r.Failure))
	case len(loop) > 1:
		text += fmt.Sprintf(" started %d times%s, and logged neither a finished boot nor an error", len(loop), w.period(first.Start, r.Start))
	case len(w.runs) == 1 && !r.Start.IsZero(): // the verdict has the story
		if text += " started" + w.period(r.Start, r.Start); r.Failure != nil {
			text += " and failed" + w.period(r.End, r.End)
		}
	case r.Start.IsZero():
		text += " " + story(r)
	default:
		text += " started" + w.period(r.Start, r.Start) + " and " + story(r)
	}
	if r.FirstBoot {
		text += " (first boot of an empty cluster)"
	}
	if r.Failure != nil {
		at = append([]klog.Position{r.Failure.Pos, r.Failure.Cause.Pos}, at...)
	} else if r.Ending == phases.Shutdown {
		at = append(at, r.EndPos)
	}
	f := w.finding(runLevel(r), text, at...)
	f.Details = w.runDetails(r)
	for _, r := range loop {
		f.Marks = append(f.Marks, runMarks(r)...)
	}
	return f
}

func (w *writer) runDetails(r *phases.Run) []string {
	var lines []string
	wide := style{width: max(w.width, 300)} // these are the lines that the reader came for
	if f := r.Failure; f != nil {
		lines = append(lines, "error: "+wide.clip(f.Text))
		if f.Cause.Text != "" {
			lines = append(lines, fmt.Sprintf("cause: %s [%s]", wide.clip(dialError(f.Cause.Text)), w.where(f.Cause.Pos)))
		}
	} else if etcd := r.Waiting.Etcd; etcd.Text != "" {
		lines = append(lines, fmt.Sprintf("etcd: %s [%s]", wide.clip(dialError(etcd.Text)), w.where(etcd.Pos)))
	}
	if checks := r.Waiting.Checks; len(checks) > 0 {
		lines = append(lines, "readyz last failed: "+wide.clip(some(checks, max(w.top, 4))))
	}
	if caches := r.Waiting.Caches; len(caches) > 0 && (r.Failure == nil || !r.Serving.IsZero()) {
		lines = append(lines, "caches not synced: "+wide.clip(some(caches, max(w.top, 4))))
	}
	return lines
}

// dialError returns the telling part of a gRPC warning, or else all of text.
func dialError(text string) string {
	before, desc, ok := strings.Cut(text, `desc = "`)
	if !ok {
		return text
	}
	desc, _, _ = strings.Cut(strings.TrimSuffix(desc, `"`), `". Reconnecting`)
	desc = strings.TrimPrefix(strings.TrimPrefix(desc, "transport: "), "Error while dialing")
	if desc = strings.TrimLeft(desc, ": "); !strings.Contains(desc, " tcp ") {
		_, target, _ := strings.Cut(before, "connect to {")
		words := strings.FieldsFunc(target, func(c rune) bool { return strings.ContainsRune("\" ,\n", c) })
		if i := slices.IndexFunc(words, func(word string) bool { return strings.Contains(strings.Trim(word, ":"), ":") }); i >= 0 {
			return words[i] + ": " + desc
		}
	}
	return desc
}
