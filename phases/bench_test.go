package phases_test

import (
	"testing"

	"github.com/klogparse/klogparse/internal/fixture"
	"github.com/klogparse/klogparse/phases"
)

func BenchmarkAdd(b *testing.B) {
	for name, file := range map[string]string{
		"boots":              "lab/1.29-restart/apiserver.log",
		"verbose":            "lab/1.34-faults-v4/apiserver.log.gz",
		"json":               "lab/1.34-faults-json-v2/apiserver.log.gz",
		"collapsed":          "lab/1.29-faults-collapsed/apiserver.log",
		"controller-manager": "lab/1.34-components/controller-manager.log",
	} {
		b.Run(name, func(b *testing.B) {
			recs := records(b, fixture.Read(b, file))
			var tracker phases.Tracker
			b.ReportAllocs()
			for b.Loop() {
				for i := range recs {
					tracker.Add(recs[i])
				}
			}
			b.ReportMetric(float64(b.Elapsed().Nanoseconds())/float64(b.N*len(recs)), "ns/record")
		})
	}
}
