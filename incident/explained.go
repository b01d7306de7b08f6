package incident

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"github.com/klogparse/klogparse/health"
	"github.com/klogparse/klogparse/klog"
)

// This file tells which records belong to the failure of a run, or to a boot that hangs. No table of package health knows
// them, but they are not unexplained.

// isWhatTheLastBootHangsOn reports whether a condition is nothing but the error that the last run of a log quotes as holding
// it up. The hang of an earlier run may be only a note, and then the condition is all that makes it count.
func isWhatTheLastBootHangsOn(c *health.Condition, runs []Run) bool {
	if len(runs) == 0 || c.First.Text != c.Last.Text {
		return false // Errors of one shape may differ in the very words that matter.
	}
	last := &runs[len(runs)-1]
	w := &last.Waiting
	if last.Stream != c.Stream || last.Replaced || w.Error.Text == "" {
		return false
	}
	if w.Lease != "" {
		return false // The errors of a standby are forgiven if it falls silent, and would then be told nowhere.
	}
	isAmongThem := c.First.Pos.Offset <= w.Error.Pos.Offset && w.Error.Pos.Offset <= c.Last.Pos.Offset
	return isAmongThem && c.Count == w.Count && strings.Contains(w.Error.Text, c.Reason)
}

// failedRuns are the runs of a log that have a failure, in the order of those.
type failedRuns []*Run

func failedRunsOf(runs []Run) (all failedRuns) {
	for i := range runs {
		if runs[i].Failure != nil {
			all = append(all, &runs[i])
		}
	}
	slices.SortFunc(all, func(a, b *Run) int { return cmp.Compare(a.Failure.Pos.Offset, b.Failure.Pos.Offset) })
	return all
}

// explain reports whether a record leads up to the next failure, or tells of the exit after the one before it.
func (all failedRuns) explain(record *health.Evidence) bool {
	next, _ := slices.BinarySearchFunc(all, record.Pos.Offset, func(r *Run, offset int64) int {
		return cmp.Compare(r.Failure.Pos.Offset, offset)
	})
	if next < len(all) && leadsToFailure(record, all[next]) {
		return true
	}
	return next > 0 && (restatesFailure(record, all[next-1]) || tellsOfExit(record, all[next-1]))
}

// restatesFailure reports whether a record is the fatal one with which a process of several components passes an error on:
//
//	Error: context deadline exceeded
//	F0314 08:05:00.000000  1200 daemon.go:67] API Server exited context deadline exceeded
func restatesFailure(record *health.Evidence, r *Run) bool {
	if record.Level != klog.Fatal || record.Time.Sub(r.End).Abs() > timeToExit {
		return false
	}
	// The words before the error are those of whoever logged it.
	err := r.Failure.Text[strings.LastIndexByte(r.Failure.Text, ':')+1:]
	return strings.Contains(record.Text, strings.TrimSpace(err))
}

// timeToExit is how long a process takes to end after its last words. The journal prints only whole seconds.
const timeToExit = 3 * time.Second

// leadsToFailure reports whether a record is the failure itself, its cause, or the same error from further down the stack:
//
//	"Error starting controller" err="cidr 10.0.0.0/24 is out the range of cluster cidr 10.244.0.0/16" controller="ipam"
//	"Error starting controllers" err="cidr 10.0.0.0/24 is out the range of cluster cidr 10.244.0.0/16"
func leadsToFailure(record *health.Evidence, r *Run) bool {
	const tellingEnd = 40 // bytes; a shorter end, such as "context deadline exceeded", is common to many errors
	f := r.Failure
	if record.Pos == f.Pos || record.Pos == f.Cause.Pos {
		return true
	}
	return len(f.Text) >= tellingEnd && strings.Contains(record.Text, f.Text[len(f.Text)-tellingEnd:])
}

// exitPhrases are in what systemd says of every unit that fails.
var exitPhrases = []string{"ain process exited, code=", "Failed with result '", "entered failed state", "Failed to start "}

// tellsOfExit reports whether a record is one of systemd's lines about the exit of a run:
//
//	k3s.service: Failed with result 'exit-code'.
//	Failed to start Lightweight Kubernetes.
func tellsOfExit(record *health.Evidence, r *Run) bool {
	if record.Source != "" {
		return false // It names a source file, which systemd does not.
	}
	if !slices.ContainsFunc(exitPhrases, func(phrase string) bool { return strings.Contains(record.Text, phrase) }) {
		return false
	}
	isDated := !record.Time.IsZero() && !r.End.IsZero()
	if isDated && record.Time.Sub(r.End).Abs() > timeToExit {
		return false
	}
	if unit, _, namesUnit := strings.Cut(record.Text, ".service"); namesUnit {
		program := cmp.Or(string(r.Component), r.Program)
		return program != "" && strings.Contains(unit, program)
	}
	// The line has only the unit's description, so its time or its place is all that ties it to the run.
	const linesOfExit = 4
	isNear := isDated || record.Pos.Line-r.Failure.Pos.Line <= linesOfExit
	return isNear && strings.HasPrefix(record.Text, "Failed to start ") && strings.HasSuffix(strings.TrimSpace(record.Text), ".")
}
