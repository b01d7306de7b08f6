package admission

import (
	"strings"

	"github.com/klogparse/klogparse/internal/quote"
)

// yamlScalar decodes a value that YAML has folded over lines.
func yamlScalar(lines []string) string {
	if strings.HasPrefix(lines[0], "|") {
		return strings.Join(lines[1:], "\n")
	}
	var b strings.Builder
	gap := ""
	for _, line := range lines {
		if line = strings.TrimSpace(line); line == "" {
			gap = strings.TrimPrefix(gap, " ") + "\n"
			continue
		}
		b.WriteString(gap)
		b.WriteString(line)
		gap = " "
	}
	text := strings.TrimSpace(b.String())
	if body, ok := strings.CutPrefix(text, "'"); ok {
		return strings.ReplaceAll(strings.TrimSuffix(body, "'"), "''", "'")
	}
	return quote.Unquote(text)
}

// yamlAround returns the bounds of the content of the single-quoted message, as kubectl get -o yaml prints a condition
// or an Event, that index i is in.
func (s *scanner) yamlAround(i int) (start, end int, ok bool) {
	const key = " message: '"
	from := max(s.floor, i-maxName)
	if s.depth == maxQuoting || !strings.Contains(s.text[from:i], key) {
		return 0, 0, false
	}
	start = from + strings.LastIndex(s.text[from:i], key) + len(key)
	for end = start; end < min(len(s.text), start+maxLine); end++ {
		if strings.HasPrefix(s.text[end:], "''") {
			end++
		} else if s.text[end] == '\'' {
			if ok = end > i && strings.TrimSpace(firstLine(s.text[end+1:])) == ""; ok {
				s.unquoted = end + 1
			}
			return start, end, ok
		}
	}
	return 0, 0, false
}
