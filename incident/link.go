package incident

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"github.com/klogparse/klogparse/internal/group"
)

// link lets the signals of different logs explain each other, and puts them in order.
func link(signals timeline, servers [][]serverRun) {
	signals.sort()
	linkByAuditID(signals)
	linkByKey(signals)
	lengthenUnansweredWaits(signals)
	linkWebhooks(signals)
	weakenSingleMembers(signals)
	takeDropsForRefusals(signals, servers)
	markWaitsInVain(signals)
	linkRejections(signals)
	blameTimeoutsOnWebhooks(signals)
	blameLostLeases(signals)
	blameWaitsForLeases(signals)
	signals.sort() // a lost lease now starts with its errors
}

// markWaitsInVain finds the refusals of clients that start beside an API server which is left failed, or crashes.
// They look like the usual wait of a new cluster, and may begin before the first exit that its logs still have.
func markWaitsInVain(signals timeline) {
	exits := timeline(strong(signals, apiServerExit))
	for _, s := range withSign(signals, refused) {
		if len(exits.between(s.span.start, s.span.end)) > 0 {
			s.routine = false
		}
	}
}

// linkRejections finds the TLS handshakes that etcd has failed while dials to it were cut off after they had connected.
// At any other time the client that it rejects is somebody else.
func linkRejections(signals timeline) {
	var cutOff []timeRange
	for _, s := range withSign(signals, etcdDialFailed) {
		if containsAny(s.condition.Reason, []string{"broken pipe", "connection reset", "EOF", "certificate"}) {
			cutOff = append(cutOff, timeRange{s.span.start.Add(-clockSkew), s.span.end.Add(aftermath)})
		}
	}
	during := unite(cutOff)
	for _, s := range withSign(signals, handshakeFails) {
		if strings.Contains(s.text, "rejected connection") && during.coversMostOf(s.span) {
			s.sign = etcdRejects
		}
	}
}

// linkByAuditID passes what a trace knows of a request to the audit event and the HTTP line of that request, which
// name no webhook and, in some releases, no holder at all.
func linkByAuditID(signals timeline) {
	traced := map[string]*signal{}
	for _, s := range withSign(signals, etcdWait, etcdLongWait, webhookWait) {
		for _, slow := range s.slow {
			if slow.Request != nil && slow.Request.AuditID != "" {
				traced[slow.Request.AuditID] = s
			}
		}
	}
	for _, s := range withSign(signals, requestsSlow, webhookWait) {
		if s.condition == nil {
			continue
		}
		// A condition keeps its first and last request. If they had different holders, it says nothing of either.
		first, last := traced[s.condition.First.AuditID], traced[s.condition.Last.AuditID]
		if first == nil || last == nil || first.blame != last.blame {
			continue
		}
		if first.is(webhookWait) {
			s.waitsForWebhook(first.subject)
		} else {
			s.waitsForEtcd()
		}
	}
}

// lengthenUnansweredWaits finds the requests that gave up on etcd, and did not get a late answer. A leader waits for only
// five seconds by default, so the time alone would make a frozen etcd look like a slow one. From 1.29 to 1.33 the API
// server's log may not name etcd at all, and these audit events are the only evidence:
//
//	"responseStatus":{"message":"context canceled","code":500},"annotations":{"apiserver.latency.k8s.io/etcd":"4.998s"}
func lengthenUnansweredWaits(signals timeline) {
	const leadersPatience = 3 * time.Second // Some clusters set a shorter renew deadline than the default.
	failures := map[string]int{}            // by the audit id of the first of them
	for _, s := range withSign(signals, requestsFailed) {
		failures[s.condition.First.AuditID] = max(failures[s.condition.First.AuditID], s.count)
	}
	delete(failures, "")
	for _, s := range withSign(signals, etcdWait) {
		if s.condition == nil || s.longest < leadersPatience {
			continue
		}
		// Among many late answers, one client may give up for reasons of its own.
		if 2*failures[s.condition.First.AuditID] >= s.count {
			s.sign = etcdLongWait
		}
	}
}

// linkByKey finds the slow requests that etcd's own log shows it to have held. That log has no audit ids, so they are
// matched by time and by the resource in the key:
//
//	{"msg":"apply request took too long","took":"2.9s","request":"key:\"/registry/leases/kube-system/a\" "}
func linkByKey(signals timeline) {
	for _, apply := range withSign(signals, etcdSlowWork) {
		for _, s := range withSign(signals.between(apply.span.start.Add(-clockSkew), apply.span.end), requestsSlow) {
			// A request that took over twice as long as etcd ever did was mostly held by something else.
			if s.longest <= 2*apply.longest && namesKeyOf(apply, s) {
				s.waitsForEtcd()
			}
		}
	}
}

