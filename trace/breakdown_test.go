package trace_test

import (
	"fmt"
	"strings"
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
			`---"Object stored in database" 1990ms (10:00:11.995)`), trace.Breakdown{Storage: 1900, Other: 90, StoragePart: trace.Etcd}},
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
			trace.Breakdown{Webhook: 1200, Storage: 700, Inferred: true, StoragePart: trace.Etcd}},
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
			`---"Transaction prepared" 1500ms (10:00:11.500)`, `---"Transaction committed" 400ms (10:00:11.900)`), trace.Breakdown{Other: 1500, Storage: 400, StoragePart: trace.Etcd}},
		{"a step with no trusted clock", old("List", `---"Listing from storage done" 300ms (10:00:00.400)`), trace.Breakdown{Storage: 300}},
		{"a webhook as a root", old("Call conversion webhook"), trace.Breakdown{Webhook: 2000}},
		{"etcd as a root", old("List etcd3"), trace.Breakdown{Storage: 2000, StoragePart: trace.Etcd}},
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

func TestStoragePart(t *testing.T) {
	for _, tt := range []struct {
		span, step string
		want       trace.StoragePart
	}{
		{`"GuaranteedUpdate etcd3" audit-id:a`, "Txn call completed", trace.Etcd},
		{`"GuaranteedUpdate etcd3" audit-id:a`, "initial value restored", trace.Etcd},
		{`"GuaranteedUpdate etcd3" audit-id:,key:/masterleases/a`, "Transaction prepared", trace.Etcd},
		{`"GuaranteedUpdate etcd3" audit-id:a`, "TransformToStorage succeeded", trace.Encryption},
		{`"GuaranteedUpdate etcd3" audit-id:a`, "Encode succeeded", ""},
		{`"GuaranteedUpdate etcd3" audit-id:a`, "Retry value restored", ""},
		{`"Create etcd3" key:/secrets/a/b,type:*core.Secret`, "TransformToStorage finished", trace.Encryption},
		{`"Create etcd3" key:/events/a/b,type:*core.Event`, "TransformToStorage succeeded", ""}, // or the lease
		{`"Create etcd3" key:/pods/a/b`, "decode succeeded", ""},
		{`"Get etcd3"`, "Get call succeeded", trace.Etcd},
		{`"Get etcd3"`, "TransformFromStorage succeeded", trace.Encryption},
		{`"TransformFromStorage with envelopeTransformer"`, "DEK decryption succeeded", trace.Encryption},
		{`"cacher list"`, "Listed items from cache", trace.WatchCache},
		{`"cacher.GetList"`, "Filtered items", trace.WatchCache},
		{`"cacher.GetList"`, "watchCache fresh enough", ""},
		{`"cacher.GetList"`, "watchCache locked acquired", ""},
		{`"cacher.GetList"`, "getCurrentRV success", trace.Etcd},
	} {
		b := one(t, request("Update", 2*time.Second, "["+tt.span+" 2000ms (10:00:10.000)", ` ---"`+tt.step+`" 1900ms (10:00:11.900)]`)).Breakdown()
		equal(t, tt.span+" "+tt.step, b, trace.Breakdown{Storage: 1900 * ms, Unaccounted: 100 * ms, StoragePart: tt.want})
	}
	kms := one(t, request("List", 2*time.Second, `["List(recursive=true) etcd3" 2000ms (10:00:10.000)`,
		` ["TransformFromStorage with envelopeTransformer" 1900ms (10:00:10.100)`, `  ---"DEK decryption succeeded" 1800ms (10:00:11.900)]]`))
	equal(t, "a KMS call inside an etcd list", kms.Breakdown().StoragePart, trace.Encryption)
	fixture.RoundTrip(t, []trace.StoragePart{"", trace.Etcd, "added-later"})
}

