package phases

import "slices"

// result returns the run as it stands, as one of component c, or false if it shows too little to be one.
func (l *life) result(c Component) (Run, bool) {
	r := l.run
	r.Component = c
	if r.Component == "" && r.Version == "" && !l.has(serving) && l.death == nil {
		return Run{}, false
	}
	r.Serving, r.Ready, r.ReadyEvidence = l.reached[serving].Time, l.reached[ready].Time, l.reached[ready]
	if len(r.Waiting.Caches) == 0 {
		r.Waiting.Caches = nil
	}

	// With --leader-elect=false nothing marks the end of a boot, so the caches have to.
	unelected := (r.Component == Scheduler || r.Component == ControllerManager || r.Component == CloudControllerManager) &&
		l.has(synced) && !l.has(campaigning) && len(r.Waiting.Caches) == 0
	switch {
	case l.booted && !l.lockedOut() || unelected:
		r.Outcome = Booted
	case r.Component == "" && (l.death == nil || l.has(serving)):
		// Nothing would mark the end of its boot.
	case l.gapped:
		r.Waiting = Waiting{}
	case l.bootShown():
		r.Outcome = Incomplete
	}
	if l.death != nil {
		l.death.settle(&r, l)
	}
	if !r.Ready.IsZero() {
		r.Waiting = Waiting{}
	}
	r.Phases = l.phases(&r, r.Ready.IsZero() && !unelected && !l.gapped)
	if n := len(r.Phases); r.Outcome == Failed && n > 0 && r.Phases[n-1].Unfinished {
		r.Failure.Phase = r.Phases[n-1].Name
	}
	return r, true
}

// detach gives a result lists of its own, since its life goes on.
func detach(r *Run) {
	r.Installs = slices.Clone(r.Installs)
	for i := range r.Installs {
		r.Installs[i].IPs = slices.Clone(r.Installs[i].IPs)
	}
	r.Waiting.Caches, r.Waiting.Checks = slices.Clone(r.Waiting.Caches), slices.Clone(r.Waiting.Checks)
}

// phases lays the milestones end to end. With open set, the phase after the last of them is under way.
func (l *life) phases(r *Run, open bool) []Phase {
	var phases []Phase
	rows, at, next := phaseTable[r.Component], r.Start, 0
	for i, row := range rows {
		end := &l.reached[row.end]
		if end.Time.IsZero() || row.end == ready && r.Ready.IsZero() || row.end == synced && len(r.Waiting.Caches) > 0 ||
			row.name == "election" && !l.has(campaigning) {
			continue
		}
		next = i + 1
		// If the log begins with this marker, it shows nothing of the phase before.
		if at.IsZero() || end.Pos == r.Pos && end.Time.Equal(at) {
			at = end.Time
			continue
		}
		p := Phase{Name: row.name, Start: at, End: at, Evidence: *end}
		if end.Time.After(at) { // times can step back a little
			p.End = end.Time
		}
		phases, at = append(slices.Grow(phases, len(rows)-i), p), p.End
	}
	if open && next < len(rows) && !at.IsZero() {
		p := Phase{Name: rows[next].name, Start: at, End: at, Unfinished: true}
		if r.End.After(at) {
			p.End = r.End
		}
		phases = append(phases, p)
	}
	return phases
}
