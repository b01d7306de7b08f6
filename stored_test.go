package klogparse_test

import (
	"encoding/json"
	"reflect"
	"strings"
	"testing"

	"github.com/klogparse/klogparse/admission"
	"github.com/klogparse/klogparse/internal/fixture"
	"github.com/klogparse/klogparse/klog"
	"github.com/klogparse/klogparse/phases"
	"github.com/klogparse/klogparse/trace"
)

// Users store results. The files are as a release wrote them, and are never rewritten: a later release adds its own.
func TestStoredResultsKeepOpening(t *testing.T) {
	opens[klog.Record](t)
	opens[klog.Attr](t)
	opens[trace.Trace](t)
	opens[trace.Request](t)
	opens[trace.Breakdown](t)
	opens[trace.Stall](t)
	opens[admission.Event](t)
	opens[admission.Chain](t)
	opens[admission.Outage](t)
	opens[phases.Run](t)
}

// opens checks that each stored T decodes, and still has every value when it is encoded again.
func opens[T any](t *testing.T) {
	name := reflect.TypeFor[T]().String()
	t.Run(name, func(t *testing.T) {
		for _, file := range fixture.Glob(t, "stored/"+name+".*.jsonl") {
			for stored := range strings.Lines(fixture.Read(t, file)) {
				var v T
				if err := json.Unmarshal([]byte(stored), &v); err != nil {
					t.Fatalf("%s: %v", file, err)
				}
				again, err := json.Marshal(v)
				if err != nil {
					t.Fatal(err)
				}
				got := fixture.Leaves(t, string(again))
				for path, want := range fixture.Leaves(t, stored) {
					if value, ok := got[path]; !ok || value != want {
						t.Errorf("%s: %s was %q, and is now %q", file, path, want, value)
					}
				}
			}
		}
	})
}

func TestValuesOfLaterReleasesSurvive(t *testing.T) {
	const later = `{"kind":"mutated","source":"audit","cause":"cosmic-ray"}`
	var e admission.Event
	if err := json.Unmarshal([]byte(later), &e); err != nil {
		t.Fatal(err)
	}
	if again, err := json.Marshal(e); err != nil || string(again) != later {
		t.Errorf("got %s and %v, want %s", again, err, later)
	}
}
