package phases

import (
	"cmp"
	"slices"
	"strings"

	"github.com/klogparse/klogparse/klog"
)

// maxLives bounds the runs in progress in one stream. k3s runs six components in one process.
const maxLives = 8

// A stream decides which run each marker belongs to.
//
// A version or "Serving securely" does not say who logged it. Such a marker starts a run of no known component, and
// the next marker that only one component logs settles whether that was a restart or a neighbour in the same process.
type stream struct {
	name  string
	lives []*life // oldest first
	// sole is the component of all the runs so far, unless mixed is set.
	sole  Component
	mixed bool
	ended []Run
}

// latest returns the newest run that may have logged s and passes the test, or nil.
func (st *stream) latest(s *sighting, test func(*life) bool) *life {
	for _, l := range slices.Backward(st.lives) {
		if l.owns(s.rec.PID) && test(l) {
			return l
		}
	}
	return nil
}

func (st *stream) newest() *life {
	if len(st.lives) == 0 {
		return nil
	}
	return st.lives[len(st.lives)-1]
}

// configured reports whether the newest run is past the errors that main prints bare.
func (st *stream) configured() bool {
	l := st.newest()
	return l != nil && (l.has(chained) || l.has(serving))
}

// expects reports whether s is a further marker of the run's own component.
func (l *life) expects(s *sighting) bool {
	return s.component != "" && s.component == l.run.Component && !s.has(opens) && l.seen&s.marker.bit == 0 && l.owns(s.rec.PID)
}

func (st *stream) add(s *sighting) {
	l := st.newest()
	switch {
	case l != nil && l.expects(s): // as nearly always
		l.apply(s)
		return
	case s.has(opens):
		l = st.opened(s)
	case s.component != "":
		l = st.ownerOf(s)
	default:
		l = st.sharedOwner(s)
	}
	if l != nil {
		st.identify(l, s.component)
		l.apply(s)
	}
}

// opened returns the run of a start-up marker.
func (st *stream) opened(s *sighting) *life {
	l := st.latest(s, func(l *life) bool {
		return l.starting() && l.seen&s.marker.bit == 0 && (s.component == "" || l.canBe(s.component))
	})
	if l == nil {
		l = st.begin(s)
		l.run.Start = s.rec.Time
	}
	return l
}

func (l *life) canBe(c Component) bool {
	managers := l.hint == ControllerManager && c == CloudControllerManager
	return l.run.Component == c || l.run.Component == "" && (l.hint == "" || l.hint == c || managers)
}

func (l *life) manages() bool {
	c := cmp.Or(l.run.Component, l.hint)
	return c == ControllerManager || c == CloudControllerManager
}

// ownerOf returns the run of a marker that proves its component.
func (st *stream) ownerOf(s *sighting) *life {
	own := st.latest(s, func(l *life) bool { return l.run.Component == s.component })
	// The newest of the component's own run and the unidentified ones that could be it.
	fresh := st.latest(s, func(l *life) bool {
		return l == own || l.run.Component == "" && l.canBe(s.component) && !l.over() && (!s.has(lifelong) || l.has(serving))
	})
	repeated := own != nil && own.seen&s.marker.bit != 0
	switch {
	case s.has(follows):
		if own == nil || own.over() && fresh != own {
			return st.latest(s, func(l *life) bool { return l.run.Component == "" && l.hint == s.component })
		}
		return own
	case fresh != own && (own == nil || own.over() || repeated || s.has(early)):
		return fresh
	case own == nil || repeated:
		return st.begin(s)
	}
	return own
}

// sharedOwner returns the run of a marker that any component logs, or nil.
func (st *stream) sharedOwner(s *sighting) *life {
	var l *life
	switch {
	case s.marker.reaches == serving:
		waits := func(l *life) bool {
			return !l.has(serving) && (!l.over() || l.doubted()) && l.bootShown() && l.run.Component != Kubelet && l.run.Component != KubeProxy
		}
		if l = st.latest(s, func(l *life) bool { return waits(l) && l.has(installing) }); l == nil {
			l = st.latest(s, waits)
		}
		if l == nil && st.latest(s, func(l *life) bool { return !l.over() }) == nil {
			l = st.begin(s)
		}
		return l
	case s.has(managing):
		return st.latest(s, func(l *life) bool { return l.manages() && !l.has(ready) })
	case s.marker.prefix == cacheSynced:
		name := cacheName(s)
		l = st.latest(s, func(l *life) bool { return slices.Contains(l.run.Waiting.Caches, name) })
	case s.marker == &probeMarker:
		l = st.latest(s, func(l *life) bool { return l.run.Component == APIServer && !l.shadowed })
	}
	if l == nil {
		l = st.latest(s, func(*life) bool { return true })
	}
	return l
}

