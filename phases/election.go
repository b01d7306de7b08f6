package phases

import "time"

// leaseRetry is the longest that an attempt to read a lease takes, with the pause before it.
const leaseRetry = 15 * time.Second

// cutShort are errors of an attempt that ran out of time, which say less than those before it.
var cutShort = []string{"rate limiter", "rate: Wait"}

func noteCampaign(l *life, s *sighting) {
	if l.has(campaigning) {
		l.booted, l.run.Waiting.Lease = true, keep(lease(s))
	}
}

func noteAcquired(l *life, s *sighting) {
	noteReady(l, s)
	l.trouble = Evidence{}
}

func noteLeaseError(l *life, s *sighting) {
	if containsAny(s.rec.Text, cancellations) {
		return
	}
	l.refused = l.refused || l.has(campaigning) && s.rec.Time.Sub(l.reached[campaigning].Time) < leaseRetry
	if !l.troubled(s.rec.Time) || !containsAny(s.rec.Text, cutShort) {
		l.trouble = s.evidence()
	}
}

func noteLeaseLost(l *life, s *sighting) {
	if l.lapsed = !containsAny(s.rec.Text, cancellations); l.lapsed && !l.troubled(s.rec.Time) {
		l.trouble = s.evidence()
	}
}

// lockedOut reports whether the log shows only failed attempts to read the lease. An attempt that finds it held is
// silent, so a standby is known by the errors having stopped while the log goes on.
func (l *life) lockedOut() bool {
	return l.refused && !l.has(ready) && l.run.End.Sub(l.trouble.Time) < leaseRetry
}
