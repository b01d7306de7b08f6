package incident

import (
	"slices"
	"strings"

	"github.com/klogparse/klogparse/health"
	"github.com/klogparse/klogparse/internal/group"
	"github.com/klogparse/klogparse/klog"
)

// Package health knows that a member of etcd has lost its data when it comes back at its first raft term. The kubelet keeps
// each run in a log of its own, so this file shows it the last term of one log and the first of the next.

// A termFinder keeps the first and the last record in which a member states its term:
//
//	b71f75320dc06a6c became follower at term 2
type termFinder struct{ records []klog.Record }

func (f *termFinder) add(rec *klog.Record) {
	if !statesTerm(rec) {
		return
	}
	kept := *rec
	kept.Text, kept.File, kept.Stream = strings.Clone(rec.Text), strings.Clone(rec.File), strings.Clone(rec.Stream)
	if len(f.records) == 2 {
		f.records = f.records[:1] // The last gives way to this one.
	}
	f.records = append(f.records, kept)
}

func statesTerm(rec *klog.Record) bool {
	const longest = 1 << 10 // Anything longer only quotes such a record.
	if rec.Logger == "" || len(rec.Text) > longest {
		return false
	}
	_, role, _ := strings.Cut(rec.Text, " became ")
	return strings.HasPrefix(role, "follower at term ") || strings.HasPrefix(role, "leader at term ")
}

// withResetsAcrossLogs adds the findings of such losses, in copies of the summaries of the later logs.
func withResetsAcrossLogs(logs []*Summary) []*Summary {
	var ofEtcd []int
	for i, s := range logs {
		if len(s.EtcdTerms) > 0 && mayBeOfControlPlane(&s.Log) {
			ofEtcd = append(ofEtcd, i)
		}
	}
	slices.SortStableFunc(ofEtcd, func(a, b int) int { return logs[a].Log.Start.Compare(logs[b].Log.Start) })
	logs = slices.Clone(logs)
	for _, same := range group.By(ofEtcd, func(i int) capturedContainer { return capturedContainerOf(&logs[i].Log) }) {
		for n := 1; n < len(same); n++ {
			before, next := logs[same[n-1]], logs[same[n]]
			if reset, found := resetBetween(before.EtcdTerms[len(before.EtcdTerms)-1], next.EtcdTerms[0]); found {
				logs[same[n]] = withCondition(next, reset)
			}
		}
	}
	return logs
}

// resetBetween returns the finding of a reset, if the last term of one log and the first of the next show one.
func resetBetween(last, first klog.Record) (Finding, bool) {
	var monitor health.Monitor
	last.Stream = first.Stream // A Monitor follows each stream by itself.
	conditions := slices.Concat(monitor.Add(last), monitor.Add(first), monitor.Flush())
	i := slices.IndexFunc(conditions, func(c health.Condition) bool { return c.Kind == health.EtcdDataReset })
	if i < 0 {
		return Finding{}, false
	}
	f := bareFinding(&conditions[i])
	f.Condition = &conditions[i]
	describeCondition(&f)
	return f, true
}

// withCondition returns a copy of s with one more finding of a condition, in its place among the others.
func withCondition(s *Summary, added Finding) *Summary {
	at := slices.IndexFunc(s.Findings, func(f Finding) bool {
		return f.Condition != nil && f.Condition.First.Pos.Offset > added.Condition.First.Pos.Offset
	})
	if at < 0 {
		at = len(s.Findings)
	}
	s = new(*s)
	s.Findings = slices.Concat(s.Findings[:at], []Finding{added}, s.Findings[at:])
	return s
}
