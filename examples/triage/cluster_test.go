package main

import (
	"encoding/json"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/klogparse/klogparse/incident"
	"github.com/klogparse/klogparse/internal/fixture"
	"github.com/klogparse/klogparse/internal/report"
)

// twoFaults has a slow webhook from 15:34:30 to 15:34:49, and a frozen etcd from 15:35:02 to 15:35:17.
const twoFaults = "incidents/1.29-two-faults"

func (r result) causes(t *testing.T) string {
	t.Helper()
	var summary incident.Report
	if err := json.Unmarshal([]byte(r.stdout), &summary); err != nil {
		t.Fatalf("%v: %s", err, r.stderr)
	}
	text := summary.Verdict.String()
	for _, in := range summary.Incidents {
		text += " " + in.Cause.String()
	}
	return text
}

func TestSinceAndUntil(t *testing.T) {
	for args, want := range map[string]string{
		"-since 15:35":                          "fail etcd-unavailable",
		"-since 40s":                            "fail etcd-unavailable",
		"-until 15:34:55":                       "warn webhook-slow",
		"-until 2026-12-25T16:34:55+01:00":      "warn webhook-slow",
		"-since 2026-12-25 -until 15:34:25.500": "ok",
		"-since 15:34:40 -until 15:35:05":       "fail webhook-slow etcd-unavailable",
	} {
		if got := triage(t, "", append([]string{"-summary", twoFaults}, strings.Fields(args)...)...).causes(t); got != want {
			t.Errorf("%s gives %q, want %q", args, got, want)
		}
	}
	if r := triage(t, "", twoFaults, "-fail", "-until", "15:34:55"); r.status != 0 {
		t.Errorf("-fail counts the crashes after -until: status %d", r.status)
	}
}

func TestAWindowThatCannotBeAppliedIsRefused(t *testing.T) {
	for args, want := range map[string]string{
		"-since teatime":               "want a time such as",
		"-since 2026-12-26":            "they run from 2026-12-25 15:34:07",
		"-since 15:35 -until 15:34:30": "-until is before -since",
		"-json -since 15:35":           "use -summary",
	} {
		r := triage(t, "", append(strings.Fields(args), twoFaults)...)
		if r.status != exitUsage || !strings.Contains(r.stderr, want) || r.stdout != "" {
			t.Errorf("%s: status %d, %q; want %q", args, r.status, r.stderr, want)
		}
	}
}

func TestATimeOfDayInLogsThatCrossMidnight(t *testing.T) {
	const log = "I0314 23:50:00.000000       1 a.go:1] up\n" +
		"I0315 00:10:00.000000       1 leaderelection.go:297] failed to renew lease a/b: context deadline exceeded\n" +
		"F0315 00:10:00.000000       1 a.go:2] leaderelection lost\n"
	triage(t, log, "-since", "00:05").says(t, "FAIL", "Mar 15 00:10:00")
	if r := triage(t, log, "-until", "23:55", "-fail"); r.status != 0 {
		t.Errorf("status %d for the time before the crash:\n%s%s", r.status, r.stdout, r.stderr)
	}
}

func TestLogPicksByName(t *testing.T) {
	triage(t, "", twoFaults, "-log", "SCHEDULER").says(t, "scheduler.log.gz\n", "Boots")
	triage(t, "", twoFaults, "-log", "etcd|audit").says(t, "2 logs")
	if r := triage(t, "", twoFaults, "-log", "kubelet"); r.status != exitIO || !strings.Contains(r.stderr, "no log has a name") {
		t.Errorf("status %d, %q", r.status, r.stderr)
	}
}

func TestFlagsMayFollowThePaths(t *testing.T) {
	want := triage(t, "", "-top", "1", "-all=false", faults).stdout
	if got := triage(t, "", faults, "-top", "1", "--all=false").stdout; got != want {
		t.Errorf("with the flags last:\n%s\nwant:\n%s", got, want)
	}
	if r := triage(t, "", "--", "-top"); r.status != exitIO || !strings.Contains(r.stderr, "-top: no such file") {
		t.Errorf("after --, -top is no path: status %d, %q", r.status, r.stderr)
	}
	if r := triage(t, "", faults, "-top"); r.status != exitUsage || !strings.Contains(r.stderr, "needs an argument") {
		t.Errorf("a flag without its value: status %d, %q", r.status, r.stderr)
	}
}

