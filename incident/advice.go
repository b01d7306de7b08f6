package incident

import (
	"cmp"
	"slices"
	"strings"

	"github.com/klogparse/klogparse/phases"
)

// This file has the functions that choose the hint of an incident by its evidence. The table of chains names them.

// describeSlowWebhook says how to learn the name of a webhook that only the audit log has seen.
func describeSlowWebhook(e *episode, in *Incident) {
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

// describeDials names the address that was dialed in vain. If TLS failed there, etcd does run, and the usual hint is of no use.
func describeDials(e *episode, in *Incident) {
	nameSubject(e, in)
	c := e.proof[0].condition
	if strings.Contains(c.Reason, "certificate") || mostInOneLog(withSign(e.support, etcdRejects)) >= fewTimes {
		const hint = "etcd answers, but TLS fails: compare its certificate and --trusted-ca-file with the API server's " +
			"--etcd-cafile and --etcd-certfile"
		in.Hint = cmp.Or(hintForError(c.Reason, c.First.Text), hint)
	}
}

// describeDowntime says how the API server went, where its log tells.
func describeDowntime(e *episode, in *Incident) {
	nameSubject(e, in)
	stops := timeline(withSign(slices.Concat(e.proof, e.support), apiServerExit, apiServerShutdown))
	stops.sort()
	exits := withSign(stops, apiServerExit)
	in.Orderly = len(stops) > 0 && len(exits) == 0
	staysDown := len(stops) > 0 && e.endsForGood(stops[len(stops)-1])
	switch {
	case staysDown:
		in.Hint = hintForExit("the API server", exits[0], stops[len(stops)-1].hint)
	case len(exits) > 0:
		in.Hint = hintForExit("the API server", exits[0], exits[0].hint)
	case len(withSign(e.support, serverLoops)) > 0:
		in.Hint = hintControlPlaneLoop
	case in.Orderly:
		in.Hint = "find what restarted it, such as an upgrade or a changed manifest; only clients that can fail over to " +
			"another API server get through a restart"
	}
}

// endsForGood reports whether a stop is the exit of an API server that only fails to boot from then on.
func (e *episode) endsForGood(stop *signal) bool {
	if !stop.is(apiServerExit) {
		return false
	}
	isOfStop := func(r serverRun) bool { return r.log == stop.log.info && r.Failure != nil && r.Failure.Pos == stop.pos }
	gotFurther := func(r serverRun) bool { return r.Outcome != phases.Failed }
	return slices.ContainsFunc(e.servers, func(runs []serverRun) bool {
		i := slices.IndexFunc(runs, isOfStop)
		return i >= 0 && !slices.ContainsFunc(runs[i:], gotFurther)
	})
}

// hintForExit is for an incident that quotes the error which a server exited with. It takes the first of those exits,
// which is the one to be quoted, and what to check, which may be empty.
func hintForExit(server string, first *signal, hint string) string {
	explained := "why it stopped"
	if first.failedToBoot {
		explained = "why it failed to boot" // What stopped the run before may be something else, such as a kill.
	}
	return strings.TrimSuffix(server+"'s own error, quoted here, says "+explained+"; "+hint, "; ")
}
