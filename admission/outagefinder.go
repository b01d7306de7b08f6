package admission

import (
	"cmp"
	"slices"
	"sort"
	"time"

	"github.com/klogparse/klogparse/internal/lru"
)

const (
	// outagePatience is how long after its time an event may come.
	outagePatience = 10 * time.Second
	// maxOutageBytes limits the outages that an OutageFinder holds.
	maxOutageBytes = 8 << 20
	// maxDispatched is how many webhooks are remembered as having had a failure logged by the dispatcher.
	maxDispatched = 4096
)

// A SettledOutage is an outage that no later call can join. Its Events is nil, as that would grow with the log.
type SettledOutage struct {
	_ [0]func()

	Outage
	// First is the earliest of its calls.
	First Event `json:"first"`
	// Last is the latest of its calls.
	Last Event `json:"last"`
	// FirstOfCause has the earliest call for each of Causes, in the same order.
	FirstOfCause []Event `json:"first_of_cause"`
}

// An OutageFinder finds the outages in a sequence of events without keeping them all.
//
// It finds what [Outages] finds, in whatever order the events come, as long as the outages that it holds fit in 8 MiB,
// which is some thousands. Past that it hands out the one that has gone longest without a call.
//
// The zero value has the default options.
type OutageFinder struct {
	gap time.Duration
	// open has the outages of each webhook by time. They are more than the gap apart.
	open map[string][]*openOutage
	// sizes has the size of every open outage, the one that has gone longest without a call first.
	sizes lru.Map[*openOutage, int]
	bytes int // the sum of sizes
	// dispatched are the webhooks of which the dispatcher has logged a failure.
	dispatched lru.Map[string, struct{}]
	added      int // counts the calls of Add
}

// NewOutageFinder returns an OutageFinder that has seen no event.
func NewOutageFinder(opts *OutageOptions) *OutageFinder {
	return &OutageFinder{gap: opts.gap(), open: map[string][]*openOutage{}}
}

// Add takes the next event, of any kind. It returns outages only to make room: it is [OutageFinder.Advance] that
// settles them by time.
func (f *OutageFinder) Add(e Event) []SettledOutage {
	if e.Kind != CallFailed {
		return nil
	}
	if f.open == nil {
		*f = *NewOutageFinder(nil)
	}
	f.added++
	if e.Source == Dispatcher {
		f.noteDispatched(e.Webhook)
	}
	o := f.outageAt(e.Webhook, e.Time)
	o.add(&e, f.added)
	before, _ := f.sizes.Get(o)
	size := o.size()
	f.sizes.Put(o, size)
	f.bytes += size - before
	if f.bytes <= maxOutageBytes {
		return nil
	}

	var done []*openOutage
	for f.bytes > maxOutageBytes {
		quietest, _ := f.sizes.Oldest()
		f.remove(quietest)
		done = append(done, quietest)
	}
	return f.sumUp(done)
}

// Advance says that the log has been read up to logTime. It returns the outages whose last call
// was more than the gap and 10 s before that, ordered by their starts. Calls that have no time wait for Flush.
//
// logTime is by the log's clock: it is the time of the latest record, plus the time since that record came.
func (f *OutageFinder) Advance(logTime time.Time) []SettledOutage {
	horizon := logTime.Add(-outagePatience)
	return f.settle(func(o *openOutage) bool { return !o.to.IsZero() && horizon.Sub(o.to) > f.gap })
}

// Flush returns all the outages that are held, ordered by their starts. The OutageFinder stays usable.
func (f *OutageFinder) Flush() []SettledOutage {
	return f.settle(func(*openOutage) bool { return true })
}

func (f *OutageFinder) settle(isOver func(*openOutage) bool) []SettledOutage {
	var done []*openOutage
	for _, outages := range f.open {
		for _, o := range outages {
			if isOver(o) {
				done = append(done, o)
			}
		}
	}
	for _, o := range done {
		f.remove(o)
	}
	return f.sumUp(done)
}

// outageAt returns the open outage that a call at the time t belongs to. The call may begin one, or join two.
func (f *OutageFinder) outageAt(webhook string, t time.Time) *openOutage {
	outages := f.open[webhook]
	// Most calls come in order, so they are part of the latest outage or begin the next.
	i := len(outages) - 1
	switch {
	case i < 0 || !t.After(outages[i].from):
		i = sort.Search(len(outages), func(i int) bool { return t.Sub(outages[i].to) <= f.gap })
	case t.After(outages[i].to.Add(f.gap)):
		i++
	}
	reaches := func(i int) bool { return i < len(outages) && !outages[i].from.After(t.Add(f.gap)) }
	if !reaches(i) {
		o := &openOutage{webhook: webhook, from: t, to: t}
		f.open[webhook] = slices.Insert(outages, i, o)
		return o
	}
	o := outages[i]
	if reaches(i + 1) {
		o.absorb(outages[i+1])
		f.remove(outages[i+1])
	}
	return o
}

func (f *OutageFinder) remove(o *openOutage) {
	size, _ := f.sizes.Get(o)
	f.bytes -= size
	f.sizes.Delete(o)
	outages := f.open[o.webhook]
	if len(outages) == 1 {
		delete(f.open, o.webhook)
		return
	}
	i := slices.Index(outages, o)
	f.open[o.webhook] = slices.Delete(outages, i, i+1)
}

func (f *OutageFinder) noteDispatched(webhook string) {
	if _, known := f.dispatched.Get(webhook); known {
		return
	}
	f.dispatched.Put(webhook, struct{}{})
	if f.dispatched.Len() > maxDispatched {
		oldest, _ := f.dispatched.Oldest()
		f.dispatched.Delete(oldest)
	}
}

// sumUp returns the results of outages that are over, ordered by their starts.
func (f *OutageFinder) sumUp(done []*openOutage) []SettledOutage {
	slices.SortFunc(done, func(a, b *openOutage) int { return a.first().compare(b.first()) })
	done = slices.DeleteFunc(done, func(o *openOutage) bool { return f.mayRepeatDispatcher(o.first()) })
	outages := slices.Grow([]SettledOutage(nil), len(done))
	for _, o := range done {
		outages = append(outages, o.result())
	}
	return outages
}

// mayRepeatDispatcher reports whether c has no time, and so may be of any call that the dispatcher has logged.
func (f *OutageFinder) mayRepeatDispatcher(c *numberedCall) bool {
	if !c.Time.IsZero() || c.Source == Dispatcher {
		return false
	}
	_, dispatched := f.dispatched.Get(c.Webhook)
	return dispatched
}

// A numberedCall is a failed call and its place in the input, which orders calls of the same time.
type numberedCall struct {
	Event
	number int
}

func (c *numberedCall) compare(o *numberedCall) int {
	return cmp.Or(c.Time.Compare(o.Time), cmp.Compare(c.number, o.number))
}