// All the fixtures together have more incidents, findings and boots than a screen has room for.
func TestManyLogsFitAScreen(t *testing.T) {
	args := []string{"incidents", "lab", "misconfigured", "cases/health"}
	r := triage(t, "", args...)
	if n := strings.Count(r.stdout, "\n"); n >= 60 || n < 50 {
		t.Errorf("%d lines:\n%s", n, r.stdout)
	}
	r.says(t, "more incidents", "Other findings (", "boots side by side (")

	all := triage(t, "", append(args, "-all")...)
	all.says(t, "Incident: One client overloaded", "lab/1.29-faults/apiserver.log\n")
	if strings.Contains(all.stdout, "with -all") {
		t.Error("-all leaves something out")
	}
}

func TestShortNames(t *testing.T) {
	dir := t.TempDir()
	crash := func(n int) string {
		return fmt.Sprintf("F0314 08:00:0%d.000000       1 main.go:1] %s\n", n, "panic: "+strings.Repeat("x", n))
	}
	for name, text := range map[string]string{
		"pods/kube-system_etcd-cp1_0a/etcd/1.log":         fixture.Read(t, "incidents/1.34-etcd-full/etcd.log.gz"),
		"pods/kube-system_web-1_0b/sidecar/0.log":         crash(1),
		"pods/kube-system_web-1_0b/web/0.log":             "I0314 08:00:00.000000       1 main.go:1] up\n",
		"pods/kube-system_kube-scheduler-cp1_0c/ks/0.log": fixture.Read(t, "incidents/1.34-etcd-full/scheduler.log.gz"),
		"pods/kube-system_kube-scheduler-cp1_0c/ks/1.log": "I0314 08:00:00.000000       1 main.go:1] up\n",
	} {
		if err := os.MkdirAll(filepath.Dir(filepath.Join(dir, name)), 0o700); err != nil {
			t.Fatal(err)
		}
		write(t, dir, name, text)
	}
	triage(t, "", dir).says(t, "[kube-system/etcd-cp1:", "[kube-system/web-1/sidecar:1]", "[kube-system/kube-scheduler-cp1 (previous):")
	for _, name := range []string{"kube-system/kube-scheduler-cp1 (previous)", "Kube-Scheduler-cp1 (previous)", "kube-scheduler-cp1/ks/0.log"} {
		r := triage(t, "", dir, "-log", name)
		r.says(t, filepath.Join("ks", "0.log")+"\n")
		r.lacks(t, "2 logs")
	}
}

func TestAQuietVerdictOwnsUpToUnexplainedErrors(t *testing.T) {
	const (
		lost    = "E1225 15:34:%d.000000       1 metrics.go:110] Error in audit plugin 'webhook' affecting 400 audit events: EOF\n"
		warning = "W1225 15:34:12.000000       1 a.go:1] this flag is deprecated\n"
		want    = "-     2 errors that nothing explains, too few to count; 2× Error in audit plugin 'webhook' affecting 400 audit events: EOF  [a.log:1]\n"
	)
	dir := t.TempDir()
	write(t, dir, "a.log", fmt.Sprintf(lost, 10)+fmt.Sprintf(lost, 11))
	write(t, dir, "b.log", warning)
	triage(t, "", dir).says(t, "Unknown: ", want)
	triage(t, "", dir, "incidents/1.34-control").says(t, "OK    No incident", "2 errors that nothing explains, too few to count")

	write(t, dir, "a.log", warning)
	if r := triage(t, "", dir); strings.Contains(r.stdout, "nothing explains") {
		t.Errorf("warnings are counted as errors:\n%s", r.stdout)
	}
}

