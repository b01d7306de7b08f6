package trace

import (
	"strings"

	"github.com/klogparse/klogparse/internal/feed"
	"github.com/klogparse/klogparse/internal/quote"
	"github.com/klogparse/klogparse/internal/tracetext"
	"github.com/klogparse/klogparse/klog"
)

// parseWithoutID returns the traces of Kubernetes 1.7 and earlier in text. They have no id, so each is in one record.
//
//	Trace "Create /api/v1/services" (started 2017-04-18 09:12:45.01 -0400 EDT):
//	[20.5µs] [20.5µs] About to convert to expected version
//	"Create /api/v1/services" [610.15ms] [90µs] END
func parseWithoutID(rec *klog.Record, text string) []Trace {
	const opener = `Trace "`
	if rec.Severity != 0 && !strings.HasPrefix(text, opener) {
		return nil
	}
	var traces []Trace
	locator := feed.Locate(rec)
	for at := 0; at < len(text); {
		end := len(text)
		if i := strings.Index(text[at:], "\n"+opener); i >= 0 {
			end = at + i + 1
		}
		if name, start, n := tracetext.FindOldestHead(text[at:end]); n > 0 {
			var b builder
			b.start(rec, "0", locator.At(at), nil)
			b.trace.Name, b.trace.Start = strings.Clone(quote.Unquote(name)), start
			addStepsWithoutID(&b, text[at+n:end], name)
			traces = append(traces, b.trace)
		}
		at = end
	}
	return traces
}

// addStepsWithoutID gives b the lines after the first. It cuts text at each pair of durations, which works in a log
// that has lost its newlines too.
func addStepsWithoutID(b *builder, text, quotedName string) {
	t := &b.trace
	start := nextDurationPair(text, 0)
	for start < len(text) && !b.hasEnd && !b.full() {
		_, _, pairLen := durationPair(text[start:])
		nameStart := start + pairLen
		end := nextDurationPair(text, nameStart)
		b.count(text[start:end])
		item := strings.TrimSpace(text[start:end])
		if end < len(text) {
			item = strings.TrimSuffix(item, quotedName) // the END line of 1.6 and 1.7 starts with the name
		} else if i := strings.IndexAny(text[nameStart:], `["`); i >= 0 && !strings.HasPrefix(text[nameStart:], "END") {
			// What follows the last step is the start of a line that was cut.
			item, t.Truncated = text[start:nameStart+i], true
		}
		whole := b.addWithDurations(item)
		if !whole {
			t.Truncated = true
		}
		start = end
	}
	if b.hasEnd {
		return
	}
	if len(t.Steps) == 0 || b.full() {
		t.Truncated = true
	}
	// Only END states the total. Without it, the last step is the best that is known.
	if n := len(t.Steps); n > 0 {
		t.Total = t.Steps[n-1].End.Sub(t.Start)
	}
}

// nextDurationPair returns the index of the first "[722ms] [721ms] " at or after from, or the length of text.
func nextDurationPair(text string, from int) int {
	for i := from; i < len(text); i++ {
		if text[i] != '[' {
			continue
		}
		if _, _, n := durationPair(text[i:]); n > 0 {
			return i
		}
	}
	return len(text)
}
