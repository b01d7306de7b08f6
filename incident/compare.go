package incident

import (
	"maps"
	"slices"
	"time"

	"golang.org/x/exp/stats"

	"github.com/klogparse/klogparse/phases"
)

// A Comparison sets the API-server boots of several logs side by side.
type Comparison struct {
	_ [0]func()

	// Phases are the names of all the phases that a boot can have, in order.
	Phases []string `json:"phases"`
	// Boots has the last boot of each log that shows one from its start.
	Boots []Boot `json:"boots"`
	// Outlier is nil if no phase can be compared, or none differs by more than 50 ms.
	Outlier *Outlier `json:"outlier,omitempty"`
}

// A Boot is one side of a [Comparison].
type Boot struct {
	_ [0]func()

	// Log is the name of its log.
	Log string `json:"log"`
	// Run has a Start and at least one phase.
	Run Run `json:"run"`
}

// An Outlier is the phase in which one boot is furthest above the median of the others.
type Outlier struct {
	_ [0]func()

	// Boot is an index into the Boots of the [Comparison].
	Boot int `json:"boot"`
	// Phase is the phase's name.
	Phase string `json:"phase"`
	// Length is how long it took in that boot.
	Length time.Duration `json:"length_ns"`
	// Usual is the median of the other boots that got through the phase.
	Usual time.Duration `json:"usual_ns"`
}

// leastDifference is by how much a phase must be longer than usual to be worth a word. Two boots are never quite alike.
const leastDifference = 50 * time.Millisecond

// compareBoots returns nil if there is nothing to compare.
func compareBoots(logs []*Summary) *Comparison {
	var boots []Boot
	for _, s := range logs {
		for _, r := range slices.Backward(s.Runs) {
			if r.Component == phases.APIServer && !r.Start.IsZero() && len(r.Phases) > 0 {
				boots = append(boots, Boot{Log: s.Log.Name, Run: r})
				break
			}
		}
	}
	if len(boots) < 2 {
		return nil
	}
	c := &Comparison{Phases: slices.Clone(apiServerPhases), Boots: boots}
	widest := leastDifference
	for _, phase := range c.Phases {
		o, ok := slowestIn(phase, boots)
		if ok && o.Length-o.Usual > widest {
			c.Outlier, widest = &o, o.Length-o.Usual
		}
	}
	return c
}

// slowestIn returns the boot that spent longest in a phase, if it can be set against one that got through that phase.
func slowestIn(phase string, boots []Boot) (Outlier, bool) {
	slowest := Outlier{Phase: phase}
	// finished has the length of the phase by the index of each boot that got through it.
	finished := map[int]float64{}
	for i := range boots {
		r := &boots[i].Run
		at := slices.IndexFunc(r.Phases, func(p phases.Phase) bool { return p.Name == phase })
		if at < 0 || len(r.Includes[phase]) > 0 {
			continue // The log does not show this phase by itself.
		}
		length := r.Phases[at].End.Sub(r.Phases[at].Start)
		if length > slowest.Length {
			slowest.Boot, slowest.Length = i, length
		}
		// The phase in which a boot fails, or its log ends, says nothing of how long that phase usually takes.
		if r.Outcome == phases.Booted || at < len(r.Phases)-1 {
			finished[i] = float64(length)
		}
	}
	delete(finished, slowest.Boot)
	if len(finished) == 0 {
		return Outlier{}, false
	}
	slowest.Usual = time.Duration(stats.Median(slices.Collect(maps.Values(finished))))
	return slowest, true
}
