package incident

import (
	"cmp"
	"strings"

	"github.com/klogparse/klogparse/klog"
	"github.com/klogparse/klogparse/trace"
)

// This file keeps the few traces that findings are about, and builds their trees when the log has ended.

// A traceSource is all that it takes to build the tree of a trace.
type traceSource struct {
	// rec is the record that holds the trace. If an Assembler has built the tree, only its Stream and Pos are set.
	rec  klog.Record
	tree *trace.Trace
	// sharesBlock is set while the strings are cut from the block of input that rec was read in.
	sharesBlock bool
}

// detach makes s share no memory with the input.
func (s *traceSource) detach() {
	if s.sharesBlock {
		s.rec, s.sharesBlock = s.rec.Clone(), false
	}
}

// whole returns the trace with its tree. A record in which a Skimmer has found a trace gives an Assembler just that one.
func (s *traceSource) whole() *trace.Trace {
	if s.tree != nil {
		return s.tree
	}
	return &new(trace.Assembler).Add(s.rec)[0]
}

// size estimates the memory of s and of the head around it, once they are detached.
func (s *traceSource) size() int {
	const perHead = 640 // with the spare room of the list that it is in
	size := perHead + len(s.rec.Stream) + len(s.rec.Text)
	if t := s.tree; t != nil {
		size += len(t.Name) + treeSize(t.RawFields, t.Steps, t.Nested)
	}
	return size
}

// treeSize estimates the memory of a trace or an item in it that has the fields, the steps and the nested traces.
func treeSize(fields string, steps []trace.Step, nested []trace.Span) int {
	const perItem, perField = 128, 32
	size := perItem + len(fields) + perField*strings.Count(fields, ":")
	for i := range steps {
		size += len(steps[i].Name) + treeSize(steps[i].RawFields, nil, nil)
	}
	for i := range nested {
		size += len(nested[i].Name) + treeSize(nested[i].RawFields, nested[i].Steps, nested[i].Nested)
	}
	return size
}

// A savedTrace is a causedTrace that stays valid when the heads are gone. If it has no cause, that is the zero value.
type savedTrace struct{ trace, cause traceSource }

func (t causedTrace) save() savedTrace {
	saved := savedTrace{trace: t.trace.traceSource}
	if t.cause != nil {
		saved.cause = t.cause.traceSource
	}
	return saved
}

func (t *savedTrace) hasCause() bool { return t.cause.tree != nil || t.cause.rec.Text != "" }

// detach makes t share no memory with the input.
func (t *savedTrace) detach() {
	t.trace.detach()
	t.cause.detach()
}

func (t *savedTrace) slow() SlowTrace {
	whole := t.trace.whole()
	slow := SlowTrace{Trace: *whole, Breakdown: whole.Breakdown()}
	if t.hasCause() {
		slow.ProbableCause = t.cause.whole()
	}
	if r, isRequest := whole.Request(); isRequest {
		slow.Request, slow.Resource = new(r), joinResource(cmp.Or(r.Resource, r.URL), r.Subresource)
	}
	return slow
}

// describe completes a finding that is about t. Where it has no cause, that has no position and is left out.
func (t *savedTrace) describe(f *Finding) {
	f.Slow, f.Evidence = new(t.slow()), evidence(t.trace.rec.Pos, t.cause.rec.Pos)
}

// joinResource returns what a request was for, such as pods or pods/status.
func joinResource(resource, subresource string) string {
	if subresource == "" {
		return resource
	}
	return resource + "/" + subresource
}
