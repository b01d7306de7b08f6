package admission

import (
	"slices"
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
	// repeatable is how many of the latest findings are from one quoted string. Status JSON gives the same text again,
	// once among its causes, and so do loggers that add a verbose form.
	repeatable int
	inCauses   bool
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
		if start, end, ok := s.yamlAround(i); ok {
			s.addQuoted(start, end, yamlScalar(strings.Split(text[start-1:end+1], "\n")))
			from = end
		} else if start, end, ok := s.stringAround(i, from); ok {
			s.addQuoted(start, end, quote.Unescape(text[start:end]))
			from = end
		} else if f, rest, ok := s.match(word, text[s.floor:i], text[from:]); ok {
			f.index, f.Reason = i, firstOf(f.Reason, kubectlReason(text[s.floor:i]))
			s.add([]finding{f}, text[s.floor:i])
			s.repeatable = 0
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
	raw := strings.HasPrefix(after, `"`) && text[len(text)-len(after)-1] == ' ' || len(before) < i && strings.HasSuffix(before, `"`)
	if s.depth == maxQuoting || raw && !escaped {
		s.unquoted = max(s.unquoted, i)
		return 0, 0, false
	}
	for s.unquoted < i {
		open := quote.Index(text[s.unquoted:i])
		if open < 0 {
			break
		}
		if start = s.unquoted + open + 1; start > 1 && (ascii.IsLetter(text[start-2]) || ascii.IsDigit(text[start-2])) {
			s.unquoted = start // a quote at the end of a word opens nothing
			continue
		}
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

// addQuoted adds the findings inside the string text[start:end], whose decoded content is given.
func (s *scanner) addQuoted(start, end int, content string) {
	before := s.text[min(s.floor, start):start]
	var status finding
	if isMessageKey(before) && end < len(s.text) {
		status.readStatus(s.text[end+1:])
	}
	// A Status is one error, so nothing in its message starts another.
	found := scan(content, s.depth+1, status.Code != 0)
	if len(found) == 0 {
		return
	}
	if len(found) == 1 && status.Code != 0 {
		found[0].Code, found[0].Reason = status.Code, status.Reason
	}
	for i := range found {
		f := &found[i]
		if f.index = start; f.form == bare || f.form == extra {
			f.form = wrapped
		}
	}
	s.add(found, before)
	s.floor = end
}

func isMessageKey(before string) bool {
	before = strings.TrimRight(before, `" `)
	return strings.HasSuffix(before, `"message":`) || strings.HasSuffix(before, "Message:")
}

// add appends the findings of one string, unless they repeat those of the one before. between is the text between the two.
func (s *scanner) add(found []finding, between string) {
	if len(found) == 0 {
		return
	}
	last, inCauses := s.found[len(s.found)-s.repeatable:], strings.Contains(between, "causes")
	repeats := inCauses != s.inCauses || !strings.Contains(between, "\n")
	if s.inCauses = inCauses; repeats && slices.EqualFunc(last, found, finding.sameAs) {
		for i := range last {
			last[i].absorb(&found[i])
		}
		s.repeatable = 0
		return
	}
	s.found, s.repeatable = append(s.found, found...), len(found)
}

func (f finding) sameAs(o finding) bool {
	return f.Kind == o.Kind && f.Webhook == o.Webhook && f.Plugin == o.Plugin && f.Message == o.Message &&
		(f.Object.Name == o.Object.Name || f.Object.Name == "" || o.Object.Name == "")
}

// absorb takes from a repeat what f lacks.
func (f *finding) absorb(o *finding) {
	f.Code, f.Reason = max(f.Code, o.Code), firstOf(f.Reason, o.Reason)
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
	// The causes are two levels down. Anything deeper, or a second message, is past the Status.
	for depth := 0; text != "" && depth >= 0 && depth <= 2 && (depth > 0 || !strings.EqualFold(key, "message")); {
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
			depth, key = depth-1, ""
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
