package incident

import (
	"time"

	"github.com/klogparse/klogparse/health"
)

// A client logs each attempt that is refused, and nothing when it gets through again. On a quiet cluster its log then ends
// in those errors, and only the server's own log shows that they are over.

// endWaitsAtBoots takes Ongoing off the conditions of a kind that came and went with the last restart of their servers.
// It takes the runs of each server, and the end of all the logs.
func endWaitsAtBoots(findings []Finding, kind health.Kind, servers [][]serverRun, inputEnd time.Time) {
	const leastQuiet = 10 * time.Second
	away, isBack := lastAbsence(servers)
	if !isBack {
		return
	}
	for i := range findings {
		f := &findings[i]
		if f.Condition == nil || f.Condition.Kind != kind || !f.Condition.Ongoing {
			continue
		}
		// Errors that began earlier are about another server, whose log is missing.
		beganWithStop := away.start.Sub(f.Start) < aftermath && f.Start.Before(away.end)
		endedWithBoot := away.end.Sub(f.End) < aftermath && f.End.Sub(away.end) < clockSkew
		if beganWithStop && endedWithBoot && inputEnd.Sub(f.End) >= leastQuiet {
			f.Condition = new(*f.Condition) // The summary has it too, and must not change.
			f.Condition.Ongoing = false
		}
	}
}

// lastAbsence returns when the server that was the last to become ready was away. It reports false if one of
// the servers is not at work in the end.
func lastAbsence(servers [][]serverRun) (away timeRange, isBack bool) {
	for _, runs := range servers {
		last := runs[len(runs)-1]
		if last.Ready.IsZero() || last.hasStopped() {
			return timeRange{}, false
		}
		if !last.Ready.After(away.end) {
			continue
		}
		away = timeRange{last.firstSeen(), last.Ready}
		if len(runs) > 1 {
			away.start = runs[len(runs)-2].End
		}
	}
	return away, len(servers) > 0
}
