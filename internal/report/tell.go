package report

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/klogparse/klogparse/admission"
	"github.com/klogparse/klogparse/health"
	"github.com/klogparse/klogparse/incident"
	"github.com/klogparse/klogparse/internal/group"
	"github.com/klogparse/klogparse/phases"
)

// This file sums up in one sentence findings that have one topic and may come from many logs.

// tell takes the findings of one topic. They are part of the incident in, which may be nil.
func (v *clusterView) tell(in *incident.Incident, same []*incident.Finding) string {
	switch topicOf(same[0]) {
	case topicSlow:
		return tellOfSlowRequests(in, same)
	case topicWebhook:
		return v.tellOfWebhooks(in, same)
	case topicRun:
		return v.tellOfRuns(same)
	}
	if isCondition(same[0], health.LeaseLost) {
		who := v.whoAll(same, 2)
		if logsOf(same) == 1 && who == v.who(same[0]) {
			return who + " lost its lease"
		}
		return who + " lost their leases"
	}

	all := fault(same)
	whole := all.whole()
	text := all.name()
	if whole.Subject != "" && (in == nil || whole.Subject != in.Subject) {
		text += " (" + v.clipShort(whole.Subject) + ")"
	}
	if whole.Subject == "" && slices.Contains(needSubjects, whole.Kind) {
		text += v.mainSubjects(same)
	}
	if n := logsOf(same); n > 1 {
		text += ", in " + count(n, "log")
	} else {
		text += ", " + times(whole.Count)
	}
	if longest := longestOf(same); longest >= time.Second && whole.Kind == health.EtcdSlowDisk {
		return text + ": a sync took up to " + duration(longest)
	}
	reason := mainReason(same)
	hasAnother := func(f *incident.Finding) bool { return f.Condition.Reason != reason }
	isMixed := func(f *incident.Finding) bool { return hasOtherReasons(f.Condition) }
	switch {
	case reason == "", strings.Contains(text, reason):
		return text
	case slices.ContainsFunc(same, hasAnother):
		return text + ", most often: " + v.clip(reason)
	case slices.ContainsFunc(same, isMixed):
		return text + ": " + v.clip(reason) + amongOthers
	}
	return text + ": " + v.clip(reason)
}

// needSubjects are the kinds of fault that mean little until the reader knows which pods, images or Nodes they are about.
var needSubjects = []health.Kind{
	health.CrashLoopBackOff, health.ContainerStartFailed, health.ImagePullFailed, health.MountFailed, health.SandboxFailed,
	health.OOMKilled, health.LogUnavailable, health.NodeNotReady,
}

// mainSubjects names the two most frequent subjects of some conditions, in brackets.
func (s Style) mainSubjects(conditions []*incident.Finding) string {
	const named = 2
	bySubject := group.By(conditions, func(f *incident.Finding) string { return f.Subject })
	bySubject = slices.DeleteFunc(bySubject, func(same []*incident.Finding) bool { return same[0].Subject == "" })
	slices.SortStableFunc(bySubject, func(a, b []*incident.Finding) int { return cmp.Compare(total(b), total(a)) })
	var names []string
	for _, same := range bySubject[:min(len(bySubject), named)] {
		names = append(names, s.clip(same[0].Subject))
	}
	switch rest := len(bySubject) - len(names); {
	case len(names) == 0:
		return ""
	case rest > 0:
		return fmt.Sprintf(" (%s and %d more)", strings.Join(names, ", "), rest)
	}
	return " (" + strings.Join(names, " and ") + ")"
}

// mainReason returns the reason that the most records of some conditions give.
func mainReason(conditions []*incident.Finding) string {
	best, most := "", 0
	for _, same := range group.By(conditions, func(f *incident.Finding) string { return f.Condition.Reason }) {
		if n := total(same); n > most && same[0].Condition.Reason != "" {
			best, most = same[0].Condition.Reason, n
		}
	}
	return best
}

// total adds up what the findings stand for.
func total(findings []*incident.Finding) int {
	n := 0
	for _, f := range findings {
		n += max(f.Count, 1)
	}
	return n
}

func longestOf(findings []*incident.Finding) time.Duration {
	var longest time.Duration
	for _, f := range findings {
		longest = max(longest, lengthOf(f))
	}
	return longest
}

// lengthOf returns the longest wait that a finding tells of.
func lengthOf(f *incident.Finding) time.Duration {
	switch {
	case f.Condition != nil:
		return f.Condition.Longest
	case f.Slow != nil:
		return f.Slow.Trace.Total
	}
	return f.End.Sub(f.Start)
}

// tellOfSlowRequests takes traces, stalls, HTTP lines and audit events. They can all tell of the same request, so the
// count is that of the source that saw the most.
func tellOfSlowRequests(in *incident.Incident, same []*incident.Finding) string {
	type source struct {
		log  string
		kind incident.Kind
	}
	most := 0
	sources := group.By(same, func(f *incident.Finding) source { return source{f.Log, f.Kind} })
	for _, findings := range sources {
		most = max(most, total(findings))
	}
	text := count(most, "request")
	if logsOf(same) > 1 {
		text = "At least " + text
	}
	text += " took up to " + duration(longestOf(same))
	var holders []string
	for _, f := range same {
		switch {
		case f.Stall != nil && f.Stall.HeldBy != "":
			holders = append(holders, holder(f))
		case f.Slow != nil && f.Slow.Breakdown.WebhookName != "":
			holders = append(holders, "webhook "+f.Slow.Breakdown.WebhookName)
		}
	}
	for _, f := range same {
		if len(holders) == 0 && f.Condition != nil && f.Condition.HeldBy != "" {
			holders = append(holders, cmp.Or(holderNames[f.Condition.HeldBy], f.Condition.HeldBy.String()))
		}
	}
	switch byHolder := group.LargestFirst(group.By(holders, func(name string) string { return name })); {
	case len(byHolder) == 1 && (len(holders) > len(same)/2 || in != nil):
		text += ", waiting for " + byHolder[0][0]
	case len(byHolder) > 0:
		text += ", some waiting for " + byHolder[0][0]
	}
	return text
}

