package phases

import (
	"strings"

	"github.com/klogparse/klogparse/klog"
)

// Most records match no marker, and their first bytes show it.
const keyLen = 6

var markerIndex [512][]*marker

func init() {
	bit := uint64(1)
	for i := range markers {
		m := &markers[i]
		if m.role&once != 0 {
			m.bit, bit = bit, bit<<1
		}
		markerIndex[bucket(m.prefix)] = append(markerIndex[bucket(m.prefix)], m)
	}
}

func bucket(s string) int {
	_ = s[keyLen-1]
	return (int(s[0])*131 + int(s[1])*31 + int(s[3])*7 + int(s[5])) % len(markerIndex)
}

// candidates returns the markers that a record may match, from the first whose prefix it has. It does not parse the record,
// so text may still have its opening quote.
func candidates(text string) []*marker {
	text, quoted := strings.CutPrefix(text, `"`)
	if len(text) < keyLen {
		return nil
	}
	rows := markerIndex[bucket(text)]
	for i, m := range rows {
		// The rows of a bucket start alike, so their last bytes tell them apart soonest.
		n := len(m.prefix)
		if len(text) >= n && text[n-1] == m.prefix[n-1] && text[:n] == m.prefix && (!m.whole || len(text) == n || quoted && text[n] == '"') {
			return rows[i:]
		}
	}
	return nil
}

// jsonMessage returns the message of a JSON record, or "" if its first bytes rule out every marker.
func jsonMessage(rec *klog.Record) string {
	const key = `"msg":"`
	if i := strings.Index(rec.Text, key[1:]); i > 0 && rec.Severity != klog.Fatal {
		// No value can hold the key unescaped, so before any nested object it is the record's own.
		start, own := rec.Text[i-1+len(key):], rec.Text[i-1] == '"' && strings.IndexByte(rec.Text[1:i], '{') < 0
		if own && len(start) >= keyLen && len(markerIndex[bucket(start)]) == 0 {
			return ""
		}
	}
	return rec.Message()
}

// read makes s the sighting of a record, and reports whether that is a marker. Its candidates are rows, by the given text.
func (s *sighting) read(rec *klog.Record, text string, rows []*marker) bool {
	s.rec, s.message = *rec, text
	if rec.Flags&klog.JSON == 0 && strings.HasPrefix(text, `"`) {
		s.message = rec.Message()
	}
	matched := s.match(rows)
	if rec.Severity == klog.Fatal && (!matched || !s.has(fatal)) {
		s.marker, s.component, matched = &fatalMarker, "", true
	}
	return matched
}

// release lets go of the record's read block.
func (s *sighting) release() { s.rec.Text, s.rec.File, s.rec.Stream, s.message = "", "", "", "" }

// match sets the marker of s to the first of rows that fits, and the component that it proves.
func (s *sighting) match(rows []*marker) bool {
	for _, m := range rows {
		rest, ok := strings.CutPrefix(s.message, m.prefix)
		if !ok || m.whole && rest != "" || m.contains != "" && !strings.Contains(s.message, m.contains) {
			continue
		}
		if s.marker, s.component = m, m.component; m.identify != nil {
			s.component, ok = m.identify(s)
		}
		if ok {
			return true
		}
	}
	return false
}
