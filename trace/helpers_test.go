package trace_test

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/klogparse/klogparse/internal/fixture"
	"github.com/klogparse/klogparse/klog"
	"github.com/klogparse/klogparse/trace"
)

const ms = time.Millisecond

var options = &klog.Options{Reference: time.Date(2026, 12, 31, 0, 0, 0, 0, time.UTC)}

func read(tb testing.TB, log string) []trace.Trace {
	tb.Helper()
	traces, err := trace.ReadAll(klog.NewReader(strings.NewReader(log), options))
	if err != nil {
		tb.Fatal(err)
	}
	return traces
}

func readFixture(tb testing.TB, name string) []trace.Trace {
	tb.Helper()
	return read(tb, fixture.Read(tb, name))
}

func one(tb testing.TB, log string) trace.Trace {
	tb.Helper()
	traces := read(tb, log)
	if len(traces) != 1 {
		tb.Fatalf("got %d traces, want 1:\n%s", len(traces), outline(traces...))
	}
	return traces[0]
}

// block puts the marker of trace 1 before each item.
func block(items ...string) string {
	return "Trace[1]: " + strings.Join(items, "\nTrace[1]: ") + "\n"
}

// request returns a request of Kubernetes 1.26 that starts at 10:00:10 and has the items.
func request(name string, total time.Duration, items ...string) string {
	head := fmt.Sprintf("%q accept:*/*,audit-id:a,url:/api/v1/nodes/n,user-agent:u,verb:V (01-May-2024 10:00:10.000) (total time: %dms):", name, total/ms)
	return block(append(append([]string{head}, items...), fmt.Sprintf("[%v] [%v] END", total, total))...)
}

func equal[T any](tb testing.TB, what string, got, want T) {
	tb.Helper()
	if diff := cmp.Diff(want, got); diff != "" {
		tb.Errorf("%s (-want +got):\n%s", what, diff)
	}
}

// outline shows traces without their fields, one line for each item.
func outline(traces ...trace.Trace) string {
	var b strings.Builder
	var level func(indent string, steps []trace.Step, nested []trace.Span)
	level = func(indent string, steps []trace.Step, nested []trace.Span) {
		for _, s := range steps {
			fmt.Fprintf(&b, "%s- %s %v to %s\n", indent, s.Name, s.Duration, format(s.End, "15:04:05.000"))
		}
		for _, s := range nested {
			fmt.Fprintf(&b, "%s+ %s <=%v from %s\n", indent, s.Name, s.AtMost, format(s.Start, "15:04:05.000"))
			level(indent+" ", s.Steps, s.Nested)
		}
	}
	for _, t := range traces {
		fmt.Fprintf(&b, "%d %q %v from %s", t.ID, t.Name, t.Total, format(t.Start, "2006-01-02 15:04:05.000Z07"))
		if t.Truncated {
			b.WriteString(" truncated")
		}
		b.WriteString("\n")
		level("", t.Steps, t.Nested)
	}
	return b.String()
}

func format(t time.Time, layout string) string {
	if t.IsZero() {
		return "?"
	}
	return t.Format(layout)
}

func checkOutline(tb testing.TB, traces []trace.Trace, want string) {
	tb.Helper()
	equal(tb, "traces", strings.TrimSpace(outline(traces...)), strings.TrimSpace(want))
}

// pairs shows fields as "key=value|key=value".
func pairs(fields trace.Fields) string {
	var all []string
	for _, f := range fields {
		all = append(all, f.Key+"="+f.Value)
	}
	return strings.Join(all, "|")
}

func allSteps(steps []trace.Step, nested []trace.Span) []trace.Step {
	steps = steps[:len(steps):len(steps)]
	for _, s := range nested {
		steps = append(steps, allSteps(s.Steps, s.Nested)...)
	}
	return steps
}

func depth(nested []trace.Span) (n int) {
	for _, s := range nested {
		n = max(n, 1+depth(s.Nested))
	}
	return n
}

func checkAddsUp(tb testing.TB, t trace.Trace) {
	tb.Helper()
	b := t.Breakdown()
	if b.Storage+b.Webhook+b.Response+b.Other+b.Unaccounted != t.Total || min(b.Storage, b.Webhook, b.Response, b.Other, b.Unaccounted) < 0 {
		tb.Errorf("%+v does not divide %v", b, t.Total)
	}
}
