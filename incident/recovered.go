package incident

import "time"

// endOf returns the latest time in any of the logs.
func endOf(logs []*Summary) (end time.Time) {
	for _, s := range logs {
		end = later(end, s.Log.End)
	}
	return end
}

// recoveredContainers returns the containers whose latest run shows no failure, and has either booted or outlived a
// crash loop's period. The kubelet keeps each run in a log of its own, so no single log can tell.
func recoveredContainers(logs []*Summary, end time.Time) map[container]bool {
	recovered := map[container]bool{}
	for _, s := range logs {
		if s.Log.Previous {
			continue
		}
		isWell := !s.Log.Start.IsZero() && end.Sub(s.Log.Start) > maxLoopPeriod
		if n := len(s.Runs); n > 0 {
			last := s.Runs[n-1]
			isWell = runLevel(&last) == LevelNote && (isWell || !last.Ready.IsZero())
		}
		recovered[containerOf(&s.Log)] = isWell
	}
	return recovered
}

// forgiveFailedRuns lowers the failed runs among some findings to warnings, as those are that a later run in the same
// log has recovered from.
func forgiveFailedRuns(findings []Finding) {
	for i := range findings {
		if f := &findings[i]; f.Program != nil || len(f.Runs) > 0 {
			f.Level = milder(f.Level, LevelWarn)
		}
	}
}

// forgiveStandbys lowers to notes the boots that end in errors about a lease, long before the other logs end. A
// candidate logs such an error at every attempt and nothing while it stands by, so its silence means that they are over.
func forgiveStandbys(findings []Finding, end time.Time) {
	for i := range findings {
		f := &findings[i]
		var last *Run
		switch {
		case f.Program != nil && f.Program.EarlierFailures == 0:
			last = &f.Program.Last
		case f.Kind == KindRun:
			last = &f.Runs[0]
		default:
			continue
		}
		isCandidate := last.Waiting.Lease != "" && last.Failure == nil
		if isCandidate && !last.End.IsZero() && end.Sub(last.End) > longestBoot {
			f.Level = LevelNote
		}
	}
}
