package incident

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"github.com/klogparse/klogparse/internal/group"
	"github.com/klogparse/klogparse/klog"
	"github.com/klogparse/klogparse/phases"
)

// maxLoopPeriod is the longest time between two failures of a crash loop. The kubelet backs off to five minutes, and a
// boot can wait as long again before it gives up.
const maxLoopPeriod = 15 * time.Minute

// findBoots gives the state in which the log leaves each program, and then the runs that led there.
// inputEnd is the end of all the logs.
func findBoots(s *Summary, inputEnd time.Time) []Finding {
	all := slices.Clone(s.Runs)
	for i := range all {
		all[i].Program = programIn(&s.Log, &all[i].Run)
	}

	shared := sharedProcessesOf(all)
	var programs, history []Finding
	for _, runs := range group.By(all, programInAnySection) {
		if runs[0].Stream != runs[len(runs)-1].Stream {
			slices.SortStableFunc(runs, func(a, b Run) int { return a.End.Compare(b.End) })
		}
		program := programFinding(runs, shared, s.Log.End, inputEnd)
		programs = append(programs, program)
		for _, loop := range splitLoops(runs) {
			f := loopFinding(loop)
			f.Level = milder(f.Level, program.Level) // the program may have recovered
			history = append(history, f)
		}
	}

	slices.SortStableFunc(programs, comparePrograms)
	slices.Reverse(history) // of equals, the later comes first
	slices.SortStableFunc(history, func(a, b Finding) int { return cmp.Compare(interest(&b.Runs[0]), interest(&a.Runs[0])) })
	return append(programs, history...)
}

// programInAnySection is equal for the runs of one program, also where each has a section of its own.
func programInAnySection(r Run) programKey {
	key := programOf(&r.Run)
	key.stream = withoutContainerID(key.stream)
	return key
}

// programIn returns the name of a run that is of no known component. The container that the log is of says more than a
// lease, which is NAMESPACE/NAME and which a run that fails early never logs.
func programIn(log *LogInfo, r *phases.Run) string {
	if r.Component != "" {
		return ""
	}
	if r.Program == "" || strings.Contains(r.Program, "/") {
		return cmp.Or(log.Container, r.Program)
	}
	return r.Program
}

// comparePrograms puts first the programs that are in the worst trouble.
func comparePrograms(a, b Finding) int {
	byLevel := cmp.Compare(b.Level.rank(), a.Level.rank())
	return cmp.Or(byLevel, cmp.Compare(interest(&b.Program.Last), interest(&a.Program.Last)))
}

// interest is greater for a run that a reader is more likely to be looking for.
func interest(r *Run) int {
	switch {
	case r.Component == phases.APIServer && r.Outcome != "":
		return 3
	case r.Failure != nil:
		return 2
	case r.Outcome != "":
		return 1
	}
	return 0
}

func runLevel(r *Run) Level {
	switch {
	case r.Failure != nil:
		return LevelFail
	case r.Outcome == phases.Incomplete, r.Waiting.Error.Text != "":
		return LevelWarn
	}
	return LevelNote
}

// programFinding takes all the runs of one program, the processes of their log, the end of that log, and the end of all
// the logs.
func programFinding(runs []Run, shared sharedProcesses, logEnd, inputEnd time.Time) Finding {
	p := &Program{Last: runs[len(runs)-1], SilentStops: countSilentStops(runs, shared)}
	for _, r := range runs[:len(runs)-1] {
		if r.Failure != nil {
			p.EarlierFailures += 1 + r.Repeats
		}
	}
	f := runsFinding(&p.Last, &p.Last)
	f.Kind, f.Count, f.Program = KindProgram, countRuns(runs), p
	if p.EarlierFailures > 0 || p.SilentStops > 0 {
		f.Level = graver(f.Level, LevelWarn)
	}
	if p.Last.Replaced {
		f.Level = milder(f.Level, LevelWarn) // The run that took its place has logged nothing that shows it in trouble.
	}
	if n := len(runs); n > 1 && mayFailAgain(&runs[n-2], &p.Last, logEnd, inputEnd) {
		p.Failed, f.Level = &runs[n-2], LevelFail
	}
	return f
}

