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
	// The bracket is rarer in a log than the T.
	for i := 0; ; i++ {
		n := strings.IndexByte(s[i:], '[')
		if n < 0 {
			return -1
		}
		i += n
		if start := i + 1 - len(opener); start >= 0 {
			if _, n := Marker(s[start:]); n > 0 {
				return start
			}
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
// There it must have the id of the item before it, because a field can quote a marker. With anyID, another id will do
// once that item may be over.
func Items(s string, anyID bool) iter.Seq[Item] {
	return func(yield func(Item) bool) {
		var item Item
		body := 0
		inFields := false
		for from := 0; ; {
			i := Index(s[from:])
			if i < 0 {
				break
			}
			passed := s[from : from+i]
			i += from
			id, n := Marker(s[i:])
			from = i + n
			if i > 0 && s[i-1] != '\n' {
				inFields = inFields && !mayEnd(passed)
				if !ascii.IsSpace(s[i-1]) || id != item.ID && (!anyID || inFields) {
					continue
				}
			}
			inFields = anyID && opens(s[from:])
			if item.ID != "" {
				if item.Text = s[body:max(body, i-1)]; !yield(item) {
					return
				}
			}
			item, body = Item{ID: id, Start: i}, from
		}
		if item.ID != "" {
			item.Text = s[body:]
			yield(item)
		}
	}
}

// mayEnd reports whether s holds what an item ends with.
func mayEnd(s string) bool {
	return strings.Contains(s, "\n") || strings.Contains(s, "ms (") || strings.Contains(s, "(total time: ")
}

// opens reports whether s starts with a head, step or nested trace that can have fields.
func opens(s string) bool {
	s = strings.TrimLeft(s, " ")
	return strings.HasPrefix(s, `"`) || strings.HasPrefix(s, `---"`) || strings.HasPrefix(s, `["`)
}

// A Tail is the end of a step or nested trace from Kubernetes 1.19 on: ` 52ms (11:29:19.022)]`.
type Tail struct {
	Start    int // index of the space before the duration
	End      int
	Duration time.Duration
	Clock    time.Duration // since midnight
	Closes   int           // number of nested traces that end here
}

// FindTail returns the tail of an item: the first that ends a line, or else the last.
func FindTail(s string) (tail Tail, ok bool) {
	const unit, clock = "ms (", "00:00:00.000)"
	for from := 0; ; {
		i := strings.Index(s[from:], unit)
		if i < 0 {
			return tail, ok
		}
		i += from
		from = i + len(unit)
		digits := ascii.TrailingDigits(s[:i])
		at, valid := ascii.Clock(s[from:])
		if digits == 0 || digits > 12 || !valid || !ascii.HasShape(s[from:], clock) {
			continue
		}
		d, _ := duration(s[i-digits : i+2]) // twelve digits cannot overflow
		t := Tail{Start: i - digits - 1, Duration: d, End: from + len(clock)}
		if t.Start > 0 && s[t.Start] == '-' {
			t.Start, t.Duration = t.Start-1, -d
		}
		if t.Start < 0 || !ascii.IsSpace(s[t.Start]) {
			continue
		}
		t.Clock = at + time.Duration(ascii.Number(s[from+9:from+12]))*time.Millisecond
		for t.End < len(s) && s[t.End] == ']' {
			t.End++
			t.Closes++
		}
		if rest := strings.TrimLeft(s[t.End:], " \r"); rest == "" || rest[0] == '\n' {
			return t, true
		}
		tail, ok = t, true
	}
}

// Unfinished reports whether a line, given without its marker, starts an item that goes on in the next line
// because one of its fields holds a newline.
func Unfinished(line string) bool { return opens(line) && !Finishes(line) }

// Finishes reports whether a line ends as a head, step or nested trace does.
func Finishes(line string) bool {
	const tail = "0ms (00:00:00.000)"
	line = strings.TrimRight(line, " ]")
	return strings.HasSuffix(line, "s):") || ascii.HasShape(line[max(0, len(line)-len(tail)):], tail)
}
