package phases

import (
	"slices"
	"strings"
	"time"
)

// result returns the run as it stands, as one of component c, or false if it shows too little to be one.
func result(run *runState, c Component) (Run, bool) {
	failure := run.failure
	if failure == nil {
		failure = impliedFailure(run)
	}
	if !isRun(run, c, failure) {
		return Run{}, false
	}
	r, row := run.Run, rowOf(c)
	r.Component, r.Outcome, r.Serving = c, outcome(run, row), run.reached[serving].Time
	if failure != nil {
		addFailure(&r, run, failure)
	}
	if r.Outcome == Booted {
		r.Ready, r.ReadyEvidence = run.readiness.at.Time, run.readiness.at
	} else if run.readiness.booted {
		r.Installs = nil // They came after what only seemed to be the end of the boot.
	}
	r.Waiting = waiting(run, &r)
	r.Phases = layPhases(run, row, &r)
	if r.Outcome == Failed {
		r.Failure.Phase = unfinishedPhase(r.Phases)
	}
	return r, true
}

// isRun reports whether the log has enough of a process to speak of a run.
func isRun(run *runState, c Component, failure *pendingFailure) bool {
	switch {
	case failure != nil && c == "" && endsCommand(run, failure):
		return false
	case failure != nil:
		// Plain text alone may be a shell session, which ends in errors too.
		return run.logged || c != "" || supervisorFailed(run)
	case stuck(run) != nil:
		return true
	case !run.marked:
		// A process that has logged no marker is the next run of its stream, once it has outlasted a helper.
		return run.restarted && !run.young(run.End)
	case c != "" || run.readiness.booted:
		return true
	}
	return run.Version != "" || run.has(serving) || run.has(watching)
}

// supervisorFailed reports whether a program such as k3s has failed, though no logger has a record of it. An exit status
// does not show that, since old releases of k3s exit 1 whenever they are stopped, and old releases of systemd do not name
// the unit that they stop. But systemd schedules no restart after a stop, and a last line with "Error: " gives a reason.
func supervisorFailed(run *runState) bool {
	exit := run.exit
	if exit == nil || !exit.ofSupervisor {
		return false
	}
	failedToStart := run.neverReady || exit.beforeProgram || exit.timedOut
	saidWhy := run.lastWords != nil && run.lastWords.has(labelled) && run.Ending != Shutdown
	return failedToStart || saidWhy || exit.killed || run.Restarts > 0
}

// endsCommand reports whether a failure reads as the error of kubectl or helm, which have no boot:
//
//	W0224 17:14:07.219758  293805 warnings.go:70] batch/v1beta1 CronJob is deprecated in v1.21+
//	Error: INSTALLATION FAILED: timed out waiting for the condition
func endsCommand(run *runState, failure *pendingFailure) bool {
	if run.marked || run.restarted {
		return false
	}
	if hasAnyPrefix(failure.Text, kubectlErrors) {
		return true // It has logged records of its own, as must-gather does.
	}
	if !run.mayBeCommand {
		return false
	}
	// They label their errors, so a bare one or a panic is a program's, whatever came before it.
	return failure.role&labelled != 0 || strings.HasPrefix(failure.Text, "Unable to connect to the server: ")
}

// addFailure writes a failure into the result of its run, as a failed boot or as a crash.
func addFailure(r *Run, run *runState, f *pendingFailure) {
	failure := f.Failure
	r.Failure, r.End = &failure, f.time
	// systemd's line about an exit, or the error that explains it, can come before the run's first marker.
	if failure.Pos.Offset >= r.Pos.Offset {
		r.EndPos = failure.Pos
	}
	if r.Outcome == "" && !run.filtered && run.bootShown() && !run.has(serving) {
		r.Outcome = Incomplete // Whatever would have ended this program's boot, it did not get as far as serving.
	}
	if f.endedBoot(run, r.Outcome) {
		r.Outcome, r.Ending = Failed, ""
	} else {
		r.Ending = Crash
	}
}

