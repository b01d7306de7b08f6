package main

import (
	"fmt"
	"runtime"
	"strings"
	"testing"
	"unicode"

	"github.com/klogparse/klogparse/incident"
	"github.com/klogparse/klogparse/internal/fixture"
	"github.com/klogparse/klogparse/internal/report"
	"github.com/klogparse/klogparse/klog/source"
)

// The goldens hold the wording. What the findings must be is tested as values, in package incident.
func TestText(t *testing.T) {
	for name, args := range map[string][]string{
		"faults":                {faults},
		"faults-collapsed":      {"lab/1.29-faults-collapsed/apiserver.log"},
		"faults-before-nesting": {"-top", "1", "lab/1.20-faults/apiserver.log"},
		"no-etcd":               {noEtcd},
		"no-traces-at-v0":       {"lab/1.34-etcd-late/apiserver.log"},
		"restart":               {"lab/1.25-restart/apiserver.log"},
		"lost-lease":            {"lab/1.34-components/scheduler.log"},
		"crash-loop":            {"cases/phases/one-line-failures.log"},
		"faults-after-boot":     {"cases/health/booted-but-broken.log"},
		"audit-log":             {"incidents/1.29-two-faults/audit.log.gz"},
		"hook":                  {"cases/phases/post-start-hook-fatal.log"},
		"hung":                  {"misconfigured/1.34/kubelet-wrong-node-name.log.gz"},
		"supervisor":            {"cases/phases/supervisor-fatal.log"},
		"kubectl":               {"-all", "cases/admission/kubectl-network-causes.log"},
		"warden":                {"cases/admission/warden-violations.log"},
		"kyverno":               {"-all", "cases/admission/kyverno-multiline-denial.log"},
		"two-incidents":         {twoFaults},
		"apiserver-down":        {"incidents/1.34-apiserver-killed"},
		"healthy-cluster":       {"incidents/1.34-control"},
		"side-by-side":          {"-top", "1", "lab/1.29-restart/apiserver.log", cleanBoot},
	} {
		t.Run(name, func(t *testing.T) {
			fixture.Golden(t, "triage/"+name+".txt", triage(t, "", args...).stdout)
		})
	}
}

// These two are about what is shown, not what is found.
func TestTextSaysWhatItLacks(t *testing.T) {
	triage(t, "", "lab/1.29-faults-collapsed/apiserver.log").says(t, "white space collapsed", "[byte 0]")
	triage(t, "", "-top", "1", "lab/1.20-faults/apiserver.log").says(t, "more with -all")
}

func TestAllShortensNothing(t *testing.T) {
	r := triage(t, "", "-all", twoFaults)
	r.says(t, "A lease was lost (kube-system/kube-scheduler)", "The API server did not answer in time (127.0.0.1:6443)")
	if strings.Contains(r.stdout, "( … )") {
		t.Errorf("a subject is left out:\n%s", r.stdout)
	}
}

func TestControlCharactersCannotAct(t *testing.T) {
	const evil = "\x1b]0;title\x07\x1b[2J\r\u009b31m\u202e\xff"
	log := "[pod/a" + evil + "/c] E0101 10:00:00.000000       1 a" + evil + ".go:1] oops " + evil + "\n" +
		"F0101 10:00:01.000000       1 a.go:2] fatal " + evil + "\n" +
		`Error from server: admission webhook "a` + evil + `" denied the request: ` + evil + "\n"
	r := triage(t, log, "-all", "-", "no"+evil)
	r.says(t, `\x1b]0;title\a`, `\u202e`)
	if i := strings.IndexFunc(r.stdout+r.stderr, func(c rune) bool { return c != '\n' && (!unicode.IsGraphic(c) || c == unicode.ReplacementChar) }); i >= 0 {
		t.Errorf("raw character at %d of %q", i, r.stdout+r.stderr)
	}
}

