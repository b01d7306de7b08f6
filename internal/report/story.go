package report

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/klogparse/klogparse/health"
	"github.com/klogparse/klogparse/incident"
	"github.com/klogparse/klogparse/internal/group"
	"github.com/klogparse/klogparse/phases"
)

// A story is one incident in words: its steps in order of time, and what to do.
type story struct {
	Tone tone
	// Headline says in one line what happened, when, and what it cost.
	Headline string
	Steps    []step
	// Notes say what to check, and what the story is unsure of.
	Notes []string

	incident *incident.Incident
}

// A step is the findings of an incident that tell the same thing.
type step struct {
	Time string
	// Role is "cause", "effect" or "end".
	Role  string
	Text  string
	Where string
	// Quote is the record at Where.
	Quote string

	at       time.Time
	findings []*incident.Finding
}

func (s *step) topic() topic { return topicOf(s.findings[0]) }

// hasSign reports whether a step of the story shows its cause by the finding.
func (s *story) hasSign(f *incident.Finding) bool {
	return slices.ContainsFunc(s.Steps, func(st step) bool { return st.Role == "cause" && slices.Contains(st.findings, f) })
}

// incidentNames say what each cause is. The subject follows them.
var incidentNames = map[incident.Cause]string{
	incident.CauseEtcdUnavailable:       "etcd was unavailable",
	incident.CauseEtcdSlow:              "etcd was slow",
	incident.CauseEtcdFull:              "etcd's database was full",
	incident.CauseAPIServerDown:         "An API server was down",
	incident.CauseWebhookFailing:        "A webhook was failing",
	incident.CauseWebhookSlow:           "A webhook was slow",
	incident.CauseLeaseDenied:           "Admission denied the renewal of leases",
	incident.CauseOverload:              "One client overloaded the API server",
	incident.CauseAPIServiceUnavailable: "An aggregated API was down",
	incident.CauseCertificateExpired:    "A certificate expired",
	"":                                  "Leases were lost together",
}

// incidentName says what happened, without the subject.
func incidentName(in *incident.Incident) string {
	if in.Cause == "" && in.Subject != "" {
		return "Leases could not be renewed" // The subject is the error.
	}
	return cmp.Or(incidentNames[in.Cause], in.Cause.String())
}

// missingNames name the logs that would settle a cause.
var missingNames = map[string]string{"etcd": "etcd's log", "kube-apiserver": "the API server's log", "audit": "the audit log"}

// stories returns the incidents, the gravest first, and of those the ones that reached the most logs.
// Only the first so many are put into words. The others have just their tone.
func (v *clusterView) stories(worded int) []*story {
	var all []*story
	reach := map[*story]int{}
	for i := range v.report.Incidents {
		in := &v.report.Incidents[i]
		s := &story{Tone: toneOf(in.Level), incident: in}
		effects := v.findings(in.Effects)
		// An incident that is still going on is the reader's problem now. A lost lease restarts a program, so it counts
		// for more than a log that only saw errors.
		reach[s] = logsOf(effects) + 10*len(lostLeases(effects))
		if in.Ongoing {
			reach[s] += 1000
		}
		all = append(all, s)
	}
	slices.SortStableFunc(all, func(a, b *story) int {
		return cmp.Or(cmp.Compare(rankOf(a.incident.Level), rankOf(b.incident.Level)), cmp.Compare(reach[b], reach[a]))
	})
	for i, s := range all[:min(len(all), worded)] {
		all[i] = v.story(s.incident)
	}
	return all
}

func (v *clusterView) findings(indexes []int) []*incident.Finding {
	found := make([]*incident.Finding, len(indexes))
	for i, index := range indexes {
		found[i] = &v.report.Findings[index]
	}
	return found
}

func isCondition(f *incident.Finding, kind health.Kind) bool {
	return f.Condition != nil && f.Condition.Kind == kind
}

func lostLeases(findings []*incident.Finding) []*incident.Finding {
	return slices.DeleteFunc(slices.Clone(findings), func(f *incident.Finding) bool { return !isCondition(f, health.LeaseLost) })
}

// leadersOf counts those who have lost some leases. One that loses the same lease again and again counts once.
func leadersOf(losses []*incident.Finding) int {
	type leader struct{ log, stream, lease string }
	return len(group.By(losses, func(f *incident.Finding) leader { return leader{f.Log, f.Condition.Stream, f.Subject} }))
}

