package incident

import (
	"cmp"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/klogparse/klogparse/health"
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
		case isRefusedByEtcd(s.condition) && s.log.mayBe(apiServerLog):
			holders = append(holders, "kube-apiserver as etcd's client")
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

// isRefusedByEtcd reports whether etcd has turned down the certificate of the one who dials it:
//
//	grpc: addrConn.createTransport failed to connect to {127.0.0.1:2379 ...}. Err: ... remote error: tls: bad certificate
func isRefusedByEtcd(c *health.Condition) bool {
	return c.Kind == health.EtcdDialFailed && c.Reason == "bad certificate"
}
