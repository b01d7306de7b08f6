package trace

import (
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/klogparse/klogparse/internal/feed"
	"github.com/klogparse/klogparse/internal/lru"
	"github.com/klogparse/klogparse/internal/tracetext"
	"github.com/klogparse/klogparse/klog"
)

const (
	maxPending        = 1024     // unfinished traces
	maxWaitingRecords = 256      // records that an unfinished trace waits for its next line; see lookahead in internal/stall
	maxBytes          = 16 << 20 // of all unfinished traces
	maxDepth          = 64       // levels of nested traces
)

// linePatience is how long Advance lets an unfinished trace wait for its next line.
const linePatience = 5 * time.Second

// An Assembler finds the traces in a sequence of records. It joins lines by stream and id, so they may lack a klog
// header, be interleaved, or have another logger's lines between them. The zero value is ready to use.
//
// A trace with no END line is handed out once 256 records have passed without a line of it, or when more than 1024
// traces or 16 MiB are pending. Nesting deeper than 64 levels is left out, and the trace marked as truncated.
type Assembler struct {
	// pending holds the unfinished traces, the one that has waited longest first.
	pending      lru.Map[traceKey, *builder]
	pendingBytes int
	// records counts the calls of Add.
	records int
}

type traceKey struct{ stream, id string }

// Add takes the next record and returns the traces that it completes, usually none.
// They share no memory with rec.
func (a *Assembler) Add(rec klog.Record) []Trace {
	a.records++
	var done []Trace
	if text := textWithItems(&rec); text != "" {
		done = a.addText(&rec, text)
	} else if rec.Flags&(klog.Collapsed|klog.JSON) == klog.Collapsed && a.pending.Len() > 0 {
		// With the newlines lost, the next line of a trace can hang on the end of any record.
		done = a.addText(&rec, rec.Text)
	}
	for a.pending.Len() > 0 {
		_, oldest := a.pending.Oldest()
		if a.records-oldest.lastRecord <= maxWaitingRecords {
			break
		}
		done = a.finishOldest(done)
	}
	return done
}

// textWithItems returns the text of a record that may start a trace or go on with one, and else "".
func textWithItems(rec *klog.Record) string {
	switch {
	case rec.Flags&klog.JSON != 0:
		if strings.Contains(rec.Text, `"Trace`) {
			return rec.Message()
		}
	case rec.Severity == 0, strings.HasPrefix(rec.Text, "Trace"):
		return rec.Text
	case strings.HasPrefix(rec.Text, `"Trace[`):
		return rec.Message() // The program routes klog through a structured logger, which quotes the message.
	}
	return ""
}

// mayHoldSeveral reports whether a trace can start in the middle of one of the lines of rec.
func mayHoldSeveral(rec *klog.Record) bool { return rec.Severity == 0 || rec.Flags&klog.Collapsed != 0 }

// Pending returns how many unfinished traces a holds. While it holds none, it does just what a new Assembler does, so
// the next record may be given to another, or to a [Skimmer].
func (a *Assembler) Pending() int { return a.pending.Len() }

// Advance says that the log has been read up to logTime. It returns the traces with no END line
// whose latest line is more than 5 s older. A line that has no time is dated by the first call after it.
//
// logTime is by the log's clock: it is the time of the latest record, plus the time since that record came.
func (a *Assembler) Advance(logTime time.Time) []Trace {
	var overdue []traceKey
	for key, b := range a.pending.All() {
		if b.lastTime.IsZero() {
			b.lastTime = logTime
		}
		if logTime.Sub(b.lastTime) > linePatience {
			overdue = append(overdue, key)
		}
	}
	var done []Trace
	for _, key := range overdue {
		var b builder
		a.resume(&b, key)
		done = append(done, *b.finish())
	}
	return done
}

// Flush returns the pending traces. The Assembler stays usable.
func (a *Assembler) Flush() []Trace {
	var done []Trace
	for a.pending.Len() > 0 {
		done = a.finishOldest(done)
	}
	return done
}

// addText takes the items in text, which is that of rec, and returns the traces that are complete.
func (a *Assembler) addText(rec *klog.Record, text string) []Trace {
	done := parseWithoutID(rec, text)
	locator := feed.Locate(rec)
	// Most traces start and end in one record, so the trace of the latest item stays here and not among the pending
	// ones. There is none while id is empty.
	var b builder
	id := ""
	for item := range tracetext.Items(text, mayHoldSeveral(rec)) {
		if item.ID != id {
			done = a.suspend(done, &b, id)
			id = item.ID
			resumed := a.resume(&b, traceKey{rec.Stream, id})
			if !resumed {
				if !canBeItem(item.Text) {
					id = ""
					continue
				}
				b.start(rec, id, locator.At(item.Start), nil)
			}
		}
		if b.items > 0 && isHead(item.Text) { // ids are not unique, so this is another trace
			done = append(done, *b.finish())
			b.start(rec, id, locator.At(item.Start), nil)
		}
		b.add(item.Text, rec)
		if b.hasEnd || b.full() {
			done = append(done, *b.finish())
			id = ""
		}
	}
	if id != "" && rec.Flags&klog.Truncated != 0 {
		b.trace.Truncated = true
	}
	return a.suspend(done, &b, id)
}

// suspend puts the unfinished trace in b among the pending ones, unless id is empty. To make room, it finishes older
// ones and appends them to done.
func (a *Assembler) suspend(done []Trace, b *builder, id string) []Trace {
	if id == "" {
		return done
	}
	kept := *b
	kept.lastRecord = a.records
	a.pending.Put(traceKey{b.trace.Stream, strings.Clone(id)}, &kept)
	a.pendingBytes += b.bytes
	for a.pending.Len() > maxPending || a.pendingBytes > maxBytes {
		done = a.finishOldest(done)
	}
	return done
}

// resume moves a pending trace to b, and reports whether there was one.
func (a *Assembler) resume(b *builder, key traceKey) bool {
	kept, ok := a.pending.Get(key)
	if ok {
		*b = *kept
		a.pending.Delete(key)
		a.pendingBytes -= b.bytes
	}
	return ok
}

// finishOldest appends the pending trace that has waited longest to done.
func (a *Assembler) finishOldest(done []Trace) []Trace {
	var b builder
	key, _ := a.pending.Oldest()
	a.resume(&b, key)
	return append(done, *b.finish())
}

// ReadAll returns the traces of a log, in input order. If reading fails, it returns those before the fault too.
func ReadAll(r *klog.Reader) ([]Trace, error) {
	return feed.All(r, new(Assembler), func(t *Trace) klog.Position { return t.Pos })
}

// Parse reads one trace, with or without its klog header or a prefix on its lines.
// A damaged trace is no error, but is marked as truncated. If text holds several, Parse returns the first and an error.
func Parse(text string) (Trace, error) {
	traces, err := ReadAll(klog.NewReader(strings.NewReader(text), nil))
	switch {
	case err != nil:
		return Trace{}, fmt.Errorf("trace: %w", err)
	case len(traces) == 0:
		return Trace{}, errors.New("trace: the text holds no trace")
	case len(traces) > 1:
		return traces[0], fmt.Errorf("trace: the text holds %d traces; the second starts at %v", len(traces), traces[1].Pos)
	}
	return traces[0], nil
}
