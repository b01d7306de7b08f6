package incident

import (
	"slices"
	"time"

	"github.com/klogparse/klogparse/internal/group"
)

// A change to the manifest of a static pod gives it a new directory, and the paths do not say which is the newer:
//
//	pods/kube-system_etcd-cp1_030cc92d/etcd/0.log
//	pods/kube-system_etcd-cp1_158dc6f9/etcd/0.log

// withReplacedPods marks as previous the logs of a pod that another of its name has followed, in copies of their summaries.
// It also returns, by the index of each such log, when the latest pod of that name began.
func withReplacedPods(logs []*Summary) (marked []*Summary, replacedAt map[int]time.Time) {
	placeOf := func(i int) capturedContainer { return capturedContainerOf(&logs[i].Log) }
	var current []int
	for i, s := range logs {
		if s.Log.Pod != "" && !s.Log.Previous && !s.Log.Start.IsZero() {
			current = append(current, i)
		}
	}
	marked, replacedAt = slices.Clone(logs), map[int]time.Time{}
	for _, same := range group.By(current, placeOf) {
		newest := slices.MaxFunc(same, func(a, b int) int { return logs[a].Log.Start.Compare(logs[b].Log.Start) })
		for _, i := range same {
			if began := logs[newest].Log.Start; logs[i].Log.End.Before(began) {
				marked[i], replacedAt[i] = new(*logs[i]), began
				marked[i].Log.Previous = true
			}
		}
	}
	return marked, replacedAt
}
