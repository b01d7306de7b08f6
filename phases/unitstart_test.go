package phases_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/klogparse/klogparse/phases"
)

// systemdSays returns lines of systemd. Those of this file are model-labelled.
func systemdSays(lines ...string) string {
	const prefix = "Mar 14 08:00:00 a systemd[1]: "
	return prefix + strings.Join(lines, "\n"+prefix) + "\n"
}

// exitLine returns the line about the exit of a unit with a status such as 1/FAILURE.
func exitLine(unit, code, status string) string {
	return unit + ".service: Main process exited, code=" + code + ", status=" + status
}

// The program's own record does not show how far its boot had come.
func TestSystemdTellsAFailedStartFromACrash(t *testing.T) {
	const (
		exit   = "etcd.service: Main process exited, code=exited, status=1/FAILURE"
		result = "etcd.service: Failed with result 'exit-code'."
		failed = "Failed to start The Key Value Store."
	)
	for name, test := range map[string]struct {
		log  string
		want phases.Outcome
	}{
		"an exit alone":           {systemdSays(exit, result), ""},
		"right after the exit":    {systemdSays(exit, failed, result), phases.Failed},
		"after the result":        {systemdSays(exit, result, failed), phases.Failed},
		"at the limit of starts":  {systemdSays(exit, result, "etcd.service: Start request repeated too quickly.", result, failed), ""},
		"after another's exit":    {systemdSays(exit, result, exitLine("backup", "exited", "1/FAILURE"), failed), ""},
		"after another's result":  {systemdSays(exit, result, "backup.service: Failed with result 'resources'.", failed), ""},
		"of a unit that it names": {systemdSays(exit, result, "Failed to start backup.service - The Backup."), ""},
		"on another host":         {systemdSays(exit, result) + "Mar 14 08:00:00 b systemd[1]: " + failed + "\n", ""},
		"a helper that hangs":     {systemdSays("etcd.service: start-pre operation timed out. Terminating."), phases.Failed},
	} {
		runs := read(t, test.log)
		if len(runs) != 1 || runs[0].Failure == nil {
			t.Fatalf("%s: got %+v, want one run with a failure", name, runs)
		}
		if r := runs[0]; r.Outcome != test.want || r.Failure.Class == phases.Killed {
			t.Errorf("%s: got the outcome %q and the class %q, want %q and no kill", name, r.Outcome, r.Failure.Class, test.want)
		}
	}
}

func TestASupervisorThatExitsBeforeItLogsHasARun(t *testing.T) {
	for unit, want := range map[string]string{
		"k3s": "k3s", "k3s-agent": "k3s", "rke2-server": "rke2",
		"k3s-backup": "", "backup-agent": "",
	} {
		runs := read(t, systemdSays(exitLine(unit, "exited", "1/FAILURE"), "Failed to start The Cluster."))
		if want == "" && len(runs) == 0 {
			continue
		}
		if len(runs) != 1 || runs[0].Program != want || runs[0].Outcome != phases.Failed {
			t.Errorf("%s: got %+v, want a failed boot of %q", unit, runs, want)
		}
	}
}

