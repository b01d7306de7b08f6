package admission

import (
	"strconv"
	"strings"

	"github.com/klogparse/klogparse/internal/ascii"
	"github.com/klogparse/klogparse/internal/quote"
)

const maxQuoting = 8

// A finding is an Event that still points into its text.
type finding struct {
	Event
	form  form
	index int
	// repeatable marks one from a quoted string. Status JSON and %#v dumps give the same text again.
	repeatable bool
}

// form is the template of a finding, where the API server's logging of it matters.
type form uint8

const (
	wrapped      form = iota // an error in somebody else's words
	bare                     // a call's error that starts the text, as in the E record of a fail-open call
	extra                    // a denial or internal error that starts the text, as when several webhooks refuse a request
	failedOpen               // Failed calling webhook, failing open NAME: ...
	failedClosed             // Failed calling webhook, failing closed NAME: ...
	rejected                 // rejected by webhook "NAME": ...
	abandoned                // Context canceled when calling webhook NAME
	abandonedOld             // the same in 1.28.0 and 1.28.1, where no E record follows
	final                    // any other record of the dispatcher
)

// A scanner finds the errors in a text. The leftmost template is the outer one, and what it quotes is its message.
type scanner struct {
	text     string
	depth    int  // of quoting
	single   bool // text is known to be one error, so a message runs to its end
	keywords keywordFinder
	floor    int // the end of the latest finding
	unquoted int // an index that is outside any string
	found    []finding
}

func scan(text string, depth int, single bool) []finding {
	if strings.Contains(text, "│") {
		text = strings.ReplaceAll(text, "│", "   ") // Terraform's box; as many bytes, so that indexes hold
	}
	s := scanner{text: text, depth: depth, single: single, keywords: keywordFinder{text: text}}
	for from := 0; ; {
		word, i := s.keywords.next(from)
		if i == len(text) {
			return s.found
		}
		from = i + len(keywords[word])
		if start, end, ok := s.stringAround(i, from); ok {
			s.addQuoted(start, end)
			from = end
		} else if f, rest, ok := s.match(word, text[s.floor:i], text[from:]); ok {
			f.index, f.Reason = i, firstOf(f.Reason, kubectlReason(text[s.floor:i]))
			s.add(f, text[s.floor:i])
			from = len(text) - len(rest)
			s.floor, s.unquoted = from, from
		}
	}
}

func firstOf(a, b string) string {
	if a != "" {
		return a
	}
	return b
}

func (s *scanner) match(word int, before, after string) (f finding, rest string, ok bool) {
	switch word {
	case wordWebhook:
		return s.matchWebhook(before, after)
	case wordForbidden:
		return matchForbidden(before, after)
	case wordPolicy:
		return s.matchPolicy(before, after)
	case wordViolate:
		return matchPodSecurityWarning(before, after)
	case wordQuota:
		return matchQuotaTimeout(before, after)
	default:
		return matchConditionError(before, after)
	}
}

// stringAround returns the bounds of the content of the quoted string that the keyword text[i:j] is in.
func (s *scanner) stringAround(i, j int) (start, end int, ok bool) {
	text := s.text
	// The template's own quotes tell best: other text may have unbalanced ones.
	after, before := strings.TrimPrefix(text[j:], " "), strings.TrimSuffix(text[:i], " is ")
	escaped := strings.HasPrefix(after, `\"`) || strings.HasPrefix(after, `\\`) || len(before) < i && strings.HasSuffix(before, `\"`)
	raw := len(after) < len(text)-j && strings.HasPrefix(after, `"`) || len(before) < i && strings.HasSuffix(before, `"`)
	if s.depth == maxQuoting || raw && !escaped {
		return 0, 0, false
	}
	for s.unquoted < i {
		open := quote.Index(text[s.unquoted:i])
		if open < 0 {
			break
		}
		start = s.unquoted + open + 1
		end = stringEnd(text, start)
		if s.unquoted = min(end+1, len(text)); end > i {
			return start, end, escaped || end < len(text) && text[end] == '"'
		}
	}
	if !escaped || s.unquoted > i {
		s.unquoted = max(s.unquoted, i)
		return 0, 0, false
	}
	// The opening quote is lost, or is a single one.
	start = max(s.floor, s.unquoted)
	start += strings.LastIndexByte(text[start:i], '\n') + 1
	end = stringEnd(text, i)
	s.unquoted = min(end+1, len(text))
	return start, end, true
}

