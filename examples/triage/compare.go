package main

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"golang.org/x/exp/stats"

	"github.com/klogparse/klogparse/phases"
)

// A comparison sets the API-server boots of several logs side by side.
type comparison struct{ boots []comparedBoot }

type comparedBoot struct {
	name string
	run  phases.Run
}

// add takes the last boot of a log that shows one from its start.
func (c *comparison) add(a *analysis) {
	for _, r := range slices.Backward(a.runs) {
		if r.Component == phases.APIServer && !r.Start.IsZero() && len(r.Phases) > 0 {
			r.Installs = nil
			c.boots = append(c.boots, comparedBoot{a.report.Name, r})
			return
		}
	}
}

// section returns nil if there is nothing to compare.
func (c *comparison) section() *section {
	if len(c.boots) < 2 {
		return nil
	}
	t := &table{Head: slices.Concat([]string{""}, apiServerPhases, []string{"ready after"})}
	for i, name := range c.names() {
		r := &c.boots[i].run
		row := []string{name}
		for _, name := range apiServerPhases {
			cell := "-"
			if d, ok := phaseLength(r, name); ok {
				cell = duration(d)
			}
			row = append(row, cell)
		}
		switch {
		case !r.Ready.IsZero():
			row = append(row, roughly(r.Ready.Sub(r.Start)))
		case r.Outcome == phases.Booted:
			row = append(row, "unknown")
		default:
			row = append(row, r.Outcome.String())
		}
		t.Rows = append(t.Rows, row)
	}
	s := &section{Title: "API-server boots side by side", Table: t}
	s.note(c.outlier())
	return s
}

// names returns the names of the logs without the directory that they share.
func (c *comparison) names() []string {
	dir, _ := filepath.Split(c.boots[0].name)
	for _, b := range c.boots {
		for !strings.HasPrefix(b.name, dir) {
			dir, _ = filepath.Split(dir[:len(dir)-1])
		}
	}
	var names []string
	for _, b := range c.boots {
		names = append(names, b.name[len(dir):])
	}
	return names
}

func phaseLength(r *phases.Run, name string) (time.Duration, bool) {
	i := slices.IndexFunc(r.Phases, func(p phases.Phase) bool { return p.Name == name })
	if i < 0 {
		return 0, false
	}
	return r.Phases[i].End.Sub(r.Phases[i].Start), true
}

// outlier names the phase in which one boot is furthest above the median of the others.
func (c *comparison) outlier() string {
	text, widest, names := "", time.Duration(0), c.names()
	for _, phase := range apiServerPhases {
		var lengths []float64
		var owners []string
		for i := range c.boots {
			if d, ok := phaseLength(&c.boots[i].run, phase); ok && len(absorbed(&c.boots[i].run, phase)) == 0 {
				lengths, owners = append(lengths, float64(d)), append(owners, names[i])
			}
		}
		if len(lengths) < 2 {
			continue
		}
		i := slices.Index(lengths, slices.Max(lengths))
		longest := time.Duration(lengths[i])
		usual := time.Duration(stats.Median(slices.Delete(lengths, i, i+1)))
		if longest-usual > widest {
			widest = longest - usual
			text = fmt.Sprintf("The phase that differs most is %s: %s spent %s %s, the others typically %s.",
				phase, owners[i], duration(longest), activities[phase], duration(usual))
		}
	}
	return text
}

// timeline lines the boots up at their starts.
func (c *comparison) timeline() *timeline {
	var total time.Duration
	for _, b := range c.boots {
		total = max(total, b.run.Phases[len(b.run.Phases)-1].End.Sub(b.run.Start))
	}
	t := new(timeline)
	for i, name := range c.names() {
		l, r := lane{Name: name}, &c.boots[i].run
		for _, m := range runMarks(r) {
			if b := (box{Class: m.Class, Title: m.Label}); m.End.Sub(r.Start) <= total && m.Class != "other" {
				b.X, b.Width = place(m.Start.Sub(r.Start), m.End.Sub(m.Start), total)
				l.Boxes = append(l.Boxes, b)
			}
		}
		t.Lanes = append(t.Lanes, l)
	}
	for _, share := range []float64{0.25, 0.5, 0.75} {
		t.Ticks = append(t.Ticks, tick{percent(share), duration(time.Duration(share * float64(total)))})
	}
	return t
}