// mayFailAgain reports whether a run has failed, and the next has yet to get as far as that one did.
func mayFailAgain(before, next *Run, logEnd, inputEnd time.Time) bool {
	if before.Failure == nil {
		return false
	}
	if hasJustStarted(next, logEnd) {
		return true
	}
	return failedAsLeader(before) && hasYetToLead(next, inputEnd)
}

// hasJustStarted reports whether the log ends before a run has shown how it will go. A crash loop is cut there as often
// as anywhere else, and the first lines of its next round are no recovery.
func hasJustStarted(r *Run, logEnd time.Time) bool {
	const timeToFail = 30 * time.Second
	if r.Outcome == phases.Booted || r.Failure != nil || r.Ending != "" {
		return false
	}
	return logEnd.Sub(knownStart(&r.Run)) < timeToFail
}

// failedAsLeader reports whether a boot failed in what only a leader does, such as starting the controllers:
//
//	leaderelection.go:271] successfully acquired lease kube-system/kube-controller-manager
//	controllermanager.go:278] "Error starting controllers" err="..."
func failedAsLeader(r *Run) bool {
	isElection := func(p phases.Phase) bool { return p.Name == phases.PhaseElection }
	return r.Outcome == phases.Failed && slices.ContainsFunc(r.Phases, isElection)
}

// hasYetToLead reports whether the input ends while a run may only be waiting for the lease of the one before it to run
// out. A crash loop spends most of its time there, and looks like a healthy standby.
func hasYetToLead(r *Run, inputEnd time.Time) bool {
	const longestHandOver = time.Minute
	if r.Failure != nil || r.Ending != "" {
		return false // It is over.
	}
	return r.Waiting.Lease != "" && inputEnd.Sub(knownStart(&r.Run)) < longestHandOver
}

// splitLoops splits the runs of a program, keeping together consecutive ones that went wrong in the same way and
// soon after each other.
func splitLoops(runs []Run) [][]Run {
	var loops [][]Run
	previous := ""
	for i, r := range runs {
		key := failureKey(&r)
		if key == "" || key != previous || apart(&runs[i-1], &r) {
			loops = append(loops, nil)
		}
		loops[len(loops)-1] = append(loops[len(loops)-1], r)
		previous = key
	}
	return loops
}

// apart reports whether two runs ended too far apart to be rounds of one loop.
func apart(a, b *Run) bool {
	return b.Repeats == 0 && !a.End.IsZero() && b.End.Sub(a.End) > maxLoopPeriod
}

// failureKey is equal for runs that went wrong in the same way, and empty for a run that did not go wrong.
func failureKey(r *Run) string {
	switch {
	case r.Failure != nil:
		// The numbers in an error are ports, pids and times, which change from one attempt to the next.
		isDigit := func(c rune) bool { return c >= '0' && c <= '9' }
		return string(r.Outcome) + strings.Join(strings.FieldsFunc(r.Failure.Text, isDigit), "")
	case r.Outcome == phases.Incomplete && r.Ending == "":
		return string(r.Outcome) + string(r.Waiting.Class)
	}
	return ""
}

// loopFinding takes one of the parts that splitLoops returns.
func loopFinding(loop []Run) Finding {
	last := &loop[len(loop)-1]
	f := runsFinding(&loop[0], last)
	f.Count, f.Runs = countRuns(loop), loop
	switch {
	case len(loop) == 1:
		f.Kind = KindRun
	case last.Failure != nil:
		f.Kind = KindCrashLoop
	default:
		f.Kind = KindRestartLoop
	}
	return f
}

// runsFinding returns what all findings about the runs from first to last have in common.
func runsFinding(first, last *Run) Finding {
	var at []klog.Position
	if last.Failure != nil {
		at = append(at, last.Failure.Pos, last.Failure.Cause.Pos)
	}
	at = append(at, last.Waiting.Error.Pos, first.Pos)
	for _, p := range last.Phases {
		at = append(at, p.Evidence.Pos)
	}
	if last.Failure == nil && last.Ending == phases.Shutdown {
		at = append(at, last.EndPos)
	}
	return Finding{
		Level: runLevel(last), Subject: cmp.Or(string(last.Component), last.Program), Hint: bootHint(last),
		Start: knownStart(&first.Run), End: last.End, Evidence: evidence(at...),
	}
}
