package incident_test

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
	"testing"
	"testing/iotest"

	"github.com/klogparse/klogparse/incident"
	"github.com/klogparse/klogparse/internal/fixture"
	"github.com/klogparse/klogparse/klog"
	"github.com/klogparse/klogparse/phases"
)

// What the tests of this package expect comes from a capture's truth.json or a case's .expect.md.
const (
	faults    = "lab/1.29-faults/apiserver.log"
	cleanBoot = "lab/1.29-etcd-late/apiserver.log"
	noEtcd    = "lab/1.29-etcd-never/apiserver.log"
	noBoot    = "cases/klog/bare-values.log"
)

func TestVerdict(t *testing.T) {
	for _, tc := range []struct {
		name string
		logs []string
		want incident.Verdict
	}{
		{"no logs", nil, ""},
		{"nothing booted", []string{noBoot}, ""},
		{"clean boot", []string{cleanBoot}, incident.VerdictOK},
		{"clean boot beside a silent log", []string{noBoot, cleanBoot}, incident.VerdictOK},
		{"killed and restarted", []string{"lab/1.25-restart/apiserver.log"}, incident.VerdictWarn},
		{"conversion failure", []string{"cases/admission/conversion-webhook-lookalike.log"}, incident.VerdictWarn},
		{"slow request", []string{"cases/trace/step-clock-zero-seconds.log"}, incident.VerdictWarn},
		{"rejections", []string{faults}, incident.VerdictFail},
		{"crash", []string{"lab/1.34-components/scheduler.log"}, incident.VerdictFail},
		{"the worst log counts", []string{cleanBoot, noEtcd, cleanBoot}, incident.VerdictFail},
	} {
		equal(t, tc.name, joinFiles(t, tc.logs...).Verdict, tc.want)
	}
}

func TestReadErrorKeepsWhatCameBefore(t *testing.T) {
	broken := errors.New("disk on fire")
	r := klog.NewReader(io.MultiReader(strings.NewReader(fixture.Read(t, cleanBoot)), iotest.ErrReader(broken)), readOptions)
	s, err := incident.Read("cut.log", r, nil)
	if !errors.Is(err, broken) {
		t.Fatalf("got error %v", err)
	}
	report := incident.Join([]*incident.Summary{s}, nil)
	equal(t, "verdict", report.Verdict, incident.VerdictFail)
	contains(t, "subject", only(t, report, incident.KindReadError).Subject, broken.Error())
	equal(t, "outcome", only(t, report, incident.KindProgram).Program.Last.Outcome, phases.Booted)
}

func TestEveryFindingStandsAlone(t *testing.T) {
	names := slices.Concat(fixture.Glob(t, "cases/*/*.log"), []string{faults, noEtcd, "lab/1.25-faults/apiserver.log"})
	report := joinFiles(t, names...)
	for _, f := range report.Findings {
		if f.Level == "" || f.Kind == "" {
			t.Errorf("%s: a finding has level %s and kind %s", f.Log, f.Level, f.Kind)
		}
		if !slices.Contains(names, f.Log) || f.Pos.Line == 0 {
			t.Errorf("a %s points at %s, %v", f.Kind, f.Log, f.Pos)
		}
	}
	fixture.RoundTrip(t, joinFiles(t, faults, noEtcd))
}

func TestJoinLeavesItsInputAlone(t *testing.T) {
	s := summarize(t, faults, fixture.Read(t, faults))
	stored, err := json.Marshal(s)
	if err != nil {
		t.Fatal(err)
	}
	report := incident.Join([]*incident.Summary{s}, nil)
	before := new(incident.Summary)
	if err := json.Unmarshal(stored, before); err != nil {
		t.Fatal(err)
	}
	equal(t, "the summary after Join", s, before)
	equal(t, "the report on a stored summary", incident.Join([]*incident.Summary{before}, nil), report)
}

func TestHarmlessMessagesAreCountedByReason(t *testing.T) {
	report := joinText(t, `W0101 10:00:00.000000 1 genericapiserver.go:1] Skipping API a/v1 because it has no resources.
E0101 10:00:01.000000 1 other.go:7] disk 1 broke
W0101 10:00:02.000000 1 genericapiserver.go:2] Skipping API b/v1 because it has no resources.
E0101 10:00:03.000000 1 other.go:7] disk 2 broke
`)
	harmless, other := only(t, report, incident.KindHarmless), only(t, report, incident.KindCondition)
	equal(t, "harmless: count and line", []int{harmless.Count, harmless.Pos.Line}, []int{2, 1})
	equal(t, "other: count and line", []int{other.Count, other.Pos.Line}, []int{2, 2})
	equal(t, "message", other.Condition.First.Text, "disk 1 broke")

	spareDials := slices.ContainsFunc(joinFiles(t, "lab/1.34-etcd-late/apiserver.log").Findings, func(f incident.Finding) bool {
		return f.Kind == incident.KindHarmless && strings.Contains(f.Subject, "spare etcd connections")
	})
	equal(t, "canceled dials are harmless", spareDials, true)
}

func TestAPauseEndsAWaveOfInstalls(t *testing.T) {
	log := apiServerBoots(0)
	for i, second := range []int{20, 30, 40, 51} {
		log += at(second, fmt.Sprintf("I handler.go:275] Adding GroupVersion group%d.example.com v1 to ResourceManager", i))
	}
	var sizes []int
	for _, f := range ofKind(joinText(t, log), incident.KindInstalls) {
		sizes = append(sizes, len(f.Installs))
	}
	equal(t, "waves", sizes, []int{3, 1})
}

func TestALevelOfALaterReleaseIsNotOK(t *testing.T) {
	s := summarize(t, "a.log", apiServerBoots(0))
	equal(t, "without it", incident.Join([]*incident.Summary{s}, nil).Verdict, incident.VerdictOK)
	s.Findings = append(s.Findings, incident.Finding{Level: "critical", Kind: "flood"})
	r := incident.Join([]*incident.Summary{s}, nil)
	equal(t, "with it", r.Verdict, incident.VerdictWarn)
	equal(t, "its level", only(t, r, "flood").Level, "critical")
}

func TestEachPlaceOfTheEvidenceNamesItsPart(t *testing.T) {
	const noLeader = "E watcher.go:227] watch chan error: etcdserver: no leader"
	older := at(0, noLeader)
	s := summarize(t, "a.log", older+at(1, noLeader))
	s.Log.Parts = []klog.Part{{Name: "a.log.1"}, {Name: "a.log", Offset: int64(len(older))}}
	f := only(t, incident.Join([]*incident.Summary{s}, nil), incident.KindCondition)
	equal(t, "parts", []string{f.Part, f.Evidence[0].Part, f.Evidence[1].Part}, []string{"a.log.1", "a.log.1", "a.log"})
	equal(t, "in words", f.Evidence[0].String(), "line 1 of a.log.1")
	equal(t, "in the summary", s.Findings[0].Evidence[0].String(), "line 1 (byte 0)")
}
