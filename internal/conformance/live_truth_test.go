//go:build linux

package conformance

import (
	"bytes"
	"compress/gzip"
	"encoding/json"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/klogparse/klogparse/internal/fixture"
)

// liveTruth is the truth.json of testdata/README.md. Nothing in it comes from the log.
type liveTruth struct {
	Version   string `json:"version"`
	Scenario  string `json:"scenario"`
	Format    string `json:"format"`
	Verbosity int    `json:"verbosity"`
	TZ        string `json:"tz"`
	Etcd      struct {
		Start   time.Time `json:"start"`
		Healthy time.Time `json:"healthy"`
	} `json:"etcd"`
	Runs     []liveRun     `json:"runs"`
	Webhooks []liveWebhook `json:"webhooks"`
	Stalls   []liveStall   `json:"stalls"`
}

type liveRun struct {
	Component     string    `json:"component"`
	Log           string    `json:"log"`
	Args          []string  `json:"args"`
	PID           int       `json:"pid"`
	LogOffset     int       `json:"log_offset"`
	Start         time.Time `json:"start"`
	FirstResponse time.Time `json:"first_response"`
	LastNotReady  time.Time `json:"last_not_ready"`
	FirstReady    time.Time `json:"first_ready"`
	Signal        string    `json:"signal"`
	SignalAt      time.Time `json:"signal_at"`
	Exit          time.Time `json:"exit"`
	ExitCode      int       `json:"exit_code"`
}

type liveWebhook struct {
	Name          string        `json:"name"`
	Type          string        `json:"type"`
	FailurePolicy string        `json:"failure_policy"`
	Cause         string        `json:"cause"`
	Count         int           `json:"count"`
	Start         time.Time     `json:"start"`
	End           time.Time     `json:"end"`
	Requests      []liveRequest `json:"requests"`
}

type liveStall struct {
	Start    time.Time     `json:"start"`
	End      time.Time     `json:"end"`
	Requests []liveRequest `json:"requests"`
}

type liveRequest struct {
	Verb      string    `json:"verb"`
	URL       string    `json:"url"`
	UserAgent string    `json:"user_agent"`
	AuditID   string    `json:"audit_id"`
	Start     time.Time `json:"start"`
	LatencyMS float64   `json:"latency_ms"`
	ServerMS  float64   `json:"server_ms"`
	Status    int       `json:"status"`
	Error     string    `json:"error"`
}

func (r liveRequest) end() time.Time {
	return r.Start.Add(time.Duration(r.LatencyMS * float64(time.Millisecond)))
}

func inMilliseconds(d time.Duration) float64 { return float64(d.Microseconds()) / 1000 }

// addServerTimes sets ServerMS of every request.
func (truth *liveTruth) addServerTimes(t *testing.T, audit []liveAuditEvent) {
	add := func(requests []liveRequest) {
		for i, r := range requests {
			n := slices.IndexFunc(audit, func(e liveAuditEvent) bool { return e.AuditID == r.AuditID && e.Stage == "ResponseComplete" })
			if n < 0 {
				t.Fatalf("not in the audit log: %+v", r)
			}
			requests[i].ServerMS = inMilliseconds(audit[n].StageTimestamp.Sub(audit[n].RequestReceivedTimestamp))
		}
	}
	for _, h := range truth.Webhooks {
		add(h.Requests)
	}
	for _, s := range truth.Stalls {
		add(s.Requests)
	}
}

// save writes the capture to testdata/lab, unless the log holds one of the private strings.
func (truth *liveTruth) save(t *testing.T, log []byte, private ...string) {
	for _, s := range private {
		if bytes.Contains(log, []byte(s)) {
			t.Fatalf("not saved: the log holds %q", s)
		}
	}
	var packed bytes.Buffer
	zw := gzip.NewWriter(&packed)
	if _, err := zw.Write(log); err != nil {
		t.Fatal(err)
	}
	if err := zw.Close(); err != nil {
		t.Fatal(err)
	}
	text, err := json.MarshalIndent(truth, "", " ")
	if err != nil {
		t.Fatal(err)
	}
	dir := fixture.Path(t, "lab/"+truth.release()+"-"+truth.Scenario)
	if err := os.MkdirAll(dir, 0o750); err != nil {
		t.Fatal(err)
	}
	for name, data := range map[string][]byte{truth.Runs[0].Log + ".gz": packed.Bytes(), "truth.json": append(text, '\n')} {
		if err := os.WriteFile(filepath.Join(dir, name), data, 0o600); err != nil {
			t.Fatal(err)
		}
	}
	t.Logf("saved in %s", dir)
}

// release returns "1.34" for version 1.34.3.
func (truth *liveTruth) release() string {
	return strings.Join(strings.SplitN(truth.Version, ".", 3)[:2], ".")
}
