package incident

import (
	"slices"
	"time"
)

// A reach is what an incident can have caused so far.
type reach struct {
	effects  []sign
	explains []blame
	// end is when its cause last showed.
	end time.Time
}

func (r *reach) takes(s *signal) bool {
	if !s.is(r.effects...) || !slices.Contains(r.explains, s.blame) {
		return false
	}
	if !s.span.start.After(r.end.Add(clockSkew)) {
		return true
	}
	// An error that is new and that no table knows is more likely what a restart has brought in.
	if s.is(clientFails) && s.blame == noBlame && s.condition.Reason != "" {
		return false
	}
	if s.wasAnswered {
		return false // The server is back, and has a fault of its own.
	}
	// The servers recover at once, so a fault of theirs after the end is a new one. Only their clients lag behind.
	// So does an API server in its boot, which gives up some seconds after its last dial.
	return s.is(clientFails, leaseLost, programStops, namespaceStuck, refused, apiServerExit)
}

// follow widens r by the chains that go on from the effect s.
func (r *reach) follow(s *signal) {
	if s.weak || !s.is(apiServerExit, etcdDialFailed, refused, etcdTimeout, etcdLongWait) {
		return // the other effects end their chain
	}
	for i := range chains {
		if next := &chains[i]; s.is(next.proof...) {
			r.effects = union(r.effects, next.proof, next.effects)
			r.explains = union(r.explains, next.explains)
			r.end = later(r.end, s.span.end)
		}
	}
}
