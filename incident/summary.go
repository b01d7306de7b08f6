package incident

import (
	"math"
	"slices"
	"sync"

	"github.com/klogparse/klogparse/admission"
	"github.com/klogparse/klogparse/klog"
	"github.com/klogparse/klogparse/trace"
)

// Options tune what is found. A nil *Options is the zero value.
type Options struct {
	_ [0]func()

	// Stalls says which slow requests are one stall.
	Stalls trace.StallOptions
	// Outages says which failed calls are one outage.
	Outages admission.OutageOptions
	// MaxFindings is how many findings of each kind a [Summary] keeps: the gravest, and of those the slowest or most
	// frequent. It counts the rest in a finding of [KindOmitted]. Zero means 500. With a negative number it keeps all,
	// and grows with the log.
	//
	// Unless it is negative, only the largest stalls list their requests: a tenth of this number, and at least 50.
	// Each of the others has only its slowest.
	MaxFindings int
}

const (
	defaultMaxFindings = 500
	// noLimit is more than any log has, and small enough to be multiplied.
	noLimit = math.MaxInt / 64
)

func (o *Options) limit() int {
	switch {
	case o.MaxFindings < 0:
		return noLimit
	case o.MaxFindings == 0:
		return defaultMaxFindings
	}
	return min(o.MaxFindings, noLimit)
}

// A Summary is what the analysers found in one log, for [Join] to make a report of.
// Its size is bounded by [Options.MaxFindings], however long the log is.
type Summary struct {
	_ [0]func()

	// Log describes the log as a whole.
	Log LogInfo `json:"log"`
	// Runs are in input order. Join makes their findings, since how grave a failed run is depends on other logs.
	Runs []Run `json:"runs,omitempty"`
	// Findings are all the others, with the times as this log alone gives them. Their Log and Pos are not yet set.
	Findings []Finding `json:"findings,omitempty"`
	// EtcdTerms are a few of the records in which etcd states its raft term. They are for Join, which finds by them a
	// member that has lost its data between two logs. Which records are kept may change.
	EtcdTerms []klog.Record `json:"etcd_terms,omitempty"`
}

// Read reads r to its end and returns its summary. The name log is only a label for the findings.
// After a fault it returns the error, and also the summary of what came before it.
//
// It reads and runs the analysers on all cores, and gives what a [Summarizer] gives on one.
func Read(log string, r *klog.Reader, opts *Options) (*Summary, error) {
	s := NewSummarizer(log, opts)
	err := s.addAll(r)
	s.whole.info.Origin, s.whole.info.Parts = r.Origin(), r.Parts()
	return s.Finish(err), err
}

// A Summarizer makes the [Summary] of one log, record by record. It is not safe for concurrent use.
// The zero value is for a log with no name, and has the default options.
type Summarizer struct {
	whole      logCounter
	dispatcher dispatcher
	// Each collector has one analyser, and keeps what counts of its results. They share nothing until Finish.
	traces     traceCollector
	events     eventCollector
	runs       runCollector
	conditions conditionCollector
}

// NewSummarizer returns a Summarizer for the log of that name.
func NewSummarizer(log string, opts *Options) *Summarizer {
	if opts == nil {
		opts = new(Options)
	}
	limit := opts.limit()
	return &Summarizer{
		whole:      logCounter{info: LogInfo{Name: log}},
		traces:     newTraceCollector(&opts.Stalls, limit),
		events:     newEventCollector(&opts.Outages, limit),
		runs:       runCollector{limit: limit, installs: installCollector{waves: keeper{limit: limit}, services: serviceIndex{}}},
		conditions: conditionCollector{limit: limit},
	}
}

// prepare makes the zero Summarizer ready. Any other has a limit.
func (s *Summarizer) prepare() {
	if s.conditions.limit == 0 {
		*s = *NewSummarizer("", nil)
	}
}

// Add takes the next record of the log. It may hold on to the memory of rec, but the [Summary] shares none with it.
func (s *Summarizer) Add(rec klog.Record) {
	s.prepare()
	s.whole.add(&rec)
	s.dispatcher.reset()
	records, routes := []klog.Record{rec}, []route{s.dispatcher.route(&rec)}
	s.traces.add(records, routes)
	s.events.add(records, routes)
	s.conditions.add(records, routes)
	s.runs.add(records, routes)
}

// Finish ends the log and returns its summary. If reading stopped at a fault, readErr is that fault, and else nil.
// The Summarizer must not be used afterwards.
func (s *Summarizer) Finish(readErr error) *Summary {
	s.prepare()
	sum := &Summary{Log: s.whole.finish(), Runs: s.runs.finish(), EtcdTerms: s.conditions.terms.records}
	if readErr != nil {
		sum.Log.Error = readErr.Error()
	}
	sum.Log.AuditEvents, sum.Log.AuditSkipped = s.conditions.monitor.AuditLines()

	// The slow requests are described only now, which in a long log takes as long as all the rest.
	var traces []Finding
	var describing sync.WaitGroup
	describing.Go(func() { traces = s.traces.finish(sum) })
	events := s.events.finish(sum, s.runs.installs.index())
	conditions := s.conditions.finish(sum.Runs, sum.Log.End)
	describing.Wait()
	s.whole.sections.markReplaced(sum.Runs, conditions)
	s.whole.minikube.forgiveWaits(conditions)
	s.whole.minikube.dropTimesOfOtherZone(conditions, timeRange{sum.Log.Start, sum.Log.End})
	sum.Findings = slices.Concat(s.runs.dropped.findings(), events, traces, s.runs.installs.findings(), conditions)
	return sum
}
