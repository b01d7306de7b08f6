package phases

import (
	"cmp"
	"slices"
	"time"

	"github.com/klogparse/klogparse/internal/proxyrules"
	"github.com/klogparse/klogparse/klog"
)

// maxRuns bounds the runs in progress in one stream. k3s runs itself and seven components in one process.
const maxRuns = 12

// A stream holds the runs in progress of one pod, unit or file. Each process has at least one, marked or not.
type stream struct {
	name string
	// runs are oldest first.
	runs []*runState
	// sole is the component of all the runs so far, unless mixed is set.
	sole  Component
	mixed bool
	// hadRun says that the stream has shown a run, so a new process in it is the same program's next.
	hadRun bool
	// exiting is set from systemd's line about an exit, which came at exitAt, until the runs of that process are closed.
	exiting bool
	exitAt  time.Time
	// stopping is set from systemd's line about a stop until the exit, for a process that has no run to note that in.
	stopping bool
	// spawnError is systemd's line about a command that it could not run, until the exit that follows.
	spawnError Evidence
	// startTimeout is systemd's line about a start that took too long, until the end of that process.
	startTimeout Evidence
	clock        clock
	// proxyFamilies knows which of its rules the stream's kube-proxy last failed to write.
	proxyFamilies proxyrules.Families
	// ended are the runs that wait to be handed out.
	ended []Run
}

// newest returns the run that began last, or nil.
func (st *stream) newest() *runState {
	if len(st.runs) == 0 {
		return nil
	}
	return st.runs[len(st.runs)-1]
}

// owner returns the newest run that a record with the pid can be of, or nil.
func (st *stream) owner(pid int) *runState {
	for i := len(st.runs) - 1; i >= 0; i-- {
		if st.runs[i].owns(pid) {
			return st.runs[i]
		}
	}
	return nil
}

// find returns the newest marked run that may have logged m and passes the test, or nil.
func (st *stream) find(m *match, test func(*runState) bool) *runState {
	for _, run := range slices.Backward(st.runs) {
		if run.marked && run.owns(m.rec.PID) && test(run) {
			return run
		}
	}
	return nil
}

// receives reports whether a run gets the records of the newest run's process.
func (st *stream) receives(run, newest *runState) bool {
	return !run.maybeReplaced && run.owns(newest.PID) && (newest.PID != 0 || run.PID == 0)
}

// process returns the runs of the latest process, unless that has exited.
func (st *stream) process() []*runState {
	newest := st.owner(0)
	if newest == nil {
		return nil
	}
	return slices.DeleteFunc(slices.Clone(st.runs), func(run *runState) bool { return run.exited || run.PID != newest.PID })
}

// take gives a marker to its run.
func (st *stream) take(m *match) {
	if m.has(fatal) {
		st.fail(m)
	} else if run := assign(st, m); run != nil {
		st.identify(run, m.component)
		run.apply(m)
	}
}

// fail takes a fatal marker.
func (st *stream) fail(m *match) {
	text := m.errorText()
	if st.requoted(m) {
		return
	}
	run := assign(st, m)
	startupError := isStartupError(run, m, text)
	switch {
	case stopsInOrder(run, m, text):
		if run != nil {
			run.Ending = Shutdown
		}
		return
	case restates(run, m, text):
		run.failure.confirm(m)
		return
	case isQuotedError(run, m, startupError):
		return
	case failsInNewProcess(run, m, startupError):
		run = st.begin(m)
	}
	st.identify(run, m.component)
	if run.row().name == "" && !run.supervises && !st.mixed {
		run.hint = st.sole // It is the next round of a crash loop.
	}
	run.failure = newFailure(run, m, text)
	if m.has(panics) {
		st.failNeighbours(run, m, text)
	}
}

// requoted reports whether m is a klog record inside a fatal line that has been taken already, as in k3s's
// level=fatal msg="apiserver panic: F0314 ...".
func (st *stream) requoted(m *match) bool {
	return slices.ContainsFunc(st.runs, func(run *runState) bool {
		f := run.failure
		return f != nil && f.mayQuote && f.Pos.Line == m.rec.Pos.Line
	})
}

// failNeighbours ends the other components of a process that has panicked.
func (st *stream) failNeighbours(run *runState, m *match, text string) {
	if run.PID <= 1 {
		return // Pid 1 is no sign of a shared process, as every container has it.
	}
	for _, other := range st.runs {
		if other.PID == run.PID && !other.over() && other.Component != "" {
			other.failure = newFailure(other, m, text)
		}
	}
}

