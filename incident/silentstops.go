package incident

import (
	"slices"
	"time"

	"github.com/klogparse/klogparse/phases"
)

// This file is about runs that are followed by another, and have logged neither a failure nor a shutdown. That is all
// that a log shows of a kill, be it for want of memory or after a failed liveness probe.

// A process is what the runs of the components in one k3s or MicroK8s have in common.
type process struct {
	stream string
	pid    int
}

func processOf(r *Run) process { return process{r.Stream, r.PID} }

// sharedProcesses says what has happened in the processes that may hold several runs.
type sharedProcesses struct {
	// failed are those in which some run has failed. That ends the other runs in them too.
	failed map[process]bool
	// servers are those that hold an API server, whose stop then stands for that of the others.
	servers map[process]bool
}

func sharedProcessesOf(runs []Run) sharedProcesses {
	shared := sharedProcesses{failed: map[process]bool{}, servers: map[process]bool{}}
	for i := range runs {
		r := &runs[i]
		if r.PID <= 1 {
			continue // Pid 1 is no sign of a shared process, as every container has it.
		}
		if r.Failure != nil {
			shared.failed[processOf(r)] = true
		}
		if r.Component == phases.APIServer {
			shared.servers[processOf(r)] = true
		}
	}
	return shared
}

// steadyComponents are the others that nothing restarts again and again in a healthy cluster.
// A kubelet is not among them, since the tools that set a node up do that to it.
var steadyComponents = []phases.Component{phases.ControllerManager, phases.Scheduler, phases.EtcdServer}

// countSilentStops takes all the runs of one program, and returns how many count as having stopped with no reason given.
func countSilentStops(runs []Run, shared sharedProcesses) int {
	stops, inARow, mostInARow := 0, 0, 0
	for i := range len(runs) - 1 {
		r := &runs[i]
		comesMuchLater := i > 0 && apart(&runs[i-1], r)
		if r.Ending == phases.Shutdown || comesMuchLater {
			inARow = 0 // The series is broken.
		}
		if !stopsSilently(r, shared) || runsBeside(r, &runs[i+1]) {
			continue
		}
		stops += 1 + r.Repeats
		inARow += 1 + r.Repeats
		mostInARow = max(mostInARow, inARow)
	}
	// An API server always logs an orderly stop. The others can stop in order and say nothing, so it takes a series.
	if runs[0].Component != phases.APIServer && mostInARow < fewTimes {
		return 0
	}
	return stops
}

// runsBeside reports whether the next run of a file began before r ended. The file then most likely has the logs of
// several replicas one after the other, or the same log twice, and the end of r is no stop. A clock that was set back
// between two runs looks the same, and hides their stop.
func runsBeside(r, next *Run) bool {
	return !next.Start.IsZero() && r.End.Sub(next.Start) > time.Second
}

// stopsSilently reports whether the log gives no reason for the end of a run that is over.
func stopsSilently(r *Run, shared sharedProcesses) bool {
	if r.Failure != nil || r.Ending != "" || shared.failed[processOf(r)] {
		return false
	}
	if r.Component == phases.APIServer {
		return true
	}
	return slices.Contains(steadyComponents, r.Component) && !shared.servers[processOf(r)]
}