func TestColour(t *testing.T) {
	var out strings.Builder
	o := newOutput(&config{style: report.Style{Top: 3, Width: 100}}, &gate{cfg: new(config)}, &out, true)
	crashed := incident.Summary{Log: incident.LogInfo{Name: "a.log", Error: "cut\x1b[2J short"}}
	if err := o.add(&analysis{summary: &crashed}); err != nil {
		t.Fatal(err)
	}
	if err := o.finish(0); err != nil {
		t.Fatal(err)
	}
	if !strings.Contains(out.String(), "\x1b[1;31mFAIL\x1b[0m") || strings.Contains(out.String(), "\x1b[2J") {
		t.Errorf("want a red FAIL, and nothing else that acts: %q", out.String())
	}

	// The null device is a character device, as a terminal is.
	terminal, err := os.OpenFile(os.DevNull, os.O_WRONLY, 0)
	if err != nil {
		t.Fatal(err)
	}
	defer terminal.Close()
	t.Setenv("TERM", "xterm")
	for noColor, want := range map[string]bool{"": true, "1": false} {
		t.Setenv("NO_COLOR", noColor)
		if wantsColour(terminal) != want || wantsColour(&out) {
			t.Errorf("with NO_COLOR=%q a terminal gets colour: %t; a pipe: %t", noColor, !want, wantsColour(&out))
		}
	}
}

func TestThePageIsReplacedWhole(t *testing.T) {
	dir := t.TempDir()
	path := write(t, dir, "page.html", "the old page")
	if err := savePage(path, 1, io.Discard, func(w io.Writer) error {
		fmt.Fprint(w, "half a page")
		return io.ErrUnexpectedEOF
	}); err == nil {
		t.Error("the fault is not reported")
	}
	// A second name for the old file shows whether that is written over, which an interruption could leave half done.
	old := filepath.Join(t.TempDir(), "old.html")
	if err := os.Link(path, old); err != nil {
		t.Fatal(err)
	}
	triage(t, "", "-html", path, twoFaults).says(t, "with 5 logs")
	before, _ := os.ReadFile(old)
	after, _ := os.ReadFile(path)
	files, _ := os.ReadDir(dir)
	if string(before) != "the old page" || !strings.HasSuffix(strings.TrimSpace(string(after)), "</html>") || len(files) != 1 {
		t.Errorf("the old file has %d bytes, the new one %d, and the directory %d files", len(before), len(after), len(files))
	}
}

func TestTheVerdictNamesEachBrokenComponent(t *testing.T) {
	const cannotList = `E1229 21:%02d:00.000000       1 reflector.go:205] "Failed to watch" err="failed to list *v1.PodDisruptionBudget: ` +
		`the server could not find the requested resource (get poddisruptionbudgets.policy)"` + "\n"
	dir := t.TempDir()
	for name, log := range map[string]string{
		"scheduler.log":          `I1229 21:00:00.000000       1 server.go:175] "Starting Kubernetes Scheduler" version="v1.34.3"` + "\n",
		"controller-manager.log": `I1229 21:00:00.000000       1 controllermanager.go:191] "Starting" version="v1.34.3"` + "\n",
	} {
		for minute := range 5 {
			log += fmt.Sprintf(cannotList, minute)
		}
		write(t, dir, name, log)
	}
	verdict, _, _ := strings.Cut(triage(t, "", dir).stdout, "\nFindings\n")
	for _, component := range []string{"kube-scheduler", "kube-controller-manager"} {
		if !strings.Contains(verdict, component+" did not finish booting") {
			t.Errorf("the verdict leaves out %s:\n%s", component, verdict)
		}
	}
}

