package incident

import (
	"slices"

	"github.com/klogparse/klogparse/phases"
)

// whyNoTraces keeps a log with no traces from passing for one in which nothing was slow.
// It gives one finding at most, for the run that leaves the most doubt.
func whyNoTraces(s *Summary) []Finding {
	byDoubt := []Kind{KindNoSlowRequest, KindTracesMaybeOff, KindTracesOff}
	var found []Finding
	most := -1
	for _, r := range s.Runs {
		if !mayHaveServed(&r.Run) {
			continue
		}
		kind := tracing(r.Version, s.Log.Verbose)
		if doubt := slices.Index(byDoubt, kind); doubt > most {
			most = doubt
			found = []Finding{{Level: LevelNote, Kind: kind, Start: knownStart(&r.Run), Evidence: evidence(r.Pos)}}
		}
	}
	return found
}

// mayHaveServed reports whether r is an API server that may have got as far as taking requests.
func mayHaveServed(r *phases.Run) bool {
	if r.Component != phases.APIServer || r.Outcome == phases.Failed {
		return false
	}
	return r.Outcome != phases.Incomplete || !r.Serving.IsZero()
}

// tracing says what it means that an API server of some version logged no trace.
func tracing(version string, verbose bool) Kind {
	const firstQuietMinor = 31
	if verbose {
		return KindNoSlowRequest
	}
	minor, isKnown := minorOf(version)
	switch {
	case !isKnown:
		return KindTracesMaybeOff
	case minor >= firstQuietMinor:
		return KindTracesOff
	}
	return KindNoSlowRequest
}
