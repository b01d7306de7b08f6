package phases

import (
	"cmp"
	"slices"
	"strings"

	"github.com/klogparse/klogparse/klog"
)

// assign returns the run that a marker belongs to, which it begins if need be, or nil if there is none.
//
// A version or "Serving securely" does not say who logged it. Such a marker starts a run of no known component, and
// the next marker that only one component logs settles whether that was a restart or a neighbour in the same process.
func assign(st *stream, m *match) *runState {
	switch {
	case m.has(fatal) && m.component == "":
		return failedRun(st, m)
	case !m.has(fatal|opens) && continues(st.newest(), m):
		return st.newest()
	case m.has(supervises):
		return supervisorsRun(st, m)
	case m.has(joins):
		return joinedRun(st, m)
	case m.has(opens):
		return startingRun(st, m)
	case m.component != "":
		return componentsRun(st, m)
	case m.has(elects):
		return electedRun(st, m)
	case m.marker.reaches == serving:
		return servingRun(st, m)
	case m.has(managing):
		manages := func(run *runState) bool { return run.row().runsControllers }
		return cmp.Or(st.find(m, func(run *runState) bool { return manages(run) && !run.has(ready) }), st.find(m, manages))
	case m.has(syncs):
		name := m.cache()
		return cmp.Or(st.find(m, func(run *runState) bool { return slices.Contains(run.Waiting.Caches, name) }), st.find(m, anyRun))
	case m.has(probes):
		return cmp.Or(st.find(m, func(run *runState) bool { return run.Component == APIServer && !run.maybeReplaced }), st.find(m, anyRun))
	}
	return st.find(m, anyRun)
}

func anyRun(*runState) bool { return true }

// continues reports whether m is a further marker of the run's own component, as nearly all markers are.
func continues(run *runState, m *match) bool {
	if run == nil || m.component == "" {
		return false
	}
	return m.component == run.Component && !run.hasSeen(m) && run.owns(m.rec.PID)
}

// startingRun returns the run of a marker that a process logs as it starts.
func startingRun(st *stream, m *match) *runState {
	run := st.find(m, func(run *runState) bool {
		if !run.starting() || run.hasSeen(m) {
			return false
		}
		if m.has(managing) && run.Component != "" {
			return run.row().runsControllers // In k3s, kube-proxy may still be waiting for its Node.
		}
		return m.component == "" || run.canBe(m.component)
	})
	if run == nil {
		run = st.begin(m)
		run.Start = m.rec.Time
	}
	return run
}

// supervisorsRun returns the run of a marker of k3s or rke2 itself.
func supervisorsRun(st *stream, m *match) *runState {
	if !m.has(opens) {
		return st.find(m, func(run *runState) bool { return run.supervises })
	}
	st.retire(func(run *runState) bool { return run.supervises })
	run := st.begin(m)
	run.Start = m.rec.Time
	return run
}

// joinedRun returns the run of a marker that a library logs, at whatever point its program calls it.
func joinedRun(st *stream, m *match) *runState {
	run := st.find(m, func(run *runState) bool { return m.has(lifelong) || !run.over() })
	if run != nil && !run.hasSeen(m) {
		return run
	}
	run = st.begin(m)
	if m.has(opens) {
		run.Start = m.rec.Time
	}
	return run
}

// electedRun returns the run of a record of leader election that names no component's lease, or nil.
func electedRun(st *stream, m *match) *runState {
	lease := m.lease()
	run := st.find(m, func(run *runState) bool {
		if run.election.lease == "" {
			return awaitsElection(run)
		}
		return lease == "" || lease == run.election.lease
	})
	if run != nil && (!hasCampaigned(run, m) || campaignsAgain(run, m)) {
		return run
	}
	if run == nil && st.find(m, func(run *runState) bool { return !run.over() }) != nil {
		return nil // It is a second lease of a process that has a run.
	}
	return st.begin(m)
}

// awaitsElection reports whether a run that has named no lease may be about to.
func awaitsElection(run *runState) bool {
	if run.failure != nil || run.supervises {
		return false
	}
	row := run.row()
	return row.name == "" || row.lease != "" && !run.has(ready)
}

// componentsRun returns the run of a marker that proves its component.
func componentsRun(st *stream, m *match) *runState {
	own := st.find(m, func(run *runState) bool { return run.Component == m.component })
	if m.has(follows) {
		return cmp.Or(own, st.find(m, func(run *runState) bool { return run.Component == "" && run.hint == m.component }))
	}
	// newer is a run of no known component that began after own, and may be the component's next.
	newer := st.find(m, func(run *runState) bool { return run == own || mayTurnOut(run, m) })
	if newer == own {
		newer = nil
	}
	if own == nil || own.hasSeen(m) {
		if newer == nil {
			return st.begin(m)
		}
		return newer
	}
	if own.over() || m.has(early) {
		return cmp.Or(newer, own)
	}
	return own
}

// mayTurnOut reports whether m may be the marker that identifies a run of no known component.
func mayTurnOut(run *runState, m *match) bool {
	if run.Component != "" || run.over() {
		return false
	}
	if m.has(lifelong) && !run.has(serving) {
		return false // The record is of a process that is at work, and this one is not yet.
	}
	return run.canBe(m.component)
}

