package health_test

import (
	"testing"
	"time"

	"github.com/klogparse/klogparse/health"
)

// The lines of this file are model-labelled.

// one returns the only condition of a log.
func one(t *testing.T, log string) health.Condition {
	t.Helper()
	found := read(t, log)
	if len(found) != 1 {
		t.Fatalf("got the conditions %q, want one:\n%s", brief(found), log)
	}
	return found[0]
}

func TestRulesForIPv6AloneBreakNothing(t *testing.T) {
	syncs := func(failure, summary string) (log string) {
		for second := 0; second < 300; second += 30 {
			log += line("E", second, failure) + line("I", second, summary)
		}
		return log
	}
	const restore, chain = `"Failed to execute iptables-restore" err="exit status 2"`, "Failed to ensure that nat chain A exists: "
	for name, test := range map[string]struct {
		log, subject string
		impact       health.Impact
	}{
		"IPv6":            {syncs(restore+` ipFamily="IPv6"`, `"Sync failed" ipFamily="IPv6" retryingTime="30s"`), "IPv6", health.Degraded},
		"IPv4":            {syncs(restore+` ipFamily="IPv4"`, `"Sync failed" ipFamily="IPv4" retryingTime="30s"`), "", health.Broken},
		"IPv6 first":      {line("I", 0, `"kube-proxy running in dual-stack mode" primary ipFamily="IPv6"`) + syncs(restore+` ipFamily="IPv6"`, "tick"), "", health.Broken},
		"IPv6 of old":     {syncs(chain+"ip6tables v1.8.5: no table", "Sync failed; retrying in 30s"), "IPv6", health.Degraded},
		"IPv4 of old":     {syncs(chain+"iptables v1.8.5: no table", "Sync failed; retrying in 30s"), "", health.Broken},
		"an unknown step": {syncs("Failed to release lock", `"Sync failed" retryingTime="30s"`), "", health.Broken},
	} {
		if c := one(t, test.log); c.Subject != test.subject || c.Impact != test.impact || c.Count != 10 {
			t.Errorf("%s: got %d× %q, %s; want 10× %q, %s", name, c.Count, c.Subject, c.Impact, test.subject, test.impact)
		}
	}
}

func TestTheLongestBackOffProvesACrashLoop(t *testing.T) {
	for wait, want := range map[string]struct {
		impact health.Impact
		lasted time.Duration
	}{"10s": {health.Minor, 0}, "2m40s": {health.Minor, 0}, "5m0s": {health.Degraded, 5 * time.Minute}} {
		c := one(t, errorLine(`"Error syncing pod, skipping" err="failed with CrashLoopBackOff: back-off `+wait+` restarting failed container=a" pod="shop/web"`))
		if c.Impact != want.impact || c.End.Sub(c.Start) != want.lasted {
			t.Errorf("%s: got %s for %s, want %+v", wait, c.Impact, c.End.Sub(c.Start), want)
		}
	}
}

func TestTheFirstErrorOfAStartingClientIsPartOfItsBoot(t *testing.T) {
	for first, atBoot := range map[string]bool{
		"Error looking up in-cluster authentication configuration: ": true,
		"Failed to retrieve node info: ":                             true,
		"Failed to do something else: ":                              false,
	} {
		if c := one(t, line("W", 0, first+refused)+every(1, 1, 9, refused)); c.AtBoot != atBoot || (c.Impact == health.Minor) != atBoot {
			t.Errorf("%q: got %s with AtBoot %t", first, c.Impact, c.AtBoot)
		}
	}
}

func TestSyncedCachesShowThatTheAPIServerAnswersAgain(t *testing.T) {
	for last, ongoing := range map[string]bool{"Caches are synced for RequestHeaderAuthRequestController": false, "tick": true} {
		if c := one(t, every(1, 0, 9, refused)+line("I", 10, last)); c.Ongoing != ongoing {
			t.Errorf("after %q: Ongoing is %t", last, c.Ongoing)
		}
	}
}

func TestACommandsErrorDoesNotTakeTheTimeOfTheRecordAboveIt(t *testing.T) {
	c := one(t, line("I", 0, "remote version is much newer")+"error execution phase wait-control-plane: timed out\n")
	if c.Kind != health.SetupFailed || !c.End.IsZero() {
		t.Errorf("got %s at %s, want a failed setup with no time", c.Kind, c.End)
	}
}

