package report

import (
	"cmp"
	"strings"
	"time"

	"github.com/klogparse/klogparse/incident"
	"github.com/klogparse/klogparse/phases"
)

// failureNames say in a few words what each class of failure means.
var failureNames = map[phases.FailureClass]string{
	phases.Etcd:           "etcd was unreachable",
	phases.BadFlags:       "bad flags or configuration",
	phases.Bind:           "it could not open its port",
	phases.PostStartHook:  "a post-start hook failed",
	phases.Panic:          "a panic",
	phases.LeaderElection: "it lost its lease",
	phases.Certificates:   "a certificate or credential is not accepted",
	phases.APIServerDown:  "its requests to the API server failed",
	phases.Permission:     "it is denied access",
	phases.Runtime:        "it cannot use the container runtime",
	phases.Host:           "the host is not set up for it",
	phases.Storage:        "its data cannot be read or written",
	phases.Killed:         "it was killed",
	phases.MemberRemoved:  "it was removed from its cluster",
}

// ownFailureNames replace failureNames for a component that is itself what the class blames.
var ownFailureNames = map[phases.Component]map[phases.FailureClass]string{
	phases.APIServer:  {phases.APIServerDown: "it does not serve its own requests"},
	phases.EtcdServer: {phases.Etcd: "it has no working cluster"},
}

// runTone is the colour of a run by itself, whatever became of its program afterwards.
func runTone(r *incident.Run) tone {
	switch {
	case r.Failure != nil:
		return bad
	case r.Outcome == phases.Incomplete, r.Waiting.Error.Text != "":
		return warn
	case r.Outcome == phases.Booted:
		return good
	}
	return neutral
}

// describeRun says in one clause how a run went.
func describeRun(r *incident.Run) string {
	var text string
	switch r.Outcome {
	case phases.Failed:
		text = "failed to boot"
		// Where times are in whole seconds, a start and an end that look equal say little of how long it took.
		if !r.Start.IsZero() && r.End.After(r.Start) {
			text += " after " + duration(r.End.Sub(r.Start))
		}
		return text + because(r)
	case phases.Booted:
		text = "booted" + milestones(r)
	case phases.Incomplete:
		text = describeUnfinished(r)
	default:
		if r.Ending == phases.Crash {
			return "crashed" + because(r) // To say that it ran first would suggest that it had booted.
		}
		text = "ran (the log does not tell how its boot went)"
		if r.Waiting.Error.Text != "" && r.Replaced {
			text = "kept failing to the end of its run"
		} else if r.Waiting.Error.Text != "" {
			text = "keeps failing to the end of the log"
		}
	}
	switch r.Ending {
	case phases.Shutdown:
		text += "; then shut down"
	case phases.Crash:
		text += "; then crashed" + because(r)
	}
	return text
}

// describeUnfinished says how far a boot got that the log shows no end of.
func describeUnfinished(r *incident.Run) string {
	text := "logged no end of its boot"
	if r.Waiting.Error.Text != "" {
		text = "has not finished its boot"
		if !r.Start.IsZero() {
			text += " after " + duration(r.End.Sub(r.Start))
		}
	}
	if n := len(r.Phases); n > 0 && r.Phases[n-1].Unfinished {
		text += ": last seen " + activity(r.Component, r.Phases[n-1].Name)
	}
	return text
}

// because returns ": REASON", or "" if the class of the run's failure is unknown.
func because(r *incident.Run) string {
	class := r.Failure.Class
	if name := cmp.Or(ownFailureNames[r.Component][class], failureNames[class]); name != "" {
		return ": " + name
	}
	return ""
}

// milestones says how long a boot took to reach each point, after a colon, or is empty.
func milestones(r *incident.Run) string {
	var parts []string
	if !r.Start.IsZero() && !r.Serving.IsZero() {
		parts = append(parts, "serving after "+duration(r.Serving.Sub(r.Start)))
	}
	if !r.Start.IsZero() && !r.Ready.IsZero() {
		// A lease that is free is taken at once, and that is not worth a word.
		if standby := r.Ready.Sub(r.Start) - r.BootTime(); standby >= time.Second {
			parts = append(parts, "ready after "+roughly(r.BootTime())+" and "+duration(standby)+" of waiting for the lease")
		} else {
			parts = append(parts, "ready after "+roughly(r.Ready.Sub(r.Start)))
		}
	}
	if r.Waiting.Lease != "" {
		parts = append(parts, "standing by")
	}
	if len(parts) == 0 {
		return ""
	}
	return ": " + strings.Join(parts, ", ")
}
