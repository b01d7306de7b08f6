package incident_test

import (
	"slices"
	"testing"
	"time"

	"github.com/klogparse/klogparse/incident"
	"github.com/klogparse/klogparse/internal/fixture"
	"github.com/klogparse/klogparse/klog"
	"github.com/klogparse/klogparse/phases"
)

func TestStateOfEachProgram(t *testing.T) {
	type state struct {
		Level                        incident.Level
		Version                      string
		Outcome                      phases.Outcome
		Ending                       phases.Ending
		Class                        phases.FailureClass
		Runs, Failures, SilentlyGone int
	}
	for log, want := range map[string]state{
		faults:                                   {incident.LevelNote, "v1.29.4", phases.Booted, phases.Shutdown, "", 1, 0, 0},
		noEtcd:                                   {incident.LevelFail, "v1.29.4", phases.Failed, "", phases.Etcd, 1, 0, 0},
		"lab/1.20-faults/apiserver.log":          {incident.LevelNote, "v1.20.3", phases.Booted, phases.Shutdown, "", 1, 0, 0},
		"lab/1.34-components/scheduler.log":      {incident.LevelFail, "v1.34.3", phases.Booted, phases.Crash, phases.LeaderElection, 1, 0, 0},
		"cases/phases/post-start-hook-fatal.log": {incident.LevelFail, "v1.31.2", phases.Failed, "", phases.PostStartHook, 1, 0, 0},
		"cases/phases/journald-crash-loop.log":   {incident.LevelFail, "v1.22.2", phases.Incomplete, "", "", 3, 2, 0},
	} {
		f := only(t, joinFiles(t, log), incident.KindProgram)
		last := f.Program.Last
		got := state{f.Level, last.Version, last.Outcome, last.Ending, "", f.Count, f.Program.EarlierFailures, f.Program.SilentStops}
		if last.Failure != nil {
			got.Class = last.Failure.Class
		}
		equal(t, log, got, want)
	}
}

func TestKilledServerIsAWarning(t *testing.T) {
	report := joinFiles(t, "lab/1.25-restart/apiserver.log")
	f := only(t, report, incident.KindProgram)
	equal(t, "level", f.Level, incident.LevelWarn)
	equal(t, "silent stops", f.Program.SilentStops, 1)
	runs := ofKind(report, incident.KindRun)
	equal(t, "the earliest run is a first boot", runs[len(runs)-1].Runs[0].FirstBoot, true)
}

func TestRecoveredFailureIsAWarning(t *testing.T) {
	report := joinText(t, fixture.Read(t, noEtcd)+fixture.Read(t, cleanBoot))
	equal(t, "verdict", report.Verdict, incident.VerdictWarn)
	equal(t, "earlier failures", only(t, report, incident.KindProgram).Program.EarlierFailures, 1)
	var levels []incident.Level
	for _, f := range ofKind(report, incident.KindRun) {
		levels = append(levels, f.Level)
	}
	equal(t, "levels, the later run first", levels, []incident.Level{incident.LevelNote, incident.LevelWarn})
}

func TestCauseOfAFailedBoot(t *testing.T) {
	f := only(t, joinFiles(t, noEtcd), incident.KindRun)
	equal(t, "cause", f.Runs[0].Reason, "dial tcp 127.0.0.1:2379: connect: connection refused")
	equal(t, "position", f.Pos, f.Runs[0].Failure.Pos)
}

func TestPhaseWithNoMarkerIsPartOfTheNext(t *testing.T) {
	run := only(t, joinFiles(t, "cases/phases/post-start-hook-fatal.log"), incident.KindRun).Runs[0]
	equal(t, "apis includes storage", slices.Contains(run.Includes["apis"], "storage"), true)
	equal(t, "informer-sync failed", slices.Contains(run.Waiting.Checks, "informer-sync"), true)
}

func TestCrashLoop(t *testing.T) {
	report := joinFiles(t, "cases/phases/one-line-failures.log")
	loop := only(t, report, incident.KindCrashLoop)
	equal(t, "runs", loop.Count, 2)
	contains(t, "the loop's error", loop.Runs[1].Failure.Text, "ExampleOldGate")
	contains(t, "the other error", only(t, report, incident.KindRun).Runs[0].Failure.Text, "--cloud-provider")
}

