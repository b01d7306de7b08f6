package main

import (
	"cmp"
	"io"
	"slices"
	"strings"
	"sync/atomic"
	"time"

	"github.com/klogparse/klogparse/admission"
	"github.com/klogparse/klogparse/klog"
	"github.com/klogparse/klogparse/phases"
	"github.com/klogparse/klogparse/trace"
)

// An analysis is all that was found in one log. It holds findings, never the records.
type analysis struct {
	input
	records, foreign, truncated int
	first, last                 time.Time
	flags                       klog.Flags // of any record
	verbose                     bool       // the log states -v=2 or more

	runs    []phases.Run
	traces  []trace.Trace
	stalls  []trace.Stall
	events  []admission.Event
	outages []admission.Outage
	chains  []admission.Chain
	noise   noise

	report   *report                  // unless the output is JSON
	excerpts map[klog.Position]string // for HTML
}

// analyse reads one log. After a fault, the analysis has the error and what came before it.
func analyse(in input, cfg *config, progress *atomic.Int64) *analysis {
	a := &analysis{input: in}
	if a.err != nil {
		return a
	}
	path, done, err := in.file()
	if err != nil {
		a.err = err
		return a
	}
	defer done()

	var (
		traces trace.Assembler
		hooks  admission.Decoder
		boots  phases.Tracker
		offset int64
	)
	a.err = eachRecord(path, cfg.read, func(rec *klog.Record) {
		a.traces = append(a.traces, traces.Add(*rec)...)
		a.runs = append(a.runs, boots.Add(*rec)...)
		events := hooks.Add(*rec)
		if a.events = append(a.events, events...); rec.Severity >= klog.Warning && len(events) == 0 {
			a.noise.add(rec)
		}
		if a.count(rec); rec.Pos.Offset-offset > 1<<20 {
			progress.Add(rec.Pos.Offset - offset)
			offset = rec.Pos.Offset
		}
	})
	a.traces = inInputOrder(append(a.traces, traces.Flush()...), func(t *trace.Trace) klog.Position { return t.Pos })
	a.runs = inInputOrder(append(a.runs, boots.Flush()...), func(r *phases.Run) klog.Position { return r.Pos })
	a.events = inInputOrder(append(a.events, hooks.Flush()...), func(e *admission.Event) klog.Position { return e.Pos })
	a.stalls, a.outages = trace.Stalls(a.traces, &cfg.stalls), admission.Outages(a.events, &cfg.outages)

	if !cfg.json {
		a.report = newReport(a, cfg.style, cfg.html != "")
	}
	if cfg.html != "" {
		a.excerpts = readExcerpts(path, cfg.read, a.report)
	}
	return a
}

func eachRecord(path string, opts *klog.Options, visit func(*klog.Record)) error {
	f, err := klog.Open(path, opts)
	if err != nil {
		return err
	}
	defer f.Close()
	for rec := new(klog.Record); ; {
		if *rec, err = f.Read(); err == io.EOF {
			return nil
		} else if err != nil {
			return err
		}
		visit(rec)
	}
}

func inInputOrder[T any](found []T, pos func(*T) klog.Position) []T {
	byOffset := func(a, b T) int { return cmp.Compare(pos(&a).Offset, pos(&b).Offset) }
	if !slices.IsSortedFunc(found, byOffset) {
		slices.SortStableFunc(found, byOffset)
	}
	return found
}

// count notes what the report says of the log as a whole.
func (a *analysis) count(rec *klog.Record) {
	if rec.Flags&klog.Truncated != 0 {
		a.truncated++
	}
	if rec.Severity == 0 {
		a.foreign += 1 + strings.Count(rec.Text, "\n")
		return
	}
	a.records++
	a.flags |= rec.Flags
	if a.first.IsZero() || rec.Time.Before(a.first) {
		a.first = rec.Time
	}
	if rec.Time.After(a.last) {
		a.last = rec.Time
	}
	if strings.HasSuffix(rec.File, "flags.go") {
		level, ok := strings.CutPrefix(rec.Message(), `FLAG: --v="`)
		a.verbose = a.verbose || ok && level != `0"` && level != `1"`
	} else if chain, ok := admission.ParseChain(*rec); ok && !slices.ContainsFunc(a.chains, func(c admission.Chain) bool {
		return c.Type == chain.Type && slices.Equal(c.Plugins, chain.Plugins)
	}) && len(a.chains) < 64 {
		a.chains = append(a.chains, chain)
	}
}

// readable reports whether there is anything to report, be it only that the log is empty.
func (a *analysis) readable() bool { return a.err == nil || a.records+a.foreign > 0 }

// hasFailure reports whether a boot failed, a component crashed or a request was rejected.
func (a *analysis) hasFailure() bool {
	return slices.ContainsFunc(a.runs, func(r phases.Run) bool { return r.Failure != nil }) ||
		slices.ContainsFunc(a.events, admission.Event.Rejected)
}
