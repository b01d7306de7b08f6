package incident_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/klogparse/klogparse/incident"
)

// This file tests that a hint fits the error that the logs give, and not only the kind of trouble.

func TestAnIncidentHasTheHintOfItsOwnError(t *testing.T) {
	const badFlag = `E run.go:72] "command failed" err="unknown flag: --insecure-port"`
	const portBusy = `E run.go:72] "command failed" err="failed to listen on 0.0.0.0:6443: bind: address already in use"`
	const untrusted = `W dispatcher.go:217] Failed calling webhook, failing closed a.example.com: failed calling webhook "a.example.com": ` +
		`failed to call webhook: Post "https://a.tools.svc:443/": x509: certificate signed by unknown authority`
	const renewal = leaseUpdate + `Internal error occurred: failed calling webhook "a.example.com": failed to call webhook: EOF`
	const etcd = "2026-03-14 07:59:59.000000 I | etcdmain: etcd Version: 3.4.16\n" +
		"2026-03-14 08:00:00.000000 C | etcdmain: walpb: crc mismatch\n"
	for name, tt := range map[string]struct {
		logs        map[string]string
		want, never string
	}{
		"a restart with a bad flag": {
			map[string]string{
				"api": apiServerBoots(-600) + shutsDown(0) + apiServerStarts(5) + at(5, badFlag), "a": losesLease(1, leaseRefused),
				"other": at(300, "I main.go:1] still here"),
			},
			"an upgrade removes flags", "find what restarted it",
		},
		"a restart whose first boot fails": {
			map[string]string{
				"api": apiServerBoots(-600) + shutsDown(0) + apiServerStarts(3) + at(3, portBusy) + apiServerBoots(9), "a": losesLease(1, leaseRefused),
			},
			"why it failed to boot; check what else holds the port", "why it stopped",
		},
		"a kill, and then a boot that fails": {
			map[string]string{"api": apiServerBoots(-600) + apiServerStarts(3) + at(3, badFlag) + apiServerBoots(9), "a": losesLease(1, leaseRefused)},
			"why it failed to boot", "why it stopped",
		},
		"a crash": {
			map[string]string{"api": apiServerBoots(-600) + at(0, "F a.go:1] the disk is on fire") + apiServerBoots(9), "a": losesLease(1, leaseRefused)},
			"why it stopped", "failed to boot",
		},
		"a webhook's certificate": {map[string]string{"api": every(0, 20, untrusted)}, "caBundle", "leases"},
		"one that costs a lease":  {map[string]string{"api": every(0, 20, untrusted), "a": losesLease(1, renewal)}, "keep leases", "pods"},
		"an etcd that rejects the API server": {
			map[string]string{
				"api":  apiServerBoots(-600) + every(0, 20, strings.Replace(dialFails("127.0.0.1:2379"), "connection refused", "broken pipe", 1)),
				"etcd": every(0, 20, `W config.go:1] rejected connection from "127.0.0.1:4000" (error "tls: client didn't provide a certificate")`),
				"a":    losesLease(1, leaseTimesOut),
			},
			"--etcd-certfile", "quorum",
		},
		"an etcd that waits for its file": {
			map[string]string{
				"api": apiServerBoots(-600) + every(0, 20, dialFails("127.0.0.1:2379")), "a": losesLease(1, leaseTimesOut),
				"etcd": `{"level":"info","ts":"2026-03-14T08:00:01.000Z","caller":"embed/etcd.go:303","msg":"starting an etcd server"}` + "\n" +
					`{"level":"info","ts":"2026-03-14T08:00:11.000Z","caller":"etcdserver/backend.go:86","msg":"db file is flocked by another process, or taking too long"}` + "\n",
			},
			"same data directory", "own error, quoted here",
		},
		"a damaged etcd": {
			map[string]string{"api": apiServerBoots(-600) + every(0, 20, dialFails("127.0.0.1:2379")), "a": losesLease(1, leaseTimesOut), "etcd": etcd},
			"restore a backup", "hosts and network",
		},
	} {
		in := joinNamed(t, tt.logs).Incidents[0]
		if !strings.Contains(in.Hint, tt.want) || strings.Contains(in.Hint, tt.never) || in.Orderly {
			t.Errorf("%s: got the hint %q and Orderly %t; want %q and not %q", name, in.Hint, in.Orderly, tt.want, tt.never)
		}
	}
}