func TestLoopsAreOfOneProgramAndIgnoreNumbers(t *testing.T) {
	failed := func(stream, text string) phases.Run {
		return phases.Run{Stream: stream, Outcome: phases.Failed, Failure: &phases.Failure{Text: text}}
	}
	silent := phases.Run{Stream: "b", Outcome: phases.Incomplete}
	runs := []phases.Run{failed("a", "port 1 in use"), failed("b", "port 1 in use"), failed("a", "port 22 in use"), silent, silent, silent}
	report := incident.Join([]*incident.Summary{{Runs: incident.Runs(runs...)}}, nil)
	equal(t, "crashes", only(t, report, incident.KindCrashLoop).Count, 2)
	equal(t, "restarts", only(t, report, incident.KindRestartLoop).Count, 3)
	equal(t, "the single run", only(t, report, incident.KindRun).Runs[0].Stream, "b")
}

func TestUnregisteredKubeletIsAWarning(t *testing.T) {
	report := joinText(t, `I0101 10:00:00.000000     801 server.go:1] "Kubelet version" kubeletVersion="v1.29.4"
I0101 10:00:01.000000     801 server.go:2] "Started kubelet"
I0101 10:00:02.000000     801 kubelet.go:3] "Starting kubelet main sync loop"
E0101 10:09:00.000000     801 kubelet_node_status.go:4] "Unable to register node with API server" err="Unauthorized"
`)
	equal(t, "verdict", report.Verdict, incident.VerdictWarn)
	f := only(t, report, incident.KindProgram)
	equal(t, "outcome", f.Program.Last.Outcome, phases.Incomplete)
	equal(t, "cause", f.Program.Last.Reason, "Unable to register node with API server: Unauthorized")
	equal(t, "position", f.Pos.Line, 4)
	contains(t, "hint", f.Hint, "expiry")
}

func TestFailuresFarApartAreNoLoop(t *testing.T) {
	report := joinText(t, `E0314 08:00:00.000000     100 server.go:224] "Leaderelection lost"
E0314 20:00:00.000000     200 server.go:224] "Leaderelection lost"
E0314 20:05:00.000000     300 server.go:224] "Leaderelection lost"
`)
	equal(t, "the single run", only(t, report, incident.KindRun).Runs[0].PID, 100)
	equal(t, "runs in the loop", only(t, report, incident.KindCrashLoop).Count, 2)
}

func TestProgramIsTheSubject(t *testing.T) {
	f := only(t, joinFiles(t, "cases/phases/supervisor-fatal.log"), incident.KindCrashLoop)
	equal(t, "subject", f.Subject, "k3s")
	equal(t, "restarts", f.Runs[0].Restarts, 12)
}

func TestComparisonFindsTheWaitForEtcd(t *testing.T) {
	c := joinFiles(t, "lab/1.29-restart/apiserver.log", noBoot, cleanBoot).Comparison
	if c == nil || c.Outlier == nil {
		t.Fatalf("got comparison %+v", c)
	}
	equal(t, "boots", len(c.Boots), 2)
	equal(t, "outlier", []string{c.Boots[c.Outlier.Boot].Log, c.Outlier.Phase}, []string{cleanBoot, "storage"})
	equal(t, "comparison of one boot", joinFiles(t, cleanBoot, noBoot).Comparison, nil)
}

func TestAPhaseThatABootFailedInIsNotUsual(t *testing.T) {
	boot := func(outcome phases.Outcome, storage time.Duration) *incident.Summary {
		phase := phases.Phase{Name: phases.PhaseStorage, Start: morning, End: morning.Add(storage)}
		run := phases.Run{Component: phases.APIServer, Start: morning, Outcome: outcome, Phases: []phases.Phase{phase}}
		return &incident.Summary{Runs: []incident.Run{{Run: run}}}
	}
	failed := []*incident.Summary{boot(phases.Failed, 20*time.Second), boot(phases.Failed, 19*time.Second)}
	equal(t, "among failed boots", incident.Join(failed, nil).Comparison.Outlier, nil)

	got := incident.Join(append(failed, boot(phases.Booted, time.Second)), nil).Comparison.Outlier
	equal(t, "beside one that booted", got, &incident.Outlier{Phase: phases.PhaseStorage, Length: 20 * time.Second, Usual: time.Second})
}

func TestContainerNamesAProgram(t *testing.T) {
	for _, tt := range []struct {
		name, container string
		run             phases.Run
		want            string
	}{
		{"nothing else names it", "manager", phases.Run{}, "manager"},
		{"only its lease names it", "manager", phases.Run{Program: "tools/op"}, "manager"},
		{"the container is unknown", "", phases.Run{Program: "tools/op"}, "tools/op"},
		{"it names itself", "server", phases.Run{Program: "k3s"}, "k3s"},
		{"it is a component", "sdn", phases.Run{Component: phases.KubeProxy}, ""},
	} {
		log := &incident.Summary{Log: incident.LogInfo{Origin: klog.Origin{Container: tt.container}}, Runs: incident.Runs(tt.run)}
		f := only(t, incident.Join([]*incident.Summary{log}, nil), incident.KindProgram)
		equal(t, tt.name, f.Program.Last.Program, tt.want)
	}
}

