package report

import (
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"
)

// maxError is the length beyond which even an error loses its middle. No reason takes that long to tell.
const maxError = 2000

// clip returns a text of the log on one line, and tries to fit it to the width.
//
// A Go error says why in its middle and at its end, so one that is too long loses only what says nothing: dumps of
// objects, queries of URLs and clauses that repeat. It may then still be wider. Any other text loses its middle.
func clip(text string, width int) string {
	text = strings.Join(strings.Fields(text), " ")
	if len(text) <= width {
		return text
	}
	// A refusal by RBAC has no colon, and names the permission in its middle: User "a" cannot list resource "pods" in ...
	isError := strings.Contains(text, ": ") || strings.Contains(text, "err=") || strings.Contains(text, `" cannot `) || isBareError(text)
	if !isError {
		return cutMiddle(text, width)
	}
	for _, shorten := range []func(string) string{withoutStack, withoutObjects, withoutQueries, withoutRepeats} {
		if len(text) > width {
			text = shorten(text)
		}
	}
	return cutMiddle(text, max(width, maxError))
}

// isBareError reports whether a text reads like one Go error that wraps no other. It begins in lower case, and quotes what
// it is about: no kind "KubeSchedulerConfiguration" is registered for version "kubescheduler.config.k8s.io/v1beta2" in ...
func isBareError(text string) bool {
	const longest = 300
	first, _ := utf8.DecodeRuneInString(text)
	return unicode.IsLower(first) && len(text) <= longest && strings.Contains(text, `" `)
}

// clipShort is for text that shares its line. Width may be the largest int, so it is divided first.
func (s Style) clipShort(text string) string { return clip(text, s.Width-s.Width/3-1) }

// withoutStack drops the stack that follows a panic, which cannot be read on one line.
func withoutStack(text string) string {
	before, stack, _ := strings.Cut(text, " goroutine ")
	if !strings.Contains(stack, " [running]: ") {
		return text
	}
	return before + " …"
}

// withoutObjects shortens each "&Event{ObjectMeta:{...},...}" to "&Event{…}".
func withoutObjects(text string) string {
	var b strings.Builder
	for {
		meta := strings.Index(text, "Meta:")
		start := strings.LastIndexByte(text[:max(meta, 0)], '{')
		if start < 0 {
			return b.String() + text
		}
		length := closingBrace(text[start:])
		if length < 0 {
			return b.String() + text[:start] + "{…" // The record was cut inside the object.
		}
		if start+length < meta {
			return b.String() + text // These braces are of something else, and may hold the reason.
		}
		b.WriteString(text[:start] + "{…}")
		text = text[start+length+1:]
	}
}

// closingBrace returns the index of the brace that closes the one at the start of text, or -1.
func closingBrace(text string) int {
	depth := 0
	for i := range len(text) {
		switch text[i] {
		case '{':
			depth++
		case '}':
			depth--
		}
		if depth == 0 {
			return i
		}
	}
	return -1
}

// withoutQueries shortens each "https://host/path?limit=500&resourceVersion=0" to "https://host/path?…".
func withoutQueries(text string) string {
	words := strings.Split(text, " ")
	for i, word := range words {
		url, query, found := strings.Cut(word, "?")
		if found && strings.Contains(url, "://") {
			words[i] = url + "?…" + query[len(strings.TrimRight(query, `\":,`)):]
		}
	}
	return strings.Join(words, " ")
}

// withoutRepeats leaves out the clauses that an error has already, as one does that wraps the same error twice or lists
// it for several addresses.
func withoutRepeats(text string) string {
	const minClause = 16 // Shorter ones, such as "connect", are needed wherever they stand.
	seen := map[string]bool{}
	clauses := strings.Split(text, ": ")
	last := len(clauses) - 1
	for i, clause := range clauses[:last] {
		if seen[clause] {
			clauses[i] = "…"
		}
		seen[clause] = len(clause) >= minClause
	}
	return strings.Join(slices.CompactFunc(clauses, func(a, b string) bool { return a == "…" && b == "…" }), ": ")
}

// cutMiddle returns about width bytes of text, from both of its ends.
func cutMiddle(text string, width int) string {
	if len(text)-len(" … ") <= width {
		return text // The mark would be no shorter than what it stands for.
	}
	end, start := width*3/5, len(text)-width*2/5
	for end > 0 && !utf8.RuneStart(text[end]) {
		end--
	}
	for start < len(text) && !utf8.RuneStart(text[start]) {
		start++
	}
	return text[:end] + " … " + text[start:]
}
