// These tests use one goroutine and large inputs, which the race detector only makes slow.

//go:build !race

package trace_test

import (
	"fmt"
	"runtime"
	"strconv"
	"strings"
	"testing"

	"github.com/klogparse/klogparse/klog"
	"github.com/klogparse/klogparse/trace"
)

const longHead = `"Get" url:/a (01-May-2024 10:00:10.000) (total time: 9000000ms):`

func TestDepthLimit(t *testing.T) {
	const open = `Trace[1]: ["n" 5ms (10:00:10.001)` + "\n"
	nest := func(n int) string {
		return strings.Repeat(open, n) + block(`---"deepest" 1ms (10:00:10.002)`+strings.Repeat("]", n))
	}
	for _, n := range []int{64, 65, 50_000} {
		tr := one(t, block(longHead)+nest(n)+block(`---"after" 1ms (10:00:10.003)`, `[1s] [1s] END`))
		equal(t, "depth", depth(tr.Nested), 64)
		equal(t, "truncated", tr.Truncated, n > 64)
		equal(t, "own steps", len(tr.Steps), 1)
		checkAddsUp(t, tr)
	}
	headless := one(t, nest(60)+block(`---"s" 1ms (10:00:10.003)`+strings.Repeat("]", 100_000)))
	equal(t, "depth with the opening lines lost", depth(headless.Nested), 64)
}

func liveHeap() int64 {
	var m runtime.MemStats
	runtime.GC()
	runtime.ReadMemStats(&m)
	return int64(m.HeapAlloc)
}

func TestManyIDsStayBounded(t *testing.T) {
	const ids, perRecord = 1_000_000, 1000
	var a trace.Assembler
	before, out := liveHeap(), 0
	for id := 0; id < ids; {
		var text []byte
		for range perRecord {
			id++
			text = append(strconv.AppendInt(append(text, "Trace["...), int64(id), 10), "]: \"A\"\n"...)
		}
		if out += len(a.Add(klog.Record{Text: string(text)})); id-out > 1024 {
			t.Fatalf("%d traces are pending", id-out)
		}
	}
	if grown := liveHeap() - before; grown > 4<<20 {
		t.Errorf("the heap grew by %d bytes", grown)
	}
	equal(t, "traces handed out", out+len(a.Flush()), ids)
}

func TestEndlessTraceIsHandedOutInParts(t *testing.T) {
	var a trace.Assembler
	a.Add(klog.Record{Text: block(`"A" (started: 2024-05-01 10:00:10 +0000 UTC) (total time: 1s):`)})
	step := klog.Record{Text: block("[1ms] [1ms] " + strings.Repeat("x", 1<<20))}
	var parts []trace.Trace
	for range 40 {
		parts = append(parts, a.Add(step)...)
	}
	equal(t, "parts before the flush", len(parts), 2)
	steps := 0
	for _, part := range append(parts, a.Flush()...) {
		steps += len(part.Steps)
		equal(t, "truncated", part.Truncated, true)
	}
	equal(t, "steps", steps, 40)
}

func TestNoReadBlockIsKept(t *testing.T) {
	const blockSize = 4 << 20
	var a trace.Assembler
	var kept []trace.Trace
	texts := []string{block(longHead, `["open" k:v 5ms (10:00:10.001)`), block(`"cut" k:v`)}
	for _, g := range generations {
		texts = append(texts, g.text)
	}
	before := liveHeap()
	for i, text := range texts {
		input := fmt.Sprint(text, strings.Repeat(" ", blockSize), i)
		kept = append(kept, a.Add(klog.Record{Severity: klog.Info, Text: input[:len(text)], Stream: input[len(input)-1:]})...)
	}
	if grown := liveHeap() - before; grown > blockSize/2 {
		t.Errorf("the heap grew by %d bytes", grown)
	}
	equal(t, "traces", len(kept)+len(a.Flush()), len(texts))
}

// Each input is so long that quadratic work would outlast the test's timeout.
func TestLongRuns(t *testing.T) {
	const size = 2 << 20
	for _, unit := range []string{
		"[", "]", `"`, `\`, ",", " ", "\n", "1", "(", "a", "Trace[", " Trace[2]: ", "Trace[1]:", ",k:", ",url:", ",key:", ",user-agent:", " a",
		"1ms (", " 1ms (10:00:10.000) ", ") (total time: ", "s):\n", "[1s] ", "\nTrace \"",
	} {
		run := strings.Repeat(unit, size/len(unit))
		for _, format := range []string{
			`Trace[1]: "Get" url:/%s (01-May-2024 10:00:10.000) (total time: 1000ms):`,
			`Trace[1]: ---"s" %s 1ms (10:00:10.000)`,
			`Trace[1]: ---"%s`,
			`Trace[1]: [1s] [1s] %s`,
			`Trace "A" (started 2024-05-01 10:00:10 +0000 UTC): %s`,
		} {
			var a trace.Assembler
			traces := append(a.Add(klog.Record{Severity: klog.Info, Flags: klog.Collapsed, Text: fmt.Sprintf(format, run)}), a.Flush()...)
			if len(traces) == 0 || len(traces[0].Fields) > 256 {
				t.Errorf("%q in %q gives no trace, or too many fields", unit, format)
			}
		}
	}
}

func TestManyOverlappingItems(t *testing.T) {
	const n = 200_000
	tr := during("Get", 0, 2*n)
	requests := make([]trace.Trace, n)
	for i := range n {
		tr.Steps = append(tr.Steps, trace.Step{Name: "s", Duration: n * ms, End: at(n + i)})
		tr.Nested = append(tr.Nested, trace.Span{Name: "List etcd3", Start: at(i), AtMost: n * ms})
		requests[i] = during("Get /api/v1/nodes/n", 0, 1000+i/2*200)
	}
	checkAddsUp(t, tr)
	equal(t, "stalls", len(trace.Stalls(requests, nil)), n/2)
}
