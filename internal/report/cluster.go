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
	"github.com/klogparse/klogparse/klog"
)

// A Cluster is what is said about all the logs together.
type Cluster struct {
	Title   string
	Intro   string
	Verdict []verdictLine
	// Stories has a section for each incident, the worst first.
	Stories []*story
	// Others has the findings that count and are part of no incident.
	Others     *section
	Comparison *section
	// Rest says what became of the input that nothing above mentions.
	Rest string

	view *clusterView
}

// A clusterView is what the words about several logs are made from.
type clusterView struct {
	Style
	// logAxis spans all the logs.
	logAxis
	report *incident.Report
	logs   map[string]*incident.LogInfo
	names  map[string]string
	// byLog has the findings of each log.
	byLog map[string][]incident.Finding
}

func newClusterView(r *incident.Report, style Style) *clusterView {
	v := &clusterView{
		Style: style, report: r, names: shortLogNames(r.Logs),
		logs: map[string]*incident.LogInfo{}, byLog: map[string][]incident.Finding{},
	}
	for i := range r.Logs {
		v.logs[r.Logs[i].Name] = &r.Logs[i]
	}
	// A report has its findings log by log.
	for rest := r.Findings; len(rest) > 0; {
		name := rest[0].Log
		n := slices.IndexFunc(rest, func(f incident.Finding) bool { return f.Log != name })
		if n < 0 {
			n = len(rest)
		}
		v.byLog[name], rest = rest[:n], rest[n:]
	}
	v.logAxis = axisOf(r.Logs)
	return v
}

// axisOf returns the axis that spans some logs. It is in their zone if they share one, and else in UTC.
func axisOf(logs []incident.LogInfo) logAxis {
	if len(logs) == 1 {
		return axisOfOne(logs[0])
	}
	var all logAxis
	for _, log := range logs {
		if log.Start.IsZero() {
			continue
		}
		if all.log.Start.IsZero() || log.Start.Before(all.log.Start) {
			all.log.Start = log.Start
		}
		if log.End.After(all.log.End) {
			all.log.End = log.End
		}
		all.log.Flags |= log.Flags & (klog.YearGuessed | klog.ZoneAssumed)
		if log.Records+log.Entries == 0 {
			continue // an audit log is in UTC wherever its host is
		}
		if _, offset := log.End.Zone(); all.zone == nil {
			all.zone = time.FixedZone("", offset)
		} else if _, shared := log.End.In(all.zone).Zone(); shared != offset {
			all.zone = time.UTC
		}
	}
	return all
}

// Span returns the time that the logs of a report cover, in the zone in which the report shows it.
func Span(r *incident.Report) (start, end time.Time) {
	axis := axisOf(r.Logs)
	return axis.local(axis.log.Start), axis.local(axis.log.End)
}

// place names a record: "kube-system/etcd-cp1:12", or "line 12" if there is only one log.
func (v *clusterView) place(log string, pos klog.Position) string {
	if pos.Line == 0 {
		return v.names[log]
	}
	axis := logAxis{log: *v.logs[log]}
	where := axis.where(pos)
	if len(v.report.Logs) == 1 {
		return where
	}
	if line, isLine := strings.CutPrefix(where, "line "); isLine && axis.olderPart(pos) == "" {
		return v.names[log] + ":" + line
	}
	return v.names[log] + ", " + where
}

// DescribeCluster puts a report on several logs into words. passedOver counts the files that were not read as logs.
func DescribeCluster(r *incident.Report, passedOver int, style Style) *Cluster {
	v := newClusterView(r, style)
	c := &Cluster{Title: count(len(r.Logs), "log"), Intro: v.intro(), Rest: v.rest(passedOver), view: v}
	c.Stories, c.Others = v.stories(len(v.report.Incidents)), v.others()
	deciding := v.decidingEntries(c)
	for _, e := range deciding {
		if e.hint != "" {
			e.Details = append(e.Details, "hint: "+e.hint)
		}
	}
	c.Verdict = v.verdict(c, deciding)
	// Boots that all failed have no times worth comparing.
	if r.Comparison != nil && slices.ContainsFunc(r.Comparison.Boots, didNotFail) {
		c.Comparison = comparisonSection(r.Comparison, v.bootNames())
	}
	return c
}

// bootNames returns names that tell the logs of the compared boots from each other, which takes less than telling them
// from all logs.
func (v *clusterView) bootNames() map[string]string {
	var logs []incident.LogInfo
	for _, boot := range v.report.Comparison.Boots {
		log := *v.logs[boot.Log]
		log.Namespace = ""
		logs = append(logs, log)
	}
	return shortLogNames(logs)
}