// stringEnd returns the index of the quote that ends a string, or else of the end of its line.
func stringEnd(text string, start int) int {
	for i := start; i < len(text); i++ {
		switch text[i] {
		case '"', '\n':
			return i
		case '\\':
			i++
		}
	}
	return len(text)
}

// addQuoted adds the findings inside the string text[start:end].
func (s *scanner) addQuoted(start, end int) {
	found := scan(quote.Unescape(s.text[start:end]), s.depth+1, false)
	before := s.text[min(s.floor, start):start]
	isStatus := len(found) == 1 && isMessageKey(before)
	for _, f := range found {
		f.index, f.repeatable = start, true
		if f.form == bare || f.form == extra {
			f.form = wrapped
		}
		if isStatus && end < len(s.text) {
			f.readStatus(s.text[end+1:])
		}
		s.add(f, before)
	}
	if len(found) > 0 {
		s.floor = end
	}
}

func isMessageKey(before string) bool {
	before = strings.TrimRight(before, `" `)
	return strings.HasSuffix(before, `"message":`) || strings.HasSuffix(before, "Message:")
}

// add appends f, unless it repeats the finding before it. between is the text between the two.
func (s *scanner) add(f finding, between string) {
	if n := len(s.found); n > 0 {
		last := &s.found[n-1]
		isStatus := last.Code != 0 || f.Code != 0 || strings.Contains(between, "causes")
		if last.repeatable && last.sameAs(&f) && (!strings.Contains(between, "\n") || isStatus && last.Code != f.Code) {
			last.absorb(&f)
			return
		}
	}
	s.found = append(s.found, f)
}

func (f *finding) sameAs(o *finding) bool {
	return f.Kind == o.Kind && f.Webhook == o.Webhook && f.Plugin == o.Plugin && f.Message == o.Message &&
		(f.Object.Name == o.Object.Name || f.Object.Name == "" || o.Object.Name == "")
}

// absorb takes from a repeat what f lacks.
func (f *finding) absorb(o *finding) {
	f.repeatable, f.Code, f.Reason = false, max(f.Code, o.Code), firstOf(f.Reason, o.Reason)
	if f.Object.Resource == "" && o.Object.Resource != "" {
		f.Object = o.Object
	}
	if f.FailurePolicy == "" {
		f.FailurePolicy = o.FailurePolicy
	}
}

// readStatus takes the reason and code from what follows the message of a Status, in JSON or as a %#v dump.
func (f *finding) readStatus(text string) {
	text = head(text, 4*maxLine)
	reason, key := "", ""
	for depth := 0; text != "" && depth >= 0; {
		n := 1
		switch c := text[0]; {
		case c == '"':
			if n = quote.Len(text); n == 0 {
				return
			}
			if depth == 0 && strings.EqualFold(key, "reason") {
				reason = quote.Unquote(text[:n])
			}
			key = text[1 : n-1]
		case ascii.IsLetter(c):
			for n < len(text) && ascii.IsLetter(text[n]) {
				n++
			}
			key = text[:n]
		case ascii.IsDigit(c):
			if n = ascii.Digits(text); n == 3 && depth == 0 && strings.EqualFold(key, "code") {
				f.Code, _ = strconv.Atoi(text[:n]) // three digits
			}
		case c == '{':
			depth++
		case c == '}':
			depth--
		}
		text = text[n:]
	}
	if f.Code != 0 { // an Event has a reason too, but no code
		f.Reason = reason
	}
}

// kubectlReason returns the reason in "Error from server (Forbidden): ", if that starts the last line of before.
func kubectlReason(before string) string {
	_, rest, ok := strings.Cut(before[strings.LastIndexByte(before, '\n')+1:], "Error from server (")
	if reason, _, closed := strings.Cut(head(rest, 40), "):"); ok && closed {
		return reason
	}
	return ""
}
