package incident

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"github.com/klogparse/klogparse/health"
)

// This file is about leases that were lost together for a cause that no chain knows. The errors of the failed renewals
// are then all that there is to go by, and often they are plain enough.

// renewalErrors are the errors of a renewal that have a hint of their own. The first row whose words are in the reason counts.
var renewalErrors = []struct {
	words string
	// subject stands for a reason that differs from one leader to the next.
	subject string
	hint    string
}{
	{
		words: "certificate signed by unknown authority",
		hint: "the clients' CA did not sign the certificate that they are shown: check whether the API server's certificate or " +
			"the CA was made anew, and what else may answer at that address",
	},
	{words: "Unauthorized", hint: health.Unauthorized.Hint() + "; the API server's log says why it refused them"},
	// User "system:kube-scheduler" cannot get resource "leases" in API group "coordination.k8s.io"
	{words: `" cannot `, subject: "forbidden", hint: health.Forbidden.Hint()},
	{words: "etcdserver: ", hint: "the API server only passes on what etcd answered: read etcd's log, and run etcdctl endpoint health"},
}

const hintOtherRenewalError = "search the API server's log for that error, from the time of the first failed renewal"

// aboutLeases returns the signals that are the errors of reading or writing a lease.
func aboutLeases(signals []*signal) []*signal {
	return slices.DeleteFunc(slices.Clone(signals), func(s *signal) bool { return !s.isAboutLease() })
}

// failedRenewals are the errors that cost some leaders their leases.
type failedRenewals struct {
	losers map[writer]bool
	// ofLosers are the errors of those leaders, and reasons has the reason of each.
	ofLosers []*signal
	reasons  map[string]bool
	// alike also has the errors of other programs for the same reason. The leaders exit, but the API server goes on
	// failing at its own lease, which shows that the cause is still there.
	alike []*signal
}

func newFailedRenewals(losses []*signal) *failedRenewals {
	r := &failedRenewals{losers: map[writer]bool{}, reasons: map[string]bool{}}
	for _, loss := range losses {
		r.losers[loss.writer()] = true
	}
	return r
}

// add takes the next effect, and reports whether it is one of the errors that are alike.
func (r *failedRenewals) add(s *signal) bool {
	if !s.isAboutLease() {
		return false
	}
	if r.losers[s.writer()] {
		r.ofLosers = append(r.ofLosers, s)
		r.reasons[s.condition.Reason] = true
	}
	if !r.reasons[s.condition.Reason] {
		return false
	}
	r.alike = append(r.alike, s)
	return true
}

// describeLostLeases says as much of an unknown cause as the errors around the losses allow.
func describeLostLeases(e *episode, in *Incident) {
	if e.serverTimedOutFirst() {
		in.Hint = "the API server took the renewals and did not finish them, so the way to it is not at fault; the usual " +
			"reason is etcd, which its log need not name: check etcd first, and then the API server's load"
	}
	nameRenewalError(e, in)
}

// serverTimedOutFirst reports whether an API server logged requests as timed out before any lease was lost. One that is
// frozen or cut off logs them only afterwards.
func (e *episode) serverTimedOutFirst() bool {
	firstLoss := slices.MinFunc(e.proof, func(a, b *signal) int { return a.span.end.Compare(b.span.end) }).span.end
	return slices.ContainsFunc(e.effects, func(s *signal) bool {
		isTimeout := s.condition != nil && s.condition.Kind == health.RequestTimeout
		return isTimeout && s.span.start.Before(firstLoss.Add(-time.Second))
	})
}

// nameRenewalError takes the error that all the leaders got for the subject. A timeout is left out, since nearly any
// cause ends in one.
func nameRenewalError(e *episode, in *Incident) {
	renewals := e.renewals.ofLosers
	if writersOf(renewals) < len(e.renewals.losers) {
		return
	}
	subject, hint := describeRenewal(renewals[0].condition)
	for _, s := range renewals {
		if other, _ := describeRenewal(s.condition); other != subject || s.blame == blameTimeout {
			return
		}
	}
	if subject == "" {
		return
	}
	in.Subject, in.Hint = subject, hint
	// The logs of etcd and of the audit tell where time went, which is not the question here.
	in.MissingLogs = slices.DeleteFunc(in.MissingLogs, func(role string) bool { return role != apiServerLog })
}

// describeRenewal returns the error of some failed renewals, and what to check for it.
func describeRenewal(c *health.Condition) (subject, hint string) {
	for _, row := range renewalErrors {
		if strings.Contains(c.Reason, row.words) {
			return cmp.Or(row.subject, c.Reason), row.hint
		}
	}
	return c.Reason, cmp.Or(hintForError(c.Reason, c.First.Text), hintOtherRenewalError)
}
