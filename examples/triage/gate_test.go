package main

import (
	"strings"
	"testing"
)

func TestFailOn(t *testing.T) {
	const (
		healthy = "incidents/1.34-control/apiserver.log.gz"
		slow    = "incidents/1.29-etcd-slow-disk/etcd.log.gz"
		full    = "cases/health/booted-but-broken.log"
		routine = "cases/health/routine-denial-mirror-pod.log"
	)
	for _, test := range []struct {
		args string
		want int
	}{
		{"-fail-on warn " + healthy, 0},
		{"-fail-on warn " + healthy + " " + slow, exitFindings},
		{"-fail-on fail " + slow, 0},
		{"-fail-on fail " + full + " " + healthy, exitFindings},
		{"-fail-on warn -json " + full, exitFindings},
		{"-fail " + full, 0},
		{"-fail " + routine, exitFindings},
		{"-fail-on warn " + routine, 0},
		{"-fail-on warn incidents/1.34-control/audit.log.gz", 0},
		{"-fail-on fail -", exitFindings},
		{"-fail-on fail - " + healthy, 0},
		{"-fail-on fail missing.log " + full, exitIO},
		{"-fail-on ok " + healthy, exitUsage},
	} {
		if r := triage(t, "no log at all\n", strings.Fields(test.args)...); r.status != test.want {
			t.Errorf("%s: got status %d, want %d\n%s", test.args, r.status, test.want, r.stderr)
		}
	}
}

func TestAnUnknownErrorOfHelmIsQuotedAndDoesNotPass(t *testing.T) {
	r := triage(t, "Error: UPGRADE FAILED: release: already exists\n", "-fail-on", "fail")
	r.says(t, "1 error that nothing explains; 1× Error: UPGRADE FAILED: release: already exists")
	if r.status != exitFindings {
		t.Errorf("got status %d, want %d", r.status, exitFindings)
	}
}

func TestAuditBodiesAreNeverPrinted(t *testing.T) {
	const event = `{"kind":"Event","apiVersion":"audit.k8s.io/v1","stage":"ResponseComplete","requestURI":"/api/v1/secrets","verb":"create",` +
		`"responseStatus":{"message":"Internal error occurred: failed calling webhook \"a.example.com\": EOF","code":500},` +
		`"requestObject":{"note":"admission webhook \"hunter2.example.com\" denied the request: hunter2"},` +
		`"requestReceivedTimestamp":"2026-03-14T08:00:00Z","stageTimestamp":"2026-03-14T08:00:02Z",` +
		`"annotations":{"patch.webhook.admission.k8s.io/round_0_index_0":"hunter2"}}` + "\n"
	cut := strings.Index(event, "requestReceived")
	log := event + event[:cut] + "\n" + event[cut-50:] + "E0314 08:00:03.000000       1 a.go:1] oops\n" + event
	for _, args := range []string{"-all", "-json", "-summary", "-html -"} {
		r := triage(t, log, strings.Fields(args)...)
		r.says(t, "a.example.com", "oops")
		if strings.Contains(r.stdout, "hunter2") {
			t.Errorf("%s prints a body:\n%s", args, r.stdout)
		}
	}
}

func TestFaultThatIsOverIsToldFromOneThatLasts(t *testing.T) {
	triage(t, "", "cases/health/booted-but-broken.log").says(t,
		"FAIL  etcd's database was full at 08:12:00, where the input ends\nWARN", // and no second line for its evidence
		"  etcd's database was full, once at 08:12:00; lasts to the end of the log",
		"WARN  An etcd member had no leader, once at 08:11:00; the log ends 60.0 s later")
}
