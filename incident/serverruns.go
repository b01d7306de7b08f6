package incident

import (
	"cmp"
	"slices"
	"time"

	"github.com/klogparse/klogparse/internal/group"
	"github.com/klogparse/klogparse/phases"
)

// This file follows each API server, and each member of etcd, through its runs, whichever logs they are in.

// A serverRun is one run of a component, and the log that has it.
type serverRun struct {
	*Run
	log *LogInfo
}

// A server is the key of the runs that follow each other in one place. The kubelet keeps each in a log of its own.
type server struct {
	container container
	stream    string
}

func (r serverRun) server() server {
	if r.log.Pod != "" {
		return server{container: containerOf(r.log)}
	}
	return server{containerOf(r.log), r.Stream}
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

// runsByServer returns the runs of each server that is the component, in order of time.
func runsByServer(logs []*logView, component phases.Component) [][]serverRun {
	var all []serverRun
	for _, log := range logs {
		all = append(all, log.serverRuns...)
	}
	all = slices.DeleteFunc(all, func(r serverRun) bool { return r.Component != component || r.End.IsZero() })
	slices.SortStableFunc(all, func(a, b serverRun) int { return a.firstSeen().Compare(b.firstSeen()) })
	return group.By(all, serverRun.server)
}
