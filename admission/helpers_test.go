package admission_test

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/klogparse/klogparse/admission"
	"github.com/klogparse/klogparse/klog"
)

var options = &klog.Options{Reference: time.Date(2026, 12, 31, 0, 0, 0, 0, time.UTC)}

const (
	url     = "https://hook.tools.svc:443/check?timeout=10s"
	call    = `failed calling webhook "a.io": failed to call webhook: Post "` + url + `": `
	refused = "dial tcp 10.0.0.1:443: connect: connection refused"
	failure = "Internal error occurred: " + call + refused
	denial  = `admission webhook "a.io" denied the request: `
	quota   = `pods "web" is forbidden: exceeded quota: q, requested: pods=1, used: pods=4, limited: pods=4`
)

func read(tb testing.TB, log string) []admission.Event {
	tb.Helper()
	events, err := admission.ReadAll(klog.NewReader(strings.NewReader(log), options))
	if err != nil {
		tb.Fatal(err)
	}
	return events
}

func one(tb testing.TB, text string) admission.Event {
	tb.Helper()
	events := admission.Parse(text)
	if len(events) != 1 {
		tb.Fatalf("got %d events, want 1, in:\n%s\n%s", len(events), text, brief(events...))
	}
	return events[0]
}

func equal[T any](tb testing.TB, what string, got, want T) {
	tb.Helper()
	if diff := cmp.Diff(want, got); diff != "" {
		tb.Errorf("%s (-want +got):\n%s", what, diff)
	}
}

// brief shows the enums and names that are set, one line for each event. A ? marks an inferred type.
func brief(events ...admission.Event) string {
	var lines []string
	for _, e := range events {
		if e.TypeInferred {
			e.Type += "?"
		}
		words := []string{string(e.Kind), string(e.Source), e.Webhook, e.Plugin, string(e.Type), string(e.FailurePolicy), string(e.Cause)}
		lines = append(lines, collapse(strings.Join(words, " ")))
	}
	return strings.Join(lines, "\n")
}

func collapse(s string) string { return strings.Join(strings.Fields(s), " ") }

// record returns a line that was logged some microseconds after noon.
func record(severity string, micros int, caller, text string) string {
	return fmt.Sprintf("%s0501 12:00:%02d.%06d       1 %s] %s\n", severity, micros/1e6, micros%1e6, caller, text)
}

func dump(message, reason string, code int) string {
	return fmt.Sprintf(`rejected by webhook "a.io": &errors.StatusError{ErrStatus:v1.Status{TypeMeta:v1.TypeMeta{Kind:"", APIVersion:""}, `+
		`Status:"Failure", Message:%q, Reason:%q, Details:(*v1.StatusDetails)(nil), Code:%d}}`, message, reason, code)
}
