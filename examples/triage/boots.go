package main

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/klogparse/klogparse/klog"
	"github.com/klogparse/klogparse/phases"
)

// activities say what a component does in each phase.
var activities = map[string]string{
	"options":   "checking flags",
	"config":    "setting up",
	"storage":   "waiting for etcd",
	"apis":      "installing APIs",
	"caches":    "filling caches",
	"bootstrap": "running post-start hooks",
	"election":  "waiting for the lease",
	"start":     "starting up",
	"register":  "registering the node",
}

var failureNames = map[phases.FailureClass]string{
	phases.Etcd:           "etcd was unreachable",
	phases.Flags:          "bad flags or configuration",
	phases.Bind:           "it could not open its port",
	phases.PostStartHook:  "a post-start hook failed",
	phases.Panic:          "a panic",
	phases.LeaderElection: "it lost its lease",
}

func (w *writer) boots() *section {
	loops := crashLoops(w.runs)
	// Show what went wrong, then API servers, then what came last; but in the order of the log.
	picked := slices.Clone(loops)
	slices.Reverse(picked)
	slices.SortStableFunc(picked, func(a, b []*phases.Run) int { return cmp.Compare(interest(b[0]), interest(a[0])) })
	picked = picked[:min(len(picked), max(w.top, 5))]
	slices.SortFunc(picked, func(a, b []*phases.Run) int { return cmp.Compare(a[0].Pos.Offset, b[0].Pos.Offset) })

	s := &section{Title: "Boots", More: len(loops) - len(picked)}
	charts := 0
	for _, loop := range slices.Backward(picked) {
		f := w.describeLoop(loop)
		if f.Chart != nil {
			if charts++; charts >= w.top && charts > 1 {
				f.Chart = nil
			}
		}
		s.Findings = append(s.Findings, f)
	}
	slices.Reverse(s.Findings)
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
		last, failures := runs[len(runs)-1], 0
		for _, r := range runs[:len(runs)-1] {
			if r.Failure != nil {
				failures++
			}
		}
		text, l := w.runName(last)+" "+story(last), runLevel(last)
		if failures > 0 {
			text, l = text+"; "+count(failures, "earlier run")+" failed", max(l, warn)
		} else if len(runs) > 1 {
			text += "; " + count(len(runs)-1, "earlier run")
		}
		w.conclude(l, "%s", text)
	}
	if len(all) > shown {
		w.conclude(neutral, "%s in the log", count(len(all)-shown, "more program"))
	}
}

func runLevel(r *phases.Run) level {
	switch {
	case r.Failure != nil:
		return bad
	case r.Outcome == phases.Incomplete:
		return warn
	case r.Outcome == phases.Booted:
		return good
	}
	return neutral
}

// runName names the program, and its stream if another has the same program.
func (w *writer) runName(r *phases.Run) string {
	name := strings.TrimSpace(cmp.Or(string(r.Component), "A program") + " " + r.Version)
	if r.Stream != "" && (r.Component == "" ||
		slices.ContainsFunc(w.runs, func(o phases.Run) bool { return o.Component == r.Component && o.Stream != r.Stream })) {
		name += " (" + w.clip(r.Stream) + ")"
	}
	return name
}

// story says in one clause how a run went.
func story(r *phases.Run) string {
	var text string
	switch r.Outcome {
	case phases.Failed:
		text = "failed to boot"
		if !r.Start.IsZero() {
			text += " after " + duration(r.End.Sub(r.Start))
		}
		return text + because(r.Failure)
	case phases.Booted:
		text = "booted" + milestones(r)
	case phases.Incomplete:
		text = "had not finished booting"
		if n := len(r.Phases); n > 0 && r.Phases[n-1].Unfinished {
			text += ": last seen " + activities[r.Phases[n-1].Name]
		}
	default:
		text = "was already running when the log begins"
	}
	switch r.Ending {
	case phases.Shutdown:
		text += "; then shut down"
	case phases.Crash:
		text += "; then crashed" + because(r.Failure)
	}
	return text
}

