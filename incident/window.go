package incident

import (
	"slices"
	"time"
)

// Between returns the part of r that overlaps the time from since to until, with the verdict on that part. A zero time
// leaves its side open.
//
// Nothing is cut at the edges: a finding keeps its whole count, and an incident all of its findings. A finding that has
// no time is kept too, since nothing says that it lies outside. So is a program whose run has not ended, since it
// may well be running after its last record. A component that failed earlier is kept if it was still down when the window
// began. A program has the level of its last run here, as its earlier runs count only if they lie inside.
//
// A window that begins after the end of all the logs, or ends before their start, is never ok: nothing is known of it.
func (r *Report) Between(since, until time.Time) *Report {
	w := window{since, until}
	part := &Report{Findings: []Finding{}, Incidents: []Incident{}, Logs: r.Logs, Comparison: r.Comparison}
	inIncident := make([]bool, len(r.Findings))
	for _, in := range r.Incidents {
		if w.overlaps(in.Start, in.End) {
			part.Incidents = append(part.Incidents, in)
			for _, i := range slices.Concat(in.Signs, in.Effects) {
				inIncident[i] = true
			}
		}
	}

	newIndex := make([]int, len(r.Findings))
	acrossLogs := runsAcrossLogs(r)
	stillDown := downAt(r, since)
	for i, f := range r.Findings {
		hasSilentStop := w.hasSilentStop(&f, r.Findings[i+1:], acrossLogs[i])
		isKept := inIncident[i] || hasSilentStop || stillDown.tells(&f) || w.shows(&f)
		if !isKept {
			continue
		}
		if f.Kind == KindProgram {
			// Its earlier runs count by their own findings, if they lie inside. What Join has forgiven stays forgiven.
			f.Level = milder(f.Level, runLevel(&f.Program.Last))
		}
		if hasSilentStop {
			f.Level = graver(f.Level, LevelWarn)
		}
		newIndex[i] = len(part.Findings)
		part.Findings = append(part.Findings, f)
	}
	for i := range part.Incidents {
		renumber(&part.Incidents[i], newIndex)
	}
	part.Verdict = verdict(part)
	if part.Verdict == VerdictOK && !w.overlaps(timeOfAll(r.Logs)) {
		part.Verdict = ""
	}
	return part
}

// timeOfAll returns the first and the last time in some logs.
func timeOfAll(logs []LogInfo) (start, end time.Time) {
	var all timeRange
	for i := range logs {
		all.include(logs[i].Start)
		all.include(logs[i].End)
	}
	return all.start, all.end
}

// hasSilentStop reports whether a finding is a program that stopped inside w with no word, which no run's finding tells.
// It takes the findings that follow that one in the report, and its runs if each is in a log of its own.
func (w window) hasSilentStop(f *Finding, following []Finding, runs []Run) bool {
	if f.Program == nil || f.Program.SilentStops == 0 {
		return false
	}
	if runs == nil {
		runs = runsOf(f, following)
	}
	for i := 1; i < len(runs); i++ {
		// It came at some time between the last record of a run and the start of the next.
		before := &runs[i-1]
		if before.Failure == nil && before.Ending == "" && w.overlaps(before.End, knownStart(&runs[i].Run)) {
			return true
		}
	}
	return false
}

// runsOf returns the runs of a program in order of time. Their findings come after its own, and before those of the next log.
func runsOf(program *Finding, following []Finding) []Run {
	var runs []Run
	for i := range following {
		f := &following[i]
		if f.Log != program.Log {
			break
		}
		if len(f.Runs) > 0 && programInAnySection(f.Runs[0]) == programInAnySection(program.Program.Last) {
			runs = append(runs, f.Runs...)
		}
	}
	slices.SortStableFunc(runs, func(a, b Run) int { return a.End.Compare(b.End) })
	return runs
}

// renumber gives an incident lists of its own, with the new indexes of its findings.
func renumber(in *Incident, newIndex []int) {
	in.Signs, in.Effects, in.Evidence = slices.Clone(in.Signs), slices.Clone(in.Effects), slices.Clone(in.Evidence)
	for _, list := range [][]int{in.Signs, in.Effects} {
		for i := range list {
			list[i] = newIndex[list[i]]
		}
	}
	for i := range in.Evidence {
		in.Evidence[i].Finding = newIndex[in.Evidence[i].Finding]
	}
}

// A window is a span of time, either side of which may be open.
type window struct{ since, until time.Time }

func (w window) overlaps(start, end time.Time) bool {
	if start.IsZero() {
		return true
	}
	endsBefore := later(start, end).Before(w.since)
	startsAfter := !w.until.IsZero() && start.After(w.until)
	return !endsBefore && !startsAfter
}

// shows reports whether what f tells of happened in w.
func (w window) shows(f *Finding) bool {
	switch f.Kind {
	case KindReadError:
		return true
	case KindWebhookFailed:
		return slices.ContainsFunc(f.Admission.Outages, func(o Outage) bool { return w.overlaps(o.Start, o.End) })
	case KindRun, KindCrashLoop, KindRestartLoop:
		return slices.ContainsFunc(f.Runs, func(r Run) bool { return w.showsRun(&r) })
	case KindProgram:
		return w.showsRun(&f.Program.Last)
	}
	return w.overlaps(f.Start, f.End)
}

// showsRun dates a run that failed by its failure. One that has not ended is still running after its last record.
func (w window) showsRun(r *Run) bool {
	switch {
	case r.Failure != nil:
		return w.overlaps(r.End, r.End)
	case r.Ending == "":
		return w.overlaps(knownStart(&r.Run), later(r.End, w.since))
	}
	return w.overlaps(knownStart(&r.Run), r.End)
}
