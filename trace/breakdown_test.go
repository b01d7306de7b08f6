package trace_test

import (
	"testing"
	"time"

	"github.com/klogparse/klogparse/internal/fixture"
	"github.com/klogparse/klogparse/trace"
)

func TestBreakdown(t *testing.T) {
	old := func(name string, items ...string) string {
		return block(append([]string{`"` + name + `" url:/api/v1/nodes/n (01-May-2021 10:00:10.000) (total time: 2000ms):`}, items...)...)
	}
	const total = 2 * time.Second
	for _, tt := range []struct {
		name, log string
		want      trace.Breakdown // in milliseconds, without Unaccounted
	}{
		{"nothing printed", request("Get", total), trace.Breakdown{}},
		{"levels are not added", request("Update", total,
			`["GuaranteedUpdate etcd3" 1999ms (10:00:10.001)`, ` ---"Txn call completed" 1900ms (10:00:11.950)]`,
			`---"Object stored in database" 1990ms (10:00:11.995)`), trace.Breakdown{Storage: 1900, Other: 90}},
		{"a get", request("Get", total,
			`---"About to write a response" 1200ms (10:00:11.200)`, `---"Writing http response done" 700ms (10:00:11.900)`),
			trace.Breakdown{Storage: 1200, Response: 700}},
		{"serializing", request("List", total, `["SerializeObject" 1900ms (10:00:10.100)`, ` ---"Write call succeeded" 1800ms (10:00:11.900)]`),
			trace.Breakdown{Response: 1800}},
		{"a negative step", request("Patch", total, `---"About to apply patch" -1500ms (10:00:10.100)`), trace.Breakdown{}},
		{"a step is clipped", request("Get", total, `---"About to write a response" 5000ms (10:00:11.000)`), trace.Breakdown{Storage: 1000}},
		{"parallel webhooks count once", request("Create", total,
			`["Call validating webhook" 2000ms (10:00:10.000)`, ` ---"Request completed" 1500ms (10:00:11.500)]`,
			`["Call validating webhook" 1999ms (10:00:10.001)`, ` ---"Request completed" 900ms (10:00:10.901)]`), trace.Breakdown{Webhook: 1500}},
		{"a failed webhook, then etcd", request("Create", total,
			`["Call mutating webhook" 2000ms (10:00:10.000)]`, `["Create etcd3" 800ms (10:00:11.200)`, ` ---"Txn call succeeded" 700ms (10:00:11.950)]`),
			trace.Breakdown{Webhook: 1200, Storage: 700, Inferred: true}},
		{"a webhook inside an update", request("Update", total,
			`["GuaranteedUpdate etcd3" 2000ms (10:00:10.000)`, ` ---"About to Encode" 1900ms (10:00:11.900)]`,
			`["Call validating webhook" 1990ms (10:00:10.010)]`), trace.Breakdown{Webhook: 1990, Other: 10, Inferred: true}},
		{"an update with no steps may be admission", request("Update", total, `["GuaranteedUpdate etcd3" 2000ms (10:00:10.000)]`),
			trace.Breakdown{Other: 2000, Inferred: true}},
		{"a failed webhook, then a slow delete", request("Delete", total,
			`["Call validating webhook" 2000ms (10:00:10.000)]`, `---"Object deleted from database" 1000ms (10:00:12.000)`),
			trace.Breakdown{Webhook: 1000, Storage: 1000, Inferred: true}},
		{"a delete timed from a hidden webhook beside a slow one", request("Delete", total,
			`["Call validating webhook" 2000ms (10:00:10.000)]`, `---"Object deleted from database" 1980ms (10:00:12.000)`),
			trace.Breakdown{Webhook: 2000, Inferred: true}},
		{"a webhook that fails at once at -v=4", request("Delete", total, `---"About to delete object from database" 0ms (10:00:10.000)`,
			`["Call validating webhook" 2000ms (10:00:10.000)]`, `---"Object deleted from database" 1999ms (10:00:12.000)`),
			trace.Breakdown{Webhook: 1, Storage: 1999, Inferred: true}},
		{"a span that only announces its work at -v=4", request("Get", total,
			`["cacher.Get" 2000ms (10:00:10.000)`, ` ---"About to Get from underlying storage" 0ms (10:00:10.000)]`,
			`---"About to write a response" 0ms (10:00:11.900)`), trace.Breakdown{Storage: 1900, Inferred: true}},
		{"an old write hides webhooks", old("Create", `---"Object stored in database" 1900ms (10:00:11.900)`), trace.Breakdown{Other: 1900}},
		{"an old delete hides webhooks", old("Delete", `---"Object deleted from database" 1900ms (10:00:11.900)`), trace.Breakdown{Other: 1900}},
		{"an old etcd update hides webhooks", old("GuaranteedUpdate etcd3",
			`---"Transaction prepared" 1500ms (10:00:11.500)`, `---"Transaction committed" 400ms (10:00:11.900)`), trace.Breakdown{Other: 1500, Storage: 400}},
		{"a step with no trusted clock", old("List", `---"Listing from storage done" 300ms (10:00:00.400)`), trace.Breakdown{Storage: 300}},
		{"a webhook as a root", old("Call conversion webhook"), trace.Breakdown{Webhook: 2000}},
		{"etcd as a root", old("List etcd3"), trace.Breakdown{Storage: 2000}},
		{"no first line", block(`---"Txn call completed" 900ms (10:00:11.000)`, `[2s] [2s] END`), trace.Breakdown{}},
	} {
		t.Run(tt.name, func(t *testing.T) {
			w := tt.want
			w.Storage, w.Webhook, w.Response, w.Other = w.Storage*1e6, w.Webhook*1e6, w.Response*1e6, w.Other*1e6
			w.Unaccounted = total - w.Storage - w.Webhook - w.Response - w.Other
			equal(t, "breakdown", one(t, tt.log).Breakdown(), w)
		})
	}
}

func TestDominant(t *testing.T) {
	equal(t, "over half", trace.Breakdown{Webhook: 6, Storage: 5}.Dominant(), trace.Webhook)
	equal(t, "half", trace.Breakdown{Webhook: 5, Unaccounted: 5}.Dominant().String(), "unknown")
	fixture.RoundTrip(t, []trace.Class{"", trace.Storage, "added-later"})
}
