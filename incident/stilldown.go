package incident

import (
	"cmp"
	"slices"
	"time"

	"github.com/klogparse/klogparse/internal/group"
	"github.com/klogparse/klogparse/klog"
	"github.com/klogparse/klogparse/phases"
)

// A component that is down logs nothing, and in a crash loop it is down for minutes between two runs. This file finds the
// failures that still hold at some time, which would otherwise look well.

// A runID tells a run from all others in a report.
type runID struct {
	log string
	pos klog.Position
}

// A runSet is some of the runs of a report.
type runSet map[runID]bool

// tells reports whether a finding is about one of the runs.
func (set runSet) tells(f *Finding) bool {
	if f.Program != nil {
		return set[runID{f.Log, f.Program.Last.Pos}]
	}
	return slices.ContainsFunc(f.Runs, func(r Run) bool { return set[runID{f.Log, r.Pos}] })
}

// downAt returns the last run of each component that had failed before t, if no other had started by then.
func downAt(r *Report, t time.Time) runSet {
	down := runSet{}
	for _, runs := range runsOfComponents(r) {
		next, _ := slices.BinarySearchFunc(runs, t, func(run serverRun, t time.Time) int { return beginningOf(run).Compare(t) })
		if next == 0 {
			continue
		}
		last := runs[next-1]
		if last.log.Previous && next == len(runs) {
			continue // Its container has run again, and nothing says when.
		}
		if last.Failure != nil && last.End.Before(t) {
			down[runID{last.log.Name, last.Pos}] = true
		}
	}
	return down
}

// beginningOf returns the start of a run. One that fails before it logs that has only its end.
func beginningOf(r serverRun) time.Time {
	if r.Outcome == phases.Failed {
		return cmp.Or(r.Start, r.End)
	}
	return r.firstSeen()
}

// runsOfComponents returns the runs that may follow each other, in order of time. Other programs are left out, since they
// may be a Job's, which nobody expects back.
func runsOfComponents(r *Report) [][]serverRun {
	logs := map[string]*LogInfo{}
	for i := range r.Logs {
		logs[r.Logs[i].Name] = &r.Logs[i]
	}
	var all []serverRun
	// A run whose pod is not known may follow any other of its component.
	lacksPod := map[phases.Component]bool{}
	for i := range r.Findings {
		f := &r.Findings[i]
		log := logs[f.Log]
		for j := range f.Runs {
			if run := &f.Runs[j]; run.Component != "" && log != nil {
				all = append(all, serverRun{run, log})
				lacksPod[run.Component] = lacksPod[run.Component] || log.Pod == ""
			}
		}
	}
	slices.SortStableFunc(all, func(a, b serverRun) int { return cmp.Or(beginningOf(a).Compare(beginningOf(b)), a.End.Compare(b.End)) })
	type key struct {
		component phases.Component
		container container
	}
	return group.By(all, func(r serverRun) key {
		if lacksPod[r.Component] {
			return key{component: r.Component}
		}
		return key{r.Component, containerOf(r.log)}
	})
}
