package report

import (
	"fmt"
	"slices"
	"time"

	"github.com/klogparse/klogparse/incident"
	"github.com/klogparse/klogparse/phases"
)

// comparisonSection gives a table with a row for each boot, and names the phase that differs most.
func comparisonSection(c *incident.Comparison, names map[string]string) *section {
	t := &table{Head: slices.Concat([]string{""}, c.Phases, []string{"ready after"})}
	for i := range c.Boots {
		r := &c.Boots[i].Run
		row := []string{names[c.Boots[i].Log]}
		for _, phase := range c.Phases {
			row = append(row, phaseCell(r, phase))
		}
		t.Rows = append(t.Rows, append(row, readyCell(r)))
	}
	s := &section{Title: "API-server boots side by side", Table: t}
	if o := c.Outlier; o != nil {
		s.Notes = append(s.Notes, fmt.Sprintf("The phase that differs most is %s: %s spent %s %s, and the median of the others that got through it is %s.",
			o.Phase, names[c.Boots[o.Boot].Log], duration(o.Length), activity(phases.APIServer, o.Phase), duration(o.Usual)))
	}
	return s
}

func didNotFail(b incident.Boot) bool { return b.Run.Outcome != phases.Failed }

func phaseCell(r *incident.Run, phase string) string {
	for _, p := range r.Phases {
		if p.Name == phase {
			return duration(p.End.Sub(p.Start))
		}
	}
	return "-"
}

func readyCell(r *incident.Run) string {
	switch {
	case !r.Ready.IsZero():
		return roughly(r.Ready.Sub(r.Start))
	case r.Outcome == phases.Booted:
		return "unknown"
	}
	return r.Outcome.String()
}

// comparisonTimeline lines the boots up at their starts. Its axis ends with the longest boot.
func comparisonTimeline(c *incident.Comparison, names map[string]string) *timeline {
	var total time.Duration
	for _, b := range c.Boots {
		total = max(total, b.Run.Phases[len(b.Run.Phases)-1].End.Sub(b.Run.Start))
	}
	t := new(timeline)
	for i := range c.Boots {
		l, r := lane{Name: names[c.Boots[i].Log]}, &c.Boots[i].Run
		for _, m := range runMarks(r) {
			isShutdown := m.Class == "other"
			if isShutdown || m.End.Sub(r.Start) > total {
				continue
			}
			b := box{Class: m.Class, Title: m.Label}
			b.X, b.Width = place(m.Start.Sub(r.Start), m.End.Sub(m.Start), total)
			l.Boxes = append(l.Boxes, b)
		}
		t.Lanes = append(t.Lanes, l)
	}
	for _, share := range []float64{0.25, 0.5, 0.75} {
		t.Ticks = append(t.Ticks, tick{percent(share), duration(time.Duration(share * float64(total)))})
	}
	return t
}