func TestSkewIsNamedWhereRequestsFail(t *testing.T) {
	const notServed = `E reflector.go:205] "Failed to watch" err="failed to list *v1.ResourceSlice: the server could not find the requested resource"`
	for version, want := range map[string]bool{"v1.35.0": true, "v1.34.9": false, "v1.33.0": false, "v1.32.5": true, "devel": false} {
		scheduler := at(0, `I server.go:175] "Starting Kubernetes Scheduler" version="`+version+`"`) + every(1, 100, notServed)
		r := joinNamed(t, map[string]string{"api": apiServerBoots(-600), "scheduler": scheduler})
		hint := ""
		for _, f := range r.Findings {
			if f.Log == "scheduler" && f.Kind == incident.KindRun {
				hint = f.Hint
			}
		}
		equal(t, "skew beside v1.34.3 for "+version, strings.HasPrefix(hint, "it is "+version+" and the API server is v1.34.3"), want)
	}

	// The server is upgraded only after this scheduler's trouble.
	old := strings.ReplaceAll(apiServerBoots(-600), "v1.34.3", "v1.32.5")
	scheduler := at(0, `I server.go:175] "Starting Kubernetes Scheduler" version="v1.32.5"`) + every(1, 100, notServed)
	for _, f := range joinNamed(t, map[string]string{"api": old + apiServerBoots(200), "scheduler": scheduler}).Findings {
		if strings.Contains(f.Hint, "skew") {
			t.Errorf("a later upgrade gives the hint %q", f.Hint)
		}
	}
}

func TestALeaderThatKeepsFailingIsNoStandby(t *testing.T) {
	const lease = "kube-system/kube-controller-manager"
	starts := func(second int) string {
		return at(second, "I serving.go:348] Generated self-signed cert in-memory") + at(second, "I controllermanager.go:180] Version: v1.24.8")
	}
	campaigns := func(second int) string {
		return starts(second) + at(second+1, "I leaderelection.go:248] attempting to acquire leader lease "+lease+"...")
	}
	const noCA = "F controllermanager.go:234] error starting controllers: open /pki/ca.crt: no such file or directory"
	asLeader := campaigns(0) + at(2, "I leaderelection.go:258] successfully acquired lease "+lease) + at(3, noCA)
	for _, tt := range []struct {
		before   string
		inputEnd int
		want     incident.Verdict
	}{
		{asLeader, 20, incident.VerdictFail},
		{asLeader, 600, incident.VerdictWarn},
		{starts(0) + at(0, "F server.go:1] failed to listen on 127.0.0.1:10257: bind: address already in use"), 20, incident.VerdictWarn},
	} {
		r := joinNamed(t, map[string]string{"kcm": tt.before + campaigns(10), "other": at(tt.inputEnd, "I main.go:1] still here")})
		equal(t, fmt.Sprint("the verdict at ", tt.inputEnd, " s after\n", tt.before), r.Verdict, tt.want)
	}
}

func TestSkewNeedsBothVersionsAndARule(t *testing.T) {
	const notServed = `E reflector.go:205] "Failed to watch" err="failed to list *v1.Pod: the server could not find the requested resource"`
	scheduler := func(version string) string {
		return at(0, `I server.go:175] "Starting Kubernetes Scheduler" version="`+version+`"`) + every(1, 100, notServed)
	}
	for name, logs := range map[string]map[string]string{
		"the client states none": {"api": apiServerBoots(-600), "scheduler": scheduler("v0.0.0-master")},
		"the server states none": {"api": strings.ReplaceAll(apiServerBoots(-600), "Version: v1.34.3", "hello"), "scheduler": scheduler("v1.34.3")},
	} {
		for _, f := range joinNamed(t, logs).Findings {
			if strings.Contains(f.Hint, "skew") {
				t.Errorf("%s: got the hint %q", name, f.Hint)
			}
		}
	}
}

func TestWhenFailedDialsAreBlamedOnTLS(t *testing.T) {
	rejects := every(0, 20, `W config.go:1] rejected connection from "127.0.0.1:4000" (error "tls: bad certificate")`)
	for _, tt := range []struct {
		dialError, etcd string
		want            bool
	}{
		{"x509: certificate signed by unknown authority", "", true},
		{"broken pipe", rejects, true},
		{"broken pipe", "", false},
		{"connection refused", rejects, false},
		{"no route to host", rejects, false},
	} {
		dials := every(0, 20, strings.Replace(dialFails("127.0.0.1:2379"), "connection refused", tt.dialError, 1))
		in := joinNamed(t, map[string]string{"api": apiServerBoots(-600) + dials, "etcd": tt.etcd, "a": losesLease(1, leaseTimesOut)}).Incidents[0]
		equal(t, fmt.Sprint(tt.dialError, ", with rejections ", tt.etcd != ""), strings.Contains(in.Hint, "TLS fails"), tt.want)
	}
}