func TestHintFitsTheRun(t *testing.T) {
	hint := func(r phases.Run) string {
		return only(t, incident.Join([]*incident.Summary{{Runs: incident.Runs(r)}}, nil), incident.KindProgram).Hint
	}
	noAPI := phases.Waiting{Class: phases.APIServerDown}
	contains(t, "an API server's hint", hint(phases.Run{Component: phases.APIServer, Waiting: noAPI}), "--runtime-config")
	client := hint(phases.Run{Component: phases.Scheduler, Waiting: noAPI})
	contains(t, "a client's hint", client, "kubeconfig")

	noAPI.Lease = "kube-system/kube-scheduler"
	contains(t, "a candidate's hint", hint(phases.Run{Component: phases.Scheduler, Waiting: noAPI}), "may be standing by")
	failure := &phases.Failure{Class: phases.APIServerDown}
	equal(t, "a failed candidate's hint", hint(phases.Run{Component: phases.Scheduler, Waiting: noAPI, Failure: failure}), client)
	equal(t, "a standby's hint", hint(phases.Run{Outcome: phases.Booted, Waiting: phases.Waiting{Lease: noAPI.Lease}}), "")
}

func TestCauseIsTheTellingPartOfAFailedDial(t *testing.T) {
	const dial = `grpc: addrConn.createTransport failed to connect to {Addr: "192.0.2.1:2379", ServerName: "etcd", }. Err: `
	for err, want := range map[string]string{
		`connection error: desc = "error reading server preface: EOF"`: "192.0.2.1:2379: error reading server preface: EOF",
		"write tcp 192.0.2.9:50000->192.0.2.1:2379: broken pipe":       "write tcp 192.0.2.9:50000->192.0.2.1:2379: broken pipe",
	} {
		run := phases.Run{Waiting: phases.Waiting{Etcd: phases.Evidence{Text: dial + err}}}
		f := only(t, incident.Join([]*incident.Summary{{Runs: incident.Runs(run)}}, nil), incident.KindProgram)
		equal(t, "cause", f.Program.Last.Reason, want)
	}
}

func TestTheStartOfAnotherRoundIsNoRecovery(t *testing.T) {
	const log = `I0314 08:00:00.000000       1 options.go:222] external host was not specified, using 192.0.2.10
F0314 08:00:20.000000       1 instance.go:291] Error creating leases: error creating storage factory: context deadline exceeded
I0314 08:00:40.000000       1 options.go:222] external host was not specified, using 192.0.2.10
`
	report := joinText(t, log)
	equal(t, "verdict", report.Verdict, incident.VerdictFail)
	equal(t, "the line of the failure", only(t, report, incident.KindProgram).Program.Failed.Failure.Pos.Line, 2)

	// Once it has outlived the earlier run, it is a boot that hangs.
	report = joinText(t, log+"I0314 08:02:00.000000       1 a.go:1] still here\n")
	equal(t, "verdict of the longer log", report.Verdict, incident.VerdictWarn)
}

func TestAnErrorCanHaveAHintOfItsOwn(t *testing.T) {
	const err = `err="cidr 10.0.0.0/24 is out the range of cluster cidr 10.244.0.0/16"`
	report := joinText(t, `E0314 08:00:00.000000       1 controllermanager.go:709] "Error starting controller" `+err+` controller="ipam"
E0314 08:00:00.000100       1 controllermanager.go:237] "Error starting controllers" `+err+"\n")
	contains(t, "hint", only(t, report, incident.KindProgram).Hint, "--cluster-cidr")
	equal(t, "errors that nothing explains", len(ofKind(report, incident.KindCondition)), 0)
}

func TestALineThatThePagerHasCutStillNamesItsProgram(t *testing.T) {
	report := joinText(t, `E0314 08:00:00.000000     812 run.go:72] "command failed" err="failed to run Kubelet: running with swap on is not sup>`)
	last := only(t, report, incident.KindProgram).Program.Last
	equal(t, "component", last.Component, phases.Kubelet)
	equal(t, "outcome", last.Outcome, phases.Failed)
}

func TestTheLogThatWasGivenIsNotMissing(t *testing.T) {
	report := joinText(t, `{"level":"warn","ts":"2026-03-14T08:00:00.000Z","caller":"etcdserver/util.go:123","msg":"failed to apply request","error":"etcdserver: no space"}`)
	equal(t, "missing logs", report.Incidents[0].MissingLogs, nil)
}