// namesKeyOf reports whether a slow apply was for the resource of some slow requests.
func namesKeyOf(apply, requests *signal) bool {
	resource := ""
	if requests.condition != nil {
		resource = requests.condition.Resource
	} else {
		resource = requests.slow[0].Resource
	}
	resource, _, _ = strings.Cut(resource, "/") // pods/status is stored under pods
	key := "/" + resource + "/"
	return resource != "" && (strings.Contains(apply.condition.First.Text, key) || strings.Contains(apply.condition.Last.Text, key))
}

// linkWebhooks gives every signal of a webhook the server that any log names for it. It also weakens the waits for a
// webhook whose calls fail at that time, since a call that times out is traced as a slow one.
func linkWebhooks(signals timeline) {
	for _, same := range group.By(withSign(signals, webhookFailed, webhookWait), func(s *signal) string { return s.subject }) {
		server := ""
		for _, s := range same {
			server = cmp.Or(server, s.server)
		}
		failures := withSign(same, webhookFailed)
		for _, failure := range failures {
			failure.server = server
		}
		weakenWaitsDuring(failures, withSign(same, webhookWait))
	}
}

// weakenWaitsDuring weakens those of the waits for a webhook that overlap one of its failures.
func weakenWaitsDuring(failures timeline, waits []*signal) {
	// lastEnd[n] is the latest end among the first n failures, which spares each wait a pass over them.
	lastEnd := make([]time.Time, len(failures)+1)
	for i, failure := range failures {
		lastEnd[i+1] = later(lastEnd[i], failure.span.end)
	}
	for _, wait := range waits {
		// A failure is logged as its call ends, which is within a second of the end of the wait.
		reach := min(wait.span.end.Sub(wait.span.start)+time.Second, longestWebhookCall)
		begun := len(failures) - len(failures.from(wait.span.start.Add(reach)))
		if !lastEnd[begun].Before(wait.span.start) {
			wait.weak = true
		}
	}
}

// longestWebhookCall is the largest timeoutSeconds that a webhook can have.
const longestWebhookCall = 30 * time.Second

// weakenSingleMembers handles a cluster of several etcd members, in which one member may be away, as in every upgrade,
// while the others serve. The failed dials to it are then no outage. Nor are the timeouts of a program that probes each
// member in turn, which shows in that it fails to dial one while they occur.
func weakenSingleMembers(signals timeline) {
	dials := withSign(signals, etcdDialFailed)
	if !severalMembers(signals, dials) {
		return
	}
	for _, s := range dials {
		s.weak = !s.isFatal && !hasNoOtherMember(s, signals)
	}
	for _, own := range group.By(withSign(signals, etcdDialFailed, etcdTimeout), (*signal).writer) {
		if own[0].log.has(apiServerLog) {
			continue // it balances its calls over the members, so its timeouts are the cluster's
		}
		var dialsUntil time.Time
		for i, s := range own {
			if s.is(etcdDialFailed) {
				dialsUntil = later(dialsUntil, s.span.end)
				continue
			}
			dialsFollow := len(withSign(timeline(own[i:]).between(s.span.start, s.span.end), etcdDialFailed)) > 0
			if dialsFollow || s.span.start.Before(dialsUntil.Add(clockSkew)) {
				s.weak, s.routine, s.blame = true, true, blameOther
			}
		}
	}
}

// hasNoOtherMember reports whether the API server that fails to dial a member cannot turn to another, as with kubeadm,
// which gives each only the one on its own node. It shows in that the server cannot even renew its own lease, at a time
// when it would long have failed over.
func hasNoOtherMember(dials *signal, signals timeline) bool {
	failedOver := dials.span.start.Add(aftermath)
	if !dials.log.has(apiServerLog) || dials.span.end.Before(failedOver) {
		return false
	}
	return slices.ContainsFunc(signals.between(dials.span.start, dials.span.end), func(s *signal) bool {
		isOwnRenewal := s.writer() == dials.writer() && s.isAboutLease()
		return isOwnRenewal && s.blame == blameTimeout && s.span.end.After(failedOver)
	})
}

// severalMembers reports whether etcd has more than one member: one has a peer, or clients dial several hosts.
func severalMembers(signals timeline, dials []*signal) bool {
	hosts := map[string]bool{}
	for _, s := range dials {
		if s.subject != "" && !isLoopback(s.subject) {
			hosts[s.subject] = true
		}
	}
	return len(hosts) > 1 || len(withSign(signals, etcdPeerLost)) > 0
}

func isLoopback(address string) bool {
	return strings.HasPrefix(address, "127.") || strings.HasPrefix(address, "localhost") || strings.HasPrefix(address, "[::1]")
}
