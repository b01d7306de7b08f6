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

// downAt returns the last run of each component that had failed before t, unless it may have started again by then.
func downAt(r *Report, t time.Time) runSet {
	down := runSet{}
	for _, runs := range runsOfComponents(r) {
		next, _ := slices.BinarySearchFunc(runs, t, func(run judgedRun, t time.Time) int { return run.beginning().Compare(t) })
		if next == 0 {
			continue
		}
		last := runs[next-1]
		if last.Failure != nil && last.End.Before(t) && !mayBeBackAtOnce(last, runs[next:]) {
			down[runID{last.log.Name, last.Pos}] = true
		}
	}
	return down
}

// mayBeBackAtOnce reports whether a program has run again after a failure, and nothing says since when.
func mayBeBackAtOnce(failed judgedRun, following []judgedRun) bool {
	if len(following) == 0 {
		return failed.level != LevelFail // A later log of its container has made Join forgive it.
	}
	return following[0].Start.IsZero() && following[0].Outcome != phases.Failed
}

// A judgedRun is a run with the level of its finding.
type judgedRun struct {
	serverRun
	level Level
}

// beginning returns its start. One that fails before it logs that has only its end.
func (r judgedRun) beginning() time.Time {
	if r.Outcome == phases.Failed {
		return cmp.Or(r.Start, r.End)
	}
	return r.firstSeen()
}

// runsOfComponents returns the runs of each component in each place, in order of time. Other programs are left out, since
// they may be a Job's, which nobody expects back.
func runsOfComponents(r *Report) [][]judgedRun {
	logs := logsByName(r)
	var all []judgedRun
	for i := range r.Findings {
		f := &r.Findings[i]
		for j := range f.Runs {
			if run := &f.Runs[j]; run.Component != "" {
				all = append(all, judgedRun{serverRun{run, logs[f.Log]}, f.Level})
			}
		}
	}
	slices.SortStableFunc(all, func(a, b judgedRun) int { return cmp.Or(a.beginning().Compare(b.beginning()), a.End.Compare(b.End)) })
	type place struct {
		component phases.Component
		server
	}
	return group.By(all, func(r judgedRun) place {
		at := r.server()
		at.stream = withoutContainerID(at.stream) // minikube logs has a section for each run.
		return place{r.Component, at}
	})
}
