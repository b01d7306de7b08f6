package conformance

import (
	"bytes"
	"flag"
	"io"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	realklog "k8s.io/klog/v2"
	utiltrace "k8s.io/utils/trace"
	"pgregory.net/rapid"

	_ "github.com/klogparse/klogparse/internal/fixture" // for its -update flag
	"github.com/klogparse/klogparse/klog"
	"github.com/klogparse/klogparse/trace"
)

// TestTraceTrees writes random trees with k8s.io/utils/trace. The clock is a fake one, so every time is known exactly.
func TestTraceTrees(t *testing.T) {
	if seed := flag.Lookup("rapid.seed"); seed.Value.String() == "0" {
		setTraceFlag(t, flag.CommandLine, seed.Name, "1")
		defer setTraceFlag(t, flag.CommandLine, seed.Name, "0")
	}
	defer realklog.CaptureState().Restore()
	var flags flag.FlagSet
	realklog.InitFlags(&flags)
	setTraceFlag(t, &flags, "v", "2")
	setTraceFlag(t, &flags, "logtostderr", "false")
	var log bytes.Buffer
	realklog.SetOutput(io.Discard)
	realklog.SetOutputBySeverity("INFO", &log)

	rapid.Check(t, func(t *rapid.T) {
		rapid.SyncTest(t, func(t *rapid.T) {
			log.Reset()
			// The fake clock starts at midnight, and some traces run over the next one.
			time.Sleep(24*time.Hour - time.Duration(rapid.IntRange(0, 30_000).Draw(t, "before midnight"))*time.Millisecond)
			var want []trace.Trace
			for range rapid.IntRange(1, 5).Draw(t, "traces") {
				root := writeTraceSpan(t, nil, 0)
				setTraceBounds(root.Nested, time.Now())
				want = append(want, trace.Trace{
					Name: root.Name, Fields: root.Fields, RawFields: root.RawFields,
					Start: root.Start, Total: time.Since(root.Start), Steps: root.Steps, Nested: root.Nested,
				})
				realklog.Info("between traces")
			}
			got, err := trace.ReadAll(klog.NewReader(bytes.NewReader(log.Bytes()), &klog.Options{Location: time.Local}))
			if err != nil {
				t.Fatal(err)
			}
			for i := range got {
				got[i].ID, got[i].Pos = 0, klog.Position{}
			}
			if diff := cmp.Diff(want, got); diff != "" {
				t.Fatalf("(-want +got):\n%s\nlog:\n%s", diff, &log)
			}
		})
	})
}

func setTraceFlag(t *testing.T, flags *flag.FlagSet, name, value string) {
	if err := flags.Set(name, value); err != nil {
		t.Fatal(err)
	}
}

// writeTraceSpan runs a random trace inside parent, which is nil for a root, and returns what it did.
func writeTraceSpan(t *rapid.T, parent *utiltrace.Trace, depth int) trace.Span {
	pause := func() {
		time.Sleep(time.Duration(rapid.IntRange(0, 3000).Draw(t, "pause")) * time.Millisecond)
	}
	span := trace.Span{Name: rapid.String().Draw(t, "name"), Start: time.Now()}
	var fields []utiltrace.Field
	fields, span.Fields, span.RawFields = drawTraceFields(t)
	tr := parent.Nest(span.Name, fields...)
	last := time.Now()
	for range rapid.IntRange(0, 4).Draw(t, "items") {
		if pause(); depth < 5 && rapid.Bool().Draw(t, "nested") {
			span.Nested = append(span.Nested, writeTraceSpan(t, tr, depth+1))
		} else {
			step := trace.Step{Name: rapid.String().Draw(t, "step"), Duration: time.Since(last), End: time.Now()}
			fields, step.Fields, step.RawFields = drawTraceFields(t)
			tr.Step(step.Name, fields...)
			span.Steps = append(span.Steps, step)
		}
		last = time.Now()
	}
	pause()
	tr.Log()
	return span
}

func setTraceBounds(nested []trace.Span, logged time.Time) {
	for i := range nested {
		nested[i].AtMost = logged.Sub(nested[i].Start)
		setTraceBounds(nested[i].Nested, logged)
	}
}

// traceValueParts make awkward values. A comma, a word and a colon would be a field to any reader, except in err.
var traceValueParts = []string{
	"a", "7", " ", ", ", ":", `"`, `\`, "[", "]", "(", ")", "é", "\n", "\n\n", "---", " 5ms", "<nil>", "END",
	`{"a":1,"b":[2]}`, "/v1, Resource=pods", "fd00::1", " Trace[x]: ",
}

func drawTraceFields(t *rapid.T) (in []utiltrace.Field, out trace.Fields, raw string) {
	var printed []string
	for _, key := range rapid.SliceOfN(rapid.SampledFrom([]string{"k", "audit-id", "a.b", "UID", "err"}), 0, 4).Draw(t, "keys") {
		value := strings.Join(rapid.SliceOfN(rapid.SampledFrom(traceValueParts), 0, 5).Draw(t, "value"), "")
		if key == "err" {
			value += ",not:a field"
		}
		in, out = append(in, utiltrace.Field{Key: key, Value: value}), append(out, trace.Field{Key: key, Value: value})
		if printed = append(printed, key+":"+value); key == "err" {
			break
		}
	}
	return in, out, strings.Join(printed, ",")
}