func TestAnExitWithNoLineOfTheProgramIsNotAlwaysAFailure(t *testing.T) {
	const stopping, started = "Stopping kubelet.service - The Node Agent...", "Started kubelet.service - The Node Agent."
	const kubelite, restart = "snap.microk8s.daemon-kubelite", ": Scheduled restart job, restart counter is at 9."
	exit := exitLine("kubelet", "exited", "1/FAILURE")
	for name, test := range map[string]struct {
		log   string
		fails bool
	}{
		"after a stop":        {systemdSays(stopping, exit), false},
		"after a slow stop":   {systemdSays(stopping, "kubelet.service: State 'stop-sigterm' timed out.", exit), false},
		"after a restart":     {systemdSays(stopping, started, exit), true},
		"a stop that hung":    {systemdSays(stopping, exitLine("kubelet", "killed", "9/KILL")), true},
		"a status of k3s":     {systemdSays(exitLine("k3s", "exited", "1/FAILURE")), false},
		"k3s is restarted":    {systemdSays(exitLine("k3s", "exited", "1/FAILURE"), "k3s.service"+restart), true},
		"so is MicroK8s":      {systemdSays(exitLine(kubelite, "exited", "255/EXCEPTION"), kubelite+".service"+restart), true},
		"so is another unit":  {systemdSays(exitLine("backup", "exited", "1/FAILURE"), "backup.service"+restart), false},
		"so is k0s":           {systemdSays(exitLine("k0sworker", "exited", "1/FAILURE"), "k0sworker.service"+restart), true},
		"a signal to k3s":     {systemdSays(exitLine("k3s", "dumped", "11/SEGV")), true},
		"k3s's binary is bad": {systemdSays(exitLine("k3s", "exited", "203/EXEC")), true},
	} {
		runs := read(t, test.log)
		if fails := slices.ContainsFunc(runs, func(r phases.Run) bool { return r.Failure != nil }); fails != test.fails {
			t.Errorf("%s: got %+v, want a failure to be %t", name, runs, test.fails)
		}
	}
}

func TestOnlyAnAPIServerMayBeKilledForAStopThatTakesTooLong(t *testing.T) {
	killed := func(unit, result string) []string {
		return []string{exitLine(unit, "killed", "9/KILL"), unit + ".service: Failed with result '" + result + "'."}
	}
	stopped := func(unit, result string) []string {
		return append([]string{"Stopping " + unit + ".service - A Server..."}, killed(unit, result)...)
	}
	const server = "Mar 14 07:00:00 a kube-apiserver[7]: I0314 07:00:00.000000       7 a.go:1] quota admission added evaluator for: pods\n"
	for name, test := range map[string]struct {
		log   string
		fails bool
	}{
		"an API server":        {server + systemdSays(stopped("kube-apiserver", "timeout")...), false},
		"one out of memory":    {server + systemdSays(stopped("kube-apiserver", "oom-kill")...), true},
		"one that was to stay": {server + systemdSays(killed("kube-apiserver", "timeout")...), true},
		"a kubelet":            {systemdSays(stopped("kubelet", "timeout")...), true},
	} {
		runs := read(t, test.log)
		if len(runs) != 1 || (runs[0].Failure != nil) != test.fails {
			t.Errorf("%s: got %+v, want one run, and a failure to be %t", name, runs, test.fails)
		}
	}
}

func TestASupervisorThatPrintsItsErrorHasFailed(t *testing.T) {
	runs := read(t, "Mar 14 08:00:00 a k0s[7]: Error: the token is odd\n"+systemdSays(exitLine("k0sworker", "exited", "1/FAILURE")))
	if len(runs) != 1 || runs[0].Program != "k0s" || runs[0].Failure == nil || runs[0].Failure.Text != "the token is odd" {
		t.Errorf("got %+v, want a failure of k0s with its own words", runs)
	}
	if runs := read(t, "Mar 14 08:00:00 a k0s[7]: could not go on\n"+systemdSays(exitLine("k0sworker", "exited", "1/FAILURE"))); len(runs) != 0 {
		t.Errorf("with no label: got %+v, want no run", runs)
	}
	stopped := systemdSays("Stopping k0sworker.service - k0s...") + "Mar 14 08:00:00 a k0s[7]: Error: context canceled\n"
	runs = read(t, stopped+systemdSays(exitLine("k0sworker", "exited", "1/FAILURE")))
	if len(runs) != 0 {
		t.Errorf("after a stop: got %+v, want no run", runs)
	}
}

