package incident

import (
	"cmp"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/klogparse/klogparse/health"
	"github.com/klogparse/klogparse/phases"
)

// This file has the functions that say who or what an incident is about. The table of chains names them.

// nameSubject takes the subject of the proof that occurred most often.
func nameSubject(e *episode, in *Incident) {
	counts := map[string]int{}
	for _, s := range e.proof {
		if s.subject != "" {
			counts[s.subject] += s.count
		}
	}
	in.Subject = largest(counts)
}

// nameSlowWebhook says how to learn the name of a webhook that only the audit log has seen.
func nameSlowWebhook(e *episode, in *Incident) {
	nameSubject(e, in)
	if in.Subject == "" {
		in.Hint = "find the webhook by apiserver_admission_webhook_admission_duration_seconds, or by the API server's traces " +
			"(-v=2); then " + in.Hint
	}
}

// describeFailingWebhook takes the hint for the cause that most of the calls failed with.
func describeFailingWebhook(e *episode, in *Incident) {
	nameAllSubjects(e, in)
	largest := slices.MaxFunc(e.proof, func(a, b *signal) int { return cmp.Compare(a.count, b.count) })
	in.Hint = cmp.Or(largest.hint, in.Hint)
	if len(aboutLeases(e.effects)) > 0 {
		in.Hint += "; keep leases and kube-system out of its rules"
	}
}

// nameAllSubjects names all the webhooks or aggregated APIs of one server.
func nameAllSubjects(e *episode, in *Incident) {
	var names []string
	for _, s := range e.proof {
		names = append(names, s.subject)
	}
	in.Subject = list(names)
}

// list joins the first few distinct names.
func list(names []string) string {
	const mostNamed = 4
	names = slices.DeleteFunc(union(names), func(name string) bool { return name == "" })
	if len(names) > mostNamed {
		names = append(names[:mostNamed], "others")
	}
	return strings.Join(names, ", ")
}

// largest returns the key with the largest value, the first in the alphabet of equals, or "" if there is none.
func largest(counts map[string]int) string {
	best := ""
	for _, key := range slices.Sorted(maps.Keys(counts)) {
		if best == "" || counts[key] > counts[best] {
			best = key
		}
	}
	return best
}

// describeDials names the address that was dialed in vain. If TLS failed there, etcd does run, and the usual hint is of no use.
func describeDials(e *episode, in *Incident) {
	nameSubject(e, in)
	isRejected := mostInOneLog(withSign(e.support, etcdRejects)) >= fewTimes
	c := e.proof[0].condition
	// Other clients may be rejected at any time. If the API server is refused, etcd is not there to reject it.
	if strings.Contains(c.Reason, "certificate") || isRejected && !strings.Contains(c.Reason, "refused") {
		const hint = "etcd answers, but TLS fails: compare its certificate and --trusted-ca-file with the API server's " +
			"--etcd-cafile and --etcd-certfile"
		in.Hint = cmp.Or(hintForError(c.Reason, c.First.Text), hint)
	}
}

// endsForGood reports whether a stop is the exit of an API server whose last run in the input has failed to boot.
func (e *episode) endsForGood(stop *signal) bool {
	if !stop.is(apiServerExit) {
		return false
	}
	isOfStop := func(r serverRun) bool { return r.log == stop.log.info && r.Stream == stop.stream }
	return slices.ContainsFunc(e.servers, func(runs []serverRun) bool {
		return runs[len(runs)-1].Outcome == phases.Failed && slices.ContainsFunc(runs, isOfStop)
	})
}

// hintForExit is for an incident that quotes the error which a server exited with. The hint for that error may be empty.
func hintForExit(server, hint string) string {
	return strings.TrimSuffix(server+"'s own error, quoted here, says why it stopped; "+hint, "; ")
}

// describeDowntime says how the API server went, where its log tells.
func describeDowntime(e *episode, in *Incident) {
	nameSubject(e, in)
	stops := timeline(withSign(slices.Concat(e.proof, e.support), apiServerExit, apiServerShutdown))
	stops.sort()
	// Only the first stop took it down. A later one is a boot that failed meanwhile, which matters if none got further.
	crashed := len(stops) > 0 && stops[0].is(apiServerExit)
	staysDown := len(stops) > 0 && e.endsForGood(stops[len(stops)-1])
	in.Orderly = len(stops) > 0 && !crashed && !staysDown
	switch {
	case staysDown:
		in.Hint = hintForExit("the API server", stops[len(stops)-1].hint)
	case crashed:
		in.Hint = hintForExit("the API server", stops[0].hint)
	case len(withSign(e.support, serverLoops)) > 0:
		in.Hint = hintControlPlaneLoop
	case in.Orderly:
		in.Hint = "find what restarted it, such as an upgrade or a changed manifest; only clients that can fail over to " +
			"another API server get through a restart"
	}
}

// nameBusiestClient finds the client behind an overload. Its neighbours in the priority level are refused too, so a
// second for which a client held a seat counts for more than a refusal.
func nameBusiestClient(e *episode, in *Incident) {
	const refusalsPerSecond = 10
	load := map[string]int{}
	users := map[string]string{}
	for _, s := range withSign(slices.Concat(e.proof, e.effects), throttled, requestsSlow, etcdWait) {
		c := s.condition
		if c == nil {
			continue
		}
		// HTTP lines name only the program, so that is what joins them to the audit log.
		client := cmp.Or(c.Program, c.User)
		users[client] = cmp.Or(users[client], c.User)
		load[client] += c.Count
		if !s.is(throttled) {
			load[client] += int(refusalsPerSecond * float64(c.Count) * c.Longest.Seconds())
		}
	}
	in.Subject = largest(load)
	if user := users[in.Subject]; user != "" && user != in.Subject {
		in.Subject = user + " (" + in.Subject + ")"
	}
}

// nameCertificateHolder finds who holds an expired certificate. The API server's error has only a serial number, so the
// name comes from the user agent of the requests that got 401, or from the log in which they failed.
func nameCertificateHolder(e *episode, in *Incident) {
	var holders []string
	for _, s := range e.effects {
		switch {
		case s.condition == nil:
		case s.condition.Kind == health.AuthenticationFailed:
			holders = append(holders, s.condition.Program)
		case s.condition.Kind == health.Unauthorized:
			holders = append(holders, s.log.programs[s.stream])
		}
	}
	in.Subject = list(holders)
	// The audit log only serves to find a client that the API server has turned away.
	isRefusedClient := func(s *signal) bool { return s.log.mayBe(apiServerLog) }
	if !slices.ContainsFunc(e.proof, isRefusedClient) {
		in.MissingLogs = slices.DeleteFunc(in.MissingLogs, func(role string) bool { return role == auditLog })
	}
	if in.Subject == "" {
		nameSubject(e, in)
	}

	// The error states when the certificate ran out. That is the start, unless it lies before the log.
	first := e.proof[0]
	expired := first.condition.NotAfter
	if expired.After(first.log.info.Start) && expired.Before(in.Start) && in.Start.Sub(expired) < time.Hour {
		in.Start = expired.In(in.Start.Location())
	}
}
