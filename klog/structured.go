package klog

import (
	"strings"

	"github.com/klogparse/klogparse/internal/ascii"
	"github.com/klogparse/klogparse/internal/quote"
)

// The text of a structured record, as k8s.io/klog/v2/internal/serialize and the older klogr adapter write it:
//
//	"message" key="string" n=1 json={"a":1} old={A:a b} block=<
//		line
//	 > next=true
//	logger/name "msg"="message" "key"="string"

const (
	maxKey      = 128
	maxKeyWords = 4
)

// mayBeStructured is a quick test that most printf-style records fail.
func mayBeStructured(text string) bool {
	if text != "" && text[0] == '"' {
		return true
	}
	i := strings.IndexByte(text, ' ')
	return i >= 0 && i+1 < len(text) && text[i+1] == '"'
}

// scanStructured returns the raw message of a structured record, and appends its attributes, with no Value yet,
// to attrs unless that is nil. If text is not structured, it returns no attributes.
func scanStructured(text string, flags Flags, attrs []Attr) (message string, _ []Attr, ok bool) {
	if !mayBeStructured(text) {
		return "", nil, false
	}
	pairs := pairScanner{lenient: flags&Truncated != 0, collapsed: flags&Collapsed != 0}
	n, count := quote.Len(text), 0
	switch {
	case n > 0 && !strings.HasPrefix(text[n:], "="):
		message, pairs.text = text[:n], text[n:]
	case n > 0:
		pairs.text = " " + text
	case text[0] == '"':
		return text, attrs, pairs.lenient
	default:
		i := strings.IndexByte(text, ' ')
		if pairs.text = text[i:]; i > 0 && attrs != nil {
			attrs = append(attrs, Attr{Key: "logger", Raw: strings.TrimSuffix(text[:i], ":")})
		}
	}
	for a := (Attr{}); pairs.next(&a); count++ {
		if message == "" && a.Key == "msg" {
			message = a.Raw
		} else if attrs != nil {
			attrs = append(attrs, Attr{Key: a.Key, Raw: a.Raw})
		}
	}
	// What follows a cut or collapsed record's pairs is half a pair, or another logger's line.
	rest := strings.TrimLeft(pairs.text, " \r")
	whole := rest == "" || strings.HasPrefix(rest, "\ngoroutine ") || pairs.lenient ||
		pairs.collapsed && (count > 0 || startsForeign(rest))
	if message == "" || !whole {
		return "", nil, false
	}
	return message, attrs, true
}

// isWholeStructured reports whether text is a structured record that cannot go on in the next line.
// Up to klog v2.30 an unquoted value could, and then leaves a bracket open.
func isWholeStructured(text string, flags Flags) bool {
	var buf [8]Attr
	_, attrs, ok := scanStructured(text, flags&^Truncated, buf[:0])
	if !ok || len(attrs) == 0 {
		return ok
	}
	last := attrs[len(attrs)-1].Raw
	return strings.HasPrefix(last, `"`) ||
		strings.Count(last, "{")+strings.Count(last, "[") <= strings.Count(last, "}")+strings.Count(last, "]")
}

// A pairScanner reads ` key=value` pairs.
type pairScanner struct {
	text      string
	lenient   bool // the last value may be cut
	collapsed bool
	failures  int // of the search for a closing bracket, each of which reads all the text
}

// next sets the Key and Raw of a to the next pair, and reports whether there was one.
func (p *pairScanner) next(a *Attr) bool {
	key, n := scanKey(p.text, true)
	if n == 0 {
		return false
	}
	value := p.text[n:]
	switch {
	case strings.HasPrefix(value, `"`):
		if n = quote.Len(value); n == 0 {
			if !p.lenient {
				return false
			}
			n = len(value)
		}
	case strings.HasPrefix(value, "<\n"):
		n = blockLen(value, "\n >")
	case strings.HasPrefix(value, "< ") && p.collapsed:
		n = blockLen(value, " >")
	default:
		n = p.bareLen(value)
	}
	a.Key, a.Raw, p.text = key, value[:n], value[n:]
	return true
}

var inKey = func() (table [256]bool) {
	for c := '!'; c < 256; c++ {
		table[c] = !strings.ContainsRune(`="{}[](),:'<>`+"`", c)
	}
	return table
}()