func (v *clusterView) story(in *incident.Incident) *story {
	s := &story{Tone: toneOf(in.Level), Headline: v.headline(in), incident: in}
	const mostCauses, mostEffects = 3, 4
	causes := v.causeSteps(in)
	effects := slices.DeleteFunc(v.effectSteps(in), func(effect step) bool {
		return effect.topic() != topicRun && slices.ContainsFunc(causes, func(cause step) bool { return cause.topic() == effect.topic() })
	})
	s.Steps = slices.Concat(causes[:min(len(causes), max(mostCauses, v.Top))], effects[:min(len(effects), max(mostEffects, v.Top))])
	for i := range s.Steps {
		s.Steps[i].Time = v.local(s.Steps[i].at).Format(time.TimeOnly)
	}
	// Clocks and timeouts blur the order by seconds, so within a second the cause comes first.
	slices.SortStableFunc(s.Steps, func(a, b step) int { return a.at.Truncate(time.Second).Compare(b.at.Truncate(time.Second)) })

	s.Notes = append(s.Notes, "To do: "+in.Hint+".")
	var doubts []string
	if len(in.MissingLogs) > 0 {
		var names []string
		for _, role := range in.MissingLogs {
			names = append(names, cmp.Or(missingNames[role], role))
		}
		doubts = append(doubts, "To settle the cause, add "+some(names, len(names))+" of that time.")
	}
	if in.OrderGuessed {
		doubts = append(doubts, "The order across logs rests on a guessed year or zone.")
	}
	if len(doubts) > 0 {
		s.Notes = append(s.Notes, strings.Join(doubts, " "))
	}
	return s
}

// headline gives "etcd was unavailable (127.0.0.1:2379) from 15:17:32 to 15:17:48; 2 leases were lost".
func (v *clusterView) headline(in *incident.Incident) string {
	text := incidentName(in)
	if in.Orderly {
		text += " for an orderly restart"
	}
	text += v.subjectOf(in) + v.period(in.Start, in.End)
	if in.Cause == "" && in.Subject == "" {
		text += ", with no known cause"
	}
	if in.Ongoing {
		text += ", where the input ends"
	}
	switch n := leadersOf(lostLeases(v.findings(in.Effects))); {
	case n == 1:
		text += "; 1 leader lost its lease"
	case n > 1:
		text += fmt.Sprintf("; %d leaders lost their leases", n)
	}
	return text
}

// subjectOf returns the subject of an incident in brackets, or "".
func (v *clusterView) subjectOf(in *incident.Incident) string {
	if in.Subject == "" {
		return ""
	}
	return " (" + clip(in.Subject, max(v.Width, 200)) + ")"
}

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
		return ref.Text
	}
	var steps []step
	for _, refs := range group.By(in.Evidence, key) {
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
			if slices.ContainsFunc(f.Runs, func(r incident.Run) bool { return r.Pos == ref.Pos && r.Start.Equal(ref.Time) }) {
				s.Role = "end"
			}
		} else {
			s.Text = v.tell(in, s.findings)
		}
		steps = append(steps, s)
	}
	// What the API server did says more of its absence than one more kind of error, and a note says least.
	weight := func(s step) int {
		if s.topic() == topicRun {
			return 1
		}
		return rankOf(slices.MinFunc(s.findings, gravestFirst).Level)
	}
	slices.SortStableFunc(steps, func(a, b step) int { return cmp.Compare(weight(a), weight(b)) })
	return steps
}

// tellOfServer words what ref points at: the exit of etcd, or the start, shutdown or exit of an API server.
func (v *clusterView) tellOfServer(in *incident.Incident, ref incident.Ref) string {
	for _, r := range v.report.Findings[ref.Finding].Runs {
		if r.Failure != nil && r.Failure.Pos == ref.Pos {
			return string(r.Component) + " exited: " + v.clip(cmp.Or(r.Reason, r.Failure.Text))
		}
	}
	stoppedSilently := func(f incident.Finding) bool { return f.Program != nil && f.Program.SilentStops > 0 }
	if !in.Orderly && slices.ContainsFunc(v.byLog[ref.Log], stoppedSilently) {
		return ref.Text + " again; its run before just stops, as at a kill"
	}
	return ref.Text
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
