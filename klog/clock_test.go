package klog_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/klogparse/klogparse/klog"
)

// at returns a line logged at "mmdd hh:mm:ss".
func at(clock string) string { return "I" + clock + ".000000       1 a.go:9] m" }

func date(year int, month time.Month, day int) time.Time {
	return time.Date(year, month, day, 0, 0, 0, 0, time.UTC)
}

// times returns when each record but foreign text was logged.
func times(recs []klog.Record) []string {
	var out []string
	for _, rec := range recs {
		if rec.Severity != 0 {
			out = append(out, strings.NewReplacer("zone-assumed", "zone?", "year-guessed", "year?").Replace(when(rec)))
		}
	}
	return out
}

func TestTime(t *testing.T) {
	tests := []struct {
		name string
		opts klog.Options
		text string
		want []string
	}{
		{"within 48 hours of the reference", klog.Options{Reference: date(2023, 5, 28)}, at("0529 23:00:00"), []string{"2023-05-29T23:00:00Z zone?"}},
		{"after that", klog.Options{Reference: date(2023, 5, 28)}, at("0530 01:00:00"), []string{"2022-05-30T01:00:00Z zone?"}},
		{"year is chosen once", klog.Options{Reference: date(2023, 5, 28)}, lines(at("0529 00:00:00"), at("0815 00:00:00")),
			[]string{"2023-05-29T00:00:00Z zone?", "2023-08-15T00:00:00Z zone?"}},
		{"New Year out of order", klog.Options{Reference: date(2023, 2, 1)},
			lines(at("1231 23:59:58"), at("0101 00:00:00"), at("1231 23:59:59"), at("0101 00:00:01")),
			[]string{"2022-12-31T23:59:58Z zone?", "2023-01-01T00:00:00Z zone?", "2022-12-31T23:59:59Z zone?", "2023-01-01T00:00:01Z zone?"}},
		{"29 February first", klog.Options{Reference: date(2027, 6, 1)}, at("0229 12:00:00"), []string{"2024-02-29T12:00:00Z zone?"}},
		{"29 February later", klog.Options{Reference: date(2027, 6, 1)}, lines(at("0228 12:00:00"), at("0229 12:00:00"), at("0301 12:00:00")),
			[]string{"2027-02-28T12:00:00Z zone?", "2024-02-29T12:00:00Z year?,zone?", "2024-03-01T12:00:00Z year?,zone?"}},
		{"location", klog.Options{Reference: reference, Location: time.FixedZone("", -3*3600)},
			lines(at("0529 02:00:00"), `{"ts":1780020000000,"msg":"m"}`), []string{"2026-05-29T02:00:00-03:00", "2026-05-28T23:00:00-03:00"}},
		{"C++ glog", klog.Options{}, "I20190529 02:00:00.000000 12345 a.cc:9] m", []string{"2019-05-29T02:00:00Z zone?"}},
		{"preamble", klog.Options{}, lines("Log file created at: 2019/12/31 23:59:59", at("0101 00:00:00"), "Log file created at: 2021/03/01 00:00:00", at("0301 00:00:00")),
			[]string{"2020-01-01T00:00:00Z zone?", "2021-03-01T00:00:00Z zone?"}},
		{"journal banner", klog.Options{}, lines("-- Logs begin at Fri 2022-02-11 18:58:10 UTC, end at Fri 2022-02-11 19:23:41 UTC. --", "Feb 11 19:00:00 h k[1]: "+at("0211 19:00:00")),
			[]string{"2022-02-11T19:00:00Z zone?"}},
		{"zone of each stream", klog.Options{}, lines("[pod/a/c] 2021-12-31T20:00:01Z "+at("0101 01:45:00"), "[pod/b/c] 2021-12-31T20:00:01Z "+at("1231 12:00:00")),
			[]string{"2022-01-01T01:45:00+05:45", "2021-12-31T12:00:00-08:00"}},
		{"end of summer time", klog.Options{}, lines("2021-10-31T00:30:00Z "+at("1031 02:30:00"), "2021-10-31T01:10:00Z "+at("1031 02:10:00")),
			[]string{"2021-10-31T02:30:00+02:00", "2021-10-31T02:10:00+01:00"}},
		{"CI job prints an older log", klog.Options{}, lines("2021-05-29T03:07:00Z "+at("0529 02:00:00"), "2021-05-29T03:07:00Z "+at("0529 02:07:00")),
			[]string{"2021-05-29T02:00:00Z zone?", "2021-05-29T02:07:00Z zone?"}},
		{"journal JSON", klog.Options{}, `{"__REALTIME_TIMESTAMP":"1622246400000100","MESSAGE":"` + at("0529 02:00:00") + `"}`, []string{"2021-05-29T02:00:00+02:00"}},
		{"wrapper without a zone", klog.Options{}, "2021-05-29 02:00:00 " + at("0529 02:00:00"), []string{"2021-05-29T02:00:00Z zone?"}},
	}
	for _, tt := range tests {
		t.Run(tt.name, func(t *testing.T) { equal(t, "times", times(readWith(t, tt.text, &tt.opts)), tt.want) })
	}
}

