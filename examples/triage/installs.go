package main

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"github.com/klogparse/klogparse/klog"
	"github.com/klogparse/klogparse/phases"
)

// waveGap is the pause that ends a wave of installs.
const waveGap = 10 * time.Second

func (w *writer) installs() *section {
	var waves [][]phases.Install
	s := &section{Folded: true}
	for _, r := range w.runs {
		for i, in := range r.Installs {
			if i == 0 || in.Time.Sub(r.Installs[i-1].Time) > waveGap {
				waves = append(waves, nil)
			}
			waves[len(waves)-1] = append(waves[len(waves)-1], in)
		}
		if r.MoreInstalls > 0 {
			s.note("There were more installs than are kept for one run.")
		}
	}
	s.Title, s.More = "Installed after the boot, in "+count(len(waves), "wave"), max(0, len(waves)-w.top)
	waves = largestFirst(waves)[:min(len(waves), w.top)]
	slices.SortFunc(waves, func(a, b []phases.Install) int { return cmp.Compare(a[0].Pos.Offset, b[0].Pos.Offset) })
	return fill(s, w.top, waves, w.describeWave)
}

func (w *writer) describeWave(wave []phases.Install) *finding {
	var (
		parts, details []string
		at             []klog.Position
		example        string
	)
	for _, kind := range []struct {
		kind phases.InstallKind
		noun string
	}{{phases.APIGroup, "API group"}, {phases.Service, "Service"}, {phases.Resource, "first-used resource"}} {
		var names []string
		for _, in := range wave {
			if in.Kind == kind.kind {
				names, at = append(names, in.Name), append(at, in.Pos)
			}
		}
		if len(names) > 0 {
			parts, example = append(parts, count(len(names), kind.noun)), cmp.Or(example, names[0])
			details = append(details, kind.noun+"s: "+w.clip(strings.Join(names, ", ")))
		}
	}
	slices.SortFunc(at, func(a, b klog.Position) int { return cmp.Compare(a.Offset, b.Offset) })
	what := strings.Join(parts, ", ") + " (" + w.clip(example)
	if len(wave) > 1 {
		what += ", …"
	}
	f := w.finding(neutral, w.clock(wave[0].Time)+"  "+what+")", at...)
	if w.width > 100 && len(wave) > 1 {
		f.Details = details
	}
	f.Marks = []mark{{"installs", "install", what + ")", wave[0].Time, wave[len(wave)-1].Time}}
	return f
}
