package incident

import (
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/klogparse/klogparse/internal/group"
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

// countStopsAcrossLogs counts the silent stops of the containers that have a log for each run, which no single log can tell.
func countStopsAcrossLogs(r *Report) {
	for latest, runs := range runsAcrossLogs(r) {
		f := &r.Findings[latest]
		stops := countSilentStops(runs, sharedProcesses{})
		if endsUnseenSeries(runs, restartsBefore(f.Log)) {
			stops = 1 // Nothing shows how the runs before it ended.
		}
		if stops > 0 {
			f.Program.SilentStops, f.Level = stops, graver(f.Level, LevelWarn)
		}
	}
}

// endsUnseenSeries reports whether a container has been restarted several times, and the one earlier run whose log the
// kubelet has kept stopped silently soon after its start.
func endsUnseenSeries(runs []Run, restarts int) bool {
	const keptByKubelet = 2
	if len(runs) != keptByKubelet || restarts < fewTimes {
		return false
	}
	before, last := &runs[0], &runs[1]
	if !stopsSilently(before, sharedProcesses{}) || runsBeside(before, last) {
		return false
	}
	return !before.Start.IsZero() && last.Start.Sub(before.Start) <= maxLoopPeriod
}

// restartsBefore returns the restart count that the kubelet names a log after, as in kube-scheduler/4.log, or else 0.
func restartsBefore(logName string) int {
	restarts, err := strconv.Atoi(strings.TrimSuffix(filepath.Base(logName), ".log"))
	if err != nil {
		return 0
	}
	return restarts
}

// runsAcrossLogs returns the series of runs in which to count silent stops, for the containers that have a log for each
// run. The runs are in order of time, and the key is the index of the program in the log of the last.
func runsAcrossLogs(r *Report) map[int][]Run {
	found, logs := map[int][]Run{}, logsByName(r)
	for _, programs := range programsByContainer(r, logs) {
		var runs []Run
		var before *Finding
		for _, i := range programs {
			f := &r.Findings[i]
			isAPIServer := f.Program.Last.Component == phases.APIServer
			isRest := before != nil && mayBeRestOf(before, f, logs[f.Log].Start)
			if isRest {
				runs = runs[:len(runs)-1]
			}
			runs, before = append(runs, f.Program.Last), f
			// Each stop of an API server counts by itself, so it is told where the next run starts.
			if isAPIServer && !isRest {
				found[i] = slices.Clone(runs[max(0, len(runs)-2):])
			}
		}
		if runs[0].Component != phases.APIServer {
			found[programs[len(programs)-1]] = runs
		}
	}
	return found
}

// mayBeRestOf reports whether the log of a program may go on with the run in the log before it, as after a rotation.
// nextStart is the first time in that later log.
func mayBeRestOf(before, next *Finding, nextStart time.Time) bool {
	if !next.Program.Last.Start.IsZero() {
		return false
	}
	if next.Program.Last.Component != phases.APIServer {
		return true // The stops of the others count only in a series, and that is judged by their starts.
	}
	if !nextStart.After(before.End) {
		return true // The two overlap, so one log was saved twice.
	}
	_, isNamedPrevious := cutRunWord(before.Log)
	hasHigherCount := restartsBefore(next.Log) > restartsBefore(before.Log) && hasRestartCount(before.Log)
	return !isNamedPrevious && !hasHigherCount
}

// hasRestartCount reports whether a log is named as the kubelet names them.
func hasRestartCount(logName string) bool {
	return filepath.Base(logName) == strconv.Itoa(restartsBefore(logName))+".log"
}

// programsByContainer returns the indexes of the control plane's programs that have one run in their log, if their
// container has other such logs. Those of each container are in order of time.
func programsByContainer(r *Report, logs map[string]*LogInfo) [][]int {
	programsInLog := map[string]int{}
	for i := range r.Findings {
		if f := &r.Findings[i]; f.Program != nil {
			programsInLog[f.Log]++
		}
	}
	var programs []int
	for i := range r.Findings {
		f := &r.Findings[i]
		if f.Program == nil || f.Count != 1 {
			continue
		}
		if logs[f.Log].Pod == "" && programsInLog[f.Log] > 1 {
			continue // In a log such as that of k3s, the failure of another component may be what has stopped it.
		}
		if component := f.Program.Last.Component; component == phases.APIServer || slices.Contains(steadyComponents, component) {
			programs = append(programs, i)
		}
	}
	slices.SortStableFunc(programs, func(a, b int) int { return r.Findings[a].End.Compare(r.Findings[b].End) })

	type key struct {
		capturedContainer
		component phases.Component
	}
	all := group.By(programs, func(i int) key {
		f := &r.Findings[i]
		return key{capturedContainerOf(logs[f.Log]), f.Program.Last.Component}
	})
	return slices.DeleteFunc(all, func(same []int) bool { return len(same) == 1 })
}
