package incident

import (
	"cmp"
	"time"

	"github.com/klogparse/klogparse/health"
	"github.com/klogparse/klogparse/klog"
	"github.com/klogparse/klogparse/phases"
)

// verdict takes a report that has its findings, its incidents and its logs.
func verdict(r *Report) Verdict {
	worst := LevelNote
	for i := range r.Incidents {
		worst = graver(worst, r.Incidents[i].Level)
	}
	for i := range r.Findings {
		worst = graver(worst, r.Findings[i].Level)
	}
	switch {
	case worst == LevelFail:
		return VerdictFail
	case worst == LevelWarn:
		return VerdictWarn
	case showsAWorkingProgram(r):
		return VerdictOK
	}
	return ""
}

// showsAWorkingProgram reports whether the last run of some program booted, and nothing speaks against that boot.
func showsAWorkingProgram(r *Report) bool {
	logStarts := map[string]time.Time{}
	for i := range r.Logs {
		logStarts[r.Logs[i].Name] = r.Logs[i].Start
	}
	for i := range r.Findings {
		f := &r.Findings[i]
		if f.Kind != KindProgram || f.Program.Last.Outcome != phases.Booted {
			continue
		}
		if !endsInErrors(f, logStarts[f.Log], r.Findings[i+1:]) {
			return true
		}
	}
	return false
}

// endsInErrors reports whether the log of a program ends in errors that are too few to count as a fault, but that leave
// open whether it works. It takes the start of that log, and the findings that follow the program in the report.
func endsInErrors(program *Finding, logStart time.Time, following []Finding) bool {
	const timeToShow = 10 * time.Second
	run := &program.Program.Last
	if run.Ending != "" {
		return false // It has lived to be shut down.
	}
	booted := cmp.Or(run.Ready, run.Start, logStart) // The time of a boot is unknown if the log begins inside it.
	hasJustBooted, isStandby := run.End.Sub(booted) <= timeToShow, run.Waiting.Lease != ""
	for i := range following {
		if following[i].Log != program.Log {
			break
		}
		c := following[i].Condition
		if c == nil || c.Stream != run.Stream {
			continue
		}
		if hasJustBooted && keepsComingAfter(c, run) {
			return true
		}
		if isStandby && isLastWord(c, run) {
			return true // A standby shows that it works only by its silence.
		}
		if c.Kind == health.LeaseFailing && isLastWord(c, run) {
			return true // The log may be cut in the seconds before a leader gives up.
		}
	}
	return false
}

// keepsComingAfter reports whether a condition is errors that repeat to the end of their log, and past the boot of a run.
// That is how people cut the excerpt of a boot that went wrong:
//
//	I0515 17:35:38.487235 1 storage_scheduling.go:111] all system priority classes are created successfully or already exist.
//	E0515 17:35:38.580906 1 reflector.go:140] Failed to watch *v1.Secret: failed to list *v1.Secret: illegal base64 data
func keepsComingAfter(c *health.Condition, run *Run) bool {
	if c.Count < fewTimes {
		return false
	}
	usualPause := c.End.Sub(c.Start) / time.Duration(c.Count-1)
	if run.End.Sub(c.End) > max(2*usualPause, time.Second) {
		return false // The next one is overdue.
	}
	if c.AtBoot {
		return false // A program that starts waits for the others, and for a moment longer than its boot.
	}
	if c.Kind == health.Unexplained && c.First.Level < klog.Error {
		return false // Many programs warn of the same harmless thing all day.
	}
	return c.Last.Pos.Offset > max(run.Pos.Offset, run.ReadyEvidence.Pos.Offset)
}

// isLastWord reports whether the last record of a run is an error of a condition.
func isLastWord(c *health.Condition, run *Run) bool {
	return c.Last.Pos == run.EndPos && c.Last.Level >= klog.Error
}
