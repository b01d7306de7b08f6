package main

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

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

const serverRefuses = `E a.go:1] Get "https://127.0.0.1:6443/api/v1/pods": dial tcp 127.0.0.1:6443: connect: connection refused`

func serverStarts(second int) string {
	return record(second, "I options.go:263] external host was not specified, using 192.0.2.1")
}

func serverBoots(second int) string {
	return serverStarts(second) + record(second+1, "I secure_serving.go:211] Serving securely on [::]:6443") +
		record(second+2, "I a.go:1] all system priority classes are created successfully or already exist.")
}

func serverStops(second int) string {
	return record(second, "I controller.go:128] Shutting down kubernetes service endpoint reconciler")
}

func TestTheStartNearestToItsEndEndsAnOutage(t *testing.T) {
	dir := t.TempDir()
	write(t, dir, "api.log", serverBoots(0)+serverStops(600)+serverBoots(610)+serverStops(615)+serverBoots(630)+record(700, tick))
	write(t, dir, "client.log", eachSecond(600, 630, serverRefuses))
	r := triage(t, "", dir)
	r.says(t, "08:10:30  end ")
	r.lacks(t, "08:10:10  end ")

	write(t, dir, "client.log", eachSecond(600, 611, serverRefuses))
	r = triage(t, "", dir)
	r.says(t, "08:10:10  end ")
	r.lacks(t, "08:10:30  end ")

	// A run that stopped silently long before is not the one whose shutdown began the outage.
	const portBusy = `E run.go:72] "command failed" err="failed to listen on 0.0.0.0:6443: bind: address already in use"`
	write(t, dir, "api.log", serverBoots(-7200)+serverBoots(0)+serverStops(600)+record(605, portBusy)+serverBoots(610)+record(700, tick))
	r = triage(t, "", dir)
	r.lacks(t, "as at a kill")
	r.says(t, "WARN  kube-apiserver stopped with no shutdown record")
}

// The kubelet keeps each run in a file of its own, and each edit of the manifest gives the pod another directory.
func TestAKillIsToldBeforeTheFailedBootsThatFollowIt(t *testing.T) {
	const noFile = `E run.go:72] "command failed" err="open policy.yaml: no such file or directory"`
	dir := t.TempDir()
	for uid, log := range map[string]string{
		"aaaaaaaa11": serverBoots(0) + record(599, tick),
		"bbbbbbbb22": serverStarts(605) + record(606, noFile),
		"cccccccc33": serverBoots(620) + record(700, tick),
	} {
		container := filepath.Join(dir, "pods", "kube-system_kube-apiserver-cp1_"+uid, "kube-apiserver")
		if err := os.MkdirAll(container, 0o700); err != nil {
			t.Fatal(err)
		}
		write(t, container, "0.log", log)
	}
	write(t, dir, "client.log", eachSecond(600, 620, serverRefuses))
	const failedRun = "kube-system/kube-apiserver-cp1/bbbbbbbb/0.log"
	r := triage(t, "", dir)
	r.says(t, "08:10:05  cause   kube-apiserver starts again; its run before just stops, as at a kill  ["+failedRun+":1]",
		"08:10:06  cause   kube-apiserver exited: open policy.yaml", "08:10:20  end     kube-apiserver starts  [")
	r.lacks(t, "no shutdown record")

	r.lacks(t, "(previous)")
	triage(t, "", dir, "-log", failedRun).says(t, "_bbbbbbbb22", "failed to boot")
}

func TestARetryIntervalIsNotTheLongestWait(t *testing.T) {
	const retries = `{"level":"warn","ts":"2026-03-14T08:00:%02d.000Z","caller":"etcdserver/v3_server.go:897",` +
		`"msg":"waiting for ReadIndex response took too long, retrying","sent-request-id":7,"retry-timeout":"500ms"}` + "\n"
	var log strings.Builder
	for second := range 40 {
		fmt.Fprintf(&log, retries, second)
	}
	r := triage(t, log.String())
	r.says(t, "for 500 ms or more")
	r.lacks(t, "up to")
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

func TestTheHintOfAFailureFitsItsError(t *testing.T) {
	for fatal, hint := range map[string]string{
		"failed to save Raft hard state and entries: no space left on device": "the disk is full",
		"Failed to start cAdvisor: inotify_init: too many open files":         "fs.inotify.max_user_instances",
	} {
		triage(t, record(0, "F a.go:1] "+fatal)).says(t, hint)
	}
	triage(t, record(0, "F a.go:1] inotify_add_watch /sys/fs/cgroup: no space left on device")).lacks(t, "the disk is full")
}

func TestSystemdsUndatedLineAfterAnExitIsExplained(t *testing.T) {
	const exit = `3月 14 08:00:00 n1 k3s[90]: time="2026-03-14T08:00:00Z" level=info msg="Starting k3s v1.34.1+k3s1 (0a1b2c3d)"
3月 14 08:00:00 n1 k3s[90]: time="2026-03-14T08:00:00Z" level=fatal msg="starting kubernetes: out of luck"
`
	const failed = "3月 14 08:00:00 n1 systemd[1]: Failed to start Lightweight Kubernetes.\n"
	triage(t, exit+failed).lacks(t, "nothing explains")
	triage(t, exit+strings.Repeat("3月 14 08:00:00 n1 cron[7]: tick\n", 9)+failed).says(t, "nothing explains")
}
