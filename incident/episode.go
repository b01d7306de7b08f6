package incident

import (
	"cmp"
	"slices"
	"time"

	"github.com/klogparse/klogparse/internal/group"
)

const (
	// clockSkew is how much earlier than its cause an effect may seem to begin. The clocks of hosts differ, and a request
	// that was under way when the fault began is dated by its own start.
	clockSkew = 5 * time.Second
	// aftermath is how long after the last sign of a cause an effect may begin. A leader notices a fault at its next
	// renewal, and its successor waits for one lease to run out.
	aftermath = 20 * time.Second
	// supportLead is how long before the proof its support may begin. An API server stops some time before a client
	// next dials it.
	supportLead = 30 * time.Second
)

// An episode is the signals that one chain would make an incident of.
type episode struct {
	chain   *chain
	subject string
	// span is the time that the proof covers.
	span                    timeRange
	proof, support, effects []*signal
	// isStrong is set if some of the proof is not weak.
	isStrong bool
	// renewals is nil unless the cause is unknown.
	renewals *failedRenewals
	// scene is for a chain that must look beyond its own signals.
	*scene
}

// A scene is all that is known of the input.
type scene struct {
	// all is every signal of the report.
	all  timeline
	logs []*logView
	// servers has the runs of each API server.
	servers [][]serverRun
}

// findIncidents returns the incidents that the signals show, in the order of their starts.
func findIncidents(whole *scene, findings []Finding) []Incident {
	placeOnNodes(whole.logs)
	whole.all = withoutKillsOfOthers(whole)
	link(whole.all, whole.servers)
	whole.all.pack()
	incidents := []Incident{}
	for i := range chains {
		for _, e := range chains[i].episodes(whole) {
			if !e.gather() || !e.chain.holds(e) {
				continue
			}
			for _, s := range slices.Concat(e.proof, e.support, e.effects) {
				s.taken = true
			}
			incidents = append(incidents, e.incident(findings))
		}
	}
	slices.SortStableFunc(incidents, func(a, b Incident) int { return a.Start.Compare(b.Start) })
	return incidents
}

// episodes splits the proof of c that no incident has yet into episodes.
func (c *chain) episodes(whole *scene) []*episode {
	proof := slices.DeleteFunc(withSign(whole.all, c.proof...), func(s *signal) bool { return s.taken })
	var found []*episode
	for _, same := range group.By(proof, c.subjectOf) {
		var open *episode
		for _, s := range same {
			if open != nil && s.span.start.Sub(open.span.end) <= c.gap {
				open.add(s)
			} else if !s.routine {
				open = &episode{chain: c, subject: c.subjectOf(s), span: s.span, proof: []*signal{s}, isStrong: !s.weak, scene: whole}
				found = append(found, open)
			}
		}
	}
	if c.joinsSubjects {
		found = joinCoinciding(found)
	}
	// An episode whose subject is unknown may be another view of one that has a name, which must come first to take it.
	slices.SortStableFunc(found, func(a, b *episode) int { return cmp.Compare(min(len(b.subject), 1), min(len(a.subject), 1)) })
	return found
}

// joinCoinciding makes one of the episodes that begin and end together. OpenShift's own API server is behind a dozen
// APIServices, and an incident for each would fill the screen.
func joinCoinciding(episodes []*episode) []*episode {
	slices.SortStableFunc(episodes, func(a, b *episode) int { return a.span.start.Compare(b.span.start) })
	var joined []*episode
	// The episodes before the index recent began too early to coincide with the next.
	recent := 0
	for _, e := range episodes {
		for recent < len(joined) && e.span.start.Sub(joined[recent].span.start) > clockSkew {
			recent++
		}
		i := slices.IndexFunc(joined[recent:], e.endsWith)
		if i < 0 {
			joined = append(joined, e)
			continue
		}
		first := joined[recent+i]
		first.proof = append(first.proof, e.proof...)
		timeline(first.proof).sort()
		first.span.include(e.span.end)
	}
	return joined
}

// endsWith reports whether two episodes that each have a subject end at the same time.
func (e *episode) endsWith(other *episode) bool {
	return e.subject != "" && other.subject != "" && e.span.end.Sub(other.span.end).Abs() <= clockSkew
}

func (c *chain) subjectOf(s *signal) string {
	if c.bySubject {
		return cmp.Or(s.server, s.subject)
	}
	return ""
}

