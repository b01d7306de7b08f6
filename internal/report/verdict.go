package report

import (
	"slices"
	"time"

	"github.com/klogparse/klogparse/incident"
)

// This file gives the lines at the top of the report on several logs.

// verdict gives the verdict with its chief reason, and then what booted.
func (v *clusterView) verdict(c *Cluster, deciding []*entry) []verdictLine {
	booted := v.booted()
	switch verdictTones[v.report.Verdict] {
	case good:
		return slices.Concat([]verdictLine{{good, "No incident, and no finding that counts. " + booted}}, v.unseenSlowness(), v.minorErrors())
	case neutral:
		const unknown = "Unknown: no fault that counts, and no boot that would show a component to be working"
		return append([]verdictLine{{neutral, unknown}}, v.minorErrors()...)
	}

	// Of equal tones the other findings come first, since they are here only if no such incident goes on.
	var lines []verdictLine
	for _, e := range deciding {
		lines = append(lines, verdictLine{e.Tone, e.Text})
	}
	lines = append(lines, v.headlines(c.Stories, max(v.Top, mostHeadlines))...)
	lines = failuresFirst(lines)
	if calm := v.calmAtEnd(); calm >= timeToCollect {
		lines = append(lines, verdictLine{neutral, "Nothing that counts in the last " + duration(calm) + " of the logs"})
	}
	if booted != "" {
		lines = append(lines, verdictLine{neutral, booted})
	}
	return lines
}

// unseenSlowness gives a line if an API server ran without its traces, and no audit log makes up for that. A reader who
// came because the cluster is slow would otherwise take "OK" to say that it is not.
func (v *clusterView) unseenSlowness() []verdictLine {
	hasAuditLog := slices.ContainsFunc(v.report.Logs, func(log incident.LogInfo) bool { return log.AuditEvents > 0 })
	hasTracesOff := slices.ContainsFunc(v.report.Findings, func(f incident.Finding) bool { return f.Kind == incident.KindTracesOff })
	if hasAuditLog || !hasTracesOff {
		return nil
	}
	return []verdictLine{{neutral, "Whether requests were slow is unknown: from Kubernetes 1.31 that takes -v=2 on the API server, or its audit log"}}
}

// decidingEntries returns the other findings that decide the verdict, which are the first, and each broken component
// that is as grave: if only one of those were named, a reader would take the others to be working.
func (v *clusterView) decidingEntries(c *Cluster) []*entry {
	if len(c.Others.Entries) == 0 {
		return nil
	}
	if len(c.Stories) > 0 && c.Stories[0].Tone == verdictTones[v.report.Verdict] {
		return lastingEntries(c)
	}
	first := c.Others.Entries[0]
	deciding := []*entry{first}
	for _, e := range c.Others.Entries[1:] {
		if e.leavesBroken && e.Tone == first.Tone {
			deciding = append(deciding, e)
		}
	}
	return deciding[:min(len(deciding), mostHeadlines)]
}

// lastingEntries returns the first entries whose faults the input ends in, and that an incident which is over would hide.
// One that goes on, and is as grave, already tells the reader that all is not well.
func lastingEntries(c *Cluster) []*entry {
	const most = 2
	var lasting []*entry
	for _, e := range c.Others.Entries {
		covers := func(s *story) bool { return s.incident.Ongoing && (s.Tone == bad || s.Tone == e.Tone) }
		if e.outlivesIncidents && !slices.ContainsFunc(c.Stories, covers) {
			lasting = append(lasting, e)
		}
	}
	return lasting[:min(len(lasting), most)]
}

// mostHeadlines is how many incidents, or how many other findings, get a line of the verdict.
const mostHeadlines = 6

// headlines gives a line for each of the first few stories, and one for the rest. Many incidents of one cause and subject
// share a line, or they would leave none for any other cause.
func (v *clusterView) headlines(stories []*story, most int) []verdictLine {
	const many = 4
	type kind struct {
		cause   incident.Cause
		subject string
		tone    tone
	}
	alike := map[kind][]*story{}
	for _, s := range stories {
		key := kind{s.incident.Cause, v.subjectOf(s.incident), s.Tone}
		alike[key] = append(alike[key], s)
	}
	var lines []verdictLine
	untold := len(stories)
	for _, s := range stories {
		same := alike[kind{s.incident.Cause, v.subjectOf(s.incident), s.Tone}]
		isSeries := len(same) >= many
		switch {
		case isSeries && s != same[0]:
			// The first of its series has told it.
		case len(lines) == most:
			return append(lines, verdictLine{s.Tone, count(untold, "more incident") + "; -all shows them"})
		case isSeries:
			lines = append(lines, verdictLine{s.Tone, v.seriesHeadline(same)})
			untold -= len(same)
		default:
			lines = append(lines, verdictLine{s.Tone, v.headline(s.incident)})
			untold--
		}
	}
	return lines
}

// seriesHeadline gives "etcd was unavailable 27 times from 08:40:46 to 09:39:44; the longest lasted 66 s".
func (v *clusterView) seriesHeadline(same []*story) string {
	first, last, ongoing := same[0].incident.Start, same[0].incident.End, false
	var longest time.Duration
	for _, s := range same {
		in := s.incident
		if in.Start.Before(first) {
			first = in.Start
		}
		if in.End.After(last) {
			last = in.End
		}
		longest, ongoing = max(longest, in.End.Sub(in.Start)), ongoing || in.Ongoing
	}
	in := same[0].incident
	text := incidentName(in) + v.subjectOf(in) + " " + times(len(same)) + v.period(first, last)
	if ongoing {
		text += ", where the input ends"
	}
	return text + "; the longest lasted " + duration(longest)
}

var verdictTones = map[incident.Verdict]tone{
	incident.VerdictFail: bad, incident.VerdictWarn: warn, incident.VerdictOK: good, "": neutral,
}