// waiting returns what stood between the run and its readiness.
func waiting(run *runState, r *Run) Waiting {
	if !r.Ready.IsZero() || run.filtered {
		return Waiting{}
	}
	w := run.Waiting
	if len(w.Caches) == 0 {
		w.Caches = nil
	}
	w.Etcd = run.dials.best().Evidence
	hung := r.Outcome == Incomplete || r.Outcome == "" && stuck(run) != nil
	killed := r.Outcome == Failed && r.Failure.Class == Killed
	if !hung && !killed {
		return w
	}
	if site := waitingFor(run); site != nil {
		w.Error, w.Count, w.Class = site.Evidence, site.count, site.class
	}
	return w
}

// layPhases lays the milestones of a run end to end.
func layPhases(run *runState, row *componentRow, r *Run) []Phase {
	var phases []Phase
	at, next := r.Start, 0
	for i, phase := range row.phases {
		if !finished(run, phase, r) {
			continue
		}
		next = i + 1
		end := run.evidence(phase.end)
		// If the log begins with this marker, it shows nothing of the phase before.
		first := end.Pos == r.Pos && end.Time.Equal(at)
		if at.IsZero() || first {
			at = end.Time
			continue
		}
		phases = slices.Grow(phases, len(row.phases)-i)
		phases = append(phases, Phase{Name: phase.name, Start: at, End: latest(at, end.Time), Evidence: *end})
		at = latest(at, end.Time)
	}
	if name := phaseUnderWay(run, row, next, r); name != "" && !at.IsZero() {
		phases = append(phases, Phase{Name: name, Start: at, End: latest(at, r.End), Unfinished: true})
	}
	return phases
}

// phaseUnderWay returns the name of the phase that the run has not finished, or "". The rows before next are behind it.
func phaseUnderWay(run *runState, row *componentRow, next int, r *Run) string {
	if !r.Ready.IsZero() || run.filtered {
		return ""
	}
	if r.Outcome == Booted && bootedUnelected(run, row) {
		return ""
	}
	if r.Outcome == "" && row.name == "" {
		return "" // For all that the log shows, it has been at work ever since.
	}
	// A phase that need not happen is under way if it has begun. Otherwise the next one that must happen is.
	rest := row.phases[next:]
	for _, phase := range slices.Backward(rest) {
		if phase.after != noMilestone && run.has(phase.after) {
			return phase.name
		}
	}
	// A component that has a lease is taken to stand for election, until it comes up without one.
	elected := row.lease != "" && !run.readiness.booted
	for _, phase := range rest {
		if phase.after == noMilestone || elected {
			return phase.name
		}
	}
	return ""
}

// finished reports whether the log shows the end of a phase.
func finished(run *runState, phase phaseRow, r *Run) bool {
	switch {
	case run.evidence(phase.end).Time.IsZero():
		return false
	case phase.after != noMilestone && !run.has(phase.after):
		return false
	case phase.end == ready:
		return !r.Ready.IsZero() && !run.standalone // A standalone kubelet has no node to register.
	case phase.end == synced:
		return len(r.Waiting.Caches) == 0
	}
	return true
}

// unfinishedPhase returns the name of the phase that is under way, or "".
func unfinishedPhase(phases []Phase) string {
	if n := len(phases); n > 0 && phases[n-1].Unfinished {
		return phases[n-1].Name
	}
	return ""
}

// latest returns the later of two times. Those of a log can step back a little.
func latest(a, b time.Time) time.Time {
	if b.After(a) {
		return b
	}
	return a
}

// detach gives a result lists of its own, since its run goes on.
func detach(r *Run) {
	r.Installs = slices.Clone(r.Installs)
	for i := range r.Installs {
		r.Installs[i].IPs = slices.Clone(r.Installs[i].IPs)
	}
	r.Waiting.Caches, r.Waiting.Checks = slices.Clone(r.Waiting.Caches), slices.Clone(r.Waiting.Checks)
}
