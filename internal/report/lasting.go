package report

import (
	"slices"
	"time"

	"github.com/klogparse/klogparse/health"
	"github.com/klogparse/klogparse/incident"
	"github.com/klogparse/klogparse/phases"
)

// This file tells the faults that are still there when the input ends from those that are over.

// timeToCollect is how far apart the logs of one bundle can end, since they are saved one after the other.
const timeToCollect = 10 * time.Minute

// lastsToTheEnd reports whether a fault went on when the input ended. The end of its own log may be long before that.
func (v *clusterView) lastsToTheEnd(f *incident.Finding) bool {
	log := v.logs[f.Log]
	if log.Previous || v.log.End.Sub(f.End) >= timeToCollect {
		return false
	}
	if f.Admission != nil {
		return repeatsUntil(f, log.End)
	}
	return f.Condition != nil && f.Condition.Ongoing
}

// mayBeBackingOff reports whether the quiet after an incident may be only the wait for the next attempt. An aggregated API
// is tried by controllers that double that wait each time, so it can be as long as all the attempts before it took.
func (v *clusterView) mayBeBackingOff(in *incident.Incident, signs []*incident.Finding) bool {
	if in.Cause != incident.CauseAPIServiceUnavailable {
		return false
	}
	endsWithIt := func(f *incident.Finding) bool { return f.End.Equal(in.End) && v.lastsToTheEnd(f) }
	return v.log.End.Sub(in.End) < in.End.Sub(in.Start) && slices.ContainsFunc(signs, endsWithIt)
}

// repeatsUntil reports whether the events of a finding, at their own pace, were not yet due again at end. A watch cache
// logs "conversion webhook for acme.io/v1beta1, Kind=Widget failed" each second, and nothing once the webhook is back.
func repeatsUntil(f *incident.Finding, end time.Time) bool {
	// Events that are further apart than this have no pace to speak of.
	const longestPause = time.Minute
	if f.Count < 2 || f.Start.IsZero() {
		return false
	}
	usualPause := f.End.Sub(f.Start) / time.Duration(f.Count-1)
	return end.Sub(f.End) <= min(2*usualPause, longestPause)
}

// leavesBroken reports whether a finding is about a run of a known component that no later log takes the place of.
// A container's previous run is still a failure only if the next has not recovered.
func (v *clusterView) leavesBroken(f *incident.Finding) bool {
	if len(f.Runs) == 0 || lastRun(f).Component == "" {
		return false
	}
	return !v.logs[f.Log].Previous || f.Level == incident.LevelFail
}

// isLeftFailed reports whether a finding is about a failed run that no later one takes the place of. The next start of a
// program that is not known may not show, so its failure counts only if it came after every incident.
func (v *clusterView) isLeftFailed(f *incident.Finding) bool {
	if len(f.Runs) == 0 || f.Level != incident.LevelFail || v.logs[f.Log].Previous {
		return false
	}
	endsLater := func(in incident.Incident) bool { return in.End.After(f.End) }
	return v.leavesBroken(f) || !slices.ContainsFunc(v.report.Incidents, endsLater)
}

// isFailedBoot reports whether a finding is about a component that still fails to boot as the input ends.
func (v *clusterView) isFailedBoot(f *incident.Finding) bool {
	return v.isLeftFailed(f) && lastRun(f).Outcome == phases.Failed && v.log.End.Sub(f.End) < timeToCollect
}

// outlivesIncidents reports whether some findings of one topic are worth a line of the verdict when the incidents are over.
func (v *clusterView) outlivesIncidents(same []*incident.Finding) bool {
	f := same[0]
	// A failing webhook is left out, as its own incident has a line.
	isLastingFailure := f.Level == incident.LevelFail && f.Kind != incident.KindWebhookFailed && v.lastsToTheEnd(f)
	return isLastingFailure || v.cameWithRestart(f) || slices.ContainsFunc(same, v.isLeftFailed)
}

// cameWithRestart reports whether a fault began as an API server came back, and lasts to the end. A restart with a
// wrong setting is a short outage and then such a fault.
func (v *clusterView) cameWithRestart(f *incident.Finding) bool {
	const soon = 2 * time.Minute
	neverGotReady := v.leavesBroken(f) && lastRun(f).Component == phases.APIServer
	if !neverGotReady && (f.Condition == nil || !v.lastsToTheEnd(f)) {
		return false
	}
	if isCondition(f, health.Unexplained) && ownHint(f) == "" {
		return false // Most large bundles end in some error that nothing is known of.
	}
	return slices.ContainsFunc(v.report.Incidents, func(in incident.Incident) bool {
		return in.Cause == incident.CauseAPIServerDown && f.Start.After(in.Start) && f.Start.Sub(in.End) < soon
	})
}
