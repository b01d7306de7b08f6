package incident

import (
	"cmp"
	"container/heap"
	"iter"
	"slices"
	"sync"
)

// A keeper keeps the weightiest of the findings of one kind, and sums up the others in one more finding.
// That is what bounds a [Summary], however long its log is.
type keeper struct {
	limit int
	// kept becomes a heap when it reaches the limit.
	kept  lightestFirst
	added int

	omitted Finding
}

// A weight orders findings of one level. Its first number decides, and the second breaks ties.
type weight [3]int64

// weigh returns the weight of a finding, which is first its level and then two numbers of the caller's choice.
func weigh(f *Finding, first, second int64) weight {
	return weight{int64(f.Level.rank()), first, second}
}

func (w *weight) compare(other *weight) int {
	for i := range w {
		if w[i] != other[i] {
			return cmp.Compare(w[i], other[i])
		}
	}
	return 0
}

type weighed struct {
	finding *Finding
	// describe completes the finding once it is known to stay. It may be nil.
	describe func(*Finding)
	weight   weight
	number   int
}

// compare orders findings by how well they deserve to be kept. Of equal weights, the earlier finding does.
func (w *weighed) compare(other *weighed) int {
	if byWeight := w.weight.compare(&other.weight); byWeight != 0 {
		return byWeight
	}
	return cmp.Compare(other.number, w.number)
}

// lightestFirst is a heap of findings for package container/heap.
type lightestFirst []weighed

func (h *lightestFirst) Len() int           { return len(*h) }
func (h *lightestFirst) Less(i, j int) bool { return (*h)[i].compare(&(*h)[j]) < 0 }
func (h *lightestFirst) Swap(i, j int)      { (*h)[i], (*h)[j] = (*h)[j], (*h)[i] }
func (h *lightestFirst) Push(finding any)   { *h = append(*h, finding.(weighed)) }

func (h *lightestFirst) Pop() any {
	last := (*h)[len(*h)-1]
	*h = (*h)[:len(*h)-1]
	return last
}

// add takes a finding that has its level, kind, count and times. If that is to be kept, fill adds the rest at once,
// so that nothing is built only to be thrown away.
func (k *keeper) add(f *Finding, w weight, fill func(*Finding)) {
	if k.admits(f, w) {
		kept := new(*f)
		fill(kept)
		k.keep(kept, w, nil)
	}
}

// admits reports whether a finding is weighty enough to be kept for now. If not, it counts it as omitted.
func (k *keeper) admits(f *Finding, w weight) bool {
	if len(k.kept) == k.limit && w.compare(&k.kept[0].weight) <= 0 {
		k.omit(f)
		return false
	}
	return true
}

// keep takes a copy of a finding that k admits. In a long log most of those are crowded out later, so describe is called
// only at the end, and must hold on to little until then. It may be called on any goroutine.
func (k *keeper) keep(f *Finding, w weight, describe func(*Finding)) {
	k.added++
	if len(k.kept) == k.limit {
		lightest := &k.kept[0]
		k.omit(lightest.finding)
		*lightest.finding = *f
		lightest.describe, lightest.weight, lightest.number = describe, w, k.added
		heap.Fix(&k.kept, 0)
		return
	}
	k.kept = append(k.kept, weighed{new(*f), describe, w, k.added})
	if len(k.kept) == k.limit {
		heap.Init(&k.kept)
	}
}

// omit counts a finding that is not kept.
func (k *keeper) omit(f *Finding) {
	sum := &k.omitted
	if sum.Omitted == nil {
		*sum = Finding{Level: LevelNote, Kind: KindOmitted, Subject: string(f.Kind), Omitted: &Omitted{Kind: f.Kind}}
	}
	if f.Level != sum.Level {
		sum.Level = graver(sum.Level, f.Level)
	}
	sum.Count += max(f.Count, 1)
	span := timeRange{sum.Start, sum.End}
	span.include(f.Start)
	span.include(f.End)
	sum.Start, sum.End = span.start, span.end
	sum.Omitted.Findings++
	if a := f.Admission; a != nil {
		sum.Omitted.Rejected += a.Rejected
		sum.Omitted.LetThrough += a.LetThrough
	}
}

// byWeight returns the findings, the weightiest first, and then the one for those that were omitted.
func (k *keeper) byWeight() []Finding {
	slices.SortFunc(k.kept, func(a, b weighed) int { return b.compare(&a) })
	return k.findings()
}

// inOrder is like byWeight, but returns the findings in the order in which they were added.
func (k *keeper) inOrder() []Finding {
	slices.SortFunc(k.kept, func(a, b weighed) int { return cmp.Compare(a.number, b.number) })
	return k.findings()
}

func (k *keeper) findings() []Finding {
	k.describeAll()
	all := slices.Grow([]Finding(nil), len(k.kept)+1)
	for _, kept := range k.kept {
		all = append(all, *kept.finding)
	}
	if k.omitted.Omitted != nil {
		all = append(all, k.omitted)
	}
	return all
}

// describeAll completes the findings that are kept. The input has ended by now, so every core is free to help.
func (k *keeper) describeAll() {
	const worthAGoroutine, maxGoroutines = 64, 64
	describe := func(some []weighed) {
		for _, kept := range some {
			if kept.describe != nil {
				kept.describe(kept.finding)
			}
		}
	}
	if len(k.kept) <= worthAGoroutine {
		describe(k.kept)
		return
	}
	var describing sync.WaitGroup
	for some := range slices.Chunk(k.kept, max(worthAGoroutine, len(k.kept)/maxGoroutines)) {
		describing.Go(func() { describe(some) })
	}
	describing.Wait()
}

// A keyed is values by key, in the order in which the keys first came, up to a number of them.
type keyed[K comparable, V any] struct {
	index  map[K]*V
	keys   []K
	values []*V
}

// get returns the value of a key, and whether it is new. It returns nil if the key is new and there are most already.
func (k *keyed[K, V]) get(key K, most int) (value *V, isNew bool) {
	if value = k.index[key]; value != nil {
		return value, false
	}
	if len(k.values) >= most {
		return nil, false
	}
	if k.index == nil {
		k.index = map[K]*V{}
	}
	value = new(V)
	k.index[key], k.keys, k.values = value, append(k.keys, key), append(k.values, value)
	return value, true
}

func (k *keyed[K, V]) all() iter.Seq2[K, *V] {
	return func(yield func(K, *V) bool) {
		for i, key := range k.keys {
			if !yield(key, k.values[i]) {
				return
			}
		}
	}
}
