package incident

import (
	"slices"
	"strings"
	"time"

	"github.com/klogparse/klogparse/health"
	"github.com/klogparse/klogparse/internal/group"
)

// reasonBlames says what the reason of a condition points at. The first row whose words are in the reason counts.
var reasonBlames = []struct {
	words []string
	blame blame
}{
	{[]string{"failed calling webhook"}, blameWebhook},
	{[]string{"database space exceeded", "etcdserver: no space"}, blameFullEtcd},
	{[]string{"etcdserver:"}, blameEtcd},
	{[]string{"Unauthorized", "certificate has expired", "not yet valid", "bad certificate"}, blameCredentials},
	{[]string{"refused", "connection reset", "client connection lost", "EOF"}, blameConnection},
	{[]string{"stale GroupVersion discovery", "unable to handle the request", "no endpoints available", "Service Unavailable"}, blameAPIService},
	{[]string{"imeout", "timed out", "deadline exceeded", "context canceled", "request canceled", "time allotted", "did not complete"}, blameTimeout},
	{[]string{"forbidden", `" cannot `, "denied", "could not find", "no such host", "no route", "unreachable", "certificate", "token", "invalid signature", "cryptographic"}, blameOther},
}

// kindBlames is for the kinds of condition that say enough by themselves.
var kindBlames = map[health.Kind]blame{
	health.APIServerTimeout: blameTimeout,
	health.RequestTimeout:   blameTimeout,
	health.Unauthorized:     blameCredentials,
	health.Forbidden:        blameOther,
	health.NamespaceStuck:   blameAPIService,
	health.EtcdFull:         blameFullEtcd,
}

func blameOf(c *health.Condition) blame {
	if b, isKnown := kindBlames[c.Kind]; isKnown {
		return b
	}
	// "failed to renew lease" ends in a timeout whatever the cause, so a loss takes its blame from earlier errors.
	if c.Kind == health.LeaseLost {
		return noBlame
	}
	// A leader's conflict may be with its own write that timed out, but that of a heartbeat is with another process.
	if isLeaseConflict(c) {
		return blameOther
	}
	for _, row := range reasonBlames {
		if containsAny(c.Reason, row.words) {
			return row.blame
		}
	}
	// A watch cache that cannot reach etcd logs an "rpc error". Any other error is about what etcd has given it, as in
	// "failed to list *core.Secret: unable to transform key", and no outage explains that.
	if c.Reason != "" && isOfWatchCache(c) && !strings.Contains(c.First.Text, "rpc error") {
		return blameOther
	}
	return noBlame
}

// notServed are in the error for a resource that the API server does not have.
var notServed = []string{"could not find the requested resource", "no matches for kind"}

func containsAny(text string, phrases []string) bool {
	return slices.ContainsFunc(phrases, func(phrase string) bool { return strings.Contains(text, phrase) })
}

// longestRenewal is the longest that a leader goes on trying before it gives up its lease. The default is 10 s, and
// OpenShift's operators take 107 s.
const longestRenewal = 2 * time.Minute

// blameLostLeases gives each lost lease, and the exit that follows it, the blame and the start of the errors that led
// to it:
//
//	E0314 08:00:02.000000 1 leaderelection.go:436] error retrieving resource lock kube-system/a: ... connection refused
//	I0314 08:00:10.000000 1 leaderelection.go:297] failed to renew lease kube-system/a: context deadline exceeded
//
// The loss then belongs to the incident that those errors belong to, however long the leader held out.
func blameLostLeases(signals timeline) {
	for _, own := range group.By(signals, (*signal).writer) {
		var renewals []*signal
		for _, s := range own {
			switch {
			case s.isAboutLease():
				renewals = append(renewals, s)
			case s.is(leaseLost, programStops) && s.blame == noBlame:
				followRenewals(s, renewals)
			}
		}
	}
}

// followRenewals ties a loss to the failed renewals before it, if they went on until shortly before it.
func followRenewals(loss *signal, renewals []*signal) {
	earliest := later(loss.span.start.Add(-longestRenewal), loss.runStart) // Those of an earlier run cost that one its lease.
	for _, renewal := range slices.Backward(renewals) {
		if renewal.span.end.Before(earliest) {
			return
		}
		loss.blame = renewal.blame
		start := later(renewal.span.start, earliest)
		// An attempt that the deadline itself cut short is logged with the loss. The trouble began with the one before.
		isCutShort := loss.span.start.Sub(start) < time.Second
		loss.span.start = start
		if !isCutShort {
			return
		}
	}
}

// blameWaitsForLeases gives a boot that admission keeps from its lease the blame of those attempts. The successor of a
// leader is then part of the incident that cost that leader its lease, and no fault of its own.
func blameWaitsForLeases(signals timeline) {
	ofAdmission := []blame{blameWebhook, blameDenial}
	for _, own := range group.By(signals, (*signal).writer) {
		barred := slices.DeleteFunc(aboutLeases(own), func(s *signal) bool { return !slices.Contains(ofAdmission, s.blame) })
		for _, boot := range own {
			if !boot.awaitsLease {
				continue
			}
			if i := slices.IndexFunc(barred, boot.liesWithin); i >= 0 {
				boot.blame = barred[i].blame
			}
		}
	}
}

// liesWithin reports whether the record of s is between the first and the last of a condition in the same log.
func (s *signal) liesWithin(other *signal) bool {
	c := other.condition
	return c.First.Pos.Offset <= s.pos.Offset && s.pos.Offset <= c.Last.Pos.Offset
}
