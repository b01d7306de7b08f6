package incident

import (
	"slices"
	"strings"

	"github.com/klogparse/klogparse/internal/stall"
	"github.com/klogparse/klogparse/klog"
	"github.com/klogparse/klogparse/trace"
)

// maxStallRequests is how many requests of a stall are listed.
const maxStallRequests = 12

// keepStalls offers some stalls to k. The largest count most, and of those the longest.
func keepStalls(k *keeper, stalls []stall.Stall[traceHead]) {
	for i := range stalls {
		s := &stalls[i]
		f := Finding{Level: LevelWarn, Kind: KindStall, Count: len(s.Requests), Start: s.Start, End: s.End}
		if w := weigh(&f, int64(f.Count), int64(f.End.Sub(f.Start))); k.admits(&f, w) {
			keepStall(k, &f, w, s)
		}
	}
}

// keepStall holds on to no more members of a stall than its finding will list.
func keepStall(k *keeper, f *Finding, w weight, s *stall.Stall[traceHead]) {
	by := s.HeldBy(func(t *traceHead) stall.Holder { return t.holder })
	f.Subject, f.Stall = strings.Clone(by.Webhook), &Stall{HeldBy: trace.Class(by.Class), StoragePart: trace.StoragePart(by.Part)}
	requests, calls := firstHeads(s.Requests), firstHeads(s.Calls)
	at := make([]klog.Position, 0, 2*maxCalls)
	for _, t := range slices.Concat(requests, calls) {
		at = append(at, t.rec.Pos)
	}
	f.Evidence = evidence(at...)

	listed := make([]savedTrace, min(len(requests), maxStallRequests))
	for i := range listed {
		listed[i] = withCause(requests[i], calls).save()
		listed[i].detach()
	}
	k.keep(f, w, func(f *Finding) {
		f.Stall.Requests = make([]SlowTrace, len(listed))
		for i := range listed {
			f.Stall.Requests[i] = listed[i].slow()
		}
	})
}

// firstHeads returns up to maxCalls of some members, in the order of the log.
func firstHeads(members []stall.Member[traceHead]) []*traceHead {
	heads := make([]*traceHead, min(len(members), maxCalls))
	for i, m := range stall.ByIndex(members)[:len(heads)] {
		heads[i] = &m.Trace
	}
	return heads
}