func TestTheFindingThatDecidesTheVerdictSaysWhatToCheck(t *testing.T) {
	repeat := func(text string) string {
		var log strings.Builder
		for minute := range 5 {
			fmt.Fprintf(&log, "E1229 21:%02d:00.000000       1 a.go:1] %s\n", minute, text)
		}
		return log.String()
	}
	const (
		noRanges = "failed to allocate cidr from cluster cidr at idx:0: there are no remaining CIDRs left to allocate"
		noPort   = "Error: failed to create listener: failed to listen on 0.0.0.0:6443: listen tcp 0.0.0.0:6443: bind: address already in use\n"
	)
	screen := func(first, second string) result {
		dir := t.TempDir()
		write(t, dir, "apiserver.log", first)
		write(t, dir, "controller-manager.log", second)
		return triage(t, "", dir)
	}
	const quiet = "I1229 21:00:00.000000       1 options.go:222] external host was not specified, using 192.0.2.10\n"

	screen("I1229 21:00:00.000000       1 a.go:1] tick\n", repeat(noRanges)).says(t, "hint: every pod range of --cluster-cidr is taken")
	for name, c := range map[string]struct {
		screen result
		hints  int
	}{
		"a failed boot above a warning": {screen(quiet+noPort, repeat(noRanges)), 1},
		"an error with no hint":         {screen("I1229 21:00:00.000000       1 a.go:1] tick\n", repeat("the widget is sad")), 0},
	} {
		if strings.Count(c.screen.stdout, "hint: ") != c.hints || strings.Contains(c.screen.stdout, "every pod range") {
			t.Errorf("%s: want %d hints, and none for the pod ranges:\n%s", name, c.hints, c.screen.stdout)
		}
	}
}

func TestFailedConversionsSayWhetherTheyLastToTheEnd(t *testing.T) {
	const failure = `E1229 21:00:%02d.000000       1 cacher.go:482] cacher (widgets.acme.io): unexpected ListAndWatch error: ` +
		`failed to list acme.io/v1, Kind=Widget: conversion webhook for acme.io/v1beta1, Kind=Widget failed: ` +
		`Post "https://127.0.0.1:9443/convert?timeout=30s": dial tcp 127.0.0.1:9443: connect: connection refused; reinitializing...` + "\n"
	const otherRecord = "I1229 21:00:%02d.000000       1 main.go:1] tick\n"
	for _, c := range []struct {
		failures, lastSecond int
		lasts                bool
	}{
		{failures: 20, lastSecond: 20, lasts: true},
		{failures: 20, lastSecond: 40, lasts: false},
		{failures: 1, lastSecond: 0, lasts: false},
	} {
		var log strings.Builder
		for second := range c.failures {
			fmt.Fprintf(&log, failure, second)
		}
		fmt.Fprintf(&log, otherRecord, c.lastSecond)
		dir := t.TempDir()
		write(t, dir, "apiserver.log", log.String())
		write(t, dir, "other.log", fmt.Sprintf(otherRecord, 0))
		r := triage(t, "", dir)
		r.says(t, "Conversions failed for acme.io/v1beta1 Widget")
		if strings.Contains(r.stdout, "where its log ends") != c.lasts {
			t.Errorf("%+v:\n%s", c, r.stdout)
		}
		alone := triage(t, log.String()).stdout
		if strings.Contains(alone, "lasts to the end of the log  [line 1]\n    dial tcp") != c.lasts {
			t.Errorf("%+v, as the only log:\n%s", c, alone)
		}
	}
}

// Once etcd demands a login, the leaders give up within seconds, and the API server goes on failing.
func TestAFaultThatOutlastsItsIncidentIsTold(t *testing.T) {
	line := func(second int, text string) string {
		return fmt.Sprintf("%c1225 15:%02d:%02d.000000       1 %s\n", text[0], 34+second/60, second%60, text[2:])
	}
	const refusal = "etcdserver: user name is empty"
	screen := func(ofLeaders string, lastFailure int) result {
		dir := t.TempDir()
		for _, lease := range []string{"kube-system/kube-scheduler", "kube-system/kube-controller-manager"} {
			var log strings.Builder
			for second := 0; second < 10; second += 2 {
				log.WriteString(line(second, "E leaderelection.go:448] error retrieving resource lock "+lease+": "+ofLeaders))
			}
			log.WriteString(line(10, "I leaderelection.go:297] failed to renew lease "+lease+": context deadline exceeded"))
			log.WriteString(line(10, `E server.go:319] "Leaderelection lost"`))
			write(t, dir, filepath.Base(lease)+".log", log.String())
		}
		var log strings.Builder
		log.WriteString(line(0, "I controller.go:667] quota admission added evaluator for: leases.coordination.k8s.io"))
		for second := 1; second <= lastFailure; second += 2 {
			log.WriteString(line(second, `E controller.go:195] "Failed to update lease" err="`+refusal+`"`))
		}
		write(t, dir, "apiserver.log", log.String())
		return triage(t, "", dir)
	}
	screen(refusal, 71).says(t, "Leases could not be renewed ("+refusal+") from 15:34:00 to 15:35:11, where the input ends")

	// If the leaders only time out, the API server's error does not prolong their incident.
	const timeout = "context deadline exceeded"
	screen(timeout, 71).says(t, "Leases were lost together", "A lease could not be read or written, 36 times", "to 15:35:11, where its log ends")

	brief := screen(timeout, 21)
	// With no known cause, the story itself gives the error of the renewals.
	brief.says(t, "Leases were lost together", "effect  A lease could not be read or written, in 3 logs, most often: "+refusal)
	if strings.Count(brief.stdout, "A lease could not be read or written") > 1 {
		t.Errorf("a fault that ends soon after the incident is told twice:\n%s", brief.stdout)
	}
}

