package report

import (
	"cmp"
	"slices"
	"time"

	"github.com/klogparse/klogparse/incident"
	"github.com/klogparse/klogparse/phases"
)

// This file words the evidence of an incident that is the start, the shutdown or the exit of a server.

// nearestTo returns the ref whose time is nearest to t.
func nearestTo(t time.Time, refs []incident.Ref) incident.Ref {
	return slices.MinFunc(refs, func(a, b incident.Ref) int { return cmp.Compare(a.Time.Sub(t).Abs(), b.Time.Sub(t).Abs()) })
}

// failsDuring reports whether a run failed to boot, or crashed before an incident was over. Its start then did not end that.
func failsDuring(in *incident.Incident, r *incident.Run) bool {
	return r.Outcome == phases.Failed || r.Failure != nil && !r.End.After(in.End)
}

// tellOfServer words what ref points at: the exit of etcd, or the start, shutdown or exit of an API server.
func (v *clusterView) tellOfServer(in *incident.Incident, ref incident.Ref) string {
	if r := failedAt(&v.report.Findings[ref.Finding], ref); r != nil {
		return string(r.Component) + " exited: " + v.clip(cmp.Or(r.Reason, r.Failure.Text))
	}
	if v.followsSilentStop(in, ref) {
		return ref.Text + " again; its run before just stops, as at a kill"
	}
	return ref.Text
}

// followsSilentStop reports whether ref is the start of an API server whose earlier run gave no reason for its end.
func (v *clusterView) followsSilentStop(in *incident.Incident, ref incident.Ref) bool {
	if in.Orderly || !v.isStart(ref) {
		return false
	}
	isEarlierStop := func(other incident.Ref) bool {
		isStop := len(v.report.Findings[other.Finding].Runs) > 0 && !v.isStart(other)
		return isStop && other.Log == ref.Log && !other.Time.After(ref.Time)
	}
	if slices.ContainsFunc(in.Evidence, isEarlierStop) {
		return false // Any silent stop in that log was at another time.
	}
	return slices.ContainsFunc(v.byLog[ref.Log], func(f incident.Finding) bool {
		return f.Program != nil && f.Program.SilentStops > 0 && f.Program.Last.Component == phases.APIServer
	})
}

// isStart reports whether ref points at the start of a run.
func (v *clusterView) isStart(ref incident.Ref) bool {
	return startedAt(&v.report.Findings[ref.Finding], ref) != nil
}

// failedAt returns the run of f whose failure ref points at, or nil.
func failedAt(f *incident.Finding, ref incident.Ref) *incident.Run {
	for i := range f.Runs {
		if r := &f.Runs[i]; r.Failure != nil && r.Failure.Pos == ref.Pos {
			return r
		}
	}
	return nil
}

// startedAt returns the run of f whose start ref points at, or nil. A run that fails with its first record counts as an exit.
func startedAt(f *incident.Finding, ref incident.Ref) *incident.Run {
	i := slices.IndexFunc(f.Runs, func(r incident.Run) bool { return r.Pos == ref.Pos && r.Start.Equal(ref.Time) })
	if i < 0 || failedAt(f, ref) != nil {
		return nil
	}
	return &f.Runs[i]
}
