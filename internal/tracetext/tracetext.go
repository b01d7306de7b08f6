// Package tracetext knows the lexical shape of k8s.io/utils/trace output: where a line of a trace starts and ends.
// Package klog needs that to keep a trace in one record, admission to find its errors, and trace to parse it.
package tracetext

import (
	"iter"
	"strings"
	"time"

	"github.com/klogparse/klogparse/internal/ascii"
)

const opener = "Trace["

// Marker reads the "Trace[123]:" that s starts with. The length, 0 if there is none, includes one space after it.
func Marker(s string) (id string, n int) {
	if !strings.HasPrefix(s, opener) {
		return "", 0
	}
	digits := ascii.Digits(s[len(opener):])
	n = len(opener) + digits
	if digits == 0 || digits > 18 || !strings.HasPrefix(s[n:], "]:") {
		return "", 0
	}
	id, n = s[len(opener):n], n+2
	if n < len(s) && s[n] == ' ' {
		n++
	}
	return id, n
}

// Index returns the index of the first marker in s, or -1.
func Index(s string) int {
	i, _, _ := findMarker(s, "")
	return i
}

// findMarker returns the index of the first marker in s or -1, and what [Marker] returns for it. It is quicker if the
// marker has the id that the caller expects.
func findMarker(s, expected string) (index int, id string, n int) {
	// The bracket is rarer in a log than the T.
	for i := 0; ; i++ {
		skipped := strings.IndexByte(s[i:], '[')
		if skipped < 0 {
			return -1, "", 0
		}
		i += skipped
		start := i + 1 - len(opener)
		if start < 0 || s[start:i+1] != opener {
			continue
		}
		if rest, ok := strings.CutPrefix(s[i+1:], expected); ok && expected != "" && strings.HasPrefix(rest, "]: ") {
			return start, expected, len(opener) + len(expected) + len("]: ")
		}
		if id, n := Marker(s[start:]); n > 0 {
			return start, id, n
		}
	}
}

// An Item is a head, step, nested trace or END: all from one marker to the next.
type Item struct {
	ID    string
	Text  string // after the marker; it may run on into lines of another logger
	Start int    // index of the marker
}

// Items yields the items of s. An item starts a line, or, since newlines may have been lost, follows a space.
// After a space it must have the id of the item before, because a field can quote a marker. With anyID, another id will
// do once the fields of that item may be over.
func Items(s string, anyID bool) iter.Seq[Item] {
	return func(yield func(Item) bool) {
		var item Item     // the latest one, which is yielded when the next is found
		textStart := 0    // where the text of item starts
		inFields := false // item has fields, and nothing has ended them yet
		for from := 0; ; {
			i, id, n := findMarker(s[from:], item.ID)
			if i < 0 {
				break
			}
			passed := s[from : from+i]
			i += from
			from = i + n
			if startsLine := i == 0 || s[i-1] == '\n'; !startsLine {
				inFields = inFields && !mayEnd(passed)
				idFits := id == item.ID || anyID && !inFields
				if !idFits || !ascii.IsSpace(s[i-1]) {
					continue // the marker is part of a field
				}
			}
			inFields = anyID && canHaveFields(s[from:])
			if item.ID != "" {
				item.Text = s[textStart:max(textStart, i-1)]
				if !yield(item) {
					return
				}
			}
			item, textStart = Item{ID: id, Start: i}, from
		}
		if item.ID != "" {
			item.Text = s[textStart:]
			yield(item)
		}
	}
}

// mayEnd reports whether s holds what an item ends with.
func mayEnd(s string) bool {
	return strings.Contains(s, "\n") || strings.Contains(s, tailMiddle) || strings.Contains(s, "(total time: ")
}

// canHaveFields reports whether s starts with a head, step or nested trace that can have fields.
func canHaveFields(s string) bool {
	s = strings.TrimLeft(s, " ")
	return strings.HasPrefix(s, `"`) || strings.HasPrefix(s, `---"`) || strings.HasPrefix(s, `["`)
}

// A Tail is the end of a step or nested trace from Kubernetes 1.19 on: ` 52ms (11:29:19.022)]`.
type Tail struct {
	Start    int // index of the space before the duration
	End      int // index after the last bracket
	Duration time.Duration
	Clock    time.Duration // since midnight
	Closes   int           // number of nested traces that end here
}

// FindTail returns the tail of an item: the first that ends a line, or else the last.
func FindTail(s string) (tail Tail, ok bool) {
	for from := 0; ; {
		// The parenthesis is the rarest byte of tailMiddle.
		skipped := strings.IndexByte(s[from:], '(')
		if skipped < 0 {
			return tail, ok
		}
		from += skipped + 1
		if !strings.HasSuffix(s[:from], tailMiddle) {
			continue
		}
		i := from - len(tailMiddle)
		t, isTail := tailAround(s, i)
		if !isTail {
			continue
		}
		if t.End == len(s) {
			return t, true
		}
		if rest := strings.TrimLeft(s[t.End:], " \r"); rest == "" || rest[0] == '\n' {
			return t, true
		}
		tail, ok = t, true
	}
}

// tailMiddle stands between the digits of a tail's duration and its clock.
const tailMiddle = "ms ("

// tailAround reads the tail whose tailMiddle is at index i of s.
func tailAround(s string, i int) (Tail, bool) {
	const clockLen = len("00:00:00.000)")
	const maxDigits = 12 // so many milliseconds cannot overflow
	digits := ascii.TrailingDigits(s[:i])
	if digits == 0 || digits > maxDigits {
		return Tail{}, false
	}
	clockStart := i + len(tailMiddle)
	clock := s[clockStart:]
	seconds, valid := ascii.Clock(clock)
	if !valid || len(clock) < clockLen {
		return Tail{}, false
	}
	millis, hasMillis := milliseconds(clock[9:])
	if clock[8] != '.' || !hasMillis || clock[12] != ')' {
		return Tail{}, false
	}
	d := time.Duration(ascii.Number(s[i-digits:i])) * time.Millisecond
	t := Tail{Start: i - digits - 1, Duration: d, End: clockStart + clockLen}
	if t.Start > 0 && s[t.Start] == '-' {
		t.Start, t.Duration = t.Start-1, -d
	}
	if t.Start < 0 || !ascii.IsSpace(s[t.Start]) {
		return Tail{}, false
	}
	t.Clock = seconds + millis
	for t.End < len(s) && s[t.End] == ']' {
		t.End++
		t.Closes++
	}
	return t, true
}

// Unfinished reports whether a line, given without its marker, starts an item that goes on in the next line
// because one of its fields holds a newline.
func Unfinished(line string) bool { return canHaveFields(line) && !Finishes(line) }

// Finishes reports whether a line ends as a head, step or nested trace does.
func Finishes(line string) bool {
	const tail = "0ms (00:00:00.000)"
	line = strings.TrimRight(line, " ]")
	return strings.HasSuffix(line, "s):") || ascii.HasShape(line[max(0, len(line)-len(tail)):], tail)
}
