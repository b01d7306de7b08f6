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
	// reason stands for those that differ from one leader to the next.
	reason string
	hint   string
}{
	{
		words: "certificate signed by unknown authority",
		hint: "the clients' CA did not sign the certificate that they are shown: check whether the API server's certificate or " +
			"the CA was made anew, and what else may answer at that address",
	},
	{words: "Unauthorized", hint: health.Unauthorized.Hint() + "; the API server's log says why it refused them"},
	// User "system:kube-scheduler" cannot get resource "leases" in API group "coordination.k8s.io"
	{words: `" cannot `, reason: "forbidden", hint: health.Forbidden.Hint()},
	{words: "etcdserver: ", hint: "the API server only passes on what etcd answered: read etcd's log, and run etcdctl endpoint health"},
}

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
	// alike also has an API server's errors about its own lease, if they give one of those reasons. The leaders exit, but
	// the server goes on failing, which shows that the cause is still there. A kubelet's errors may be its node's own.
	alike []*signal
}

func newFailedRenewals(losses []*signal) *failedRenewals {
	r := &failedRenewals{losers: map[writer]bool{}, reasons: map[string]bool{}}
	for _, loss := range losses {
		r.losers[loss.writer()] = true
	}
	return r
}

// isAlike reports whether an effect belongs among the errors that are alike.
func (r *failedRenewals) isAlike(s *signal) bool {
	if !s.isAboutLease() {
		return false
	}
	if r.losers[s.writer()] {
		return true
	}
	return s.log.mayBe(apiServerLog) && r.reasons[s.condition.Reason]
}

// add takes the next effect for which isAlike holds.
func (r *failedRenewals) add(s *signal) {
	r.alike = append(r.alike, s)
	if r.losers[s.writer()] {
		r.ofLosers = append(r.ofLosers, s)
		r.reasons[s.condition.Reason] = true
	}
}

// describeLostLeases says as much of an unknown cause as the errors around the losses allow.
func describeLostLeases(e *episode, in *Incident) {
	reason, hint := e.renewals.sharedError()
	switch {
	case reason != "":
		in.Reason, in.Hint = reason, hint
		// The logs of etcd and of the audit tell where time went, which is not the question here.
		in.MissingLogs = slices.DeleteFunc(in.MissingLogs, func(role string) bool { return role != apiServerLog })
	case e.renewalsHungInServer():
		in.Hint = "requests timed out inside the API server at that time; the usual reason is etcd, which its log need " +
			"not name: check etcd first, and then the API server's load"
	}
}

// renewalsHungInServer reports whether the leaders got through to an API server, which logged timeouts before any lease
// was lost. One that is frozen or cut off logs them only afterwards.
func (e *episode) renewalsHungInServer() bool {
	neverConnected := func(s *signal) bool { return strings.Contains(s.text, "dial tcp") }
	if slices.ContainsFunc(e.renewals.ofLosers, neverConnected) {
		return false
	}
	firstLoss := slices.MinFunc(e.proof, func(a, b *signal) int { return a.span.end.Compare(b.span.end) }).span.end
	return slices.ContainsFunc(e.effects, func(s *signal) bool {
		isTimeout := s.condition != nil && s.condition.Kind == health.RequestTimeout
		// The subject is the path, if all the requests had the same.
		mayBeOfLeases := s.subject == "" || strings.Contains(s.subject, "/leases/")
		return isTimeout && mayBeOfLeases && s.span.start.Before(firstLoss.Add(-time.Second))
	})
}

// sharedError returns the error that all the leaders got, or "", and what to check for it. A timeout is left out, since
// nearly any cause ends in one.
func (r *failedRenewals) sharedError() (reason, hint string) {
	if writersOf(r.ofLosers) < len(r.losers) {
		return "", ""
	}
	reason, hint = describeRenewal(r.ofLosers[0].condition)
	for _, s := range r.ofLosers {
		if other, _ := describeRenewal(s.condition); other != reason || s.blame == blameTimeout {
			return "", ""
		}
	}
	return reason, hint
}

// describeRenewal returns the error of some failed renewals, and what to check for it.
func describeRenewal(c *health.Condition) (reason, hint string) {
	for _, row := range renewalErrors {
		if strings.Contains(c.Reason, row.words) {
			return cmp.Or(row.reason, c.Reason), row.hint
		}
	}
	hint = "search the API server's log for that error, from the time of the first failed renewal"
	// Only an error that the client has met by itself starts with the request: Get "https://192.0.2.10:6443/apis/...": EOF
	if strings.Contains(c.First.Text, `"https://`) {
		hint = health.APIServerUnreachable.Hint()
	}
	return c.Reason, cmp.Or(hintForError(c.Reason, c.First.Text), hint)
}