// fail takes a fatal marker. fresh says that its process has only just begun to log.
func (st *stream) fail(s *sighting, fresh bool) {
	text := failureText(s)
	l := st.victim(s, text)
	// Only a process that is starting fails like this.
	class := classOfText(text, s.has(exits) && !s.has(hearsay) && l != nil && l.over())
	atStart := class == BadFlags || class == Bind
	switch {
	case stopsInOrder(l, text):
		if l != nil {
			l.run.Ending = Shutdown
		}
		return
	case l != nil && l.death != nil && l.death.restates(s, text):
		l.death.confirm(s)
		return
	case s.has(hearsay) && s.has(exits) && !atStart && (l == nil || l.booted || !l.bootShown()):
		return // kubectl and helm end the same way, and so do lines inside messages
	case l == nil || l.death != nil || atStart && s.has(exits) && (l.booted || l.over() || !l.bootShown() && l.run.Pos != s.rec.Pos):
		l, fresh = st.begin(s), fresh || l != nil
	}
	st.identify(l, s.component)
	if l.run.Component == "" && l.hint == "" && !st.mixed {
		l.hint = st.sole // a crash loop
	}
	l.die(s, text)
	l.death.atStart = fresh && l.run.Pos == s.rec.Pos && (s.has(exits) || s.has(early))
	// A panic ends all the components of a process. Pid 1 is no sign of one: every container has it.
	for _, other := range st.lives {
		if s.marker == &panicMarker && other.pid == l.pid && l.pid > 1 && !other.over() && other.run.Component != "" {
			other.die(s, text)
		}
	}
}

// stopsInOrder reports whether an error is only how a process takes its SIGTERM. The run may be nil.
func stopsInOrder(l *life, text string) bool {
	switch {
	case text == "finished without leader elect":
		return true
	case l == nil || l.death != nil || classOfText(text, false) != LeaderElection:
		return false
	}
	// A 1.34 scheduler stops listening in either case, and a 1.36 controller manager says "lost/stopped".
	return !l.lapsed && (l.run.Ending == Shutdown || strings.HasSuffix(text, "/stopped"))
}

// victim returns the run that a fatal marker ends, or nil.
func (st *stream) victim(s *sighting, text string) *life {
	if s.component != "" {
		return st.ownerOf(s)
	}
	var l *life
	if classOfText(text, false) == LeaderElection {
		isManager := strings.HasSuffix(s.rec.File, "controllermanager.go")
		elected := func(l *life) bool {
			return l.manages() && (isManager || s.rec.File == "") || l.run.Component == Scheduler && !isManager
		}
		// The record names no lease, so the one that has just lapsed tells best.
		l = cmp.Or(
			st.latest(s, func(l *life) bool { return elected(l) && l.lapsed }),
			st.latest(s, func(l *life) bool { return elected(l) && l.has(campaigning) }),
			st.latest(s, func(l *life) bool { return elected(l) && l.run.Component != CloudControllerManager }),
			st.latest(s, elected))
	}
	if l == nil {
		l = st.latest(s, func(*life) bool { return true })
	}
	return l
}

// begin starts a run at s, and hands out those that have said that they end.
func (st *stream) begin(s *sighting) *life {
	st.retire(func(i int, l *life) bool { return l.over() || i == 0 && len(st.lives) >= maxLives })
	for _, l := range st.lives {
		l.shadowed = l.shadowed || l.owns(s.rec.PID)
	}
	l := &life{pid: s.rec.PID, run: Run{Stream: st.name, Pos: s.rec.Pos, EndPos: s.rec.Pos, End: s.rec.Time}}
	st.lives = append(st.lives, l)
	return l
}

// identify settles the component of a run. An earlier run of that component is then over, and others are not.
func (st *stream) identify(l *life, c Component) {
	if c == "" || l.run.Component == c {
		return
	}
	st.retire(func(_ int, other *life) bool { return other.run.Component == c })
	l.run.Component = c
	for _, other := range st.lives {
		other.shadowed = other.shadowed && other.run.Component == ""
	}
	st.mixed, st.sole = st.mixed || st.sole != "" && st.sole != c, c
}

func (st *stream) retire(test func(int, *life) bool) {
	kept := st.lives[:0]
	for i, l := range st.lives {
		if test(i, l) {
			st.ended = st.appendResult(st.ended, l)
		} else {
			kept = append(kept, l)
		}
	}
	clear(st.lives[len(kept):])
	st.lives = kept
}

func (st *stream) appendResult(runs []Run, l *life) []Run {
	c := cmp.Or(l.run.Component, l.hint)
	if c == "" && !st.mixed {
		c = named(st.name)
	}
	if r, ok := l.result(c); ok {
		runs = append(runs, r)
	}
	return runs
}

// pass takes any record of the stream, and reports whether a run that is not ready may own it.
func (st *stream) pass(rec *klog.Record) (booting bool) {
	for _, l := range st.lives {
		if !l.shadowed && l.owns(rec.PID) {
			l.pass(rec)
			booting = booting || l.estimate || !l.has(ready)
		}
	}
	return booting
}
