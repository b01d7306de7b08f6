package health_test

import (
	"cmp"
	"encoding/json"
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/klogparse/klogparse/health"
)

// An event is an audit event of a request that arrived at origin.
type event struct {
	verb, uri, user, stage, message string
	code                            int
	took                            time.Duration
	// more is further members, each behind a comma.
	more string
}

func (e event) String() string {
	return fmt.Sprintf(`{"kind":"Event","apiVersion":"audit.k8s.io/v1","level":"Metadata","auditID":"1f","stage":%q,"requestURI":%q,"verb":%q,`+
		`"user":{"username":%q},"userAgent":"sync/v1 (linux)","responseStatus":{"message":%q,"code":%d}%s,"requestReceivedTimestamp":%q,"stageTimestamp":%q}`+"\n",
		cmp.Or(e.stage, "ResponseComplete"), e.uri, e.verb, cmp.Or(e.user, "ann"), e.message, e.code, e.more,
		origin.Format(time.RFC3339Nano), origin.Add(e.took).Format(time.RFC3339Nano))
}

func httpLine(verb, uri, latency string, code int) string {
	text := fmt.Sprintf(`"HTTP" verb=%q URI=%q latency=%q userAgent="sync/v1 (linux)" audit-ID="1f" apf_pl="tenants" resp=%d`, verb, uri, latency, code)
	return strings.Replace(line("I", 0, text), "a.go", "httplog.go", 1)
}

func TestRequests(t *testing.T) {
	const pod, slow = "/api/v1/namespaces/a/pods/b", 3 * time.Second
	held := func(part, time string) string {
		return `,"annotations":{"apiserver.latency.k8s.io/` + part + `":"` + time + `"}`
	}
	for _, test := range []struct{ log, want string }{
		{event{verb: "patch", uri: pod + "/status", code: 200, took: slow, more: held("mutating-webhook", "2.9s")}.String(), "slow-requests ann pods/status true mutating-webhook"},
		{event{verb: "get", uri: pod, code: 200, took: slow, more: held("apf-queue-wait", "2s")}.String(), "slow-requests ann pods false apf-queue"},
		{event{verb: "get", uri: pod, code: 200, took: slow, more: held("etcd", "3ms")}.String(), "slow-requests ann pods false unknown"},
		{event{verb: "watch", uri: "/api/v1/pods?watch=true", code: 200, took: time.Hour}.String(), ""},
		{event{verb: "get", uri: pod + "/log", code: 200, took: time.Hour}.String(), ""},
		{event{verb: "get", uri: "/readyz", code: 500}.String(), ""},
		{event{verb: "get", uri: pod, code: 404}.String(), ""},
		{event{verb: "create", uri: pod + "/eviction", code: 429}.String(), ""},
		{event{verb: "watch", uri: "/api/v1/pods", code: 500, stage: "ResponseStarted"}.String(), ""},
		{event{verb: "get", uri: "/api/v1/namespaces/a/status", code: 401, stage: "ResponseStarted"}.String(), "authentication-failed ann namespaces/status false unknown"},
		{event{verb: "update", uri: pod, code: 500, message: "etcdserver: no leader"}.String(), "etcd-no-leader   false unknown; failed-requests ann pods true unknown"},
		{event{verb: "list", uri: "/apis/apps/v1/deployments", code: 503}.String(), "failed-requests ann deployments false unknown"},
		{httpLine("LIST", "/api/v1/pods?limit=5", "1ms", 429), "throttled-requests sync pods false unknown"},
		{httpLine("WATCH", "/api/v1/pods?watch=true", "7m", 200), ""},
		{httpLine("GET", "/stats/summary", "7s", 200), ""},
		{strings.Replace(line("I", 0, "PUT "+pod+": (2.5s) 200 [sync/v1 192.0.2.9:4000]"), "a.go", "httplog.go", 1), "slow-requests sync pods true unknown"},
		{`{"ts":1773475200000,"caller":"httplog/httplog.go:1","msg":"HTTP","v":3,"verb":"PUT","URI":"` + pod + `","latency":"2s","userAgent":"sync/v1","resp":200}`, "slow-requests sync pods true unknown"},
		{line("I", 0, "a record") + event{verb: "get", uri: pod, code: 429}.String(), "throttled-requests ann pods false unknown"},
	} {
		var got []string
		for _, c := range read(t, test.log) {
			got = append(got, fmt.Sprint(c.Kind, " ", c.Subject, " ", c.Resource, " ", c.Writes, " ", c.HeldBy))
		}
		if strings.Join(got, "; ") != test.want {
			t.Errorf("%s\ngot  %q\nwant %s", test.log, got, test.want)
		}
	}
}

func TestFailuresOfManyClientsAddUp(t *testing.T) {
	failure := func(user string) string {
		return event{verb: "get", uri: "/api/v1/pods", user: user, code: 500}.String()
	}
	if got := read(t, failure("a"))[0].Impact; got != health.Minor {
		t.Errorf("one failure is %s", got)
	}
	found := read(t, failure("a")+failure("b")+failure("c"))
	for i, c := range found {
		if c.Impact != health.Degraded || c.First.Pos.Line != i+1 || c.First.AuditID != "1f" {
			t.Errorf("got %+v", c)
		}
	}
	if len(found) != 3 {
		t.Errorf("got %d conditions for 3 clients", len(found))
	}
}

// Such a request seems to have taken the longest time that a Duration can hold, to which nothing may be added.
func TestRequestsReceivedAtTheZeroTimeAreOneCondition(t *testing.T) {
	received := `"requestReceivedTimestamp":"`
	slow := event{verb: "list", uri: "/api/v1/pods", code: 200}.String()
	slow = strings.Replace(slow, received+origin.Format(time.RFC3339Nano), received+"0001-01-01T00:00:00Z", 1)
	if found := read(t, strings.Repeat(slow, 5)); len(found) != 1 || found[0].Count != 5 {
		t.Errorf("got %s", brief(found))
	}
}

func TestAuditBodiesAreNeitherReadNorKept(t *testing.T) {
	good := event{verb: "create", uri: "/api/v1/secrets?hunter2", code: 500, more: `,"requestObject":{"code":429,"data":"hunter2 etcdserver: no leader"}`}.String()
	cutAt := strings.Index(good, "hunter2 etcd")
	log := good + good[:cutAt+30] + "\n" + good[cutAt:] + strings.Replace(good, "io/v1", "io/v9", 1)
	var m health.Monitor
	for _, rec := range records(t, log) {
		m.Add(rec)
	}
	found := m.Flush()
	stored, err := json.Marshal(found)
	if err != nil || strings.Contains(string(stored), "hunter2") || brief(found) != "failed-requests|ann|Internal Server Error" {
		t.Errorf("got %s, %v", stored, err)
	}
	if read, skipped := m.AuditLines(); read != 1 || skipped != 3 {
		t.Errorf("%d lines were read and %d skipped, want 1 and 3", read, skipped)
	}
}
