package phases

import (
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/klogparse/klogparse/klog"
)

// This file reads one line of systemd. What the line means for the runs is in systemd.go.

// A unitEvent is a line of systemd about a service. What the line does not state is empty.
type unitEvent struct {
	time    time.Time
	pos     klog.Position
	message string
	// program is the unit's name as a syslog tag would have it: snap.kubelet.daemon.service gives kubelet.daemon.
	program string
	// code is exited, killed or dumped, and status the number of the exit status or the signal.
	code, status string
	// result is why the unit failed, such as oom-kill.
	result   string
	restarts int
}

// readUnitEvent returns false for a line that names no service.
func readUnitEvent(rec *klog.Record) (unitEvent, bool) {
	e := unitEvent{time: rec.Time, pos: rec.Pos, message: rec.Message()}
	isService := false
	for a := range rec.Attrs() {
		switch a.Key {
		case "unit":
			e.program, isService = strings.CutSuffix(strings.TrimPrefix(a.Value, "snap."), ".service")
		case "code":
			e.code = a.Value
		case "status":
			e.status, _, _ = strings.Cut(a.Value, "/")
		case "result":
			e.result = a.Value
		case "restarts":
			e.restarts, _ = strconv.Atoi(a.Value) // Zero stands for unknown.
		}
	}
	return e, isService
}

// endsRun reports whether the line ends the unit's process, or the attempt to start one.
func (e *unitEvent) endsRun() bool { return e.exited() || e.helperHung() }

// exited reports whether the line tells of the exit of the unit's own process, and not of a helper such as ExecStartPre.
func (e *unitEvent) exited() bool { return strings.Contains(e.message, "ain process exited") }

// helperHung reports whether systemd gave up on a command that has to run before the program:
//
//	kubelet.service: Start-pre operation timed out. Terminating.
func (e *unitEvent) helperHung() bool {
	return strings.Contains(e.message, "tart-pre operation timed out")
}

// startTimedOut reports whether systemd has stopped waiting for the program to say that it is ready:
//
//	k3s.service: start operation timed out. Terminating.
func (e *unitEvent) startTimedOut() bool {
	return strings.Contains(e.message, "tart operation timed out")
}

// notSpawned reports whether the line says why systemd could not run a command of the unit:
//
//	kubelet.service: Failed at step EXEC spawning /usr/bin/kubelet: No such file or directory
func (e *unitEvent) notSpawned() bool { return strings.Contains(e.message, "Failed at step ") }

// restatesExit reports whether the line is one that follows every bad exit, as "Failed with result 'exit-code'" does.
func (e *unitEvent) restatesExit() bool {
	return e.result != "" || strings.Contains(e.message, "entered failed state")
}

// failedToStart reports whether the line says that a unit did not come up. It may name the unit only by its description:
//
//	Failed to start Lightweight Kubernetes.
func (e *unitEvent) failedToStart() bool { return strings.HasPrefix(e.message, "Failed to start ") }

// beforeProgram reports whether the program has not run at all.
func (e *unitEvent) beforeProgram() bool { return e.helperHung() || e.hasSystemdStatus() }

// hasSystemdStatus reports whether the exit status is one of systemd's own, such as 203/EXEC.
func (e *unitEvent) hasSystemdStatus() bool {
	status, _ := strconv.Atoi(e.status) // Zero stands for unknown.
	return status >= 200 && status <= 245
}

// clean reports whether the exit was one in order. A shell turns SIGTERM into status 143.
func (e *unitEvent) clean() bool {
	if e.code == "exited" {
		return e.status == "0" || e.status == "143"
	}
	return slices.Contains([]string{"1", "2", "15"}, e.status) // SIGHUP, SIGINT and SIGTERM
}

// killed reports whether a signal ended the process. A shell turns SIGKILL into status 137.
func (e *unitEvent) killed() bool {
	return e.code == "killed" || e.code == "dumped" || e.status == "137"
}

// explainsKill reports whether the line says why a signal was sent. Other results only repeat that the process has ended.
//
//	kubelet.service: Failed with result 'oom-kill'.
func (e *unitEvent) explainsKill() bool {
	return e.result == "oom-kill" || e.result == "watchdog" || e.ranOutOfTime()
}

// ranOutOfTime reports whether the line says that the unit took too long to start or to stop.
func (e *unitEvent) ranOutOfTime() bool { return e.result == "timeout" }

// stopping reports whether the line says that the unit has been told to stop.
func (e *unitEvent) stopping() bool { return strings.HasPrefix(e.message, "Stopping ") }

// stopped reports whether the line says that the unit is being stopped, or has ended well.
func (e *unitEvent) stopped() bool {
	return e.stopping() || containsAny(e.message, []string{": Succeeded.", ": Deactivated successfully."})
}

// restarting reports whether the line announces the unit's next process. Up to systemd 235 it has no counter.
func (e *unitEvent) restarting() bool {
	return e.restarts > 0 || containsAny(e.message, []string{"scheduling restart", "Starting ", "Started "})
}

func (e *unitEvent) evidence() Evidence {
	return Evidence{Time: e.time, Text: keep(e.message), Pos: e.pos}
}
