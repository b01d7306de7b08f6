package klog

import (
	"iter"
	"strconv"
	"strings"
	"time"

	"github.com/klogparse/klogparse/internal/ascii"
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

// Message returns the unquoted message of a structured or JSON record, and the Text of any other.
// A record is structured only if all of its text parses as such.
func (r Record) Message() string {
	if r.Flags&JSON != 0 {
		raw, _ := scanJSON(r.Text, nil)
		return strings.TrimSuffix(quote.Unquote(raw), "\n")
	}
	if raw, _, ok := scanStructured(r.Text, r.Flags, nil); ok {
		return quote.Unquote(raw)
	}
	return r.Text
}

// Attrs returns the keys and values of a structured or JSON record, in order. They are parsed on each use.
// The members ts, caller, msg and v of a JSON record are not among them.
func (r Record) Attrs() iter.Seq[Attr] {
	return func(yield func(Attr) bool) { eachAttr(r.Text, r.Flags, yield) }
}

func eachAttr(text string, flags Flags, yield func(Attr) bool) {
	if flags&JSON == 0 && !mayBeStructured(text) {
		return
	}
	var buf [8]Attr
	attrs := buf[:0]
	if flags&JSON != 0 {
		_, attrs = scanJSON(text, attrs)
	} else {
		_, attrs, _ = scanStructured(text, flags, attrs)
	}
	for i := range attrs {
		a := &attrs[i]
		if !yield(Attr{Key: a.Key, Value: decodeValue(a.Raw, flags), Raw: a.Raw}) {
			return
		}
	}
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

func decodeValue(raw string, flags Flags) string {
	switch {
	case strings.HasPrefix(raw, "<\n"):
		lines := strings.TrimSuffix(raw[1:], "\n >")
		return strings.TrimPrefix(strings.ReplaceAll(lines, "\n\t", "\n"), "\n")
	case strings.HasPrefix(raw, "< ") && flags&Collapsed != 0:
		return strings.TrimSpace(strings.TrimSuffix(raw[1:], " >"))
	}
	return quote.Unquote(raw)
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
	if strings.HasPrefix(a.Raw, "{") {
		o := objectScanner{text: a.Raw}
		for key, raw, more := o.next(); more; key, raw, more = o.next() {
			switch key {
			case "namespace":
				namespace = quote.Unquote(raw)
			case "name":
				name = quote.Unquote(raw)
			}
		}
	} else if !strings.ContainsAny(a.Value, " \t\n[{<") && !strings.HasPrefix(a.Value, "/") && a.Raw != "null" {
		if name = a.Value; strings.Contains(name, "/") {
			namespace, name, _ = strings.Cut(name, "/")
		}
	}
	if name == "" || strings.Contains(name, "/") {
		return "", "", false
	}
	return namespace, name, true
}