// pass takes any record of the stream, and returns the newest run of its process. A new process gets an unmarked run.
func (st *stream) pass(rec *klog.Record) *runState {
	newest := st.owner(rec.PID)
	if newest == nil {
		newest = st.open(rec)
	}
	after := false
	for _, run := range st.runs {
		switch {
		case run == newest:
			run.pass(rec)
			after = rec.PID != 0 && !run.over()
		case after && run.mayBeChild():
			run.child = true // An older process has gone on logging, so this one did not take its place.
		case st.receives(run, newest):
			run.pass(rec)
		}
	}
	return newest
}

// begin starts a marked run at m. It takes over what its process has logged before its first marker.
func (st *stream) begin(m *match) *runState {
	before := st.owner(m.rec.PID)
	if before != nil && !before.leadsUpTo(m) {
		before = nil
	}
	st.runs = slices.DeleteFunc(st.runs, func(run *runState) bool { return run == before })
	run := st.open(&m.rec)
	run.marked, run.logged, run.supervises = true, true, isSupervisorsOwn(st, m)
	if before != nil {
		run.since, run.errors, run.restarted = before.since, before.errors, before.restarted
		run.exit, run.beforeExit = before.exit, before.beforeExit
		run.PID, run.End = cmp.Or(run.PID, before.PID), latest(before.End, run.End)
	}
	return run
}

// open adds a run that begins at rec, and hands out those that have said that they end.
func (st *stream) open(rec *klog.Record) *runState {
	// Pid 1 is no sign of a shared process, as every container has it.
	shared := rec.PID > 1 && slices.ContainsFunc(st.runs, func(run *runState) bool { return run.PID == rec.PID && !run.exited })
	// The failure of what may be a child is held back, until it shows whether the older process goes on.
	hasParent := false
	st.retire(func(run *runState) bool {
		if !run.over() && !run.exited {
			hasParent = true
			return false
		}
		return !hasParent || !run.mayBeChild()
	})
	if len(st.runs) >= maxRuns {
		oldest := st.runs[0]
		if i := slices.IndexFunc(st.runs[1:], (*runState).mayBeChild); i >= 0 {
			oldest = st.runs[1+i]
		}
		st.retire(func(run *runState) bool { return run == oldest })
	}
	run := &runState{since: rec.Time, Run: Run{Stream: st.name, PID: rec.PID, Pos: rec.Pos, EndPos: rec.Pos, End: rec.Time}}
	for _, other := range st.runs {
		other.maybeReplaced = other.maybeReplaced || other.owns(rec.PID)
		st.hadRun = st.hadRun || other.marked
	}
	run.restarted = st.hadRun && !shared
	st.runs = append(st.runs, run)
	return run
}

// closeExited ends the process whose exit systemd has reported, if there is one, and any before it.
func (st *stream) closeExited() {
	if !st.exiting {
		return
	}
	st.exiting = false
	for _, run := range st.runs {
		run.exited = run.beforeExit
	}
}

// identify settles the component of a run. An earlier run of that component is then over, and others are not.
func (st *stream) identify(run *runState, c Component) {
	if c == "" || run.Component == c {
		return
	}
	st.retire(func(other *runState) bool { return other.Component == c })
	run.Component = c
	for _, other := range st.runs {
		if other.Component != "" || other.supervises {
			other.maybeReplaced = false
		}
	}
	if st.sole != "" && st.sole != c {
		st.mixed = true
	}
	st.sole = c
}

// retire hands out the runs that pass the test, which sees them oldest first.
func (st *stream) retire(test func(*runState) bool) {
	st.runs = slices.DeleteFunc(st.runs, func(run *runState) bool {
		if !test(run) {
			return false
		}
		n := len(st.ended)
		st.ended = st.appendResult(st.ended, run)
		st.hadRun = st.hadRun || len(st.ended) > n || run.told.anything
		return true
	})
}

// handOut returns the runs that have ended, followed by more.
func (st *stream) handOut(more []Run) []Run {
	if len(st.ended) == 0 {
		return more
	}
	runs := slices.Concat(st.ended, more)
	st.ended = nil
	return runs
}

// appendResults appends the runs in progress as they stand.
func (st *stream) appendResults(runs []Run) []Run {
	for _, run := range st.runs {
		runs = st.appendResult(runs, run)
	}
	return runs
}

func (st *stream) appendResult(runs []Run, run *runState) []Run {
	if run.child {
		return runs
	}
	c := cmp.Or(run.Component, run.hint)
	if c == "" && !st.mixed {
		c = named(st.name)
		if !run.marked {
			c = cmp.Or(c, st.sole)
		}
	}
	r, ok := result(run, c)
	if !ok || run.told.hasEnd(&r) {
		return runs
	}
	r.BootReported = run.told.anything && run.told.outcome == r.Outcome
	if c == "" {
		r.Program = cmp.Or(r.Program, programOf(st.name), run.election.lease)
	}
	return append(runs, r)
}
