package phases

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"github.com/klogparse/klogparse/internal/feed"
	"github.com/klogparse/klogparse/internal/lru"
	"github.com/klogparse/klogparse/klog"
)

const maxStreams = 1024

// supervisors are the programs whose units are named for their part, as in k3s-agent.service and k0sworker.service.
var supervisors = []string{"k3s", "rke2", "k0s"}

// supervisorParts end the names of those units.
var supervisorParts = []string{"-server", "-agent", "controller", "worker"}

// withoutPart returns "k3s" for k3s-agent.
func withoutPart(unit string) string {
	for _, part := range supervisorParts {
		unit = strings.TrimSuffix(unit, part)
	}
	return unit
}

// isSupervisor reports whether a program is one that a distribution runs the components in or beside.
func isSupervisor(program string) bool {
	return slices.Contains(supervisors, program) || strings.HasPrefix(program, "microk8s.daemon-")
}

// A Tracker finds the runs in a sequence of records. The zero value is ready to use.
//
// Streams are tracked apart. Beyond 1024 of them, the runs of the one that has been quiet for longest are handed out.
type Tracker struct {
	streams lru.Map[string, *stream]
	recent  *stream
	// latestExit is the exit that systemd's latest lines are about, or the zero value.
	latestExit latestExit

	// match is kept here so that it is not allocated for each marker.
	match match
}

// Add takes the next record and returns the runs that it completes, usually none. They share no memory with rec.
//
// A run is complete when the next one of its component starts, since even a fatal record need not be its last.
// [Tracker.Current] shows it before that, and [Tracker.Advance] hands it out when it has been quiet.
func (t *Tracker) Add(rec klog.Record) []Run {
	if rec.Logger == klog.Systemd {
		return t.addSystemd(&rec)
	}
	st := t.recent
	var runs []Run
	if st == nil || st.name != rec.Stream {
		t.followHostName(&rec)
		st, runs = t.stream(rec.Stream)
	}
	if move := st.clock.learn(&rec); move != nil {
		for _, run := range st.runs {
			moveTimes(run, move)
		}
	}
	// The journal can have the last lines of a process just after the line of its exit.
	if st.exiting && rec.Time.Sub(st.exitAt) > maxRestatement {
		st.closeExited()
	}
	// Another logger's record has the journal's pid, which for a container is not the 1 that klog prints.
	if rec.Severity == 0 && st.newest() != nil && st.newest().PID == 1 {
		rec.PID = 0
	}
	if isPlain(&rec) {
		addPlain(st, &rec)
	} else {
		addEntry(st, &t.match, &rec)
	}
	return st.handOut(runs)
}

// addSystemd gives a line of systemd to the stream of the unit that it is about.
func (t *Tracker) addSystemd(rec *klog.Record) []Run {
	e, ok := readUnitEvent(rec)
	host := strings.TrimSuffix(rec.Stream, "systemd")
	t.latestExit.add(host, &e)
	if !ok {
		return nil
	}
	st := t.unitStream(host, &e)
	var runs []Run
	if st == nil {
		ends := e.endsRun() || e.notSpawned() || e.startTimedOut() || e.stopping()
		tag := tagOfUnit(e.program)
		if !ends || tag == "" {
			return nil
		}
		st, runs = t.stream(host + tag) // The program ends before it has logged anything.
	}
	dated := st.newest() != nil && !st.newest().End.IsZero()
	if dated && rec.Flags&guesses != st.clock.guessed {
		e.time = time.Time{} // The reader knows more of one stream's clock than of the other's, so their times do not compare.
	}
	if !dated {
		st.clock.learn(rec) // systemd's times are all that the stream has.
	}
	addUnitEvent(st, &e)
	if e.endsRun() {
		t.latestExit = latestExit{stream: st, host: strings.Clone(host), program: strings.Clone(e.program)}
	}
	return st.handOut(runs)
}

// tagOfUnit returns the syslog tag that a unit's process would log with, or "" if the unit is not known to be part of
// Kubernetes. A journal has many other units, and their exits are no runs.
func tagOfUnit(unit string) string {
	if named(unit) != "" {
		return unit
	}
	if program := withoutPart(unit); isSupervisor(program) {
		return program
	}
	return ""
}

// unitStream returns the stream of a unit's process, or nil. Its name is the host and the process's syslog tag.
func (t *Tracker) unitStream(host string, e *unitEvent) *stream {
	if st, ok := t.streams.Get(host + e.program); ok {
		return st
	}
	if st, ok := t.streams.Get(host + e.program + ".sh"); ok {
		return st // bootkube.service runs bootkube.sh.
	}
	if program, _, _ := strings.Cut(withoutPart(e.program), "-"); slices.Contains(supervisors, program) {
		st, _ := t.streams.Get(host + program) // rke2-server.service runs rke2.
		return st
	}
	// kubelet.service may run hyperkube or a script, whose records then show the component.
	c := named(e.program)
	if c == "" {
		return nil
	}
	for st := range t.streams.Values() {
		if st.sole == c && !st.mixed && strings.HasPrefix(st.name, host) {
			return st
		}
	}
	return nil
}

// stream returns the stream of a name, which it adds if need be, and the runs of any that had to make room.
func (t *Tracker) stream(name string) (st *stream, evicted []Run) {
	st, ok := t.streams.Get(name)
	if !ok {
		if t.streams.Len() >= maxStreams {
			oldest, quiet := t.streams.Oldest()
			t.streams.Delete(oldest)
			evicted = quiet.appendResults(nil)
		}
		st = &stream{name: strings.Clone(name)}
		t.streams.Put(st.name, st)
	}
	t.recent = st
	return st, evicted
}

// Current returns the runs in progress as they stand, in input order. It is for input that is still being written.
func (t *Tracker) Current() []Run {
	var runs []Run
	for st := range t.streams.Values() {
		runs = st.appendResults(runs)
	}
	for i := range runs {
		detach(&runs[i])
	}
	slices.SortStableFunc(runs, func(a, b Run) int { return cmp.Compare(a.Pos.Offset, b.Pos.Offset) })
	return runs
}

// Flush returns the runs in progress and forgets them. The Tracker stays usable.
func (t *Tracker) Flush() []Run {
	runs := t.Current()
	*t = Tracker{}
	return runs
}

// ReadAll returns the runs of a log, in input order. If reading fails, it returns what came before the fault too.
func ReadAll(r *klog.Reader) ([]Run, error) {
	return feed.All(r, new(Tracker), func(r *Run) klog.Position { return r.Pos })
}