func TestMemoryFollowsFindings(t *testing.T) {
	held := func(records int) uint64 {
		var log strings.Builder
		for i := range records {
			fmt.Fprintf(&log, "E0101 10:00:00.000000       1 file.go:%d] something went wrong with item %d of a long list\n", i%500, i)
		}
		name := write(t, t.TempDir(), "big.log", log.String())
		log.Reset()
		var a *analysis
		err := source.Walk(name, nil, func(log source.Log) error {
			a = analyse(log, &config{style: report.Style{Top: 3, Width: 100}}, new(incident.Options))
			return a.err
		})
		if err != nil {
			t.Fatal(err)
		}
		runtime.GC()
		var m runtime.MemStats
		runtime.ReadMemStats(&m)
		if got := a.summary.Log.Records; got != records {
			t.Fatalf("read %d of %d records", got, records)
		}
		return m.HeapAlloc
	}
	if small, large := held(20_000), held(200_000); large > small+1<<20 {
		t.Errorf("%d bytes are held after ten times the records, against %d", large, small)
	}
}

func TestARowOfDashesIsNoReason(t *testing.T) {
	r := triage(t, `Error from server: admission webhook "a.example.com" denied the request: `+"\n"+
		strings.Repeat("-", 200)+"\nimages must be signed\n"+strings.Repeat("-", 200)+"\n")
	r.says(t, "images must be signed")
	if strings.Contains(r.stdout, "---") {
		t.Errorf("the dashes are shown:\n%s", r.stdout)
	}
}

func TestWellKnownErrorsHaveTheirOwnHints(t *testing.T) {
	for message, hint := range map[string]string{
		"freepages: failed to get all reachable pages (page 7: out of bounds: 3)":                                   "data is damaged",
		"tocommit(9) is out of range [lastIndex(0)]":                                                                "data is damaged",
		`tls: "192.0.2.7" does not match any of DNSNames ["b"]`:                                                     "its certificate does not name",
		"this server is a not a member of the etcd cluster":                                                         "another name or address",
		"Node password rejected":                                                                                    "node-password Secret",
		"failed to get CA certs: EOF":                                                                               "the address that the node joins",
		"failed to allocate cidr: there are no remaining CIDRs left to allocate":                                    "--node-cidr-mask-size",
		"kubelet.service: Main process exited, code=dumped, status=11/SEGV":                                         "coredumpctl",
		"etcd.service: Main process exited, code=killed, status=6/ABRT":                                             "WatchdogSec",
		"etcd.service: Failed with result 'watchdog'.":                                                              "WatchdogSec",
		"etcd.service: Failed with result 'timeout'.":                                                               "TimeoutStartSec",
		"kubelet.service: start-pre operation timed out. Terminating.":                                              "ExecStartPre",
		"Still connecting to unix:///csi/csi.sock":                                                                  "driver's container",
		`"Eviction manager: attempting to reclaim" resourceName="ephemeral-storage"`:                                "disk is nearly full",
		"creating storage endpoint: no answer":                                                                      "--datastore-endpoint",
		"Pod for etcd not synced":                                                                                   "static pod",
		"Failed to scrape node":                                                                                     "kubelet's port",
		"Image garbage collection: failed to garbage collect required amount of images":                             "disk is nearly full",
		"oidc authenticator: initializing plugin: 404 Not Found":                                                    "openid-configuration",
		"the server rejected our request for an unknown reason":                                                     "HTTP 400",
		"kubelet.service: Failed at step EXEC spawning /usr/bin/kubelet":                                            "ExecStart",
		"failed to create connection to unix socket: connect: no such file or directory":                            "KMS plugin is configured",
		"Failed to ensure that nat chain A exists: ip6tables: no table":                                             "only IPv4",
		"error in txn: query (try: 0): context canceled":                                                            "kine, dqlite",
		"X Exiting due to RSRC_INSUFFICIENT_REQ_MEMORY: too little":                                                 "the computer that runs minikube",
		"no default routes found":                                                                                   "no default route,",
		"containerd: exit status 2":                                                                                 "containerd.log",
		"x509: certificate is valid for a, not b":                                                                   "does not name the host",
		`unable to transform key "/a": failed get version from remote KMS provider: EOF`:                            "KMS plugin is configured",
		`conversion webhook for acme.io/v1, Kind=Widget failed: Post "https://a.b.svc:443/": service "a" not found`: "spec.conversion",
	} {
		triage(t, "E0314 08:00:00.000000       1 a.go:1] "+message+"\n").says(t, hint)
	}
	if out := triage(t, "E0314 08:00:00.000000       1 a.go:1] oops\n").stdout; strings.Contains(out, "hint:") {
		t.Errorf("an unknown error has a hint:\n%s", out)
	}
}

