package main

import (
	"cmp"
	"strings"

	"github.com/klogparse/klogparse/phases"
)

var failureNames = map[phases.FailureClass]string{
	phases.Etcd:           "etcd was unreachable",
	phases.BadFlags:       "bad flags or configuration",
	phases.Bind:           "it could not open its port",
	phases.PostStartHook:  "a post-start hook failed",
	phases.Panic:          "a panic",
	phases.LeaderElection: "it lost its lease",
}

func runLevel(r *phases.Run) level {
	switch {
	case r.Failure != nil:
		return bad
	case r.Outcome == phases.Incomplete, unregistered(r):
		return warn
	case r.Outcome == phases.Booted:
		return good
	}
	return neutral
}

// unregistered reports whether r is a kubelet whose log ends before it has registered its node.
func unregistered(r *phases.Run) bool {
	return r.Component == phases.Kubelet && r.Outcome == phases.Booted && r.Ready.IsZero() && !r.Start.IsZero()
}

// runName names the program, and its stream if another has the same program.
func (w *writer) runName(r *phases.Run) string {
	name := strings.TrimSpace(cmp.Or(string(r.Component), "A program") + " " + r.Version)
	if r.Stream != "" && (r.Component == "" || w.streamsOf[r.Component] > 1) {
		name += " (" + w.clip(r.Stream) + ")"
	}
	return name
}

// story says in one clause how a run went.
func story(r *phases.Run) string {
	var text string
	switch r.Outcome {
	case phases.Failed:
		text = "failed to boot"
		if !r.Start.IsZero() {
			text += " after " + duration(r.End.Sub(r.Start))
		}
		return text + because(r.Failure)
	case phases.Booted:
		text = "booted" + milestones(r)
	case phases.Incomplete:
		text = "logged no end of its boot"
		if n := len(r.Phases); n > 0 && r.Phases[n-1].Unfinished {
			text += ": last seen " + activities[r.Phases[n-1].Name]
		}
	default:
		text = "ran (the log does not tell how its boot went)"
	}
	switch r.Ending {
	case phases.Shutdown:
		text += "; then shut down"
	case phases.Crash:
		text += "; then crashed" + because(r.Failure)
	}
	return text
}

func because(f *phases.Failure) string {
	if name := failureNames[f.Class]; name != "" {
		return ": " + name
	}
	return ""
}

func milestones(r *phases.Run) string {
	var parts []string
	if !r.Start.IsZero() && !r.Serving.IsZero() {
		parts = append(parts, "serving after "+duration(r.Serving.Sub(r.Start)))
	}
	if !r.Start.IsZero() && !r.Ready.IsZero() {
		parts = append(parts, "ready after "+roughly(r.Ready.Sub(r.Start)))
	}
	if unregistered(r) {
		parts = append(parts, "but its node was not registered after "+duration(r.End.Sub(r.Start)))
	}
	if r.Waiting.Lease != "" {
		parts = append(parts, "standing by")
	}
	if len(parts) == 0 {
		return ""
	}
	return ": " + strings.Join(parts, ", ")
}
