package phases

import (
	"strings"
	"testing"
)

func TestMarkerTable(t *testing.T) {
	for i := range markers {
		m := &markers[i]
		if m.role&once != 0 && m.bit == 0 {
			t.Errorf("%q has no bit left in life.seen", m.prefix)
		}
		if strings.ContainsAny(m.prefix[:keyLen], "\"\\<>&") {
			t.Errorf("JSON escapes the start of %q, so jsonMessage would pass over it", m.prefix)
		}
		text := m.prefix + m.contains
		if candidates(text) == nil || candidates(`"`+text+`"`) == nil {
			t.Errorf("%q is not in the index", m.prefix)
		}
		if s := (sighting{message: text}); m.identify == nil && (!s.match(candidates(text)) || s.marker != m) {
			t.Errorf("%q is hidden by an earlier row", m.prefix)
		}
	}
}