func because(f *phases.Failure) string {
	if name := failureNames[f.Class]; name != "" {
		return ": " + name
	}
	return ""
}

func milestones(r *phases.Run) string {
	var parts []string
	if !r.Start.IsZero() && !r.Serving.IsZero() {
		parts = append(parts, "serving after "+duration(r.Serving.Sub(r.Start)))
	}
	if !r.Start.IsZero() && !r.Ready.IsZero() {
		parts = append(parts, "ready after "+roughly(r.Ready.Sub(r.Start)))
	}
	if r.Waiting.Lease != "" {
		parts = append(parts, "standing by")
	}
	if len(parts) == 0 {
		return ""
	}
	return ": " + strings.Join(parts, ", ")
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
		text += fmt.Sprintf(" is in a crash loop: %d runs failed%s%s", len(loop), w.period(first.End, r.End), because(r.Failure))
		if !slices.ContainsFunc(w.runs, func(o phases.Run) bool { return o.Stream == r.Stream && o.Pos.Offset > r.Pos.Offset }) {
			break
		}
		text = strings.Replace(text, " is in a ", " was in a ", 1)
	case len(loop) > 1:
		text += fmt.Sprintf(" started %d times%s, and logged neither a finished boot nor an error", len(loop), w.period(first.Start, r.Start))
	case len(w.runs) == 1 && !r.Start.IsZero(): // the verdict has the story
		text += " started" + w.period(r.Start, r.Start)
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
	if len(loop) == 1 && len(r.Phases) > 1 {
		f.Chart = phaseChart(r)
	}
	for _, r := range loop {
		f.Marks = append(f.Marks, runMarks(r)...)
	}
	return f
}

func (w *writer) runDetails(r *phases.Run) []string {
	var lines []string
	if f := r.Failure; f != nil {
		lines = append(lines, "error: "+w.clip(f.Text))
		if f.Cause.Text != "" {
			lines = append(lines, fmt.Sprintf("cause: %s [%s]", w.clip(dialError(f.Cause.Text)), w.where(f.Cause.Pos)))
		}
	} else if etcd := r.Waiting.Etcd; etcd.Text != "" {
		lines = append(lines, fmt.Sprintf("etcd: %s [%s]", w.clip(dialError(etcd.Text)), w.where(etcd.Pos)))
	}
	if checks := r.Waiting.Checks; len(checks) > 0 {
		lines = append(lines, "readyz last failed: "+w.clip(some(checks, max(w.top, 4))))
	}
	if caches := r.Waiting.Caches; len(caches) > 0 && (r.Failure == nil || !r.Serving.IsZero()) {
		lines = append(lines, "caches not synced: "+w.clip(some(caches, max(w.top, 4))))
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

func phaseChart(r *phases.Run) *chart {
	start := r.Phases[0].Start
	c := &chart{Total: r.Phases[len(r.Phases)-1].End.Sub(start)}
	for _, p := range r.Phases {
		b := bar{Label: p.Name, From: p.Start.Sub(start), Length: p.End.Sub(p.Start), Note: activities[p.Name], Class: "phase-" + p.Name}
		b.Value = duration(b.Length)
		switch {
		case p.Unfinished && r.Outcome == phases.Failed:
			b.Note, b.Class = b.Note+"; failed here", "bad"
		case p.Unfinished:
			b.Note += "; no end in the log"
		case p.End.Equal(r.Ready) && r.Component == phases.APIServer:
			b.Note += "; end inferred"
		}
		c.Bars = append(c.Bars, b)
	}
	return c
}

func runMarks(r *phases.Run) []mark {
	var marks []mark
	lane := cmp.Or(string(r.Component), "unknown program")
	for _, p := range r.Phases {
		marks = append(marks, mark{lane, "phase-" + p.Name, p.Name + ": " + duration(p.End.Sub(p.Start)), p.Start, p.End})
	}
	if r.Failure != nil {
		marks = append(marks, mark{lane, "bad", "failed" + because(r.Failure), r.End, r.End})
	} else if r.Ending == phases.Shutdown {
		marks = append(marks, mark{lane, "other", "shut down", r.End, r.End})
	}
	return marks
}
