package incident

import (
	"cmp"
	"slices"
	"time"

	"github.com/klogparse/klogparse/health"
	"github.com/klogparse/klogparse/internal/group"
	"github.com/klogparse/klogparse/phases"
)

// This file is about the clients of a load balancer. It keeps its port open when the API servers behind it are gone, and
// it can be gone itself while they run, so a client's error alone does not tell which of the two happened.

// A serverRun is one run of an API server, and the log that has it.
type serverRun struct {
	*Run
	log *LogInfo
}

// A server is the key of the runs that follow each other in one place. The kubelet keeps each in a log of its own.
type server struct {
	container   container
	log, stream string
}

func (r serverRun) server() server {
	if r.log.Pod != "" {
		return server{container: containerOf(r.log)}
	}
	return server{log: r.log.Name, stream: r.Stream}
}

// firstSeen returns its start, or else that of a log which begins in the middle of it.
func (r serverRun) firstSeen() time.Time { return cmp.Or(r.Start, r.log.Start) }

func (r serverRun) hasStopped() bool { return r.Failure != nil || r.Ending == phases.Shutdown }

// serving returns the time in which it surely took connections, and false if there is none.
func (r serverRun) serving() (timeRange, bool) {
	const longestDrain = 3 * time.Minute // A server that stops closes its port first, and may go on logging, even to a bad end.
	served := timeRange{r.Serving, r.End}
	if r.Start.IsZero() {
		served.start = r.firstSeen()
	}
	if r.hasStopped() {
		served.end = r.End.Add(-longestDrain)
	}
	return served, !served.start.IsZero() && served.start.Before(served.end)
}

// runsByServer returns the runs of each API server, in order of time.
func runsByServer(logs []*logView) [][]serverRun {
	var all []serverRun
	for _, log := range logs {
		all = append(all, log.serverRuns...)
	}
	all = slices.DeleteFunc(all, func(r serverRun) bool { return r.End.IsZero() })
	slices.SortStableFunc(all, func(a, b serverRun) int { return a.firstSeen().Compare(b.firstSeen()) })
	return group.By(all, serverRun.server)
}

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
