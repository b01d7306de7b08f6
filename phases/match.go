package phases

import "strings"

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

// mayMatch reports whether a marker starts as text does. Text may still have its opening quote.
func mayMatch(text string) bool {
	if text = strings.TrimPrefix(text, `"`); len(text) < keyLen {
		return false
	}
	for _, m := range markerIndex[bucket(text)] {
		if strings.HasPrefix(text, m.prefix) {
			return true
		}
	}
	return false
}

// match sets the marker of s, and the component that it proves.
func (s *sighting) match() bool {
	if len(s.message) < keyLen {
		return false
	}
	for _, m := range markerIndex[bucket(s.message)] {
		if !strings.HasPrefix(s.message, m.prefix) || !strings.Contains(s.message, m.contains) {
			continue
		}
		ok := true
		if s.marker, s.component = m, m.component; m.identify != nil {
			s.component, ok = m.identify(s)
		}
		if ok {
			return true
		}
	}
	return false
}