// add takes one more signal of the proof.
func (e *episode) add(s *signal) {
	// What came before the first strong signal may be the usual noise, so the episode is dated from here.
	if !s.weak && !e.isStrong && s.span.start.Sub(e.span.end) > clockSkew {
		e.span, e.proof = s.span, nil
	}
	e.proof = append(e.proof, s)
	switch {
	case !s.weak:
		e.isStrong = true
	case e.isStrong && e.chain.weakSustains:
	case e.isStrong || s.routine:
		return // it joins the episode, and does not prolong it
	}
	e.span.include(s.span.end)
}

// gather finds the support and the effects of e. It reports false if an earlier incident has taken all of its proof.
func (e *episode) gather() bool {
	e.proof = slices.DeleteFunc(e.proof, func(s *signal) bool { return s.taken })
	if len(e.proof) == 0 {
		return false
	}
	for _, s := range e.proof {
		s.proves = e
	}
	e.isStrong = len(strong(e.proof, e.chain.proof...)) > 0

	reach := reach{effects: e.chain.effects, explains: e.chain.explains, end: e.span.end}
	if e.chain.cause == "" {
		// With no known cause, the errors that led to the lost leases are the best that the story has, whatever they blame.
		for _, s := range e.proof {
			reach.explains = union(reach.explains, []blame{s.blame})
		}
		e.renewals = newFailedRenewals(e.proof)
	}
	lag := max(e.chain.lag, e.proof[0].lag)
	earliestEffect := e.span.start.Add(-lag - clockSkew)
	// An API server that never gets past etcd refuses its clients from the start, long before it gives up and exits.
	if slices.ContainsFunc(e.proof, func(s *signal) bool { return s.isFatal }) {
		reach.follow(&signal{sign: apiServerExit, span: e.span})
	}
	latestEffect := reach.end.Add(aftermath)
	for _, s := range e.all.from(e.span.start.Add(-max(supportLead, lag+clockSkew))) {
		if s.span.start.After(latestEffect) {
			break
		}
		switch {
		case s.taken || s.proves == e:
		case s.span.end.Before(earliestEffect) && !s.is(apiServerShutdown) && !s.isKill():
		case s.hangs && s.span.start.After(e.span.end): // A member that gets stuck only afterwards has not caused it.
		case s.isKill() && s.span.start.After(e.span.start.Add(clockSkew)): // Nor has a kill in the course of it.
		case s.is(apiServerStart, apiServerShutdown) && e.isElsewhere(s):
		case e.isUnnamedProof(s), s.is(e.chain.support...):
			e.support = append(e.support, s)
		case !s.span.start.Before(earliestEffect) && reach.takes(s) && e.canAffect(s):
			e.effects = append(e.effects, s)
			reach.follow(s)
			// An unknown cause shows only in the failed renewals, so it lasts for as long as they do.
			if e.renewals != nil && e.renewals.isAlike(s) {
				e.renewals.add(s)
				e.span.include(s.span.end)
				reach.end = later(reach.end, s.span.end)
			}
			latestEffect = reach.end.Add(aftermath)
		}
	}
	return true
}

// isUnnamedProof reports whether s shows the same cause without naming a subject, as an audit event does of a webhook.
func (e *episode) isUnnamedProof(s *signal) bool {
	return e.chain.bySubject && s.subject == "" && s.is(e.chain.proof...) && s.span.end.After(e.span.start)
}

// isElsewhere reports whether s is from another node than all the clients in the proof, which dialed their own.
func (e *episode) isElsewhere(s *signal) bool {
	mayBeIts := func(client *signal) bool {
		return !isLoopback(client.subject) || client.log.node == "" || client.log.node == s.log.node
	}
	return s.log.node != "" && !slices.ContainsFunc(e.proof, mayBeIts)
}

// canAffect reports false for the wait for another webhook than the one that e is about.
func (e *episode) canAffect(s *signal) bool {
	if !s.is(webhookWait) || s.subject == "" {
		return true
	}
	return slices.ContainsFunc(e.proof, func(proof *signal) bool { return proof.subject == s.subject })
}

// union returns the values of all the lists, each once.
func union[T cmp.Ordered](lists ...[]T) []T {
	return slices.Compact(slices.Sorted(slices.Values(slices.Concat(lists...))))
}
