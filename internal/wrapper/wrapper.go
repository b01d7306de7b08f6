// Package wrapper takes the line of a process out of the entry that a container runtime, journald or a supervisor has
// wrapped it in. Each wrapper is one pure function and one row of the table below.
package wrapper

import (
	"slices"
	"strings"

	"github.com/klogparse/klogparse/internal/ascii"
	"github.com/klogparse/klogparse/internal/kv"
	"github.com/klogparse/klogparse/internal/stamp"
)

// wrappers are tried in order, and the first that accepts a line has it.
var wrappers = []format{
	{object: docker, key: "log"},
	{object: journal, key: "MESSAGE"},
	{object: relayed("msg"), key: "msg"},
	{object: relayed("message"), key: "message"},
	{text: logrus, starts: []string{"time=", "level="}},
	{text: logrusTerminal, starts: []string{terminalStart}},
	{text: cri},
}

// A format is one wrapper. It has either an object function or a text function.
type format struct {
	// object reads a wrapper that is a JSON object, and key is the member that holds the line.
	object func(kv.Object) (Payload, bool)
	key    string

	// text reads any other wrapper, and starts are the texts that its lines begin with. A wrapper that begins with a
	// time needs none, since a prefix ends before a time in any case.
	text   func(line string) (Payload, bool)
	starts []string
}

// A Payload is what a wrapper holds.
type Payload struct {
	// Text is what the process wrote, without the wrapper's escapes. It may be several lines.
	Text string
	// Verbatim says that Text is the end of the wrapper's own line, which spares the caller a second search of it.
	Verbatim bool
	// End says whether the line goes on in the next payload of the same Channel.
	End End
	// Lost says that the wrapper stands for a line but does not have its text.
	Lost bool

	// Channel tells apart the writers whose lines are interleaved, such as stdout and stderr.
	Channel string
	// Name is what the wrapper calls the writer, if anything. It becomes part of the name of the records' stream.
	Name string
	// PID is the writer's process id, or 0.
	PID int
	// Stamp is when the wrapper took the line.
	Stamp stamp.Stamp

	// Doubtful says that Text may be the wrapping program's own message.
	// It counts as a payload only if its Channel has had one before.
	Doubtful bool
}

// An End is what a wrapper says about the end of its payload.
type End uint8

const (
	// Whole is a payload that ends its line.
	Whole End = iota
	// Partial is a piece of a line that is known to go on.
	Partial
	// Newline is a payload that ends its line, in a wrapper that shows this only by keeping the newline.
	Newline
	// NoNewline is any other payload of such a wrapper. It is a piece of a line, unless something has removed the
	// newline from every payload.
	NoNewline
)

// FromText unwraps a line that is not JSON.
func FromText(line string) (Payload, bool) {
	for i := range wrappers {
		w := &wrappers[i]
		if w.text == nil || w.starts != nil && !ascii.HasAnyPrefix(line, w.starts) {
			continue
		}
		if p, ok := w.text(line); ok {
			return p, true
		}
	}
	return Payload{}, false
}

// FromObject unwraps a JSON object. cut says that the line is known to lack its end.
func FromObject(obj kv.Object, cut bool) (Payload, bool) {
	for i := range wrappers {
		w := &wrappers[i]
		if w.object == nil {
			continue
		}
		held := obj.Raw(w.key)
		// A write that was torn runs on into the next line, which would be dropped with the rest of the wrapper.
		torn := !obj.Closed && !cut && !strings.HasSuffix(obj.Text, held)
		if held == "" || torn {
			continue
		}
		if p, ok := w.object(obj); ok {
			if cut || !obj.Closed {
				p.End = Whole // it is the rest of this payload that is missing
			}
			return p, true
		}
	}
	return Payload{}, false
}

// allStarts are the starts of all the wrappers, and firstBytes is true for the first byte of each.
var allStarts, firstBytes = func() (starts []string, first [256]bool) {
	starts = []string{"{"}
	for _, w := range wrappers {
		starts = append(starts, w.starts...)
	}
	for _, start := range starts {
		first[start[0]] = true
	}
	return starts, first
}()

// MayStart reports whether a line begins as some wrapper does that does not begin with a time.
func MayStart(line string) bool {
	return line != "" && firstBytes[line[0]] && ascii.HasAnyPrefix(line, allStarts)
}

// MayBeIn reports whether MayStart holds at any place in text.
func MayBeIn(text string) bool {
	return slices.ContainsFunc(allStarts, func(start string) bool { return strings.Contains(text, start) })
}
