package incident

import (
	"slices"
	"time"

	"github.com/klogparse/klogparse/health"
)

// A client logs each attempt that is refused, and nothing when it gets through again. On a quiet cluster its log then ends
// in those errors, and only the server's own log shows that they are over.

// endWaitsAtBoots takes Ongoing off the conditions of a kind that stopped as the last of their servers came back.
// It takes the runs of each server, and the end of all the logs.
func endWaitsAtBoots(findings []Finding, kind health.Kind, servers [][]serverRun, inputEnd time.Time) {
	const leastQuiet = 10 * time.Second
	back := allBackAt(servers)
	if back.IsZero() {
		return
	}
	for i := range findings {
		f := &findings[i]
		if f.Condition == nil || f.Condition.Kind != kind || !f.Condition.Ongoing {
			continue
		}
		stoppedWithBoot := f.Start.Before(back) && back.Sub(f.End) < aftermath && f.End.Sub(back) < clockSkew
		if stoppedWithBoot && inputEnd.Sub(f.End) >= leastQuiet {
			f.Condition = new(*f.Condition) // The summary has it too, and must not change.
			f.Condition.Ongoing = false
		}
	}
}

// allBackAt returns when the last of some servers became ready, or the zero time if one of them is not at work in the end.
func allBackAt(servers [][]serverRun) (back time.Time) {
	isAway := func(runs []serverRun) bool {
		last := runs[len(runs)-1]
		return last.Ready.IsZero() || last.hasStopped()
	}
	if slices.ContainsFunc(servers, isAway) {
		return time.Time{}
	}
	for _, runs := range servers {
		back = later(back, runs[len(runs)-1].Ready)
	}
	return back
}
