package incident

import (
	"slices"

	"github.com/klogparse/klogparse/health"
	"github.com/klogparse/klogparse/klog"
	"github.com/klogparse/klogparse/phases"
)

// A Report is what some logs show, taken together.
type Report struct {
	_ [0]func()

	// Verdict is the worst level of the findings and incidents. With none above a note, it is ok if something
	// booted, else unknown. A boot does not count if its log ends just after it, in errors that keep coming and
	// did not begin with the start of its program. Nor does that of a standby whose last record is an error, or of a
	// leader whose last record is an error about its lease.
	Verdict Verdict `json:"verdict"`
	// Findings are those of all the logs, log by log. [Kind] gives their order within a log, where one is promised.
	Findings []Finding `json:"findings"`
	// Incidents are the findings that belong together, with their causes, in the order of their starts.
	Incidents []Incident `json:"incidents"`
	// Logs are in the order given to [Join].
	Logs []LogInfo `json:"logs"`
	// Comparison is set if two or more logs show the boot of an API server.
	Comparison *Comparison `json:"comparison,omitempty"`
}

// Join returns the report on some logs, which are taken to be of one cluster. The options are those that the logs were
// read with, or nil. None of them changes the joining yet. Each summary must be one that [Read] or a [Summarizer] has
// returned, or its JSON decoded whole.
//
// A year or zone that one of them states settles those that the others had to guess, so times in the report may differ
// from those in the summaries. The log of a pod that another of its name has followed is marked as Previous there,
// and so is one that is named like etcd-previous.log and has an etcd.log beside it.
// Join does not change the summaries, but the report shares memory with them.
func Join(logs []*Summary, _ *Options) *Report {
	logs, replacedAt := withReplacedPods(withSavedPrevious(settleClocks(logs)))
	logs = withResetsAcrossLogs(withComponentsOfContainers(logs))
	r := &Report{Findings: make([]Finding, 0, likelyFindings(logs)), Logs: make([]LogInfo, len(logs)), Comparison: compareBoots(logs)}
	views := make([]*logView, len(logs))
	end := endOf(logs)
	recovered := recoveredContainers(logs, end)
	var signals timeline
	for i, s := range logs {
		r.Logs[i] = s.Log
		first := len(r.Findings)
		r.Findings = append(append(append(r.Findings, findReadError(s)...), findBoots(s, end)...), s.Findings...)
		inLog(&s.Log, r.Findings[first:])
		if s.Log.Previous && recovered[containerOf(&s.Log)] {
			forgiveFailedRuns(r.Findings[first:])
		}
		if until, isReplaced := replacedAt[i]; isReplaced {
			forgiveStandbys(r.Findings[first:], until)
		} else if !s.Log.Previous {
			forgiveStandbys(r.Findings[first:], end)
		}
		views[i] = viewOf(s, &r.Logs[i])
		signals = append(signals, observe(s, views[i], r.Findings[first:], first)...)
	}
	countStopsAcrossLogs(r)
	whole := &scene{all: signals, logs: views, servers: runsByServer(views, phases.APIServer)}
	forgiveDenialsAtBoot(r.Findings, whole.servers)
	hintAtSkew(r.Findings, whole.servers)
	r.Incidents = findIncidents(whole, r.Findings)
	members := runsByServer(views, phases.EtcdServer)
	forgiveEtcdRestarts(r, members)
	endWaitsAtBoots(r.Findings, health.EtcdDialFailed, members, end)
	endWaitsAtBoots(r.Findings, health.APIServerUnreachable, whole.servers, end)
	r.Verdict = verdict(r)
	return r
}

// Log returns the log that a [Finding] or a [Ref] names, with its pod and its node, or nil if r has none of that name.
func (r *Report) Log(name string) *LogInfo {
	for i := range r.Logs {
		if r.Logs[i].Name == name {
			return &r.Logs[i]
		}
	}
	return nil
}

// logsByName has an entry for the log of every finding. It is an empty one if a caller has taken that log out of r.
func logsByName(r *Report) map[string]*LogInfo {
	logs := make(map[string]*LogInfo, len(r.Logs))
	for i := range r.Logs {
		logs[r.Logs[i].Name] = &r.Logs[i]
	}
	for i := range r.Findings {
		if name := r.Findings[i].Log; logs[name] == nil {
			logs[name] = &LogInfo{Name: name}
		}
	}
	return logs
}

// likelyFindings returns about how many findings the logs will have. Findings are large, and a list of those of
// thousands of logs would take twice its size each time that it had to grow.
func likelyFindings(logs []*Summary) (n int) {
	const ofAProgram = 2 // the program itself, and its last run
	for _, s := range logs {
		n += len(s.Findings) + min(len(s.Runs), 1)*ofAProgram
	}
	return n
}

// inLog fills in the fields that say where each finding is.
func inLog(log *LogInfo, findings []Finding) {
	for i := range findings {
		f := &findings[i]
		f.Log = log.Name
		if len(log.Parts) > 0 {
			f.Evidence = slices.Clone(f.Evidence) // The summary must stay as it is.
			for j, at := range f.Evidence {
				f.Evidence[j].Part = klog.PartAt(log.Parts, at.Position)
			}
		}
		if len(f.Evidence) > 0 {
			f.Pos, f.Part = f.Evidence[0].Position, f.Evidence[0].Part
		}
	}
}

func findReadError(s *Summary) []Finding {
	if s.Log.Error == "" {
		return nil
	}
	return []Finding{{Level: LevelFail, Kind: KindReadError, Subject: s.Log.Error, Start: s.Log.End}}
}
