package trace_test

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"
	"time"

	"github.com/klogparse/klogparse/klog"
	"github.com/klogparse/klogparse/trace"
)

func TestClocks(t *testing.T) {
	for _, tt := range []struct {
		name, header, head string
		items              []string
		want               string // the start, then the end of each step
	}{
		{"midnight and new year", "", `(31-Dec-2023 23:59:59.500) (total time: 2000ms):`,
			[]string{`---"a" 400ms (23:59:59.900)`, `---"b" 1500ms (00:00:01.400)`}, "31 23:59:59.500, 31 23:59:59.900, 01 00:00:01.400"},
		{"a step of two days", "", `(01-May-2024 10:00:10.000) (total time: 172801000ms):`,
			[]string{`---"a" 172801000ms (10:00:11.000)`}, "01 10:00:10.000, 03 10:00:11.000"},
		{"a short step in two days", "", `(01-May-2024 10:00:10.000) (total time: 172801000ms):`,
			[]string{`---"a" 900ms (11:00:11.000)`}, "01 10:00:10.000, ?"},
		{"a clock outside the trace", "", `(01-May-2024 10:00:10.000) (total time: 1000ms):`,
			[]string{`---"a" 900ms (10:07:11.000)`}, "01 10:00:10.000, ?"},
		{"no seconds, over midnight", "", `(31-Dec-2020 23:59:58.500) (total time: 4000ms):`,
			[]string{`---"a" 400ms (23:59:00.900)`, `---"b" 3500ms (00:00:00.400)`}, "31 23:59:58.500, 31 23:59:58.900, 01 00:00:02.400"},
		{"no seconds, several fit", "", `(01-May-2021 10:00:10.000) (total time: 5000ms):`,
			[]string{`---"a" 900ms (10:00:00.950)`}, "01 10:00:10.000, ?"},
		{"no seconds, 00 is one of several that fit", "", `(01-May-2021 10:00:58.000) (total time: 5000ms):`,
			[]string{`---"a" 1000ms (10:01:00.500)`}, "01 10:00:58.000, ?"},
		{"00 in a release that prints audit ids", "", `audit-id:a (01-May-2023 10:00:58.000) (total time: 5000ms):`,
			[]string{`---"a" 1000ms (10:01:00.500)`}, "01 10:00:58.000, 01 10:01:00.500"},
		{"00 from a later trace.go", "I0501 10:01:03.000100       1 trace.go:236] ", `(01-May-2024 10:00:58.000) (total time: 5000ms):`,
			[]string{`---"a" 1000ms (10:01:00.500)`}, "01 10:00:58.000, 01 10:01:00.500"},
		{"00 beside other seconds", "", `(01-May-2021 10:00:58.000) (total time: 5000ms):`,
			[]string{`---"a" 1000ms (10:01:00.500)`, `---"b" 500ms (10:01:02.000)`}, "01 10:00:58.000, 01 10:01:00.500, 01 10:01:02.000"},
		{"no seconds in a nested trace", "", `(01-May-2021 10:00:10.000) (total time: 5000ms):`,
			[]string{`["n" 2900ms (10:00:00.100)`, ` ---"a" 2800ms (10:00:00.900)]`}, "01 10:00:10.000, 01 10:00:14.900"},
		{"no seconds in the start", "I0729 11:29:42.858300       1 trace.go:201] ", `(29-Jul-2020 11:29:00.858) (total time: 1000ms):`,
			[]string{`---"a" 900ms (11:29:00.758)`}, "29 11:29:41.858, 29 11:29:42.758"},
		{"a true 00 in a start that is logged late", "I0729 11:29:42.858300       1 trace.go:205] ", `(29-Jul-2021 11:29:00.858) (total time: 1000ms):`,
			[]string{`---"a" 900ms (11:29:01.758)`}, "29 11:29:00.858, 29 11:29:01.758"},
	} {
		t.Run(tt.name, func(t *testing.T) {
			tr := one(t, tt.header+block(append([]string{`"A" ` + tt.head}, tt.items...)...))
			got := format(tr.Start, "02 15:04:05.000")
			for _, s := range allSteps(tr.Steps, tr.Nested) {
				got += ", " + format(s.End, "02 15:04:05.000")
			}
			equal(t, "clocks", got, tt.want)
		})
	}
}

func TestRebuiltClocksAreNeverWrong(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 2))
	rebuilt, all := 0, 0
	for range 3000 {
		start := time.Date(2021, 1, 1, 23, 58, 0, 0, time.UTC).Add(time.Duration(rng.Int64N(int64(3 * time.Minute))))
		now := start
		var items []string
		var ends []time.Time
		for i := range 1 + rng.IntN(6) {
			d := time.Duration(rng.Int64N(int64(10*ms) << rng.IntN(11)))
			if now = now.Add(d); i == 0 || rng.IntN(3) > 0 { // the others are hidden
				items = append(items, fmt.Sprintf(`---"s" %dms (%s)`, d/ms, now.Format("15:04:00.000")))
				ends = append(ends, now)
			}
		}
		total := now.Sub(start)
		log := block(fmt.Sprintf(`"A" (%s) (total time: %dms):`, start.Format("02-Jan-2006 15:04:05.000"), total/ms)) +
			block(append(items, fmt.Sprintf("[%v] [%v] END", total, total))...)
		for i, s := range one(t, log).Steps {
			if all++; s.End.IsZero() {
				continue
			}
			if rebuilt++; !s.End.Equal(ends[i].Truncate(ms)) {
				t.Fatalf("step %d ends at %v, want %v:\n%s", i, s.End, ends[i], log)
			}
		}
	}
	if rebuilt < all*3/4 {
		t.Errorf("only %d of %d clocks were rebuilt", rebuilt, all)
	}
}

func TestZone(t *testing.T) {
	text := request("Get", time.Second, `---"a" 900ms (10:00:10.900)`)
	want := time.Date(2024, 5, 1, 4, 30, 10, 0, time.UTC)
	for name, tt := range map[string]struct {
		log  string
		zone *time.Location
	}{
		"option":  {header + text, time.FixedZone("", 5*3600+1800)},
		"JSON":    {asJSON(text, want.Add(time.Second)), nil},
		"wrapper": {eachLine("2024-05-01T04:30:11.0002Z stderr F ", header+text), nil},
	} {
		traces, err := trace.ReadAll(klog.NewReader(strings.NewReader(tt.log), &klog.Options{Reference: want, Location: tt.zone}))
		if err != nil || len(traces) != 1 || !traces[0].Start.Equal(want) || !traces[0].Steps[0].End.Equal(want.Add(900*ms)) {
			t.Errorf("%s: got %s, %v; want a start at %v", name, outline(traces...), err, want)
		}
	}
}
