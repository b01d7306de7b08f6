package klog

import (
	"iter"
	"strconv"
	"strings"
	"time"

	"github.com/klogparse/klogparse/internal/ascii"
	"github.com/klogparse/klogparse/internal/kv"
	"github.com/klogparse/klogparse/internal/logger"
	"github.com/klogparse/klogparse/internal/quote"
)

// An Attr is one key and value of a structured or JSON record.
type Attr struct {
	_ [0]func()

	// Key may be repeated within a record.
	Key string `json:"key"`
	// Value is a string without its quotes and escapes, the lines of a key=< block without their indent,
	// or any other value as it was printed.
	Value string `json:"value"`
	// Raw is the value as it was printed.
	Raw string `json:"raw"`
}

// Message returns the unquoted message of a structured or JSON record or of another logger's entry, and else the Text.
// A record is structured only if all of its text parses as such.
func (r Record) Message() string {
	if r.isEntry() {
		if entry, _, ok := readEntry(r.Logger, r.Text, nil); ok {
			return entry.Message()
		}
		return r.Text
	}
	if r.Flags&JSON != 0 {
		raw, _ := logger.KubernetesMessage(r.Text, nil)
		return strings.TrimSuffix(quote.Unquote(raw), "\n")
	}
	if raw, _, ok := kv.Structured(r.Text, damageOf(r.Text, r.Flags), nil); ok {
		return quote.Unquote(raw)
	}
	return r.Text
}

// Attrs returns the keys and values of a structured or JSON record or of another logger's entry, in order.
// They are parsed on each use.
//
// The members ts, caller, msg and v of a JSON record are not among them, nor are the time, level, caller and message of
// an entry. The name of an entry's logger or package has the key "logger", and a stack trace below it "stacktrace".
// A line of systemd has those of "unit", "code", "status", "result" and "restarts" that it states.
func (r Record) Attrs() iter.Seq[Attr] {
	text, flags, entryOf := r.Text, r.Flags, r.Logger
	if !r.isEntry() {
		entryOf = ""
	}
	return func(yield func(Attr) bool) { eachAttr(text, flags, entryOf, yield) }
}

func eachAttr(text string, flags Flags, entryOf Logger, yield func(Attr) bool) {
	if flags&JSON == 0 && entryOf == "" && !kv.MayBeStructured(text) {
		return
	}
	var buf [8]kv.Pair
	pairs, damage := buf[:0], damageOf(text, flags)
	switch {
	case entryOf != "":
		pairs = entryPairs(entryOf, text)
	case flags&JSON != 0:
		_, pairs = logger.KubernetesMessage(text, pairs)
	default:
		_, pairs, _ = kv.Structured(text, damage, pairs)
	}
	for _, pair := range pairs {
		if !yield(Attr{Key: pair.Key, Value: kv.Value(pair.Raw, damage), Raw: pair.Raw}) {
			return
		}
	}
}

func damageOf(text string, f Flags) kv.Damage {
	return kv.Damage{Cut: f&Truncated != 0 || isCutByPager(text), Collapsed: f&Collapsed != 0}
}

// isCutByPager reports whether a structured record ends inside a value, with the mark that journalctl's pager puts at the
// edge of the screen. Many logs in bug reports are copied from there.
//
//	"command failed" err="failed to run Kubelet: running with swap on is not supported, please disable swap >
func isCutByPager(text string) bool {
	if !strings.HasSuffix(text, ">") || !strings.HasPrefix(text, `"`) {
		return false
	}
	return strings.Contains(text, `="`) && !strings.Contains(text, "\n") && quote.Open(text)
}

// Attr returns the last attribute that has the key.
func (r Record) Attr(key string) (Attr, bool) {
	var last Attr
	found := false
	for a := range r.Attrs() {
		if a.Key == key {
			last, found = a, true
		}
	}
	return last, found
}

// Duration returns the value as a duration, if it is one with a unit, such as "1.5s".
func (a Attr) Duration() (time.Duration, bool) {
	d, err := time.ParseDuration(a.Value)
	return d, err == nil && !ascii.IsDigit(a.Value[len(a.Value)-1])
}

// Int returns the value as a decimal integer, if it is one, quoted or not.
func (a Attr) Int() (int64, bool) {
	n, err := strconv.ParseInt(a.Value, 10, 64)
	if err != nil {
		return 0, false
	}
	return n, true
}

// Object returns the value as a reference to a Kubernetes object, if it can be one: "namespace/name" or "name" in
// text, an object with those keys in JSON. A log does not tell a reference from a string of the same shape.
func (a Attr) Object() (namespace, name string, ok bool) {
	switch {
	case strings.HasPrefix(a.Raw, "{"):
		obj := kv.ParseObject(a.Raw, nil)
		namespace, name = obj.Value("namespace"), obj.Value("name")
	case a.Raw == "null", strings.HasPrefix(a.Value, "/"), !isOneWord(a.Value):
		// It is nothing, a path, a sentence or a composite value.
	case strings.Contains(a.Value, "/"):
		namespace, name, _ = strings.Cut(a.Value, "/")
	default:
		name = a.Value
	}
	if name == "" || strings.Contains(name, "/") {
		return "", "", false
	}
	return namespace, name, true
}

// isOneWord reports whether a value has no white space and opens no bracket.
func isOneWord(value string) bool {
	for i := range len(value) {
		switch value[i] {
		case ' ', '\t', '\n', '[', '{', '<':
			return false
		}
	}
	return true
}
