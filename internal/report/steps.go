package report

import (
	"cmp"
	"slices"
	"time"

	"github.com/klogparse/klogparse/health"
	"github.com/klogparse/klogparse/incident"
	"github.com/klogparse/klogparse/internal/group"
	"github.com/klogparse/klogparse/phases"
)

// This file makes the steps of a story from the findings of its incident.

// A topic is what the findings of one step have in common.
type topic string

const (
	topicSlow    topic = "slow requests"
	topicWebhook topic = "failed webhook calls"
	topicRun     topic = "runs"
)

func topicOf(f *incident.Finding) topic {
	switch {
	case f.Stall != nil, f.Slow != nil, isCondition(f, health.SlowRequests):
		return topicSlow
	case f.Kind == incident.KindWebhookFailed:
		return topicWebhook
	case f.Condition != nil:
		return topic(f.Condition.Kind)
	}
	return topicRun
}

// betterQuote sorts first the finding to point at: one that counts, and a component's own words before an audit event.
func (v *clusterView) betterQuote(a, b *incident.Finding) int {
	faults := func(f *incident.Finding) int {
		switch {
		case f.Level == incident.LevelNote:
			return 2
		case v.logs[f.Log].AuditEvents > 0:
			return 1
		}
		return 0
	}
	return cmp.Compare(faults(a), faults(b))
}

// causeSteps gives a step for each topic of the evidence, the most telling first.
func (v *clusterView) causeSteps(in *incident.Incident) []step {
	if in.Cause == "" {
		return nil
	}
	signs := map[topic][]*incident.Finding{}
	for _, f := range v.findings(in.Signs) {
		signs[topicOf(f)] = append(signs[topicOf(f)], f)
	}
	// Each start, shutdown or exit of an API server is a step of its own.
	key := func(ref incident.Ref) string {
		if t := topicOf(&v.report.Findings[ref.Finding]); t != topicRun {
			return string(t)
		}
		if v.followsSilentStop(in, ref) {
			return ref.Text + " after a silent stop"
		}
		return ref.Text
	}
	var steps []step
	for _, refs := range group.By(in.Evidence, key) {
		if v.isStart(refs[0]) {
			refs = []incident.Ref{nearestTo(in.End, refs)} // Of several starts, that is the one which has ended the incident.
		}
		ref := slices.MinFunc(refs, func(a, b incident.Ref) int {
			return v.betterQuote(&v.report.Findings[a.Finding], &v.report.Findings[b.Finding])
		})
		f := &v.report.Findings[ref.Finding]
		if isCondition(f, health.FailedRequests) && len(signs[topicWebhook]) > 0 {
			continue // these are the webhook's failed calls once more, as the audit log has them
		}
		s := step{Role: "cause", Where: v.place(ref.Log, ref.Pos), Quote: ref.Text, at: refs[0].Time, findings: signs[topicOf(f)]}
		if topicOf(f) == topicRun {
			s.Text, s.Quote, s.findings = v.tellOfServer(in, ref), "", []*incident.Finding{f}
			s.isExit = failedAt(f, ref) != nil
			if v.followsSilentStop(in, ref) {
				s.silentStopIn = ref.Log
			}
			switch started := startedAt(f, ref); {
			case started == nil:
			case !failsDuring(in, started) && !in.Ongoing:
				s.Role = "end"
			case s.Text == ref.Text:
				continue // Its start has ended nothing, and if it failed it has its exit as a step.
			}
		} else {
			s.Text = v.tell(in, s.findings)
		}
		steps = append(steps, s)
	}
	// A server's own error or its kill says most, and then that it is back. Its shutdown says more than one more kind of error.
	weight := func(s step) int {
		switch {
		case s.isExit, s.silentStopIn != "", isCondition(s.findings[0], health.OOMKilled):
			return -2
		case s.Role == "end":
			return -1
		case s.topic() == topicRun:
			return 1
		}
		return rankOf(slices.MinFunc(s.findings, gravestFirst).Level)
	}
	slices.SortStableFunc(steps, func(a, b step) int { return cmp.Compare(weight(a), weight(b)) })
	return steps
}

// effectSteps gives a step for each topic of the effects, the most telling first.
func (v *clusterView) effectSteps(in *incident.Incident) []step {
	effects := v.findings(in.Effects)
	if len(lostLeases(effects)) > 0 {
		// A lost lease is told once, and not again as an exit.
		effects = slices.DeleteFunc(effects, exitedForLease)
		// Its failed renewals only repeat a cause that is known. If none is, their errors are the best lead.
		if in.Cause != "" {
			effects = slices.DeleteFunc(effects, func(f *incident.Finding) bool { return isCondition(f, health.LeaseFailing) })
		}
	}
	var steps []step
	for _, same := range group.By(effects, topicOf) {
		slices.SortStableFunc(same, func(a, b *incident.Finding) int { return cmp.Or(v.betterQuote(a, b), timeOf(a).Compare(timeOf(b))) })
		first := same[0]
		at := timeOf(first)
		if at.Before(in.Start) {
			at = in.Start // a request that was under way is dated by its own start
		}
		steps = append(steps, step{
			Role: "effect", Text: v.tell(in, same), Where: v.place(first.Log, first.Pos), Quote: quoteOf(first), at: at, findings: same,
		})
	}
	slices.SortStableFunc(steps, func(a, b step) int {
		graver := gravestFirst(slices.MinFunc(a.findings, gravestFirst), slices.MinFunc(b.findings, gravestFirst))
		return cmp.Or(graver, cmp.Compare(logsOf(b.findings), logsOf(a.findings)))
	})
	return steps
}

func exitedForLease(f *incident.Finding) bool {
	return len(f.Runs) > 0 && lastRun(f).Failure != nil && lastRun(f).Failure.Class == phases.LeaderElection
}

func lastRun(f *incident.Finding) *incident.Run { return &f.Runs[len(f.Runs)-1] }

// timeOf returns when a finding happened. The span of a run is its whole life, and that of a lost lease its last attempt.
func timeOf(f *incident.Finding) time.Time {
	switch {
	case len(f.Runs) > 0 && f.Runs[0].Failure != nil:
		return f.Runs[0].End
	case isCondition(f, health.LeaseLost):
		return f.End
	}
	return f.Start
}

// quoteOf returns the record that a finding points at, if the finding has its text.
func quoteOf(f *incident.Finding) string {
	switch {
	case f.Condition != nil:
		return f.Condition.First.Text
	case f.Admission != nil:
		return f.Admission.First.Message
	case len(f.Runs) > 0 && lastRun(f).Failure != nil:
		return lastRun(f).Failure.Text
	case len(f.Runs) > 0:
		return lastRun(f).Waiting.Error.Text
	}
	return ""
}
