package trace_test

import (
	"encoding/json"
	"strings"
	"testing"
	"time"
	"unicode/utf8"

	"github.com/klogparse/klogparse/internal/fixture"
	"github.com/klogparse/klogparse/klog"
	"github.com/klogparse/klogparse/trace"
)

func FuzzReadAll(f *testing.F) {
	for _, name := range fixture.Glob(f, "cases/trace/*.log") {
		f.Add(fixture.Read(f, name))
	}
	for _, g := range generations {
		f.Add(g.text)
		f.Add(collapse(header + g.text))
		f.Add(asJSON(g.text, epoch.Add(11*time.Second)))
	}
	f.Fuzz(func(t *testing.T, log string) {
		checkSkimmer(t, log)
		traces, _ := trace.ReadAll(klog.NewReader(strings.NewReader(log), options)) // binary input is an error
		for _, tr := range traces {
			checkAddsUp(t, tr)
			for _, in := range tr.Intervals() {
				if in.Start.IsZero() || in.End.Before(in.Start) {
					t.Errorf("impossible interval %+v", in)
				}
			}
			checkFields(t, tr.Fields, tr.RawFields)
			for _, s := range allSteps(tr.Steps, tr.Nested) {
				checkFields(t, s.Fields, s.RawFields)
			}
			if depth(tr.Nested) > 64 {
				t.Error("too deep")
			}
			data, err := json.Marshal(tr)
			if err != nil {
				t.Fatal(err)
			}
			if utf8.Valid(data) && !strings.Contains(string(data), `\ufffd`) { // which stands for invalid UTF-8
				fixture.RoundTrip(t, tr)
			}
		}
		for _, s := range trace.Stalls(traces, nil) {
			if len(s.Traces) < 2 || !s.Start.Before(s.End) {
				t.Errorf("impossible stall %+v", s)
			}
		}
	})
}

// checkFields checks that splitting lost nothing.
func checkFields(t *testing.T, fields trace.Fields, raw string) {
	var parts []string
	for _, f := range fields {
		if f.Key != "" {
			f.Value = f.Key + ":" + f.Value
		}
		parts = append(parts, f.Value)
	}
	if joined := strings.Join(parts, ","); fields != nil && joined != raw {
		t.Errorf("fields %q are not %q", joined, raw)
	}
}

func BenchmarkAdd(b *testing.B) {
	log := fixture.Read(b, "lab/1.29-faults/apiserver.log")
	p := klog.NewParser(options)
	var records []klog.Record
	for line := range strings.Lines(log) {
		records = append(records, p.AddLine(line)...)
	}
	b.SetBytes(int64(len(log)))
	b.ReportAllocs()
	var a trace.Assembler
	for b.Loop() {
		for _, rec := range records {
			a.Add(rec)
		}
	}
}
