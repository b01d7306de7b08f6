package incident_test

import (
	"cmp"
	"fmt"
	"runtime"
	"slices"
	"strings"
	"testing"

	"github.com/klogparse/klogparse/admission"
	"github.com/klogparse/klogparse/health"
	"github.com/klogparse/klogparse/incident"
	"github.com/klogparse/klogparse/internal/fixture"
	"github.com/klogparse/klogparse/klog"
	"github.com/klogparse/klogparse/phases"
	"github.com/klogparse/klogparse/trace"
)

func readAll[T any](t *testing.T, text string, read func(*klog.Reader) ([]T, error)) []T {
	t.Helper()
	found, err := read(klog.NewReader(strings.NewReader(text), readOptions))
	if err != nil {
		t.Fatal(err)
	}
	return found
}

// Most records reach the analysers of a summary without their text, and most traces are never built. The analysers that
// are given everything must find no more.
func TestASummaryHasWhatEachAnalyserFindsAlone(t *testing.T) {
	names := slices.Concat(fixture.Glob(t, "lab/*/*.log"), fixture.Glob(t, "incidents/*/*.log.gz"), fixture.Glob(t, "cases/trace/*.log"))
	seen := map[incident.Kind]int{}
	for _, name := range names {
		if strings.Contains(name, "audit") {
			continue // Its bodies are kept from the analysers on purpose.
		}
		t.Run(name, func(t *testing.T) {
			text := fixture.Read(t, name)
			s := summarizeKeeping(t, text, -1)
			for _, f := range s.Findings {
				seen[f.Kind]++
			}
			checkTraces(t, s, readAll(t, text, trace.ReadAll))
			checkConditions(t, s, readAll(t, text, health.ReadAll))
			checkFailedCalls(t, s, readAll(t, text, admission.ReadAll))
			checkRuns(t, s, readAll(t, text, phases.ReadAll))
		})
	}
	for _, kind := range []incident.Kind{incident.KindSlowRequest, incident.KindStall, incident.KindCondition, incident.KindWebhookFailed} {
		if seen[kind] == 0 {
			t.Errorf("no log has a finding of kind %s", kind)
		}
	}
}

func checkTraces(t *testing.T, s *incident.Summary, want []trace.Trace) {
	var got []trace.Trace
	var gotStalls, wantStalls []string
	for _, f := range s.Findings {
		switch f.Kind {
		case incident.KindSlowRequest, incident.KindSlowOperation:
			got = append(got, f.Slow.Trace)
		case incident.KindStall:
			gotStalls = append(gotStalls, fmt.Sprint(f.Start, f.End, f.Count, f.Stall.HeldBy, f.Stall.StoragePart, f.Subject))
		}
	}
	byPlace := func(a, b trace.Trace) int {
		return cmp.Or(cmp.Compare(a.Pos.Offset, b.Pos.Offset), cmp.Compare(a.Pos.Line, b.Pos.Line), cmp.Compare(a.ID, b.ID))
	}
	for _, stall := range trace.Stalls(want, nil) {
		wantStalls = append(wantStalls, fmt.Sprint(stall.Start, stall.End, len(stall.Traces), stall.HeldBy, stall.StoragePart, stall.WebhookName))
	}
	slices.SortStableFunc(got, byPlace)
	slices.SortStableFunc(want, byPlace)
	equal(t, "traces", got, want)
	slices.Sort(gotStalls)
	slices.Sort(wantStalls)
	equal(t, "stalls", gotStalls, wantStalls)
}

// checkConditions leaves out the unexplained errors, since a summary drops those that another analyser explains.
func checkConditions(t *testing.T, s *incident.Summary, want []health.Condition) {
	var got []health.Condition
	for _, f := range s.Findings {
		if f.Kind == incident.KindCondition && f.Condition.Kind != health.Unexplained {
			got = append(got, *f.Condition)
		}
	}
	want = slices.DeleteFunc(want, func(c health.Condition) bool { return c.Kind == health.Unexplained })
	for _, list := range [][]health.Condition{got, want} {
		slices.SortStableFunc(list, func(a, b health.Condition) int {
			return cmp.Or(cmp.Compare(a.First.Pos.Offset, b.First.Pos.Offset), cmp.Compare(a.Kind, b.Kind))
		})
	}
	if len(got)+len(want) > 0 {
		equal(t, "conditions", got, want)
	}
}

func checkFailedCalls(t *testing.T, s *incident.Summary, events []admission.Event) {
	got, want := map[string]int{}, map[string]int{}
	for _, f := range s.Findings {
		if f.Kind == incident.KindWebhookFailed {
			got[f.Subject+" "+string(f.Admission.First.Type)] = f.Count
		}
	}
	types := map[string]admission.Type{}
	for _, o := range admission.Outages(events, nil) {
		if _, known := types[o.Webhook]; !known {
			types[o.Webhook] = events[o.Events[0]].Type
		}
		want[o.Webhook+" "+string(types[o.Webhook])] += o.Calls
	}
	equal(t, "failed calls", got, want)
}

func checkRuns(t *testing.T, s *incident.Summary, want []phases.Run) {
	equal(t, "runs", s.Runs, incident.Runs(want...))
}

// In klog's text format such a message is searched only as a warning, but a JSON log writes every warning as info.
func TestAWarningInAJSONLogIsRead(t *testing.T) {
	const failure = "failed to list *v1.Pod: the server is currently unable to handle the request"
	r := joinText(t, `{"ts":1714557600000.1,"caller":"cache/reflector.go:539","msg":"`+failure+`\n","v":0}`+"\n")
	contains(t, "the evidence", only(t, r, incident.KindCondition).Condition.First.Text, failure)
}

// A trace waits for 512 others before its stall is settled. Here each of them is in a block of the input of its own.
func TestTracesThatWaitKeepFewBlocksAlive(t *testing.T) {
	t.Run("one reader", func(t *testing.T) { checkFewBlocksLive(t, func(n int) int64 { return int64(n * blockSize) }) })
	t.Run("a reader for each block", func(t *testing.T) { checkFewBlocksLive(t, func(int) int64 { return 0 }) })
}

const blockSize = 64 << 10

func checkFewBlocksLive(t *testing.T, offsetOf func(n int) int64) {
	const traces = 500
	liveHeap := func() int {
		var stats runtime.MemStats
		runtime.GC()
		runtime.ReadMemStats(&stats)
		return int(stats.HeapAlloc)
	}
	s := incident.NewSummarizer("sparse", nil)
	before := liveHeap()
	for n := range traces {
		rec, err := klog.NewReader(strings.NewReader(slowRequest(n, word(n), 1000+n)), readOptions).Read()
		if err != nil {
			t.Fatal(err)
		}
		block := rec.Text + strings.Repeat(" ", blockSize)
		rec.Text, rec.Pos.Offset = block[:len(rec.Text)], offsetOf(n)
		s.Add(rec)
	}
	if grown := liveHeap() - before; grown > traces*blockSize/4 {
		t.Errorf("the heap grew by %d bytes", grown)
	}
	r := incident.Join([]*incident.Summary{s.Finish(nil)}, nil)
	equal(t, "slow requests", len(ofKind(r, incident.KindSlowRequest)), traces)
}

func TestRoutineRecordsAllocateNothing(t *testing.T) {
	s := incident.NewSummarizer("quiet", nil)
	rec := klog.Record{Severity: klog.Info, Time: morning, PID: 1, File: "job.go", Line: 9, Text: "enqueueing job shop/backup"}
	equal(t, "allocations", testing.AllocsPerRun(100, func() { s.Add(rec) }), 0)
}