// servingRun returns the run of "Serving securely" on a port that any program may use.
func servingRun(st *stream, m *match) *runState {
	// In a process of several components, an API server that is installing its APIs is the nearest to serving.
	run := cmp.Or(
		st.find(m, func(run *runState) bool { return aboutToServe(run) && run.has(installing) }),
		st.find(m, aboutToServe))
	if run == nil && st.find(m, func(run *runState) bool { return !run.over() }) == nil {
		return st.begin(m)
	}
	return run
}

func aboutToServe(run *runState) bool {
	if run.supervises || run.over() && !run.doubted() {
		return false
	}
	return run.bootShown() && !run.has(serving) && !rowOf(run.Component).ownServer
}

// failedRun returns the run that a fatal marker of no known component ends, or nil.
func failedRun(st *stream, m *match) *runState {
	if isSupervisorsOwn(st, m) {
		return st.find(m, func(run *runState) bool { return run.supervises })
	}
	if classOfText(m.errorText(), false).class != LeaderElection {
		// The components log through klog, so another logger's last words are their supervisor's, and a hook is a server's.
		return cmp.Or(
			st.find(m, func(run *runState) bool { return run.supervises && m.rec.Logger != "" }),
			st.find(m, func(run *runState) bool { return m.has(probes) && run.Component == APIServer && !run.maybeReplaced }),
			st.find(m, anyRun))
	}
	// "leaderelection lost" names no lease. Its source file tells a controller manager's from a scheduler's.
	byManager := m.file() == "controllermanager.go"
	elected := func(run *runState) bool {
		if run.row().runsControllers {
			return byManager || m.rec.File == ""
		}
		return !byManager && rowOf(run.Component).lease != ""
	}
	return cmp.Or(
		st.find(m, func(run *runState) bool { return elected(run) && run.election.lapsed() }),
		st.find(m, func(run *runState) bool { return elected(run) && run.has(campaigning) }),
		st.find(m, func(run *runState) bool { return elected(run) && run.Component != CloudControllerManager }),
		st.find(m, elected),
		st.find(m, anyRun))
}

// isSupervisorsOwn reports whether a marker is of a program such as k3s itself, and of none of its components.
func isSupervisorsOwn(st *stream, m *match) bool {
	if m.has(supervises) {
		return true
	}
	if !m.has(fatal) || m.component != "" {
		return false // k3s also passes on the end of a component: level=fatal msg="apiserver exited: ..."
	}
	// It logs through logrus and they do not, which tells even where the log lacks its start.
	return m.rec.Logger == klog.Logrus && isSupervisor(programOf(st.name))
}

// The functions below decide whether a fatal marker ends the run that assign chose. That run may be nil.

// isStartupError reports whether only a process that is starting fails with the text.
func isStartupError(run *runState, m *match, text string) bool {
	// After the end of one run, "command failed" is the next process's, which is starting.
	afterEnd := run != nil && run.over()
	commandFailed := m.has(exits) && !m.has(unconfirmed)
	return classOfText(text, afterEnd && commandFailed).when == atStart
}

// stopsInOrder reports whether an error is only how a process takes its SIGTERM.
func stopsInOrder(run *runState, m *match, text string) bool {
	// k3s logs "apiserver exited: <nil>" when it is stopped.
	if strings.HasSuffix(text, "finished without leader elect") || strings.HasSuffix(text, " exited: <nil>") {
		return true
	}
	if run == nil || run.failure != nil {
		return false
	}
	if run.Ending == Shutdown && containsAny(text, cancellations) {
		return m.rec.Severity != klog.Fatal // klog exits 255 all the same.
	}
	if run.election.lapsed() || classOfText(text, false).class != LeaderElection {
		return false
	}
	// A 1.34 scheduler has stopped listening by now, and a 1.36 controller manager says "leaderelection lost/stopped".
	return run.Ending == Shutdown || strings.HasSuffix(text, "/stopped")
}

// restates reports whether m tells of the failure that the run already has.
func restates(run *runState, m *match, text string) bool {
	if run == nil || run.failure == nil {
		return false
	}
	return run.failure.restatedBy(m, text)
}

// isQuotedError reports whether a plain "Error: ..." is too weak to end a run. kubectl and helm end the same way, and
// so do lines inside messages.
func isQuotedError(run *runState, m *match, startupError bool) bool {
	plainError := m.has(unconfirmed) && m.has(exits)
	if !plainError || startupError {
		return false
	}
	return run == nil || run.readiness.booted || !run.bootShown()
}

// failsInNewProcess reports whether a fatal record comes from a process that started after run and logged nothing else,
// as in a crash loop.
func failsInNewProcess(run *runState, m *match, startupError bool) bool {
	if run == nil || run.failure != nil {
		return true // There is no run left to end.
	}
	if !startupError || !m.has(exits) {
		return false
	}
	if run.readiness.booted || run.over() {
		return true // It is past reading its flags and opening its port.
	}
	// The log joined run in mid-life, unless this very record began it.
	return !run.bootShown() && run.Pos != m.rec.Pos
}
