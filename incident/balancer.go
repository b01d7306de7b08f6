package incident

import (
	"cmp"
	"slices"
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
	return c.Kind == health.APIServerUnreachable && containsAny(c.Reason, droppedWords)
}

// takeDropsForRefusals makes refusals of the dropped connections for most of whose time an API server was away.
func takeDropsForRefusals(signals timeline, servers [][]serverRun) {
	var absences []timeRange
	for _, s := range withSign(signals, serverLoops) {
		absences = append(absences, s.span)
	}
	for _, runs := range servers {
		absences = append(absences, absencesOf(runs)...)
	}
	away := unite(absences)
	for _, s := range signals {
		if s.wasDropped && away.coversMostOf(s.span) {
			s.sign = refused
		}
	}
}

// absencesOf returns the times at which the server that had some runs was not there, with a margin for the clocks.
// One that is killed logs nothing, so only its next start tells.
func absencesOf(runs []serverRun) []timeRange {
	const (
		// longestBackoff is how long a kubelet may wait before it restarts a container.
		longestBackoff = 5 * time.Minute
		// usualRestart is assumed where the run before is not in the input.
		usualRestart = time.Minute
		forGood      = 10 * 365 * 24 * time.Hour
	)
	var away []timeRange
	for i, r := range runs {
		if r.Start.IsZero() {
			continue
		}
		from := r.Start.Add(-usualRestart)
		if i > 0 {
			from = later(runs[i-1].End, r.Start.Add(-longestBackoff))
		}
		away = append(away, timeRange{from, cmp.Or(r.Serving, r.End)})
	}
	if last := runs[len(runs)-1]; last.hasStopped() {
		away = append(away, timeRange{last.End, last.End.Add(forGood)})
	}
	for i := range away {
		away[i] = timeRange{away[i].start.Add(-clockSkew), away[i].end.Add(clockSkew)}
	}
	return away
}

// refusesBesideServers asks for refusals that no API server of the input can be the reason for. Each took connections
// before them, and still logs near their end.
func refusesBesideServers(e *episode) bool {
	from, to := e.span.start.Add(-clockSkew), later(e.span.start.Add(clockSkew), e.span.end.Add(-aftermath))
	servesThrough := func(r serverRun) bool {
		served, ok := r.serving()
		return ok && served.start.Before(from) && served.end.After(to)
	}
	for _, runs := range e.servers {
		if !slices.ContainsFunc(runs, servesThrough) {
			return false
		}
	}
	return len(e.servers) > 0 && len(e.support) == 0 && refusesClients(e)
}