// scanKey reads the ` key=` that s starts with, and returns its length, or 0.
// klog does not check its keys. With odd set, one may be empty or hold spaces and brackets, if a value follows that a
// sentence with an equals sign in it would not have.
func scanKey(s string, odd bool) (key string, n int) {
	if s == "" || s[0] != ' ' {
		return "", 0
	}
	start := 1
	if strings.HasPrefix(s, `  "`) {
		start = 2
	}
	s = s[:min(len(s), maxKey)]
	i := start
	for i < len(s) && inKey[s[i]] {
		i++
	}
	if i > start && i < len(s) && s[i] == '=' {
		return s[start:i], i + 1
	}
	if n := quote.Len(s[start:]); n > 0 && strings.HasPrefix(s[start+n:], "=") {
		return quote.Unquote(s[start : start+n]), start + n + 1
	}
	if !odd {
		return "", 0
	}
	if strings.HasPrefix(s, " %!") { // a key that was no string: %!s(int=5)
		if i := strings.Index(s, ")="); i > 0 {
			return s[1 : i+1], i + 2
		}
	}
	key, value, ok := strings.Cut(s[1:], "=")
	if !ok || strings.ContainsAny(key, "\",\n") || strings.Contains(key, ": ") || strings.Count(key, " ") >= maxKeyWords ||
		value == "" || strings.IndexByte(`"{[<`, value[0]) < 0 && scalarLen(value) == 0 {
		return "", 0
	}
	return key, len(key) + 2
}

// scalarLen returns the length of the number, boolean or null that s starts with, or 0.
func scalarLen(s string) int {
	word, _, _ := strings.Cut(s[:min(len(s), 32)], " ")
	if word == "true" || word == "false" || word == "null" || isNumber(word) {
		return len(word)
	}
	return 0
}

// isNumber reports whether s is a number as fmt and encoding/json print one.
func isNumber(s string) bool {
	s = strings.TrimPrefix(s, "-")
	n := ascii.Digits(s)
	if n == 0 {
		return false
	}
	s = strings.TrimLeft(s[n:], ".0123456789")
	return s == "" || (ascii.HasShape(s, "e+0") || ascii.HasShape(s, "e-0")) && ascii.Digits(s[2:]) == len(s)-2
}

// blockLen returns the length of a key=< block, up to the closing mark or the end.
func blockLen(s, mark string) int {
	for i := 1; ; {
		n := strings.Index(s[i:], mark)
		if n < 0 {
			return len(s)
		}
		i += n + len(mark)
		if _, n := scanKey(s[i:], mark[0] == '\n'); n > 0 || i == len(s) || s[i] == '\n' {
			return i
		}
	}
}

// bareLen returns the length of an unquoted value. It ends before the first key outside brackets;
// if its brackets do not balance, before the first key.
func (p *pairScanner) bareLen(s string) int {
	const patience = 16
	for _, quotes := range [...]bool{true, false} {
		if p.failures < patience {
			if n, ok := balancedLen(s, quotes); ok {
				return n
			}
			p.failures++
		}
	}
	for i := range len(s) {
		if _, n := scanKey(s[i:], false); n > 0 {
			return i
		}
	}
	return len(s)
}

// balancedLen finds the end of a value whose brackets balance. With quotes set, those inside strings do not count.
func balancedLen(s string, quotes bool) (int, bool) {
	depth := 0
	for i := 0; i < len(s); i++ {
		switch s[i] {
		case '{', '[', '(':
			depth++
		case '}', ']', ')':
			depth = max(0, depth-1)
		case '"':
			if quotes && depth > 0 {
				n := quote.Len(s[i:])
				if n == 0 {
					return 0, false
				}
				i += n - 1
			}
		case ' ':
			if depth == 0 {
				// After a value that is surely over, even an odd key is one.
				over := i > 0 && (s[i-1] == '}' || s[i-1] == ']' || scalarLen(s) == i)
				if _, n := scanKey(s[i:], over); n > 0 {
					return i, true
				}
			}
		case '\n':
			if depth == 0 && strings.HasPrefix(s[i:], "\ngoroutine ") {
				return i, true
			}
		}
	}
	return len(strings.TrimRight(s, " ")), depth == 0
}
