package main

import (
	"cmp"
	"slices"

	"github.com/klogparse/klogparse/phases"
)

var apiServerPhases = []string{"options", "config", "storage", "apis", "caches", "bootstrap"}

// activities say what a component does in each phase.
var activities = map[string]string{
	"options":   "checking flags",
	"config":    "setting up",
	"storage":   "waiting for etcd",
	"apis":      "installing APIs",
	"caches":    "filling caches",
	"bootstrap": "running post-start hooks",
	"election":  "waiting for the lease",
	"start":     "starting up",
	"register":  "registering the node",
}

// absorbed returns the phases of an API server that have no marker in the log, and so are part of the named one.
func absorbed(r *phases.Run, name string) []string {
	end := slices.Index(apiServerPhases, name)
	if r.Component != phases.APIServer || end < 1 {
		return nil
	}
	i := slices.IndexFunc(r.Phases, func(p phases.Phase) bool { return p.Name == name })
	switch {
	case i > 0:
		return apiServerPhases[slices.Index(apiServerPhases, r.Phases[i-1].Name)+1 : end]
	case r.Start.IsZero():
		return nil
	case r.Version != "": // its first record ended the options
		return apiServerPhases[1:end]
	}
	return apiServerPhases[:end]
}

func phaseChart(r *phases.Run) *chart {
	start := r.Phases[0].Start
	c := &chart{Total: r.Phases[len(r.Phases)-1].End.Sub(start)}
	for _, p := range r.Phases {
		b := bar{Label: p.Name, From: p.Start.Sub(start), Length: p.End.Sub(p.Start), Note: activities[p.Name], Class: "phase-" + p.Name}
		b.Value = duration(b.Length)
		if others := absorbed(r, p.Name); len(others) > 0 {
			b.Note += "; includes " + some(others, 5)
		}
		switch {
		case p.Unfinished && r.Outcome == phases.Failed:
			b.Note, b.Class = b.Note+"; failed here", "bad"
		case p.Unfinished:
			b.Note += "; no end in the log"
		case p.End.Equal(r.Ready) && r.Component == phases.APIServer:
			b.Note += "; end inferred"
		}
		c.Bars = append(c.Bars, b)
	}
	return c
}

func runMarks(r *phases.Run) []mark {
	var marks []mark
	lane := cmp.Or(string(r.Component), "unknown program")
	for _, p := range r.Phases {
		marks = append(marks, mark{lane, "phase-" + p.Name, p.Name + ": " + duration(p.End.Sub(p.Start)), p.Start, p.End})
	}
	if r.Failure != nil {
		marks = append(marks, mark{lane, "bad", "failed" + because(r.Failure), r.End, r.End})
	} else if r.Ending == phases.Shutdown {
		marks = append(marks, mark{lane, "other", "shut down", r.End, r.End})
	}
	return marks
}
