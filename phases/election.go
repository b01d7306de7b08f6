package phases

import (
	"strings"
	"time"
)

// leaseRetry is the longest that an attempt to read a lease takes, with the pause before it.
const leaseRetry = 15 * time.Second

// lostRace are the errors of a replica that tried for a free lease, and was beaten to it.
var lostRace = []string{"already exists", "the object has been modified"}

// election is how a run has fared with its lease.
type election struct {
	// lease is the one that it competes for, as NAMESPACE/NAME.
	lease string
	// refused says that it could not read the lease from the start, or could not write it once it was free.
	refused bool
	// attempts are the latest that failed, and lastError is the time of the last.
	attempts  clues
	lastError time.Time
	// errorSite is the key under which the run counts those errors.
	errorSite uint64
	// lapse is the record which says that the lease could not be renewed.
	lapse Evidence
}

func (e *election) lapsed() bool { return e.lapse.Text != "" }

// troubled reports whether an attempt failed shortly before t.
func (e *election) troubled(t time.Time) bool {
	return e.attempts != nil && t.Sub(e.lastError) < maxCauseAge
}

// noteLease remembers the lease that a record names.
func noteLease(run *runState, m *match) {
	if run.election.lease == "" {
		run.election.lease = keep(m.lease())
	}
}

// noteCampaign handles "attempting to acquire leader lease NAMESPACE/NAME...". A standby logs no more than that.
func noteCampaign(run *runState, m *match) {
	noteLease(run, m)
	run.election.lapse = Evidence{} // If it had lost the lease, it has outlived that.
	if run.has(campaigning) {
		run.readiness.boot(m.rec.Time)
		run.Waiting.Lease = run.election.lease
	}
}

// hasCampaigned reports whether m is a campaign, and not the run's first. One that leads has had one, even if its log
// begins after that.
func hasCampaigned(run *runState, m *match) bool {
	return run.hasSeen(m) || m.marker.reaches == campaigning && run.has(leading)
}

// campaignsAgain reports whether m is the next campaign of a process that has lost its lease and lives on, as
// ingress-nginx does. A process that exits for its lease says so, and the next one takes longer to get this far.
func campaignsAgain(run *runState, m *match) bool {
	const atOnce = 5 * time.Second
	if !run.election.lapsed() || run.failure != nil || run.Component != "" {
		return false
	}
	return m.rec.Time.Sub(run.election.lapse.Time) < atOnce
}

// noteAcquired handles "successfully acquired lease NAMESPACE/NAME".
func noteAcquired(run *runState, m *match) {
	noteLease(run, m)
	noteReady(run, m)
	if run.election.attempts != nil {
		run.errors.forget(run.election.errorSite) // They are over, and a later one must not seem to have lasted since the boot.
	}
	run.election.attempts, run.Waiting.Lease = nil, ""
}

// noteLeaseError handles "error retrieving resource lock NAMESPACE/NAME: ERROR".
func noteLeaseError(run *runState, m *match) {
	noteLease(run, m)
	if containsAny(m.rec.Text, cancellations) {
		return
	}
	if run.has(campaigning) && m.rec.Time.Sub(run.reached[campaigning].Time) < leaseRetry {
		run.election.refused = true
	}
	run.election.lastError, run.election.errorSite = m.rec.Time, siteKey(&m.rec, m.message)
	run.election.attempts.add(m)
}

// noteLeaseWrite handles "Failed to update lock: ERROR". Only a leader writes a lease that is not free, so a replica
// that fails here is no standby, however long it has waited.
func noteLeaseWrite(run *runState, m *match) {
	if containsAny(m.rec.Text, lostRace) || containsAny(m.rec.Text, cancellations) {
		return
	}
	run.election.refused = run.has(campaigning)
	noteLeaseError(run, m)
}

// noteLeaseLost handles "failed to renew lease NAMESPACE/NAME: timed out waiting for the condition". Old releases log
// that when they are stopped too.
func noteLeaseLost(run *runState, m *match) {
	noteLease(run, m)
	if run.Ending != Shutdown && !containsAny(m.rec.Text, cancellations) {
		run.election.lapse = m.evidence()
	}
}

// leaseTrouble returns the causes of a lost lease. "failed to renew lease" reads the same whatever happened, so any earlier
// error says more.
func leaseTrouble(run *runState) clues {
	if run.election.troubled(run.End) {
		return run.election.attempts
	}
	return clues{{Evidence: run.election.lapse}}
}

// lockedOut reports whether the log shows only failed attempts to take the lease. An attempt that finds it held is
// silent, so a standby is known by the errors having stopped while the log goes on.
func lockedOut(run *runState) bool {
	if !run.election.refused || run.has(leading) {
		return false
	}
	return run.End.Sub(run.election.lastError) < leaseRetry
}

// justLapsed reports whether the run could not renew its lease, and has not gone on for long since.
func justLapsed(run *runState) bool {
	return run.election.lapsed() && run.End.Sub(run.election.lapse.Time) < maxBeforeStart
}

// leaseName returns the NAME of NAMESPACE/NAME.
func leaseName(lease string) string {
	_, name, _ := strings.Cut(lease, "/")
	return name
}
