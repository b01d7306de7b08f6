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
	// isExit is set if it quotes the error that etcd or an API server exited with.
	isExit bool
	// silentStopIn is the log of an API server whose start it tells, if the run before gave no reason for its end.
	silentStopIn string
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
	incident.CauseAPIEndpointDown:       "Clients were refused although the API servers here kept running",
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
	if in.Reason != "" {
		return "Leases could not be renewed"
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
	// Clocks and timeouts blur the order by seconds, so within a second the cause comes first and the end last.
	slices.SortStableFunc(s.Steps, func(a, b step) int {
		return cmp.Or(a.at.Truncate(time.Second).Compare(b.at.Truncate(time.Second)), trueFirst(a.Role != "end", b.Role != "end"))
	})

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
	if in.Cause == "" && in.Reason == "" {
		text += ", with no known cause"
	}
	signs := v.findings(in.Signs)
	if in.Ongoing {
		text += ", where the input ends"
	} else if v.mayBeBackingOff(in, signs) {
		text += ", and may not be over"
	}
	// A server that is left failed is what the reader has to mend, so the verdict says that much.
	if i := slices.IndexFunc(signs, v.isFailedBoot); i >= 0 {
		text += "; " + v.who(signs[i]) + " " + howItFared(signs[i])
	}
	switch n := leadersOf(lostLeases(v.findings(in.Effects))); {
	case n == 1:
		text += "; 1 leader lost its lease"
	case n > 1:
		text += fmt.Sprintf("; %d leaders lost their leases", n)
	}
	return text
}

// subjectOf returns the subject or else the reason of an incident in brackets, or "".
func (v *clusterView) subjectOf(in *incident.Incident) string {
	subject := cmp.Or(in.Subject, in.Reason)
	if subject == "" {
		return ""
	}
	return " (" + clip(subject, max(v.Width, 200)) + ")"
}
