package incident

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"github.com/klogparse/klogparse/phases"
)

// runSignals gives the starts and ends of API servers, and the failures of etcd and of other programs.
func runSignals(f *Finding) []*signal {
	var signals []*signal
	for i := range f.Runs {
		r := &f.Runs[i]
		if r.Component == phases.APIServer && !r.Start.IsZero() {
			signals = append(signals, startSignal(r))
		}
		if end := endSignal(r, f.Level); end != nil {
			signals = append(signals, end)
		}
	}
	return signals
}

func startSignal(r *Run) *signal {
	s := &signal{
		sign: apiServerStart, span: timeRange{r.Start, r.Start}, weak: true, routine: r.FirstBoot,
		stream: r.Stream, pos: r.Pos, text: strings.TrimSpace("kube-apiserver "+r.Version) + " starts",
	}
	s.span.include(r.Serving)
	return s
}

// exitSigns are for the programs whose failure others feel.
var exitSigns = map[phases.Component]sign{phases.APIServer: apiServerExit, phases.EtcdServer: etcdExit}

// classBlames says what the failure of a run points at. A lost lease has the blame of the errors before it.
var classBlames = map[phases.FailureClass]blame{
	"":                    blameOther,
	phases.Etcd:           blameEtcd,
	phases.APIServerDown:  noBlame,
	phases.LeaderElection: noBlame,
	phases.Certificates:   blameCredentials,
}

// endSignal returns nil for a run whose end says nothing. The level is that of its finding.
func endSignal(r *Run, level Level) *signal {
	s := &signal{span: timeRange{r.End, r.End}, count: 1, stream: r.Stream, hint: bootHint(r), runStart: r.Start}
	switch {
	case r.Failure != nil:
		s.sign, s.pos, s.text = programStops, r.Failure.Pos, r.Failure.Text
		s.failedToBoot = r.Outcome == phases.Failed
	case r.Waiting.Error.Text != "":
		s.sign, s.pos, s.text = programStops, r.Waiting.Error.Pos, r.Waiting.Error.Text
		s.span, s.awaitsLease = timeRange{knownStart(&r.Run), r.End}, r.Waiting.Lease != ""
	case r.Component == phases.APIServer && r.Ending == phases.Shutdown:
		s.sign, s.pos, s.text, s.weak = apiServerShutdown, r.EndPos, "kube-apiserver has shut down", true
		return s
	default:
		return nil
	}

	s.blame = blameOther
	if blame, known := classBlames[classOf(r)]; known {
		s.blame = blame
	}
	// The API server has answered, so no outage of it explains this.
	if containsAny(s.text, notServed) {
		s.blame = blameOther
	}
	s.wasAnswered = strings.Contains(s.text, "an error on the server")
	switch exit, isServer := exitSigns[r.Component]; {
	case isServer && r.Failure != nil:
		s.sign = exit
	case r.Component == phases.EtcdServer:
		// What it hangs on says as much of its outage as what it would exit with: "db file is flocked by another process".
		s.sign, s.hangs, s.span.start = etcdExit, true, r.Waiting.Error.Time
	}
	// A boot that fails and then succeeds was only waiting for the rest of its cluster.
	s.routine = r.Outcome != phases.Booted && !isStuck(r, level)
	return s
}

// markFatalWaits finds the waits for etcd that an API server never got past. Any other wait at a boot is routine.
func markFatalWaits(signals []*signal, findings []Finding) {
	waits := withSign(signals, etcdDialFailed, etcdTimeout, etcdNoLeader)
	for i := range findings {
		f := &findings[i]
		if len(f.Runs) == 0 {
			continue
		}
		last := &f.Runs[len(f.Runs)-1]
		if last.Component != phases.APIServer || !isStuck(last, f.Level) || classOf(last) != phases.Etcd {
			continue
		}
		for _, s := range waits {
			if s.stream == last.Stream && !s.span.end.Before(f.Start) && !s.span.start.After(f.End) {
				s.weak, s.routine, s.isFatal = false, false, true
			}
		}
	}
}

// longestBoot is the longest that a component waits for the others while a healthy cluster comes up.
const longestBoot = 5 * time.Minute

// isStuck reports whether a boot failed for good, or hangs. The level is that of the run's finding, which is lower if a
// later run succeeded.
func isStuck(r *Run, level Level) bool {
	if r.Outcome == phases.Booted {
		return false
	}
	hangs := r.Waiting.Error.Text != "" && !r.Start.IsZero() && r.End.Sub(r.Start) > longestBoot
	return level == LevelFail || hangs
}

// classOf returns the class of the error that a run ended with or waits on.
func classOf(r *Run) phases.FailureClass {
	if r.Failure != nil {
		return r.Failure.Class
	}
	return r.Waiting.Class
}

// isUsualWait reports whether a client's failed connections are those of one that starts or stops with its cluster.
func isUsualWait(runs []Run, s *signal) bool {
	if s.span.end.Sub(s.span.start) > longestBoot {
		return false
	}
	return s.routine || isBooting(runs, s)
}

// isBooting reports whether the program that s comes from had started, and had not yet got to do its work.
func isBooting(runs []Run, s *signal) bool {
	after, _ := slices.BinarySearchFunc(runs, s.pos.Offset+1, func(r Run, offset int64) int { return cmp.Compare(r.Pos.Offset, offset) })
	for _, r := range slices.Backward(runs[:after]) {
		if r.Stream == s.stream {
			return r.Outcome == phases.Incomplete || r.Outcome == phases.Failed || s.span.start.Before(r.Ready)
		}
	}
	return false
}
