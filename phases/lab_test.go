package phases_test

import (
	"path"
	"strings"
	"testing"
	"time"

	"github.com/klogparse/klogparse/internal/fixture"
	"github.com/klogparse/klogparse/klog"
	"github.com/klogparse/klogparse/phases"
)

// labTime is a day by which the year of the first captures is settled. Later ones go by their truth.
var labTime = time.Date(2026, time.December, 25, 12, 0, 0, 0, time.UTC)

// TestLab compares each capture with what was really done to its processes.
func TestLab(t *testing.T) {
	for _, truth := range fixture.Truths(t, "*") {
		t.Run(path.Base(truth.Dir), func(t *testing.T) {
			opts := &klog.Options{Reference: labTime, Location: time.UTC}
			if ready := truth.Runs[0].FirstReady; !ready.IsZero() {
				opts.Reference = ready
			}
			if truth.TZ == "Asia/Kolkata" {
				opts.Location = time.FixedZone(truth.TZ, 5*60*60+30*60)
			}
			var dump strings.Builder
			left := map[string][]phases.Run{}
			for i, want := range truth.Runs {
				runs, known := left[want.Log]
				if !known {
					var err error
					if runs, err = phases.ReadAll(klog.NewReader(strings.NewReader(fixture.Read(t, truth.Log(t, want))), opts)); err != nil {
						t.Fatal(err)
					}
				}
				if len(runs) == 0 {
					t.Fatalf("no run for process %d", i)
				}
				checkTruth(t, runs[0], want, truth.Version, !known)
				dump.WriteString(describe(runs[0]))
				left[want.Log] = runs[1:]
			}
			for log, runs := range left {
				equal(t, "further runs in "+log, summaries(runs), nil)
			}
			fixture.Golden(t, "phases/"+path.Base(truth.Dir)+".txt", dump.String())
		})
	}
}

func checkTruth(t *testing.T, r phases.Run, want fixture.TrueRun, version string, first bool) {
	checkInvariants(t, r)
	fixture.RoundTrip(t, r)
	equal(t, "component", string(r.Component), want.Component)
	if r.Component != phases.APIServer {
		contains(t, "run", summary(r), " booted crash (leader-election) ready ")
		contains(t, "cause", describe(r), "connection refused")
		return
	}
	equal(t, "version", r.Version, "v"+version)
	if want.FirstReady.IsZero() {
		contains(t, "run", describe(r), " failed (etcd) ", "serving -", "in storage")
		contains(t, "cause", r.Waiting.Etcd.Text, "127.0.0.1:2379", "connection refused")
		return
	}
	equal(t, "outcome", r.Outcome, phases.Booted)
	equal(t, "first boot", r.FirstBoot, first)
	equal(t, "ending", r.Ending, map[string]phases.Ending{"SIGTERM": phases.Shutdown}[want.Signal])
	equal(t, "phases", len(r.Phases), 6)
	miss, limit := r.Ready.Sub(want.FirstReady), time.Second
	if first {
		limit = 250 * time.Millisecond
	}
	if t.Logf("first boot %t: Ready is off by %v", first, miss); miss.Abs() > limit {
		t.Errorf("Ready is %v from the first pass of /readyz, want at most %v", miss, limit)
	}
}

// The verdict and the phases do not depend on the form of a log.
func TestLabInOtherForms(t *testing.T) {
	for _, name := range fixture.Glob(t, "lab/*/*.log") {
		log := fixture.Read(t, name)
		want := summaries(readAt(t, log, labTime))
		equal(t, name+" collapsed", summaries(readAt(t, collapse(log), labTime)), want)
		prefixed := "[pod/a/b] " + strings.ReplaceAll(strings.TrimSuffix(log, "\n"), "\n", "\n[pod/a/b] ")
		equal(t, name+" behind a prefix", summaries(readAt(t, prefixed, labTime)), want)
	}
}

// A log that starts or stops at any line may say less than the whole, but nothing else.
func TestLabCutShort(t *testing.T) {
	for _, name := range []string{"lab/1.25-restart/apiserver.log", "lab/1.29-restart/apiserver.log"} {
		log := fixture.Read(t, name)
		whole, at := readAt(t, log, labTime), 0
		for line := range strings.Lines(log) {
			at += len(line)
			for _, part := range []string{log[:at], log[at:]} {
				runs := readAt(t, part, labTime)
				for _, r := range runs {
					readyAs := func(w phases.Run) bool { return r.Ready.Sub(w.Ready).Abs() < 1500*time.Millisecond }
					if len(runs) > len(whole) || r.Failure != nil || !r.Ready.IsZero() && !readyAs(whole[0]) && !readyAs(whole[1]) {
						t.Fatalf("%s cut at byte %d: %q", name, at, summaries(runs))
					}
				}
			}
		}
	}
}