// The API server of this capture is 1.34 at the default verbosity, and so traces nothing.
func TestOKSaysWhenSlowRequestsWouldNotShow(t *testing.T) {
	const control, doubt = "incidents/1.34-control/", "Whether requests were slow is unknown"
	triage(t, "", control+"apiserver.log.gz", control+"scheduler.log.gz").says(t, "OK ", doubt)
	if withAudit := triage(t, "", control); strings.Contains(withAudit.stdout, doubt) {
		t.Errorf("the audit log would show them:\n%s", withAudit.stdout)
	}
}

// A new encryption key takes a restart, and the server that comes back cannot read what the old one wrote.
func TestAFaultThatARestartBringsInLeadsTheVerdict(t *testing.T) {
	line := func(second int, text string) string {
		return fmt.Sprintf("%c1225 15:%02d:%02d.000000       1 %s\n", text[0], 34+second/60, second%60, text[2:])
	}
	const refused = `E leaderelection.go:448] error retrieving resource lock a/b: Get "https://127.0.0.1:6443/api/v1/namespaces/a": ` +
		"dial tcp 127.0.0.1:6443: connect: connection refused"
	const undecryptable = `E cacher.go:482] cacher (secrets): unexpected ListAndWatch error: failed to list *core.Secret: ` +
		`unable to transform key "/registry/secrets/a/b": invalid padding on input; reinitializing...`
	var client, server strings.Builder
	for second := range 10 {
		client.WriteString(line(second, refused))
	}
	client.WriteString(line(10, "I leaderelection.go:297] failed to renew lease a/b: context deadline exceeded"))
	for second := 12; second < 100; second++ {
		server.WriteString(line(second, undecryptable))
	}
	dir := t.TempDir()
	write(t, dir, "client.log", client.String())
	write(t, dir, "apiserver.log", server.String())

	r := triage(t, "", dir)
	verdict := strings.Split(r.stdout, "\n")[2:4]
	if !strings.HasPrefix(verdict[0], "FAIL  Stored data could not be decrypted") || !strings.HasPrefix(verdict[1], "FAIL  An API server was down") {
		t.Errorf("the lasting fault does not come before the outage:\n%s", r.stdout)
	}
	r.says(t, "hint: put the key or KMS provider")
	if strings.Contains(r.stdout, "effect  Lists and watches failed") {
		t.Errorf("the server's own failed lists pass for an effect of its absence:\n%s", r.stdout)
	}
}

func TestAQuotaThatTimesOutIsNoDenial(t *testing.T) {
	dir := t.TempDir()
	const failure = `E1225 15:34:00.000000       1 replica_set.go:587] sync "a/b" failed with Internal error occurred: resource quota evaluation timed out`
	write(t, dir, "a.log", failure+"\n")
	write(t, dir, "b.log", failure+"\n")
	triage(t, "", dir).says(t, "Requests timed out in ResourceQuota")
}