func TestWhatIsNoFaultOfTheNode(t *testing.T) {
	for text, want := range map[string]string{
		`"Failed to get system container stats" err="unknown container"`:                          "",
		"loading cgroup for 437: cgroups: cannot find cgroup mount destination":                   "",
		"failed to initialize nfacct client: nfacct sub-system not available":                     "",
		`"Unable to fetch container log stats" err="no such file or directory"`:                   "",
		`"Unable to fetch container log stats" err="input/output error"`:                          "unexplained",
		`"Eviction manager: failed to construct signal" err="system container not found"`:         "",
		"a.service: Failed to migrate controller cgroups from /a, ignoring: Input/output error":   "",
		"the webhook is gone, ignoring: its configuration":                                        "unexplained",
		`Waiting for control-plane node 192.0.2.9 startup: nodes "192.0.2.9" not found, and more`: "node-not-found",
	} {
		got := ""
		for _, c := range read(t, errorLine(text)) {
			got += string(c.Kind)
		}
		if got != want {
			t.Errorf("%s: got %q, want %q", text, got, want)
		}
	}
}

func TestWhatTheKernelAndTheToolsSay(t *testing.T) {
	const kernel = "Mar 14 08:00:00 a kernel: "
	const phase = "error execution phase wait-control-plane: timed out\n"
	const retry = "! initialization failed, will try again: wait: exit status 1\nUnfortunately, an error has occurred:\n" + phase
	for log, want := range map[string]string{
		kernel + "Out of memory: Killed process 4100 (etcd) total-vm:1kB":                     "oom-killed|etcd|the host had no memory left",
		kernel + "Memory cgroup out of memory: Killed process 4100 (java) total-vm:1kB":       "oom-killed|java|its cgroup's limit was reached",
		kernel + "blk_update_request: I/O error, dev sdb, sector 7 op 0x1:(WRITE)":            "disk-error|sdb|I/O error",
		kernel + "blk_update_request: I/O error, dev fd0, sector 0 op 0x0:(READ)":             "",
		kernel + "EXT4-fs error (device sdc): ext4_find_entry:1: inode #2: comm a: no read":   "disk-error|sdc|file system error",
		`Request log error: an error on the server ("unknown") has prevented it (get pods a)`: "log-unavailable|a|an error on the server",
		"\tUnfortunately, an error has occurred:\n\t\ttimed out waiting for the condition":    "setup-failed||",
		retry:         "",
		retry + phase: "setup-failed|wait-control-plane|timed out",
		errorLine("Failed to create sandbox for pod: loadFlannelSubnetEnv failed: open /run/flannel/subnet.env: no such file or directory"): "sandbox-failed||open /run/flannel/subnet.env: no such file or directory",
		errorLine("open /etc/a: denied"):                   "unexplained|open _ denied|denied",
		errorLine("rest request failed: Unauthorized (0)"): "unexplained|rest request failed: Unauthorized _|Unauthorized (0)",
		line("I", 0, "Received SIGTERM, exiting gracefully...") + line("E", 1, "sync failed: context canceled"): "",
	} {
		if got := brief(read(t, log+"\n")); got != want {
			t.Errorf("%s:\ngot  %q\nwant %q", log, got, want)
		}
	}
}

func TestARegisteredNodeEndsTheKubeletsWaits(t *testing.T) {
	lease := `"Failed to ensure lease exists, will retry" err="odd"`
	for _, failure := range []string{lease, `Failed to watch *v1.Pod: failed to list *v1.Pod: odd`} {
		if c := one(t, every(1, 0, 9, failure)+line("I", 10, `"Successfully registered node" node="a"`)); c.Ongoing {
			t.Errorf("%s goes on", c.Kind)
		}
	}
}

func TestEachPreflightCheckThatFailsIsNamed(t *testing.T) {
	const (
		header = "error execution phase preflight: [preflight] Some fatal errors occurred:\n"
		checks = "\t[ERROR Port-6443]: Port 6443 is in use\n\t[ERROR NumCPU]: the number of available CPUs 1 is less than the required 2\n"
		failed = "preflight-failed|Port-6443|Port 6443 is in use; preflight-failed|NumCPU|the number of available CPUs 1 is less than the required 2"
		retry  = "! initialization failed, will try again: wait: exit status 1\n"
	)
	for name, tt := range map[string]struct{ log, want string }{
		"alone":                     {"[preflight] Some fatal errors occurred:\n" + checks, failed},
		"when minikube tries again": {retry + header + checks, ""},
		"in its second attempt":     {retry + header + header + checks, "setup-failed|preflight|[preflight] Some fatal errors occurred:; " + failed},
		"another program's label":   {"[ERROR cache]: it broke\n", ""},
	} {
		if got := brief(read(t, tt.log)); got != tt.want {
			t.Errorf("%s: got %q, want %q", name, got, tt.want)
		}
	}
}

func TestTheErrorsOfADiskCountHoweverFarApart(t *testing.T) {
	var log string
	for _, hour := range []string{"08", "10", "14"} {
		log += "Mar 14 " + hour + ":00:00 cp1 kernel: blk_update_request: I/O error, dev sdb, sector 2048\n"
	}
	if found := read(t, log); len(found) != 1 || found[0].Impact != health.Degraded || found[0].Ongoing {
		t.Errorf("got %+v, want one condition that is degraded, and not ongoing", found)
	}
}