// Logs returns the words for each log by itself.
func (c *Cluster) Logs() []*Log {
	var logs []*Log
	for _, info := range c.view.report.Logs {
		logs = append(logs, describeLog(info, c.view.byLog[info.Name], nil, c.view))
	}
	return logs
}

func (v *clusterView) intro() string {
	text := count(len(v.report.Logs), "log")
	if start := v.local(v.log.Start); !start.IsZero() {
		text += " over " + duration(v.log.End.Sub(start)) + " from " + start.Format("2006-01-02 15:04:05 -07:00")
	}
	var caveats []string
	for _, c := range []struct {
		flag klog.Flags
		text string
	}{{klog.YearGuessed, "year guessed"}, {klog.ZoneAssumed, "zone assumed"}} {
		n := 0
		for _, log := range v.report.Logs {
			if log.Flags&c.flag != 0 {
				n++
			}
		}
		if n > 0 {
			caveats = append(caveats, fmt.Sprintf("%s in %d", c.text, n))
		}
	}
	if len(caveats) > 0 {
		text += " (" + strings.Join(caveats, ", ") + ")"
	}
	return text
}

// rest counts the logs that have nothing to say, and the files that are no logs.
func (v *clusterView) rest(passedOver int) string {
	telling := map[string]bool{}
	for i := range v.report.Findings {
		if f := &v.report.Findings[i]; f.Level != incident.LevelNote {
			telling[f.Log] = true
		}
	}
	for _, in := range v.report.Incidents {
		for _, i := range slices.Concat(in.Signs, in.Effects) {
			telling[v.report.Findings[i].Log] = true
		}
	}
	var parts []string
	// A bundle has many files that are no logs at all, and nothing tells them from the log of a program that has no logger.
	plain := 0
	for _, log := range v.report.Logs {
		if !telling[log.Name] && log.Records+log.Entries+log.AuditEvents == 0 {
			plain++
		}
	}
	if quiet := len(v.report.Logs) - len(telling) - plain; quiet > 0 {
		parts = append(parts, "Nothing that counts in "+count(quiet, "log")+".")
	}
	if plain > 0 {
		parts = append(parts, "No records in "+count(plain, "file")+".")
	}
	if passedOver > 0 {
		parts = append(parts, "Passed over: "+count(passedOver, "file")+".")
	}
	return strings.Join(parts, " ")
}

// logsOf counts the logs that some findings are in.
func logsOf(findings []*incident.Finding) int {
	return len(group.By(findings, func(f *incident.Finding) string { return f.Log }))
}

// who names the program of a finding: its component, or else its container, its stream, its pod or its log.
func (v *clusterView) who(f *incident.Finding) string {
	const longest = 50
	var component, stream string
	switch {
	case len(f.Runs) > 0:
		r := lastRun(f)
		component, stream = string(r.Component), r.Stream
		if !strings.Contains(r.Program, "/") { // With a slash it is only the name of a lease.
			stream = cmp.Or(r.Program, stream)
		}
	case f.Condition != nil:
		component, stream = v.componentIn(f.Log, f.Condition), f.Condition.Stream
	}
	log := v.logs[f.Log]
	return clip(cmp.Or(component, log.Container, stream, log.Pod, v.names[f.Log]), longest)
}

// componentIn returns the component that has logged a condition, or "". Where several share a process, as in k3s and
// MicroK8s, only the name of a lease tells them apart.
func (v *clusterView) componentIn(log string, c *health.Condition) string {
	var components []string
	for _, f := range v.byLog[log] {
		if f.Kind == incident.KindProgram && f.Program.Last.Stream == c.Stream && f.Program.Last.Component != "" {
			components = append(components, string(f.Program.Last.Component))
		}
	}
	if len(components) == 1 {
		return components[0]
	}
	if _, lease, _ := strings.Cut(c.Subject, "/"); slices.Contains(components, lease) {
		return lease
	}
	return ""
}

// whoAll names the first few distinct programs of some findings.
func (v *clusterView) whoAll(findings []*incident.Finding, limit int) string {
	var names []string
	for _, f := range findings {
		names = append(names, v.who(f))
	}
	var distinct []string
	for _, same := range group.By(names, func(name string) string { return name }) {
		distinct = append(distinct, same[0])
	}
	return some(distinct, limit)
}