func TestTheVerdictNamesEachStaticPodThatIsLeftFailed(t *testing.T) {
	dir := t.TempDir()
	for container, failure := range map[string]string{
		"kube-scheduler":          "failed to create listener: failed to listen on 127.0.0.1:10259: listen tcp 127.0.0.1:10259: bind: address already in use",
		"kube-controller-manager": "unknown flag: --port",
	} {
		pod := filepath.Join(dir, "pods", "kube-system_"+container+"-cp1_0f6a1c2e9d8b4f3a8c7e5d4b3a2f1e0d", container)
		if err := os.MkdirAll(pod, 0o755); err != nil {
			t.Fatal(err)
		}
		write(t, pod, "0.log", `E1225 15:34:00.000000       1 run.go:72] "command failed" err="`+failure+`"`+"\n")
	}
	verdict, _, _ := strings.Cut(triage(t, "", dir).stdout, "\nFindings")
	if !strings.Contains(verdict, "kube-scheduler failed") || !strings.Contains(verdict, "kube-controller-manager failed") {
		t.Errorf("the verdict does not name both:\n%s", verdict)
	}
}

func TestAWebhooksCallsAreCountedInTheServersLog(t *testing.T) {
	const failure = `failed calling webhook "a.example.com": failed to call webhook: the server could not find the requested resource`
	var server, client strings.Builder
	for second := range 10 {
		fmt.Fprintf(&server, "W1225 15:34:%02d.000000       1 dispatcher.go:217] Failed calling webhook, failing closed a.example.com: %s\n", second, failure)
		// A controller logs each refusal as an error and as an Event.
		fmt.Fprintf(&client, "E1225 15:34:%02d.100000       1 replica_set.go:532] sync a/b failed with Internal error occurred: %s\n", second, failure)
		fmt.Fprintf(&client, "I1225 15:34:%02d.100000       1 event.go:291] Error creating: Internal error occurred: %s\n", second, failure)
	}
	dir := t.TempDir()
	write(t, dir, "apiserver.log", server.String())
	write(t, dir, "client.log", client.String())
	triage(t, "", dir).says(t, "10 calls failed", "10 requests rejected")
}

func TestTheVerdictSaysWhyAServerStaysDown(t *testing.T) {
	const refused = `E1225 15:34:%02d.000000       1 reflector.go:205] Failed to watch *v1.Pod: Get "https://127.0.0.1:6443/api/v1/pods": ` +
		"dial tcp 127.0.0.1:6443: connect: connection refused\n"
	const server = "I1225 15:34:00.000000       1 options.go:263] external host was not specified, using 192.0.2.1\n" +
		"I1225 15:34:00.100000       1 server.go:150] Version: v1.34.3\n" +
		`E1225 15:34:00.200000       1 run.go:72] "command failed" err="open /pki/sa.key: no such file or directory"` + "\n"
	var client strings.Builder
	for second := range 30 {
		fmt.Fprintf(&client, refused, second)
	}
	dir := t.TempDir()
	write(t, dir, "cp1.log", server)
	write(t, dir, "cp2.log", server)
	write(t, dir, "client.log", client.String())
	r := triage(t, "", dir)
	r.says(t, "FAIL  An API server was down", "; kube-apiserver failed to boot: bad flags or configuration\n")
	if strings.Contains(r.stdout, "side by side") {
		t.Errorf("two failed boots are compared:\n%s", r.stdout)
	}
	if page := triage(t, "", "-html", filepath.Join(t.TempDir(), "page.html"), dir); page.status != 0 {
		t.Errorf("the page: status %d, %s", page.status, page.stderr)
	}
}

func TestErrorsThatTheScreenExplainsAreNotCalledUnexplained(t *testing.T) {
	const noRange = "E1225 15:34:00.000000       1 a.go:1] error syncing a node: there are no remaining CIDRs left to allocate\n"
	dir := t.TempDir()
	write(t, dir, "a.log", strings.Repeat(noRange, 20))
	write(t, dir, "b.log", "I1225 15:34:00.000000       1 a.go:1] tick\n")
	triage(t, "", dir).says(t, "20 errors in 1 log, most often: there are no remaining CIDRs", "every pod range of --cluster-cidr is taken")
}
