package incident

import (
	"slices"
	"strings"
	"time"

	"github.com/klogparse/klogparse/health"
)

// This file is about the clients of a load balancer. It keeps its port open when the API servers behind it are gone, and
// it can be gone itself while they run, so a client's error alone does not tell which of the two happened.

// droppedWords are in the reason of a connection that was taken and then closed:
//
//	Get "https://192.0.2.10:6443/api/v1/nodes": EOF
var droppedWords = []string{"EOF", "connection reset by peer"}

func isDropped(c *health.Condition) bool {
	return c.Kind == health.APIServerUnreachable &&
		slices.ContainsFunc(droppedWords, func(word string) bool { return strings.Contains(c.Reason, word) })
}

// takeDropsForRefusals makes refusals of the connections that were dropped while an API server was away.
func takeDropsForRefusals(signals timeline, logs []*logView) {
	away := unite(absences(signals, logs))
	for _, s := range signals {
		if s.wasDropped && away.overlaps(timeRange{s.span.start.Add(-clockSkew), s.span.end.Add(clockSkew)}) {
			s.sign = refused
		}
	}
}

// absences returns the times at which some API server did not run, as far as the logs show them.
func absences(signals timeline, logs []*logView) []timeRange {
	var away []timeRange
	for _, s := range withSign(signals, apiServerExit, apiServerShutdown, serverLoops) {
		away = append(away, s.span)
	}
	// One that is killed logs nothing, so only its next start tells. A kubelet waits at most this long to restart it.
	const longestBackoff = 5 * time.Minute
	for _, log := range logs {
		var lastRecord time.Time
		for _, run := range log.serverRuns {
			if run.showsStart && lastRecord.Before(run.start) {
				away = append(away, timeRange{later(lastRecord, run.start.Add(-longestBackoff)), run.start})
			}
			lastRecord = run.end
		}
	}
	return away
}

const hintStillRunning = "check what else is at that address: a load balancer, a virtual IP, or an API server whose log is not here"

// serversRanThrough reports whether the input has the logs of API servers, and each shows one that had started before
// the refusals and still logged well into them.
func (e *episode) serversRanThrough() bool {
	from, to := e.span.start.Add(-clockSkew), e.span.start.Add(max(clockSkew, e.lasts()/2))
	covers := func(run serverRun) bool { return run.start.Before(from) && run.end.After(to) }
	anyRan := false
	for _, log := range e.logs {
		switch {
		case !log.has(apiServerLog), log.info.Previous:
		case slices.ContainsFunc(log.serverRuns, covers):
			anyRan = true
		default:
			return false
		}
	}
	return anyRan
}
