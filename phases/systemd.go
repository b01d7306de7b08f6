package phases

import (
	"time"

	"github.com/klogparse/klogparse/klog"
)

// This file applies what systemd says of a unit to its runs. systemd sees every exit, whatever the program and its words.

// exitMarker stands for "kubelet.service: Main process exited, code=exited, status=1/FAILURE".
var exitMarker = marker{role: fatal}

// startMarker stands for an exit that ends a boot for certain: one with a status of systemd's own, such as 203/EXEC, which
// comes before the program runs, or one that follows the timeout of its start.
var startMarker = marker{role: fatal | bootStep}

// A unitExit is a bad exit that systemd has seen.
type unitExit struct {
	Evidence
	killed bool
	// beforeProgram says that systemd could not run the program at all.
	beforeProgram bool
	// timedOut says that systemd ended it for not becoming ready. Evidence is then the line that says so.
	timedOut bool
	// stopTimedOut says that systemd killed it for not ending soon enough.
	stopTimedOut bool
	// ofSupervisor says that the program is that of a distribution, such as k3s.
	ofSupervisor bool
}

// addUnitEvent takes a line of systemd about the process of a stream.
func addUnitEvent(st *stream, e *unitEvent) {
	switch {
	case e.endsRun(), endsTimedOutStart(st, e):
		st.closeExited()
		addExit(st, e)
	case e.startTimedOut():
		st.startTimeout = e.evidence()
	case e.notSpawned():
		st.spawnError = e.evidence()
	case e.restarting():
		st.closeExited()
		if run := st.newest(); run != nil {
			run.Restarts = max(run.Restarts, e.restarts)
		}
	case e.explainsKill():
		for _, run := range st.process() {
			if run.exit != nil && run.exit.killed {
				run.exit.Evidence, run.exit.stopTimedOut = e.evidence(), e.ranOutOfTime()
			}
		}
	case e.stopped():
		for _, run := range st.process() {
			run.Ending = Shutdown
		}
	}
	// A stop holds through other lines, such as those about the processes that are left in the unit.
	if e.stopped() || e.endsRun() || e.restarting() {
		st.stopping = e.stopping()
	}
}

// endsTimedOutStart reports whether a line is the first to say that a process which took too long to start is gone. If that
// exits with 0 on systemd's signal, this is the only such line:
//
//	k3s.service: Failed with result 'timeout'.
func endsTimedOutStart(st *stream, e *unitEvent) bool {
	return st.startTimeout.Text != "" && e.restatesExit()
}

// A latestExit is the exit that systemd may have more to say about.
type latestExit struct {
	stream        *stream
	host, program string
}

// add takes the next line of systemd. If "Failed to start" comes with the exit, systemd was still waiting for the
// process to say that it is ready. The same line after "Start request repeated too quickly" says nothing of any process.
func (x *latestExit) add(host string, e *unitEvent) {
	if x.stream == nil || host != x.host {
		return
	}
	mayBeSameUnit := e.program == "" || e.program == x.program
	if mayBeSameUnit && e.restatesExit() {
		return
	}
	if mayBeSameUnit && e.failedToStart() {
		for _, run := range x.stream.process() {
			run.neverReady = true
		}
	}
	*x = latestExit{}
}

// addExit ends the runs of the process that has exited.
func addExit(st *stream, e *unitEvent) {
	rec := klog.Record{Time: e.time, Pos: e.pos}
	if st.owner(0) == nil {
		st.pass(&rec) // The process has logged nothing.
	}
	// The log may show the process only from after it was told to stop.
	if st.stopping {
		st.owner(0).Ending = Shutdown
	}
	for _, run := range st.runs {
		run.beforeExit = true
	}
	runs, explained := st.process(), false
	// The exit of a process of several components is its supervisor's, if the log shows one.
	main := runs[len(runs)-1]
	st.exiting, st.exitAt = true, latest(main.End, e.time)
	for _, run := range runs {
		if run.supervises {
			main = run
		}
		if run.failure != nil {
			run.failure.confirm(&match{rec: rec, marker: &exitMarker})
			explained = true
		}
		if e.clean() {
			run.Ending, run.lastWords = Shutdown, nil
		}
	}
	main.logged = main.logged || st.hadRun
	if !explained {
		main.exit = badExit(st, e)
	}
	st.spawnError, st.startTimeout = Evidence{}, Evidence{}
}

// badExit returns the exit that a line tells of, with what systemd has said just before, or nil if it was in order.
func badExit(st *stream, e *unitEvent) *unitExit {
	exit := &unitExit{Evidence: e.evidence(), ofSupervisor: isSupervisor(programOf(st.name))}
	switch {
	case st.startTimeout.Text != "":
		exit.Evidence, exit.timedOut = st.startTimeout, true // However it took systemd's signal, its start has failed.
	case e.clean():
		return nil
	case e.beforeProgram() && st.spawnError.Text != "":
		exit.Text, exit.Pos, exit.beforeProgram = st.spawnError.Text, st.spawnError.Pos, true
	default:
		exit.killed, exit.beforeProgram = e.killed(), e.beforeProgram()
	}
	return exit
}

// exitFailure returns the failure of a run that has exited badly without a fatal record, or nil if it was told to stop.
func exitFailure(run *runState) *pendingFailure {
	exit, at := run.exit, latest(run.End, run.exit.Time) // systemd's times may lack their fractions.
	if exit.stopTimedOut && run.Ending == Shutdown && run.row().drainsSlowly {
		return nil
	}
	if exit.killed {
		failure := Failure{Class: Killed, Text: exit.Text, Pos: exit.Pos}
		return &pendingFailure{Failure: failure, row: classRowOf(Killed), time: at, undated: exit.Time.IsZero()}
	}
	if exit.timedOut {
		return timeoutFailure(run, at)
	}
	if f := failureInWords(run); f != nil {
		f.time, f.undated = at, f.undated && exit.Time.IsZero()
		return f
	}
	if run.Ending == Shutdown {
		return nil // Some programs, such as old releases of k3s, exit 1 whenever they are stopped.
	}
	// Now that the exit is known, an error just before it is the likely reason.
	m, text := &match{rec: klog.Record{Pos: exit.Pos}, marker: &exitMarker}, exit.Text
	if exit.beforeProgram && !run.marked {
		m.marker = &startMarker
	}
	if !exit.Time.IsZero() {
		m.rec.Time = at
	}
	if site := run.errors.best(at, maxRestatement, func(site *suspect) bool { return site.severe }); site != nil {
		m.rec.Pos, text = site.Pos, site.said
	}
	return newFailure(run, m, text)
}

// timeoutFailure returns the failure of a run whose start systemd gave up on. Only an error that it kept repeating can be
// the cause, since every start logs a few that it gets past.
func timeoutFailure(run *runState, at time.Time) *pendingFailure {
	f := &pendingFailure{Failure: Failure{Text: run.exit.Text, Pos: run.exit.Pos}, row: &unclassified, time: at, role: startMarker.role}
	if site := run.errors.best(at, retryGap, func(site *suspect) bool { return site.persistent() }); site != nil {
		f.Cause, f.row = site.Evidence, classRowOf(site.class)
		f.Class = f.row.class
	}
	return f
}
