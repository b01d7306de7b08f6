package main

import (
	"fmt"
	"runtime"
	"strings"
	"sync/atomic"
	"testing"
	"unicode"

	"github.com/klogparse/klogparse/internal/fixture"
)

// What each report must say comes from the capture's truth.json or the case's .expect.md.
func TestText(t *testing.T) {
	for _, tc := range []struct {
		name string
		args []string
		says []string
	}{
		{"faults", []string{faults}, []string{"v1.29.4 booted", "then shut down", "2 stalls", "held by storage", "leave no line", "a sample of slow calls only"}},
		{"faults-collapsed", []string{"lab/1.29-faults-collapsed/apiserver.log"}, []string{"white space collapsed", "2 stalls", "[byte 0]"}},
		{"faults-before-nesting", []string{"-top", "1", "lab/1.20-faults/apiserver.log"}, []string{"v1.20.3 booted", "more with -all"}},
		{"no-etcd", []string{noEtcd}, []string{"FAIL  kube-apiserver v1.29.4 failed to boot", "etcd was unreachable", "127.0.0.1:2379: connect: connection refused"}},
		{"no-traces-at-v0", []string{"lab/1.34-etcd-late/apiserver.log"}, []string{"traces need -v=2", "spare etcd connections"}},
		{"restart", []string{"lab/1.25-restart/apiserver.log"}, []string{"WARN", "1 earlier run stopped with no shutdown record", "first boot"}},
		{"lost-lease", []string{"lab/1.34-components/scheduler.log"}, []string{"kube-scheduler v1.34.3 booted", "it lost its lease"}},
		{"crash-loop", []string{"cases/phases/one-line-failures.log"}, []string{"failed 2 times in a crash loop", "ExampleOldGate", "--cloud-provider"}},
		{"hook", []string{"cases/phases/post-start-hook-fatal.log"}, []string{"a post-start hook failed", "informer-sync", "includes storage"}},
		{"kubectl", []string{"-all", "cases/admission/kubectl-network-causes.log"}, []string{"5 requests rejected", "Address is not allowed", "198.51.100.30:9090"}},
		{"kyverno", []string{"-all", "cases/admission/kyverno-multiline-denial.log"}, []string{"1 request rejected", "pin-image-tags autogen-no-latest"}},
		{"side-by-side", []string{"-top", "1", "lab/1.29-restart/apiserver.log", cleanBoot}, []string{"differs most is storage: 1.29-etcd-late", "waiting for etcd"}},
	} {
		t.Run(tc.name, func(t *testing.T) {
			r := triage(t, "", tc.args...)
			r.says(t, tc.says...)
			fixture.Golden(t, "triage/"+tc.name+".txt", r.stdout)
		})
	}
}

func TestRejectionsAreThoseThatClientsSaw(t *testing.T) {
	for _, truth := range fixture.Truths(t, "1.2[059]-faults") {
		closed, denied, open := 0, 0, 0
		for _, hook := range truth.Webhooks {
			switch {
			case strings.Contains(hook.Cause, "deny"):
				// A mutating webhook's denial shows only as the error of a slow step, and only 1.25 has one that includes it.
				if hook.Type == "validating" || strings.HasPrefix(hook.Cause, "slow") && strings.HasPrefix(truth.Version, "1.25") {
					denied += hook.Count
				}
			case strings.HasSuffix(hook.Cause, "allow"), hook.Cause == "bad-patch" && hook.Type == "mutating":
			case hook.FailurePolicy == "Fail":
				closed += hook.Count
			default:
				open += hook.Count
			}
		}
		triage(t, "", truth.Log(t, truth.Runs[0])).
			says(t, fmt.Sprintf("FAIL  %d requests rejected", closed+denied), fmt.Sprintf("failed open, %d times in all", open))
	}
}

func TestServiceTiming(t *testing.T) {
	const call = ` 1 dispatcher.go:210] Failed calling webhook, failing open a.example.com: failed calling webhook "a.example.com": ` +
		`failed to call webhook: Post "https://hook.tools.svc:443/?timeout=10s": `
	triage(t, "W0608 22:08:13.500000"+call+`service "hook" not found
I0608 22:08:20.000000 1 alloc.go:330] "allocated clusterIPs" service="other/hook" clusterIPs={"IPv4":"192.0.2.8"}
I0608 22:08:27.000000 1 alloc.go:330] "allocated clusterIPs" service="tools/hook" clusterIPs={"IPv4":"192.0.2.9"}
W0608 22:08:27.035000`+call+"dial tcp 192.0.2.9:443: connect: connection refused\n").
		says(t, "hook did not exist yet, and got its IP 13.5 s later", "192.0.2.9:443, 35 ms after Service hook got its IP", "hint: ")
}

func TestAControllerMayLogARefusalTwice(t *testing.T) {
	const refusal = `pods "web-" is forbidden: exceeded quota: tight`
	triage(t, `E0101 10:00:00.000100       1 replica_set.go:557] sync "a/web" failed with `+refusal+"\n"+
		fmt.Sprintf(`I0101 10:00:00.000200       1 event.go:376] "Event occurred" message=%q`, "Error creating: "+refusal)).
		says(t, "Up to 2 requests rejected by ResourceQuota", "denied up to 2 requests")
}

func TestUnregisteredKubeletIsAWarning(t *testing.T) {
	triage(t, `I0101 10:00:00.000000     801 server.go:1] "Kubelet version" kubeletVersion="v1.29.4"
I0101 10:00:01.000000     801 server.go:2] "Started kubelet"
I0101 10:00:02.000000     801 kubelet.go:3] "Starting kubelet main sync loop"
E0101 10:09:00.000000     801 kubelet_node_status.go:4] "Unable to register node with API server" err="Unauthorized"
`).says(t, "WARN  kubelet v1.29.4 booted", "not registered after 9 min 0 s", "Unauthorized")
}

func TestOldRequestNamesItsWebhook(t *testing.T) {
	triage(t, "", "-all", "lab/1.25-faults/apiserver.log").says(t, "100% other; probably hook-036.lab.example.com")
}

func TestQuantiles(t *testing.T) {
	var log strings.Builder
	for i := range 101 {
		fmt.Fprintf(&log, `I0101 10:%02d:%02d.000000       1 trace.go:205] Trace[%d]: "Get" url:/api/v1/nodes/a,user-agent:kubelet/v1 (linux),client:192.0.2.1`+
			" (01-Jan-2026 10:%02[1]d:%02[2]d.000) (total time: %[4]dms):\nTrace[%[3]d]: [%[4]dms] [%[4]dms] END\n", i/30, i%30*2, i, 500+i)
	}
	out := triage(t, log.String())
	out.stdout = strings.Join(strings.Fields(out.stdout), " ")
	out.says(t, "get nodes 101 550 ms 599 ms", "from kubelet 101 550 ms 599 ms")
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
		in := input{name: write(t, t.TempDir(), "big.log", log.String())}
		log.Reset()
		a := analyse(in, &config{style: style{top: 3, width: 100}}, new(atomic.Int64))
		runtime.GC()
		var m runtime.MemStats
		if runtime.ReadMemStats(&m); a.records != records {
			t.Fatalf("read %d of %d records", a.records, records)
		}
		return m.HeapAlloc
	}
	if small, large := held(20_000), held(200_000); large > small+1<<20 {
		t.Errorf("%d bytes are held after ten times the records, against %d", large, small)
	}
}
