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

// others sums up the findings that count and that no incident explains, with an entry for each topic.
func (v *clusterView) others() *section {
	groups := group.By(withoutEchoes(v.leftOver()), v.otherTopicOf)
	for _, same := range groups {
		slices.SortStableFunc(same, func(a, b *incident.Finding) int { return cmp.Or(gravestFirst(a, b), byCount(a, b)) })
	}
	slices.SortStableFunc(groups, func(a, b []*incident.Finding) int {
		return cmp.Or(gravestFirst(a[0], b[0]), cmp.Compare(v.urgency(b), v.urgency(a)), cmp.Compare(logsOf(b), logsOf(a)))
	})
	s := &section{Title: "Other findings"}
	if len(v.report.Incidents) == 0 {
		s.Title = "Findings"
	}
	for _, same := range groups {
		s.Entries = append(s.Entries, v.describeOthers(same))
	}
	return s
}

// leftOver returns the findings that count and that no incident tells the whole of.
func (v *clusterView) leftOver() []*incident.Finding {
	explained := map[int]bool{}
	restarted := map[string]bool{} // the logs of API servers whose silent stop an incident tells
	for _, in := range v.report.Incidents {
		for _, i := range slices.Concat(in.Signs, in.Effects) {
			f := &v.report.Findings[i]
			explained[i] = explained[i] || !outlasts(f, &in)
		}
		if in.Cause == incident.CauseAPIServerDown {
			for _, s := range v.causeSteps(&in) {
				restarted[s.silentStopIn] = true
			}
		}
	}
	var found []*incident.Finding
	for i := range v.report.Findings {
		f := &v.report.Findings[i]
		isExplained := explained[i]
		switch f.Kind {
		case incident.KindProgram:
			// Its runs have findings of their own, but a stop without a word shows only here.
			isExplained = f.Program.SilentStops == 0 || restarted[f.Log] && f.Program.Last.Component == phases.APIServer
		case incident.KindOmitted:
			isExplained = true // the findings of its kind that were kept are graver, and stand for it
		case incident.KindWebhookFailed:
			isExplained = v.explainsAllOutages(f)
		case incident.KindCondition:
			// The exit that follows a lost lease says the same, and names the program.
			isExplained = isExplained || isCondition(f, health.LeaseLost) && slices.ContainsFunc(v.byLog[f.Log], func(run incident.Finding) bool {
				return exitedForLease(&run)
			})
		}
		if f.Level != incident.LevelNote && !isExplained {
			found = append(found, f)
		}
	}
	return found
}

// outlasts reports whether f is a fault that goes on to the end of its log, long after an incident that it began with is
// over. The incident's story would then leave the reader thinking that all is well again.
func outlasts(f *incident.Finding, in *incident.Incident) bool {
	const recovery = 30 * time.Second // Clients back off, so their errors lag behind the end of the cause.
	// A boot that never ends is such a fault too, even if its start is the end of the incident.
	hangs := len(f.Runs) > 0 && lastRun(f).Outcome == phases.Incomplete && lastRun(f).Ending == ""
	if !hangs && (f.Condition == nil || !f.Condition.Ongoing) {
		return false
	}
	return f.End.Sub(in.End) > recovery
}

// explainsAllOutages reports whether each outage of a webhook is part of an incident. The calls in an audit log have no
// time, and count as explained if the webhook has an incident at all.
func (v *clusterView) explainsAllOutages(f *incident.Finding) bool {
	for _, o := range f.Admission.Outages {
		explains := func(in incident.Incident) bool {
			isSameWebhook := func(sign *incident.Finding) bool { return sign.Subject == f.Subject }
			return slices.ContainsFunc(v.findings(in.Signs), isSameWebhook) && (o.Start.IsZero() || isPartOf(o, &in))
		}
		if !slices.ContainsFunc(v.report.Incidents, explains) {
			return false
		}
	}
	return true
}

// An otherTopic keeps apart what a story would tell in one step, since here the findings have no cause in common.
type otherTopic struct {
	topic  topic
	detail string
}

