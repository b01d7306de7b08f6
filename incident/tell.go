package incident

import (
	"cmp"
	"slices"
	"time"

	"github.com/klogparse/klogparse/klog"
)

// incident returns the incident that e stands for.
func (e *episode) incident(findings []Finding) Incident {
	signs := timeline(slices.Concat(e.proof, e.support))
	effects := timeline(e.effects)
	if e.chain.cause == "" {
		// With no cause in sight, the lost leases that prove the incident are themselves effects.
		signs, effects = nil, slices.Concat(timeline(e.proof), effects)
	}
	signs.sort()
	effects.sort()

	in := Incident{
		Cause: e.chain.cause, Level: LevelWarn, Start: e.span.start, End: e.span.end, Hint: e.chain.hint,
		Evidence: e.evidence(), Signs: indexes(signs), Effects: indexes(effects),
		MissingLogs:  e.missing(),
		OrderGuessed: isOrderGuessed(slices.Concat(signs, effects)),
	}
	for _, s := range slices.Concat(e.proof, e.effects) {
		if !s.routine {
			in.Level = graver(in.Level, findings[s.finding].Level)
		}
	}
	// The report tells of such a loop only as part of the incident, which must then be as grave.
	for _, s := range withSign(e.support, serverLoops) {
		in.Level = graver(in.Level, findings[s.finding].Level)
	}
	e.widenByEffects(&in)
	e.widenBySlowWork(&in)
	if c := e.proof[0].condition; c != nil {
		in.Hint = cmp.Or(hintForError(c.Reason, c.First.Text), in.Hint)
	}
	exits := withSign(e.support, etcdExit)
	for _, s := range exits {
		switch {
		case s.hangs:
			in.Hint = cmp.Or(hintForError(s.text), in.Hint)
		case !s.weak:
			in.Hint = hintForExit("etcd", exits[0], cmp.Or(s.hint, e.chain.hint))
		}
	}
	in.Ongoing = e.isOngoing(in.End)
	if e.chain.describe != nil {
		e.chain.describe(e, &in)
	}
	e.hintAtKill(&in)
	return in
}

// widenByEffects makes an outage of etcd begin and end with those of its effects that tell its time better than the proof.
func (e *episode) widenByEffects(in *Incident) {
	if in.Cause != CauseEtcdUnavailable {
		return
	}
	// The timeouts that follow an election show the same outage, and for longer.
	for _, s := range notRoutine(withSign(e.effects, etcdTimeout, etcdLongWait)) {
		in.End = later(in.End, s.span.end)
	}
	if e.chain.lag == 0 {
		return
	}
	// A call to etcd that times out tells only when it gave up. A renewal that does also tells since when it had waited.
	for _, s := range aboutLeases(e.effects) {
		if s.longest > 0 && s.span.start.Before(in.Start) {
			in.Start = s.span.start
		}
	}
}

// widenBySlowWork makes a slow disk last until etcd has worked off the requests that piled up behind its last slow sync.
func (e *episode) widenBySlowWork(in *Incident) {
	for _, s := range withSign(e.support, etcdSlowWork) {
		if s.span.end.Sub(e.span.end) <= aftermath {
			in.End = later(in.End, s.span.end)
		}
	}
}

// isOngoing reports whether all the logs end before the proof, at its own pace, would have shown again.
func (e *episode) isOngoing(end time.Time) bool {
	// A cluster that has a leader again falls silent, so its logs end with the outage.
	endsIt := func(election *signal) bool { return end.Sub(election.span.end) < time.Second }
	if e.proof[0].is(etcdNoLeader) && slices.ContainsFunc(withSign(e.support, etcdElection), endsIt) {
		return false
	}
	shownBy := e.proof
	if e.renewals != nil {
		shownBy = e.renewals.alike // A lease is lost in a moment, but the errors that cost it can go on.
	}
	pace := e.lasts() / time.Duration(max(mostInOneLog(shownBy), 1))
	recovered := end.Add(max(2*pace, clockSkew))
	// Logs are saved one after the other, so one that could not have shown the fault proves nothing by ending later.
	showsRecovery := func(log *logView) bool { return log.mayShowFaults() && log.info.End.After(recovered) }
	if slices.ContainsFunc(e.logs, showsRecovery) {
		return false
	}
	return slices.ContainsFunc(shownBy, func(s *signal) bool { return s.condition == nil || s.condition.Ongoing })
}

// indexes returns the findings of the signals, each once.
func indexes(signals []*signal) []int {
	found := []int{}
	seen := map[int]bool{}
	for _, s := range signals {
		if !seen[s.finding] {
			seen[s.finding] = true
			found = append(found, s.finding)
		}
	}
	return found
}

// evidence picks the records to quote. One of each sign comes before a second of any, and a strong one before a weak.
func (e *episode) evidence() []Ref {
	candidates := slices.Concat(e.proof, e.support)
	slices.SortStableFunc(candidates, func(a, b *signal) int { return cmp.Compare(a.faintness(), b.faintness()) })
	rank := map[*signal]int{}
	seen := map[sign]int{}
	for _, s := range candidates {
		rank[s] = seen[s.sign]
		seen[s.sign]++
	}
	slices.SortStableFunc(candidates, func(a, b *signal) int { return cmp.Compare(rank[a], rank[b]) })

	var refs []Ref
	for _, s := range candidates {
		// A stall, a spell and a slow request can all point at one trace.
		isQuoted := slices.ContainsFunc(refs, func(ref Ref) bool { return ref.Log == s.log.info.Name && ref.Pos == s.pos })
		if isQuoted || len(refs) == maxEvidence {
			continue
		}
		part := klog.PartAt(s.log.info.Parts, s.pos)
		refs = append(refs, Ref{Log: s.log.info.Name, Pos: s.pos, Part: part, Time: s.span.start, Text: s.quote(), Finding: s.finding})
	}
	slices.SortStableFunc(refs, func(a, b Ref) int { return a.Time.Compare(b.Time) })
	return refs
}

// faintness is greater for a signal that says less.
func (s *signal) faintness() int {
	switch {
	case s.routine:
		return 2
	case s.weak:
		return 1
	}
	return 0
}

// missing returns the logs that would settle the cause, of those that no log of the input stands in for.
func (e *episode) missing() []string {
	var missing []string
	for _, role := range e.chain.settledBy {
		// A log that ends before the incident still counts: a healthy etcd is silent, and so is a dead API server.
		covers := func(log *logView) bool { return log.mayBe(role) && !log.info.Start.After(e.span.end) }
		if !slices.ContainsFunc(e.logs, covers) {
			missing = append(missing, role)
		}
	}
	return missing
}

// isOrderGuessed reports whether the signals are from several logs, one of which has a clock that nothing settles.
func isOrderGuessed(signals []*signal) bool {
	inOtherLog := func(s *signal) bool { return s.log != signals[0].log }
	isGuessed := func(s *signal) bool { return s.log.info.Flags&(klog.YearGuessed|klog.ZoneAssumed) != 0 }
	return slices.ContainsFunc(signals, inOtherLog) && slices.ContainsFunc(signals, isGuessed)
}
