package incident

import (
	"cmp"
	"slices"

	"github.com/klogparse/klogparse/internal/telltale"
	"github.com/klogparse/klogparse/klog"
	"github.com/klogparse/klogparse/phases"
)

// A runCollector follows the runs of a log, and keeps as many as a report can show.
type runCollector struct {
	tracker phases.Tracker
	limit   int
	// programs has the runs that are kept of each program, in order.
	programs keyed[programKey, programRuns]
	kept     int
	// dropped sums up the runs that are neither kept nor repeats of one that is.
	dropped  keeper
	installs installCollector
}

// A programKey is equal for the runs of one program.
type programKey struct {
	stream    string
	component phases.Component
	program   string
}

func programOf(r *phases.Run) programKey { return programKey{r.Stream, r.Component, r.Program} }

type programRuns struct {
	runs []Run
	// loop counts the last of them that are rounds of one loop, whose key that is.
	loop int
	key  string
}

// leastPrograms is how many programs of one log are followed however low the limit is, since the last run of each counts
// for the verdict.
const leastPrograms = 100

// loopEnds is how many runs are kept from each end of a long loop.
const loopEnds = 16

func (c *runCollector) add(records []klog.Record, routes []route) {
	for rec := range asRouted(telltale.Phases, records, routes) {
		if runs := c.tracker.Add(*rec); runs != nil {
			c.take(runs)
		}
	}
}

func (c *runCollector) take(runs []phases.Run) {
	for i := range runs {
		c.installs.add(&runs[i])
		r := newRun(runs[i])
		if p, _ := c.programs.get(programOf(&r.Run), max(c.limit, leastPrograms)); p != nil {
			c.keep(p, r)
		} else {
			c.drop(&r)
		}
	}
}

func (c *runCollector) keep(p *programRuns, r Run) {
	key := failureKey(&r)
	if key == "" || key != p.key || apart(&p.runs[len(p.runs)-1], &r) {
		p.loop = 0
	}
	p.runs, p.loop, p.key = append(p.runs, r), p.loop+1, key
	c.kept++

	if p.loop > 2*loopEnds && c.limit != noLimit {
		// The oldest of the loop's last runs becomes a repeat of the one after it.
		i := len(p.runs) - loopEnds - 1
		p.runs[i+1].Repeats += p.runs[i].Repeats + 1
		p.runs = slices.Delete(p.runs, i, i+1)
		p.loop--
		c.kept--
	}
	if c.kept/4 > c.limit {
		c.thin()
	}
}

// thin drops the middle half of each program's runs. The first ones show how its trouble began, and the last how it stands.
func (c *runCollector) thin() {
	for _, p := range c.programs.values {
		from := len(p.runs) / 4
		to := from + len(p.runs)/2
		for i := from; i < to; i++ {
			c.drop(&p.runs[i])
		}
		p.runs = slices.Delete(p.runs, from, to)
		p.loop = min(p.loop, len(p.runs)-from)
		c.kept -= to - from
	}
}

func (c *runCollector) drop(r *Run) {
	// It is not the last word of a program that is kept, so it counts no more than a failure that was got over.
	c.dropped.omit(&Finding{Level: milder(runLevel(r), LevelWarn), Kind: KindRun, Count: 1 + r.Repeats, Start: knownStart(&r.Run), End: r.End})
}

// finish returns the runs in input order.
func (c *runCollector) finish() []Run {
	c.take(c.tracker.Flush())
	var all []Run
	for _, p := range c.programs.values {
		all = append(all, p.runs...)
	}
	slices.SortStableFunc(all, func(a, b Run) int { return cmp.Compare(a.Pos.Offset, b.Pos.Offset) })
	return all
}

// countRuns returns how many runs some stand for.
func countRuns(runs []Run) int {
	n := len(runs)
	for i := range runs {
		n += runs[i].Repeats
	}
	return n
}
