package trace_test

import (
	"cmp"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/klogparse/klogparse/trace"
)

const getNode = "Get /api/v1/nodes/n"

func pick[T any](r *rand.Rand, from ...T) T { return from[r.IntN(len(from))] }

// randomTraces returns traces and the times at which they are logged, which are up to 10 s after their ends.
func randomTraces(r *rand.Rand, n int64) (traces []trace.Trace, logged []time.Time) {
	now := 0
	for id := range n {
		now += pick(r, 0, 0, 1, 1, 30, 50, 100, 101, 5000, 9900)
		end := now - pick(r, 0, 0, 0, 1, 100, 9900, 10000)
		name := pick(r, getNode, getNode, getNode, "List etcd3", "Call mutating webhook", "Reflector ListAndWatch")
		t := during(name, end-pick(r, 20, 600, 7000), end)
		t.ID, t.Stream = id, pick(r, "a", "a", "a", "b")
		traces, logged = append(traces, t), append(logged, at(now))
	}
	return traces, logged
}

func checkSettled(t *testing.T, seed uint64, settled []trace.SettledStall, want []trace.Stall) {
	t.Helper()
	var got []trace.Stall
	for _, s := range settled {
		got = append(got, s.Stall)
		var members []int
		for _, m := range s.Members {
			members = append(members, int(m.ID))
		}
		equal(t, "members", members, slices.Concat(s.Traces, s.Evidence))
	}
	slices.SortFunc(got, func(a, b trace.Stall) int { return cmp.Or(a.End.Compare(b.End), cmp.Compare(a.Stream, b.Stream)) })
	equal(t, fmt.Sprint("seed ", seed), got, want)
}

func TestStallFinderAgreesWithStallsOnLateTraces(t *testing.T) {
	for seed := range uint64(10) {
		r := rand.New(rand.NewPCG(seed, 1))
		traces, _ := randomTraces(r, 2000)
		for block := range slices.Chunk(traces, 400) {
			r.Shuffle(len(block), func(i, j int) { block[i], block[j] = block[j], block[i] })
		}
		f := trace.NewStallFinder(nil)
		var settled []trace.SettledStall
		for i := range traces {
			traces[i].ID = int64(i)
			settled = append(settled, f.Add(&traces[i])...)
		}
		if len(settled) == 0 {
			t.Errorf("seed %d: Add settled no stall", seed)
		}
		checkSettled(t, seed, append(settled, f.Flush()...), trace.Stalls(traces, nil))
	}
}

func TestStallFinderAgreesWithStallsAsTimePasses(t *testing.T) {
	early := 0
	for seed := range uint64(200) {
		r := rand.New(rand.NewPCG(seed, 0))
		traces, logged := randomTraces(r, r.Int64N(150))
		opts := &trace.StallOptions{Window: pick(r, 0, 0, time.Second, time.Minute)}
		f := trace.NewStallFinder(opts)
		var settled []trace.SettledStall
		for i, tr := range traces {
			if r.IntN(4) == 0 {
				settled = append(settled, f.Advance(logged[i])...)
			}
			settled = append(settled, f.Add(&tr)...)
		}
		early += len(settled)
		checkSettled(t, seed, append(settled, f.Flush()...), trace.Stalls(traces, opts))
	}
	if early == 0 {
		t.Error("no stall was settled before Flush")
	}
}

func TestStallFinderSettlesInSilence(t *testing.T) {
	f := trace.NewStallFinder(nil)
	f.Add(new(during(getNode, 0, 1000)))
	f.Add(new(during(getNode, 0, 1050)))
	equal(t, "stalls within the patience", len(f.Advance(at(11000))), 0)
	equal(t, "stalls after it", len(f.Advance(at(11200))), 1)
	equal(t, "stalls that are left", len(f.Flush()), 0)
}

func TestStallFinderStartsAnewWhenTimeGoesBack(t *testing.T) {
	f := trace.NewStallFinder(nil)
	f.Add(new(during(getNode, 0, 61000)))
	f.Add(new(during(getNode, 0, 61010)))
	f.Advance(at(62000))
	stalls := slices.Concat(f.Add(new(during(getNode, 0, 1000))), f.Add(new(during(getNode, 0, 1010))), f.Flush())
	var got [][]int
	for _, s := range stalls {
		got = append(got, s.Traces)
	}
	equal(t, "stalls", got, [][]int{{0, 1}, {2, 3}})
}

func TestStallFinderHandsOutWhatItCannotHold(t *testing.T) {
	large := during(getNode, 0, 1000)
	large.RawFields = strings.Repeat("x", 1<<20)
	f := trace.NewStallFinder(nil)
	var stalls []trace.SettledStall
	for range 100 {
		stalls = append(stalls, f.Add(&large)...)
	}
	var sizes []int
	for _, s := range append(stalls, f.Flush()...) {
		sizes = append(sizes, len(s.Members))
	}
	equal(t, "requests in each stall", sizes, []int{32, 32, 32, 4})
}

// Together these streams pass the limit long before any of them has had 512 traces.
func TestStallFinderCutsNoStallWhileOldTracesCanMakeRoom(t *testing.T) {
	const streams, stallsEach, requests = 60, 50, 7
	padding := strings.Repeat("x", 2<<10)
	f := trace.NewStallFinder(nil)
	var stalls []trace.SettledStall
	for n := range stallsEach * requests {
		for stream := range streams {
			end := 20_000 * (1 + n/requests)
			request := during(getNode, end-1000, end)
			request.Stream, request.RawFields = fmt.Sprint(stream), padding
			stalls = append(stalls, f.Add(&request)...)
		}
	}
	if len(stalls) == 0 {
		t.Fatal("the limit was not reached")
	}
	sizes := map[int]int{}
	for _, s := range append(stalls, f.Flush()...) {
		sizes[len(s.Members)]++
	}
	equal(t, "the stalls of each size", sizes, map[int]int{requests: streams * stallsEach})
}