func TestWebhookName(t *testing.T) {
	failed := func(stage, name, start string) string {
		return `["Call ` + stage + ` webhook" configuration:c,webhook:` + name + ` 2000ms (10:00:` + start + `)]`
	}
	answered := func(name, end string) []string {
		return []string{strings.TrimSuffix(failed("validating", name, "10.000"), "]"), ` ---"Request completed" ` + end + `]`}
	}
	for _, tt := range []struct {
		name, want string
		items      []string
	}{
		{"one that failed", "a", []string{failed("mutating", "a", "10.000")}},
		{"the longer of two in a row", "b", []string{failed("mutating", "a", "10.000"), failed("mutating", "b", "10.600")}},
		{"three in a row", "", []string{failed("mutating", "a", "10.000"), failed("mutating", "b", "10.600"), failed("mutating", "c", "11.200")}},
		{"the slower of two side by side", "b", append(answered("a", "1500ms (10:00:11.500)"), answered("b", "1900ms (10:00:11.900)")...)},
		{"two that time out together", "", []string{failed("validating", "a", "10.000"), failed("validating", "b", "10.001")}},
	} {
		equal(t, tt.name, one(t, request("Create", 2*time.Second, tt.items...)).Breakdown().WebhookName, tt.want)
	}
}

func TestEtcdTimeout(t *testing.T) {
	const total = 7003 * ms
	for _, tt := range []struct {
		name, log string
		want      time.Duration
	}{
		{"a nested update", request("Update", total, `["GuaranteedUpdate etcd3" 7002ms (10:00:10.001)]`), 7002 * ms},
		{"after a slow step", request("Patch", total+time.Second, `---"About to apply patch" 1000ms (10:00:11.000)`), total},
		{"another length", request("Update", 7200*ms), 0},
		{"a read", request("List", total), 0},
		{"a step that says more", request("Update", total, `---"Write to database call failed" 7002ms (10:00:17.002)`), 0},
		{"a webhook that is allowed 7 s", request("Update", total,
			`["GuaranteedUpdate etcd3" 7002ms (10:00:10.001)]`, `["Call validating webhook" 7002ms (10:00:10.001)]`), 0},
		{"lost lines", block(`"Update" url:/api/v1/nodes/n (01-May-2021 10:00:10.000) (total time: 7003ms):`), 0},
	} {
		equal(t, tt.name, one(t, tt.log).Breakdown().Storage, tt.want)
	}
}

func TestIntervals(t *testing.T) {
	tr := one(t, request("Create", 3*time.Second,
		`["Call mutating webhook" 3000ms (10:00:10.000)]`,
		`["Create etcd3" 1800ms (10:00:11.200)`, ` ---"Txn call succeeded" 700ms (10:00:11.950)]`,
		`---"backwards" -5ms (10:00:12.000)`, `---"Writing http response done" 900ms (10:00:12.990)`))
	var got []string
	for _, in := range tr.Intervals() {
		got = append(got, fmt.Sprint(in.Name, " ", in.Start.Sub(tr.Start), "-", in.End.Sub(tr.Start), " ", in.Class, " ", in.Inferred, in.Span != nil))
	}
	equal(t, "intervals", got, []string{
		"Call mutating webhook 0s-1.2s webhook true true",
		"Create etcd3 1.2s-1.95s storage false true",
		"Txn call succeeded 1.25s-1.95s storage false false",
		"Writing http response done 2.09s-2.99s response false false",
	})
	equal(t, "the span is the trace's own", tr.Intervals()[1].Span == &tr.Nested[1], true)
	equal(t, "intervals with no start", len(one(t, block(`---"a" 5ms (10:00:11.000)`, `[2s] [2s] END`)).Intervals()), 0)
}

func TestDominant(t *testing.T) {
	equal(t, "over half", trace.Breakdown{Webhook: 6, Storage: 5}.Dominant(), trace.Webhook)
	equal(t, "half", trace.Breakdown{Webhook: 5, Unaccounted: 5}.Dominant().String(), "unknown")
	fixture.RoundTrip(t, []trace.Class{"", trace.Storage, "added-later"})
}

func TestAWriteThatIsOnlyAHeadTimedOutIfItIsWhole(t *testing.T) {
	write := trace.Trace{Name: "Update", Start: epoch, Total: 7 * time.Second}
	equal(t, "a whole trace", write.Breakdown(), trace.Breakdown{Storage: 7 * time.Second, Inferred: true})
	undated, cut := write, write
	undated.Start, cut.Truncated = time.Time{}, true
	equal(t, "with no start", undated.Breakdown(), trace.Breakdown{Unaccounted: 7 * time.Second})
	equal(t, "with lines missing", cut.Breakdown(), trace.Breakdown{Unaccounted: 7 * time.Second})
}
