package main

import "testing"

// These tests are about what the report says of how a fault went on. Their lines are model-labelled.

// triageBeside returns the report on a log, beside another that goes on until some second.
func triageBeside(t *testing.T, log string, until int) result {
	t.Helper()
	dir := t.TempDir()
	write(t, dir, "a.log", log)
	write(t, dir, "b.log", record(until, tick))
	return triage(t, "", dir)
}

func TestTheQuietOfABackOffIsNoRecovery(t *testing.T) {
	const down = "E memcache.go:1] couldn't get resource list for a.example.com/v1: the server is currently unable to handle the request"
	const doubt = "may not be over"
	triageBeside(t, eachSecond(0, 30, down), 50).says(t, "from 08:00:00 to 08:00:30, and "+doubt)
	triageBeside(t, eachSecond(0, 30, down), 90).lacks(t, doubt)
	triageBeside(t, eachSecond(0, 30, noLeader), 50).lacks(t, doubt)
}

func TestAFaultThatComesBackBrieflyIsNotToldAsOver(t *testing.T) {
	const fails = "E proxier.go:1] Failed to execute iptables-restore: exit status 1"
	twice := record(0, fails) + record(30, fails)
	const cameBack = "2 times from 08:00:00 to 08:00:30; it came back briefly, last at 09:00:00"
	triage(t, twice+record(3600, fails)).says(t, cameBack+"\n")
	triage(t, twice+record(3600, fails)+record(7200, tick)).says(t, cameBack+"; the log ends 1 h 0 min later")
	triage(t, record(-3600, fails)+twice+record(3600, tick)).says(t, "2 times from 08:00:00 to 08:00:30; the log ends 59 min 30 s later")
}

func TestTheStartNearestToItsEndEndsAnOutage(t *testing.T) {
	const refused = `E a.go:1] Get "https://127.0.0.1:6443/api/v1/pods": dial tcp 127.0.0.1:6443: connect: connection refused`
	boots := func(second int) string {
		return record(second, "I options.go:263] external host was not specified, using 192.0.2.1") +
			record(second+1, "I secure_serving.go:211] Serving securely on [::]:6443") +
			record(second+2, "I a.go:1] all system priority classes are created successfully or already exist.")
	}
	stops := func(second int) string {
		return record(second, "I controller.go:128] Shutting down kubernetes service endpoint reconciler")
	}
	dir := t.TempDir()
	write(t, dir, "api.log", boots(0)+stops(600)+boots(610)+stops(615)+boots(630)+record(700, tick))
	write(t, dir, "client.log", eachSecond(600, 630, refused))
	r := triage(t, "", dir)
	r.says(t, "08:10:30  end ")
	r.lacks(t, "08:10:10  end ")

	write(t, dir, "client.log", eachSecond(600, 611, refused))
	r = triage(t, "", dir)
	r.says(t, "08:10:10  end ")
	r.lacks(t, "08:10:30  end ")

	// A run that stopped silently long before is not the one whose shutdown began the outage.
	const portBusy = `E run.go:72] "command failed" err="failed to listen on 0.0.0.0:6443: bind: address already in use"`
	write(t, dir, "api.log", boots(-7200)+boots(0)+stops(600)+record(605, portBusy)+boots(610)+record(700, tick))
	triage(t, "", dir).lacks(t, "as at a kill")
}

func TestABootWhoseLogIsCutIsNotSaidToHang(t *testing.T) {
	const starts = `I server.go:175] "Starting Kubernetes Scheduler" version="v1.34.3"`
	triageBeside(t, record(0, starts), 1).says(t, "kube-scheduler logged no end of its boot")
}

func TestTheScreenNamesThePolicyAndTheNodes(t *testing.T) {
	const denied = `E replica_set.go:587] sync "a/b" failed with pods "b-1" is forbidden: ` +
		"ValidatingAdmissionPolicy 'owner' with binding 'all' denied request: no owner"
	triageBeside(t, record(0, denied), 1).says(t, "Requests were denied by ValidatingAdmissionPolicy (owner)")

	var lost string
	for _, node := range []string{"a", "b", "c"} {
		lost += record(0, `I a.go:1] "Recording status change event message for node" status="NodeNotReady" node="`+node+`"`)
	}
	triageBeside(t, lost, 1).says(t, "A Node was not ready (a, b and 1 more)")
}

func TestFailedListsAreNotToldBesideTheirReason(t *testing.T) {
	const forbidden = `E reflector.go:1] Failed to watch *v1.Pod: pods is forbidden: User "a" cannot list resource "pods"`
	r := triageBeside(t, eachSecond(0, 60, forbidden), 60)
	r.says(t, "A permission was missing (a)")
	r.lacks(t, "Lists and watches failed")
}
