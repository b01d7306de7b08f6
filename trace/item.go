package trace

import (
	"strings"
	"time"

	"github.com/klogparse/klogparse/internal/ascii"
	"github.com/klogparse/klogparse/internal/quote"
	"github.com/klogparse/klogparse/internal/tracetext"
)

// These functions take apart the text of one item. The comment on builder shows its forms.

func isHead(item string) bool { return strings.HasPrefix(item, `"`) }

// canBeItem reports whether text starts as an item does, or as one that was cut short.
func canBeItem(text string) bool {
	text = strings.TrimLeft(text, " ")
	return text == "" || strings.IndexByte("\"[-\n", text[0]) >= 0
}

// splitQuotedName splits `"name" fields`.
func splitQuotedName(s string) (name, rawFields string, ok bool) {
	if !strings.HasPrefix(s, `"`) {
		return "", "", false
	}
	if name, rest, closed := ascii.CutByte(s[1:], '"'); closed && !ascii.IsOneOf('\\', name) {
		return name, strings.TrimPrefix(rest, " "), true // Names have no escapes, as a rule.
	}
	n := quote.Len(s)
	if n == 0 {
		return "", "", false
	}
	return quote.Unquote(s[:n]), strings.TrimPrefix(s[n:], " "), true
}

// splitUnquotedName splits "Listed items from cache count:5" at the first word that looks like a field, since nothing
// else marks the boundary.
func splitUnquotedName(s string) (name, rawFields string) {
	for i := range len(s) {
		if s[i] != ' ' {
			continue
		}
		rest := s[i+1:]
		// A colon with a space after it is punctuation.
		if n := keyLen(rest); n > 0 && !strings.HasPrefix(rest[n:], ": ") {
			return s[:i], rest
		}
	}
	return s, ""
}

// durationPair reads the "[722ms] [721ms] " that s starts with: the time since the start of the trace, and that since
// the step before. It returns the length of the pair, or 0.
func durationPair(s string) (elapsed, duration time.Duration, n int) {
	first, firstLen := bracketed(s)
	if firstLen == 0 {
		return 0, 0, 0
	}
	elapsed, ok := tracetext.Duration(first)
	if !ok {
		return 0, 0, 0
	}
	if strings.HasPrefix(s[firstLen:], s[:firstLen]) { // as in every END from 1.19 on, which need not be parsed twice
		return elapsed, elapsed, 2 * firstLen
	}
	second, secondLen := bracketed(s[firstLen:])
	if secondLen == 0 {
		return 0, 0, 0
	}
	duration, err := time.ParseDuration(second)
	if err != nil {
		return 0, 0, 0
	}
	return elapsed, duration, firstLen + secondLen
}

// bracketed returns the text in the short "[TEXT] " that s starts with, and the length of the whole, or 0.
func bracketed(s string) (text string, n int) {
	const maxLen = 40
	rest, opens := strings.CutPrefix(s[:min(len(s), maxLen)], "[")
	end := strings.IndexByte(rest, ']')
	if !opens || end < 0 || !strings.HasPrefix(rest[end:], "] ") {
		return "", 0
	}
	return rest[:end], end + len("[] ")
}