func TestAFailureHoursLaterLeavesARestartOrderly(t *testing.T) {
	const badFlag = `E run.go:72] "command failed" err="unknown flag: --insecure-port"`
	server := apiServerBoots(-600) + shutsDown(0) + apiServerBoots(9) + shutsDown(7200) + apiServerStarts(7205) + at(7205, badFlag)
	equal(t, "orderly", joinNamed(t, map[string]string{"api": server, "a": losesLease(1, leaseRefused)}).Incidents[0].Orderly, true)
}

func TestAPluginThatIsNotReadyCountsOnlyAfterABoot(t *testing.T) {
	const notReady = `E replica_set.go:587] sync "a/b" failed with pods "b-1" is forbidden: not yet ready to handle request`
	for boot, want := range map[int]incident.Verdict{-4: incident.VerdictOK, -600: incident.VerdictFail} {
		r := joinNamed(t, map[string]string{"api": apiServerBoots(boot), "a": every(0, 1, notReady)})
		equal(t, fmt.Sprint("the verdict with a boot at ", boot), r.Verdict, want)
	}
}

func TestAHintFitsTheErrorAndNotOnlyItsKind(t *testing.T) {
	const preflight = "[preflight] Some fatal errors occurred:\n\t"
	const retries = `W retry_interceptor.go:62] retrying of unary invoker failed: code = DeadlineExceeded desc = `
	for log, want := range map[string]string{
		preflight + "[ERROR Port-6443]: Port 6443 is in use\n":                             "kubeadm reset removes that, and with it all",
		preflight + "[ERROR APIServerHealth]: it is unhealthy\n":                           "run the command again",
		at(0, retries+"latest balancer error: last connection error: it is closed"):        "check that etcd listens at that address",
		at(0, retries+"context deadline exceeded"):                                         "slow fdatasync",
		at(0, `E a.go:1] nodes is forbidden: User "system:anonymous" cannot list nodes`):   "sees no credentials",
		at(0, `E a.go:1] "cluster-info" is forbidden: User "system:anonymous" cannot get`): "reads this ConfigMap anonymously",
		at(0, `E a.go:1] nodes is forbidden: User "system:node:a" cannot list nodes`):      "roles and bindings",
		at(0, `E a.go:1] Failed to create sandbox for pod: failed to get sandbox image`):   "pause image, so no pod can start",
	} {
		contains(t, "the hint for "+log, only(t, joinText(t, log), incident.KindCondition).Hint, want)
	}
}

func TestACertificateThatEtcdRefusesIsTheAPIServers(t *testing.T) {
	rejects := every(0, 20, `W config.go:1] rejected connection: x509: certificate has expired or is not yet valid`)
	dials := every(0, 20, strings.Replace(dialFails("127.0.0.1:2379"), "connection refused", "remote error: tls: bad certificate", 1))
	for start, want := range map[string]string{apiServerBoots(-600): "kube-apiserver as etcd's client", "": ""} {
		in := joinNamed(t, map[string]string{"client": start + dials, "etcd": rejects}).Incidents[0]
		equal(t, "the cause", in.Cause, incident.CauseCertificateExpired)
		equal(t, "the holder", in.Subject, want)
	}
}

func TestASuccessorThatAdmissionKeepsFromItsLeaseIsAnEffect(t *testing.T) {
	successor := func(failure string) string {
		return at(12, `I server.go:175] "Starting Kubernetes Scheduler" version="v1.34.3"`) +
			at(12, "I leaderelection.go:257] attempting to acquire leader lease kube-system/kube-scheduler...") + every(13, 40, failure)
	}
	for failure, want := range map[string]bool{leaseAgainstPolicy: true, leaseUpdate + `leases "a" is forbidden: User "a" cannot update resource "leases"`: false} {
		r := joinNamed(t, map[string]string{"leader": losesLease(0, leaseAgainstPolicy), "successor": successor(failure)})
		isItsBoot := func(i int) bool { return r.Findings[i].Log == "successor" && r.Findings[i].Kind == incident.KindRun }
		equal(t, "an effect after "+failure, slices.ContainsFunc(r.Incidents[0].Effects, isItsBoot), want)
	}
}
