package klogparse_test

import (
	"errors"
	"io"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/klogparse/klogparse/admission"
	"github.com/klogparse/klogparse/incident"
	"github.com/klogparse/klogparse/internal/fixture"
	"github.com/klogparse/klogparse/klog"
	"github.com/klogparse/klogparse/trace"
)

// The analysers are ready to use as zero values, so users try that with the types that have options too.
func TestZeroValuesHaveTheDefaultOptions(t *testing.T) {
	log := fixture.Read(t, "lab/1.29-faults/apiserver.log")
	open := func() *klog.Reader { return klog.NewReader(strings.NewReader(log), nil) }
	traces, tracesErr := trace.ReadAll(open())
	events, eventsErr := admission.ReadAll(open())
	if err := errors.Join(tracesErr, eventsErr); err != nil {
		t.Fatal(err)
	}

	stalls := func(f *trace.StallFinder) (found []trace.SettledStall) {
		for i := range traces {
			found = append(found, f.Add(&traces[i])...)
		}
		return append(found, f.Flush()...)
	}
	sameAndSome(t, stalls(new(trace.StallFinder)), stalls(trace.NewStallFinder(nil)))

	outages := func(f *admission.OutageFinder) (found []admission.SettledOutage) {
		for _, e := range events {
			found = append(found, f.Add(e)...)
		}
		return append(found, f.Flush()...)
	}
	sameAndSome(t, outages(new(admission.OutageFinder)), outages(admission.NewOutageFinder(nil)))

	findings := func(s *incident.Summarizer) []incident.Finding {
		for r := open(); ; {
			rec, err := r.Read()
			if err == io.EOF {
				return s.Finish(nil).Findings
			}
			if err != nil {
				t.Fatal(err)
			}
			s.Add(rec)
		}
	}
	sameAndSome(t, findings(new(incident.Summarizer)), findings(incident.NewSummarizer("", nil)))
	if found := new(incident.Summarizer).Finish(nil).Findings; len(found) > 0 {
		t.Errorf("a log of no records has the findings %v", found)
	}
}

func sameAndSome[T any](t *testing.T, got, want []T) {
	t.Helper()
	if diff := cmp.Diff(want, got); diff != "" || len(got) == 0 {
		t.Errorf("the zero value finds %d of %T (-want +got):\n%s", len(got), got, diff)
	}
}
