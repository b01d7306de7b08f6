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

// This file finds the silent stops of a container that has a log for each run, as under the kubelet.

// countStopsAcrossLogs counts the silent stops of the containers that have a log for each run, which no single log can tell.
func countStopsAcrossLogs(r *Report) {
	for latest, runs := range runsAcrossLogs(r) {
		f := &r.Findings[latest]
		stops := countSilentStops(runs, sharedProcesses{})
		if restarts, _ := restartCount(f.Log); endsUnseenSeries(runs, restarts) {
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

// runsAcrossLogs returns the series of runs in which to count silent stops, for the containers that have a log for each
// run. The runs are in order of time, and the key is the index of the program in the log of the last.
func runsAcrossLogs(r *Report) map[int][]Run {
	found, logs := map[int][]Run{}, logsByName(r)
	for _, programs := range programsByContainer(r, logs) {
		if r.Findings[programs[0]].Program.Last.Component != phases.APIServer {
			found[programs[len(programs)-1]] = seriesOf(r, programs)
			continue
		}
		// Each stop of an API server counts by itself, so it is told where the next run starts.
		for n := 1; n < len(programs); n++ {
			before, next := &r.Findings[programs[n-1]], &r.Findings[programs[n]]
			if showsRestart(before, next, logs[next.Log].Start) {
				found[programs[n]] = []Run{before.Program.Last, next.Program.Last}
			}
		}
	}
	return found
}

// seriesOf returns the runs of some programs, which it takes as indexes of findings. A series is judged by its starts.
func seriesOf(r *Report, programs []int) []Run {
	var runs []Run
	for _, i := range programs {
		run := r.Findings[i].Program.Last
		if run.Start.IsZero() && len(runs) > 0 {
			runs = runs[:len(runs)-1] // A log that has no start may be the rest of the one before it, after a rotation.
		}
		runs = append(runs, run)
	}
	return runs
}

// showsRestart reports whether the next log of a program is surely of another run, and not the rest of the same one.
// nextStart is the first time in that log.
func showsRestart(before, next *Finding, nextStart time.Time) bool {
	if !next.Program.Last.Start.IsZero() {
		return true
	}
	if !nextStart.After(before.End) {
		return false // The two overlap, so one log was saved twice.
	}
	if _, isNamedPrevious := cutRunWord(before.Log); isNamedPrevious {
		return true
	}
	earlier, isCounted := restartCount(before.Log)
	later, _ := restartCount(next.Log)
	return isCounted && later > earlier
}

// restartCount returns the count that the kubelet names a log after, as in kube-scheduler/4.log, or else 0 and false.
func restartCount(logName string) (int, bool) {
	restarts, err := strconv.Atoi(strings.TrimSuffix(filepath.Base(logName), ".log"))
	if err != nil {
		return 0, false
	}
	return restarts, true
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
