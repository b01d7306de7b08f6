package trace_test

import (
	"strings"
	"testing"
	"time"

	"github.com/klogparse/klogparse/internal/fixture"
	"github.com/klogparse/klogparse/klog"
	"github.com/klogparse/klogparse/trace"
)

// checkSkimmer checks that whatever one Skimmer reads in the records of a log is what a new Assembler finds in each.
// It returns how many traces that was.
func checkSkimmer(t *testing.T, log string) (skimmed int) {
	t.Helper()
	var s trace.Skimmer
	r := klog.NewReader(strings.NewReader(log), options)
	for rec, err := r.Read(); err == nil; rec, err = r.Read() {
		if got := s.Skim(rec); got != nil {
			var a trace.Assembler
			equal(t, "the trace at "+rec.Pos.String(), []trace.Trace{*got}, a.Add(rec))
			equal(t, "the traces left pending", a.Pending(), 0)
			skimmed++
		}
	}
	return skimmed
}

func TestSkimmerReadsEveryTraceOfAServer(t *testing.T) {
	log := fixture.Read(t, "lab/1.29-faults/apiserver.log")
	want := strings.Count(log, "] END\n")
	if want == 0 {
		t.Fatal("the log has no trace")
	}
	equal(t, "traces", checkSkimmer(t, log), want)
	equal(t, "traces in the collapsed log", checkSkimmer(t, collapse(log)), want)
}

func TestSkimmerAgreesWithTheAssembler(t *testing.T) {
	for _, name := range fixture.Glob(t, "cases/trace/*.log") {
		checkSkimmer(t, fixture.Read(t, name))
	}
	for _, g := range generations {
		checkSkimmer(t, header+g.text)
	}
	equal(t, "traces in JSON", checkSkimmer(t, asJSON(request("Get", time.Second), epoch.Add(11*time.Second))), 1)

	// This has more steps and more spans than the memory of a Skimmer has room for, and a short trace follows it.
	var items []string
	for range 20 {
		items = append(items, `---"step" k:v 5ms (10:00:10.005)`, `["outer" k:v 5ms (10:00:10.005)`,
			`["inner" k:v 5ms (10:00:10.005)`, `---"deep" k:v 1ms (10:00:10.006)]]`)
	}
	log := header + request("Get", time.Second, items...) + header + request("List", time.Second, items[0])
	equal(t, "long traces", checkSkimmer(t, log), 2)
}

func TestSkimmerLeavesWhatIsNotOneWholeTrace(t *testing.T) {
	whole := strings.TrimSpace(request("Get", time.Second))
	head, end, _ := strings.Cut(whole, "\n")
	for name, text := range map[string]string{
		"no trace":        "the END",
		"no END":          head,
		"no head":         end,
		"two traces":      whole + "\n" + whole,
		"two heads":       head + "\n" + whole,
		"two ENDs":        whole + "\n" + end,
		"another's END":   head + "\n" + strings.Replace(end, "Trace[1]", "Trace[2]", 1),
		"a damaged END":   head + "\nTrace[1]: [1s] END",
		"a damaged start": "Trace[] END",
	} {
		if got := new(trace.Skimmer).Skim(klog.Record{Severity: klog.Info, Text: text}); got != nil {
			t.Errorf("%s: got %s", name, outline(*got))
		}
	}
	if new(trace.Skimmer).Skim(klog.Record{Text: whole}) != nil {
		t.Error("foreign text was skimmed, though it can hold traces with no id")
	}
}

func TestSkimmerAllocatesNothing(t *testing.T) {
	text := request("Update", time.Second, `["GuaranteedUpdate etcd3" key:/a 900ms (10:00:10.100)`, `---"Txn call completed" 899ms (10:00:11.000)]`)
	rec := klog.Record{Severity: klog.Info, Time: epoch, Text: strings.TrimSpace(text)}
	var s trace.Skimmer
	allocations := testing.AllocsPerRun(10, func() {
		if s.Skim(rec).Nested[0].Steps[0].Duration != 899*ms {
			t.Error("the step is misread")
		}
	})
	equal(t, "allocations", allocations, 0)
}

func TestIsBackendCall(t *testing.T) {
	for name, want := range map[string]bool{
		"GuaranteedUpdate etcd3": true, "List etcd3": true, "cacher list": true, "Call mutating webhook": true,
		"Get": false, "SerializeObject": false, "Reflector ListAndWatch": false, "": false,
	} {
		equal(t, name, trace.Trace{Name: name}.IsBackendCall(), want)
	}
}