func (v *clusterView) otherTopicOf(f *incident.Finding) otherTopic {
	switch {
	case len(f.Runs) > 0 && lastRun(f).Failure != nil:
		r := lastRun(f)
		return otherTopic{topicRun, string(f.Level) + string(r.Component) + string(r.Outcome) + string(r.Failure.Class)}
	case len(f.Runs) > 0:
		return otherTopic{topicRun, string(lastRun(f).Component)}
	case f.Kind == incident.KindProgram:
		return otherTopic{detail: string(f.Kind) + f.Subject}
	case topicOf(f) == topicRun:
		return otherTopic{detail: string(f.Kind)}
	}
	return otherTopic{topic: topicOf(f)}
}

// urgency is greater for what a reader must know first: input that was not read, then components that are left broken
// and data that is lost, then faults that go on.
func (v *clusterView) urgency(same []*incident.Finding) int {
	f := same[0]
	switch {
	case f.Kind == incident.KindReadError:
		return 5
	case slices.ContainsFunc(same, v.leavesBroken), isControlPlaneLoop(f), isCondition(f, health.EtcdDataReset):
		return 4
	case isCondition(f, health.Unexplained):
		return 0
	case len(f.Runs) > 0:
		return 2
	case slices.ContainsFunc(same, v.lastsToTheEnd):
		return 3
	}
	return 1
}

// describeOthers takes the findings of one topic, the gravest and largest first.
func (v *clusterView) describeOthers(same []*incident.Finding) *entry {
	f := same[0]
	e := &entry{Tone: toneOf(f.Level), Where: v.place(f.Log, f.Pos), log: f.Log, hint: ownHint(f)}
	e.leavesBroken = slices.ContainsFunc(same, v.leavesBroken)
	e.outlivesIncidents = v.outlivesIncidents(same)
	if topicOf(f) == topicSlow {
		// The sentence gives the longest wait, so that is the one to point at.
		slowest := slices.MaxFunc(same, func(a, b *incident.Finding) int { return cmp.Compare(lengthOf(a), lengthOf(b)) })
		e.Where, e.log = v.place(slowest.Log, slowest.Pos), slowest.Log
	}
	switch {
	case f.Kind == incident.KindReadError:
		e.Text = count(len(same), "log") + " could not be read to the end: " + v.clip(f.Subject)
		return e
	case f.Kind == incident.KindProgram:
		// The level of the finding is that of the program's last run, which has a line of its own.
		e.Tone, e.Text = warn, tellOfSilentStops(same)
		e.hint = "look for OOM kills and failed liveness probes in the node's journal, and for a manifest that keeps changing"
		return e
	case f.Admission != nil && f.Kind != incident.KindWebhookFailed:
		e.Text = v.tellOfObjections(same)
		if why := f.Admission.First.Message; why != "" {
			e.Details = []string{v.clip(why)}
		}
	case isCondition(f, health.Unexplained):
		e.Text = count(total(same), "error") + " that nothing explains, in " + count(logsOf(same), "log")
		if e.hint != "" {
			// Its hint does explain the most frequent.
			e.Text = count(total(same), "error") + " in " + count(logsOf(same), "log") + ", most often: " + v.clip(cmp.Or(f.Condition.Reason, f.Condition.First.Text))
		}
		e.Details = []string{count(f.Count, "time") + ": " + v.clip(f.Condition.First.Text) + othersLike(f.Condition)}
		return e
	default:
		e.Text = v.tell(nil, same)
	}
	if len(f.Runs) > 0 {
		// The class alone does not say why a program failed.
		if why := cmp.Or(lastRun(f).Reason, quoteOf(f)); why != "" {
			e.Details = []string{v.clip(why)}
		}
	}
	start := timeOf(slices.MinFunc(same, func(a, b *incident.Finding) int { return timeOf(a).Compare(timeOf(b)) }))
	end := slices.MaxFunc(same, func(a, b *incident.Finding) int { return a.End.Compare(b.End) }).End
	if period := v.period(start, end); period != "" {
		e.Text += ";" + period
	}
	if slices.ContainsFunc(same, v.lastsToTheEnd) && !isCondition(f, health.LeaseLost) {
		e.Text += ", where its log ends"
	}
	return e
}

// tellOfSilentStops takes the programs of one component.
func tellOfSilentStops(same []*incident.Finding) string {
	stops := 0
	for _, f := range same {
		stops += f.Program.SilentStops
	}
	if stops == 1 {
		return same[0].Subject + " stopped with no shutdown record, and started again"
	}
	return same[0].Subject + " stopped " + times(stops) + " with no shutdown record, and started again each time"
}