func TestTimesAreShownInTheZoneOfTheHeader(t *testing.T) {
	const log = `2026-03-14T08:00:00+00:00 a systemd[1]: Starting The Cluster...
2026-03-14T08:00:01+00:00 a k3s[7]: time="2026-03-14T13:30:01+05:30" level=info msg="Starting k3s v1.30.2+k3s1 (1f)"
`
	triage(t, log).says(t, "from 2026-03-14 08:00:00 +00:00", "started at 08:00:01")
}

func TestAMetricsAPIDoesNotWaitForEtcd(t *testing.T) {
	const slowList = `I0314 08:00:%02[2]d.000000       1 trace.go:205] Trace[%[3]d]: "List" url:/apis/%[1]s/v1/namespaces/a/b,client:192.0.2.7 (14-Mar-2026 08:00:%02[4]d.000) (total time: 9000ms):
Trace[%[3]d]: ---"Listing from storage done" 9000ms (08:00:%02[2]d.000)
Trace[%[3]d]: [9s] [9s] END
`
	for group, blamesEtcd := range map[string]bool{"external.metrics.k8s.io": false, "apps": true} {
		var log strings.Builder
		for id := range 12 {
			end := 10 + id/6*10
			fmt.Fprintf(&log, slowList, group, end, id+1, end-9)
		}
		out := triage(t, log.String()).stdout
		if strings.Contains(out, "etcd") != blamesEtcd || strings.Contains(out, "storage") != blamesEtcd {
			t.Errorf("%s:\n%s", group, out)
		}
	}
}

func TestWhatTheLogDoesNotStateIsNotPrintedAsFact(t *testing.T) {
	const (
		header   = "E0314 08:00:00.000000       1 a.go:1] "
		unitExit = "Mar 14 08:00:00 cp1 systemd[1]: kubelet.service: Main process exited, code=exited, status=255/n/a\n"
		rke2     = `time="2026-03-14T08:00:00Z" level=`
	)
	for log, want := range map[string]string{
		`I0314 08:00:00.000000       1 trace.go:1] Trace[7]: "Job" url:/a`:                     "an unknown time  Job",
		header + "cannot sync node 1\n" + header + "cannot sync node 2\n":                      "cannot sync node 1 (or the like)  [line 1]",
		header + "cannot sync node 1\n" + header + "cannot sync node 1\n":                      "cannot sync node 1  [line 1]",
		rke2 + `info msg="Starting rke2 v1.30.2+rke2r1 (a)"` + "\n" + rke2 + "fatal msg=odd\n": "rke2 v1.30.2+rke2r1 failed to boot\n",
		unitExit: "only systemd tells of this exit",
	} {
		triage(t, log).says(t, want)
	}
}

func TestTheLogOfAnOldEtcdIsNotAskedForAgain(t *testing.T) {
	timeouts := strings.Repeat("2026-03-14 08:00:00.000000 E | etcdhttp: etcdserver: request timed out\n", 3)
	const lostPeer = "2026-03-14 08:00:01.000000 W | rafthttp: health check for peer b2 could not connect: EOF\n"
	triage(t, timeouts+lostPeer).says(t, "To settle the cause, add the API server's log of that time.")
}

func TestABootThatWaitsForItsKMSPluginGetsThatHint(t *testing.T) {
	const noSocket = `E0314 08:00:%02d.000000       1 grpc_service.go:70] "failed to create connection to unix socket" ` +
		`err="dial unix /run/kms.sock: connect: no such file or directory" addr="/run/kms.sock"` + "\n"
	const start = "I0314 08:00:00.000000       1 options.go:263] external host was not specified, using 192.0.2.10\n"
	var log string
	for second := 1; second < 60; second += 5 {
		log += fmt.Sprintf(noSocket, second)
	}
	boot := triage(t, start+log)
	boot.says(t, "has not finished its boot", "hint: the KMS plugin is configured")
	boot.lacks(t, "nothing explains")
	triage(t, fmt.Sprintf(noSocket, 1)).says(t, "Other warnings and errors", "hint: the KMS plugin is configured")
}