func TestAKillIsToldByTheLineThatSaysMost(t *testing.T) {
	const signal = "etcd.service: Main process exited, code=dumped, status=11/SEGV"
	for result, want := range map[string]string{"signal": "SEGV", "core-dump": "SEGV", "exit-code": "SEGV", "timeout": "timeout", "oom-kill": "oom-kill"} {
		runs := read(t, systemdSays(signal, "etcd.service: Failed with result '"+result+"'."))
		if len(runs) != 1 || runs[0].Failure == nil || !strings.Contains(runs[0].Failure.Text, want) {
			t.Errorf("%s: got %+v, want one failure with %q", result, runs, want)
		}
	}
}

// Under systemd, etcd up to 3.3 logs everything with no header, so its last line is often an error.
func TestALastLineThatTheProcessHasOutlivedBeforeIsNoExit(t *testing.T) {
	const prefix = "Mar 14 08:00:00 a etcd[7]: "
	rejected := func(port string) string {
		return prefix + `rejected connection from "192.0.2.7:` + port + `" (error "EOF")` + "\n"
	}
	dial := func(peer, reason string) string {
		return prefix + "failed to dial " + peer + " on stream Message (" + reason + ")\n"
	}
	const noFile = prefix + "open /etc/etcd/a-long-name/peer.key: no such file or directory\n"
	for name, test := range map[string]struct {
		log   string
		fails bool
	}{
		"the same as the first line": {rejected("1") + rejected("2"), false},
		"the same as a later line":   {prefix + "compacted\n" + rejected("1") + rejected("2"), false},
		"a new error":                {rejected("1") + prefix + "cannot access the data directory at all\n", true},
		"a retry, then the error":    {prefix + "cannot access the data directory, trying again\n" + prefix + "cannot access the data directory: denied\n", true},
		"known last words, twice":    {noFile + noFile, true},
		"a repeat that is cut short": {rejected("1") + strings.TrimSuffix(rejected("1"), `OF")`+"\n"), false},
		"the same but for an id":     {prefix + `failed to revoke 694d7a ("lease not found")` + "\n" + prefix + `failed to revoke b721c0 ("lease not found")` + "\n", false},
		"a dial to another peer":     {dial("a1", "EOF") + dial("c3", "no route to host"), false},
		"a member that is removed":   {prefix + "the member has been permanently removed from the cluster\n" + dial("a1", "EOF") + dial("a1", "EOF"), true},
	} {
		runs := read(t, test.log)
		if fails := slices.ContainsFunc(runs, func(r phases.Run) bool { return r.Failure != nil }); fails != test.fails {
			t.Errorf("%s: got %+v, want a failure to be %t", name, runs, test.fails)
		}
	}
}

func TestAStartThatTimesOutHasFailed(t *testing.T) {
	const (
		starts   = `Mar 14 08:00:00 a k3s[7]: time="2026-03-14T08:00:00Z" level=info msg="Starting k3s v1.31.8+k3s1 (0a1b2c3d)"` + "\n"
		isUp     = `Mar 14 08:00:00 a k3s[7]: time="2026-03-14T08:00:00Z" level=info msg="k3s is up and running"` + "\n"
		timedOut = "k3s.service: start operation timed out. Terminating."
		result   = "k3s.service: Failed with result 'timeout'."
	)
	for name, log := range map[string]string{
		"it exits with 0":           starts + systemdSays(timedOut, result),
		"it dies of the signal":     starts + systemdSays(timedOut, exitLine("k3s", "killed", "15/TERM"), result),
		"it has to be killed":       starts + systemdSays(timedOut, exitLine("k3s", "killed", "9/KILL"), result),
		"its waits are cut short":   starts + systemdSays(timedOut) + isUp + systemdSays(result),
		"it has logged nothing yet": systemdSays(timedOut, result),
	} {
		runs := read(t, log)
		if len(runs) != 1 || runs[0].Outcome != phases.Failed || runs[0].Failure.Text != timedOut {
			t.Errorf("%s: got %+v, want one boot that failed by its timeout", name, runs)
		}
	}
	if runs := read(t, starts+isUp+systemdSays(result)); len(runs) != 1 || runs[0].Failure != nil {
		t.Errorf("with no timeout of the start: got %+v, want no failure", runs)
	}
}