func TestYearFromTheClockIsMarked(t *testing.T) {
	rec := readWith(t, at("0529 02:00:00"), nil)[0]
	if age := time.Since(rec.Time); rec.Flags&klog.YearGuessed == 0 || age < -48*time.Hour || age > 367*24*time.Hour {
		t.Errorf("got %s, want a guess within the last year", when(rec))
	}
}

func TestOpenFindsTheYear(t *testing.T) {
	const (
		trace    = `I0101 00:00:05.000000       1 trace.go:1] Trace[1]: "Get" (01-Jan-2021 00:00:04.000) (total time: 1000ms):`
		oldTrace = `I0529 02:00:05.000000       1 trace.go:1] Trace[1]: "Get" (started: 2019-05-29 02:00:04 +0200 CEST m=+1.0) (total time: 1s):`
	)
	tests := []struct {
		name string
		opts *klog.Options
		text string
		want string // of the first record
	}{
		{"modification time", nil, at("0529 02:00:00"), "2025-05-29T02:00:00Z year?,zone?"},
		{"trace", nil, lines(at("1231 23:00:00"), trace), "2020-12-31T23:00:00Z zone?"},
		{"trace in gzip", nil, gzipped(lines(at("1231 23:00:00"), trace)), "2020-12-31T23:00:00Z zone?"},
		{"trace with a zone", nil, lines(at("0529 02:00:00"), oldTrace), "2019-05-29T02:00:00+02:00"},
		{"JSON after text", nil, lines(at("0529 02:00:00"), `{"ts":1622246401000,"msg":"m"}`), "2021-05-29T02:00:00+02:00"},
		{"29 February", nil, lines(at("0228 02:00:00"), at("0229 02:00:00")), "2024-02-28T02:00:00Z year?,zone?"},
		{"reference wins", options(), lines(at("0101 00:00:00"), trace), "2026-01-01T00:00:00Z zone?"},
		{"reference leaves the zone to the log", &klog.Options{Reference: date(2019, 6, 1)}, lines(at("0529 02:00:00"), oldTrace), "2019-05-29T02:00:00+02:00"},
	}
	for _, tt := range tests {
		t.Run(tt.name, func(t *testing.T) {
			name := filepath.Join(t.TempDir(), "log")
			if err := os.WriteFile(name, []byte(tt.text), 0o600); err != nil {
				t.Fatal(err)
			}
			if err := os.Chtimes(name, date(2026, 1, 10), date(2026, 1, 10)); err != nil {
				t.Fatal(err)
			}
			equal(t, "time", times(readFile(t, name, tt.opts))[0], tt.want)
		})
	}
}

func readFile(t *testing.T, name string, opts *klog.Options) []klog.Record {
	t.Helper()
	f, err := klog.Open(name, opts)
	if err != nil {
		t.Fatal(err)
	}
	defer f.Close()
	recs, err := drain(f.Reader)
	if err != nil {
		t.Fatal(err)
	}
	return recs
}