// countCalls returns the calls of some webhooks in the log that has the most: those in the incident, or all if that is nil.
func countCalls(in *incident.Incident, findings []*incident.Finding) (most incident.Outage) {
	for _, inLog := range group.By(findings, func(f *incident.Finding) string { return f.Log }) {
		var sum incident.Outage
		for _, f := range inLog {
			for _, o := range f.Admission.Outages {
				if in == nil || isPartOf(o, in) {
					sum.Calls, sum.Rejected, sum.LetThrough = sum.Calls+o.Calls, sum.Rejected+o.Rejected, sum.LetThrough+o.LetThrough
				}
			}
		}
		if sum.Calls > most.Calls {
			most = sum
		}
	}
	return most
}

// tellOfWebhooks counts the calls of the outages that belong to in, or of all if that is nil. A controller logs a call
// that the API server does, often twice. So the count is the server's, unless a client has seen more than that explains.
func (v *clusterView) tellOfWebhooks(in *incident.Incident, same []*incident.Finding) string {
	counted := slices.DeleteFunc(slices.Clone(same), func(f *incident.Finding) bool { return f.Admission.First.Source != admission.Dispatcher })
	if len(counted) == 0 || countCalls(in, same).Calls > 2*countCalls(in, counted).Calls {
		counted = same
	}
	most := countCalls(in, counted)
	text := count(most.Calls, "call")
	if in == nil {
		var names []string
		for _, ofOne := range group.By(same, func(f *incident.Finding) string { return f.Subject }) {
			names = append(names, cmp.Or(v.clip(ofOne[0].Subject), "one with no name"))
		}
		text += " to webhook " + some(names, 2)
	}
	text += " failed"
	switch {
	case slices.ContainsFunc(counted, func(f *incident.Finding) bool { return f.Admission.MayRepeat }):
		text = "Up to " + text
	case logsOf(same) > 1:
		text = "At least " + text
	}
	var causes []admission.Cause
	for _, f := range same {
		for _, reason := range f.Admission.Reasons {
			causes = append(causes, reason.First.Cause)
		}
	}
	if causes = slices.Compact(causes); len(causes) == 1 && causes[0] != "" {
		text += " (" + causeNames[causes[0]] + ")"
	}
	switch {
	case most.Rejected > 0:
		text += "; " + count(most.Rejected, "request") + " rejected"
	case most.LetThrough > 0:
		text += "; " + count(most.LetThrough, "request") + " let through unchecked"
	}
	return text
}

func isPartOf(o incident.Outage, in *incident.Incident) bool {
	return in.Cause == incident.CauseWebhookFailing && !o.Start.After(in.End) && !o.End.Before(in.Start)
}

// tellOfRuns takes runs that failed or hang. Those that fared differently are told apart, the gravest first.
func (v *clusterView) tellOfRuns(same []*incident.Finding) string {
	const mostTold = 2
	same = withoutCopies(same)
	slices.SortStableFunc(same, gravestFirst)
	var parts []string
	for _, alike := range group.By(same, howItFared) {
		text := v.whoAll(alike, 2) + " " + howItFared(alike[0])
		if total(alike) > logsOf(alike) {
			text += fmt.Sprintf(" (%d runs)", total(alike))
		}
		parts = append(parts, text)
	}
	if len(parts) > mostTold {
		parts = append(parts[:mostTold], "others failed in other ways")
	}
	return strings.Join(parts, "; ")
}

// howItFared says what became of the last run of a finding.
func howItFared(f *incident.Finding) string {
	switch r := lastRun(f); {
	case r.Failure == nil && r.Outcome == "":
		return "kept failing"
	case r.Failure == nil && r.Waiting.Error.Text == "":
		return "logged no end of its boot" // The log may simply be cut there.
	case r.Failure == nil:
		return "did not finish booting"
	case r.Outcome == phases.Failed:
		return "failed to boot" + because(r)
	default:
		return "crashed" + because(r)
	}
}

// withoutCopies leaves out the findings about runs that an earlier one has from another log. kind exports a node's
// whole journal, and beside it the kubelet's part of that.
func withoutCopies(findings []*incident.Finding) []*incident.Finding {
	type process struct {
		stream    string
		component phases.Component
		pid       int
	}
	logOf := map[process]string{}
	return slices.DeleteFunc(slices.Clone(findings), func(f *incident.Finding) bool {
		var r *incident.Run
		if f.Program != nil {
			r = &f.Program.Last
		} else {
			r = lastRun(f)
		}
		// With no stream to name its host, or with the pid 1 of any container, nothing shows two runs to be one.
		if r.Stream == "" || r.PID <= 1 {
			return false
		}
		key := process{r.Stream, r.Component, r.PID}
		logOf[key] = cmp.Or(logOf[key], f.Log)
		return logOf[key] != f.Log
	})
}
