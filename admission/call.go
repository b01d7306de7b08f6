package admission

import (
	"net/url"
	"strconv"
	"strings"
	"time"

	"github.com/klogparse/klogparse/internal/quote"
)

// readCause reads `[STAGE: ][Post "URL": ]CAUSE` and returns what follows.
// Names and paths can hold any word, so only the text after the URL is judged.
func (f *finding) readCause(s string) (rest string) {
	if after, ok := eat(skipSpace(s), "failed to call webhook:"); ok { // from 1.22
		s = after
	}
	if after, ok := eat(skipSpace(s), "Post "); ok {
		raw, after, whole := cutURL(after)
		if !whole {
			line := firstLine(s)
			f.Message = strings.TrimSpace(line)
			return s[len(line):]
		}
		f.Endpoint, s = parseEndpoint(raw), after
	}
	s = strings.TrimLeft(s, " \t")
	n := causeLen(firstLine(s))
	f.Message = strings.TrimSpace(s[:n])
	if f.Cause, _ = findCause(f.Message); f.Cause == "" && strings.HasPrefix(s[n:], "\n") {
		n += f.readWrappedCause(s[n:])
	}
	f.Endpoint.Dialed = dialed(f.Message)
	return s[n:]
}

// readWrappedCause joins the next lines to a cause that the first does not tell, and returns their length.
// They may be about something else, so they count only if the first line plainly stops short.
func (f *finding) readWrappedCause(s string) int {
	const maxLines = 3
	stopsShort := f.Message == "" || strings.HasSuffix(f.Message, ":") ||
		strings.HasPrefix(f.Message, "dial") && !strings.Contains(f.Message, ": ")
	text, n := f.Message, 0
	for range maxLines {
		if !strings.HasPrefix(s[n:], "\n") {
			break
		}
		line := firstLine(s[n+1:])
		if line = line[:causeLen(line)]; strings.TrimSpace(line) == "" || endsMessage(line) || startsOtherError(line) {
			break
		}
		text, n = strings.TrimSpace(text+" "+strings.TrimSpace(line)), n+1+len(line)
		if cause, at := findCause(text); cause != "" && (stopsShort || at < len(f.Message)) {
			f.Message, f.Cause = text, cause
			return n
		}
	}
	return 0
}

// causeLen returns where the cause that a line starts with gives way to other text.
func causeLen(line string) int {
	for _, end := range [...]string{"failed calling ", "conversion webhook for ", " && ", "; reinitializing"} {
		if i := strings.Index(line, end); i >= 0 && !quote.Open(line[:i]) {
			line, _ = eatBack(line[:i], "Internal error occurred: ")
			line = strings.TrimRight(line, " ,;:")
		}
	}
	return len(trimClosers(strings.TrimRight(line, " \r")))
}

// trimClosers removes the end of the list or string that an error stands in.
func trimClosers(s string) string {
	s = strings.TrimSuffix(s, "' (will not retry!)") // client-go's event recorder
	if strings.HasSuffix(s, "]") && strings.Count(s, "]") > strings.Count(s, "[") {
		s = s[:len(s)-1]
	}
	if strings.HasSuffix(s, `"`) && quote.Open(s) {
		s = s[:len(s)-1]
	}
	return s
}

// cutURL removes a URL and its colon from the start of s. Builds before Go 1.14 do not quote it.
func cutURL(s string) (raw, rest string, ok bool) {
	const maxURL = 2 << 10
	text := head(s, maxURL)
	for _, pair := range quotePairs {
		if body, quoted := strings.CutPrefix(text, pair[0]); quoted {
			if n := strings.Index(body, pair[1]+":"); n >= 0 && strings.Count(body[:n], "\n") <= 2 && !strings.Contains(body[:n], pair[1]) {
				return unlink(unwrap(body[:n])), s[len(pair[0])+n+len(pair[1])+1:], true
			}
			return "", s, false
		}
	}
	word, _ := eatWord(text)
	raw, ok = strings.CutSuffix(word, ":")
	return unlink(raw), s[len(word):], ok
}

func parseEndpoint(raw string) Endpoint {
	e := Endpoint{URL: raw}
	u, err := url.Parse(raw)
	if err != nil {
		return e
	}
	e.Path = u.Path
	if port, err := strconv.ParseUint(u.Port(), 10, 16); err == nil {
		e.Port = int(port)
	}
	if _, timeout, ok := strings.Cut("&"+u.RawQuery, "&timeout="); ok {
		timeout, _, _ = strings.Cut(timeout, "&")
		e.Timeout, _ = time.ParseDuration(timeout) // stays unknown
	}
	host, isService := strings.CutSuffix(strings.TrimSuffix(u.Hostname(), ".cluster.local"), ".svc")
	if service, namespace, ok := strings.Cut(host, "."); isService && ok && !strings.Contains(namespace, ".") {
		e.Service, e.Namespace = service, namespace
	}
	return e
}

// dialed returns the far address in "dial tcp ADDRESS: ..." or "read tcp LOCAL->ADDRESS: ...".
func dialed(cause string) string {
	op, rest, ok := strings.Cut(cause, " tcp ")
	if !ok || op != "dial" && op != "read" && op != "write" {
		return ""
	}
	address, _, ok := strings.Cut(rest, ": ")
	if !ok || strings.Contains(address, " ") {
		return ""
	}
	return address[strings.IndexByte(address, '>')+1:]
}
