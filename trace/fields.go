package trace

import (
	"slices"
	"strings"

	"github.com/klogparse/klogparse/internal/ascii"
)

// freeText lists the keys whose values can look like fields, with the keys that may come next, likeliest first.
// Such a value runs up to that key. A client chooses several of them.
var freeText = [...]struct {
	key  string
	next []string
}{
	{"accept", []string{",audit-id:", ",protocol:"}},                       // 1.26 and later; 1.21 to 1.25
	{"name", []string{",subresource:"}},                                    // 1.29 and later
	{"url", []string{",user-agent:", ",protocol:"}},                        // handlers; SerializeObject
	{"key", []string{",type:", ",resourceVersion:", ",resource-version:"}}, // etcd3; cacher.Get
}

// splitFields splits the fields of the trace, span or step that has the name.
func splitFields(name, raw string) Fields {
	if raw == "" {
		return nil
	}
	if value, ok := strings.CutPrefix(raw, "name:"); ok && strings.HasPrefix(name, "Reflector ") {
		return Fields{{Key: "name", Value: value}}
	}
	fields := make(Fields, 0, min(strings.Count(raw, ",")+1, 20))
	var s splitter
	for {
		var f Field
		if n := keyLen(raw); n > 0 {
			f.Key, raw = raw[:n], raw[n+1:]
		}
		end := s.valueEnd(f.Key, raw)
		f.Value = raw[:end]
		if fields = append(fields, f); end == len(raw) {
			return fields
		}
		raw = raw[end+1:]
	}
}

// A splitter applies each rule that searches far at most once, which keeps its work linear.
type splitter struct {
	used      [len(freeText)]bool
	agentSeen bool
}

// valueEnd returns the length of the value that s starts with.
func (sp *splitter) valueEnd(key, s string) int {
	switch key {
	case "err", "error":
		return len(s)
	case "user-agent":
		if !sp.agentSeen {
			sp.agentSeen = true
			if end := userAgentEnd(s); end >= 0 {
				return end
			}
		}
	default:
		for i := range freeText {
			if rule := &freeText[i]; rule.key == key && !sp.used[i] {
				sp.used[i] = true
				for _, next := range rule.next {
					if end := strings.Index(s, next); end >= 0 && !sp.agentBefore(s[:end]) {
						return end
					}
				}
			}
		}
	}
	return nextKey(s)
}

// agentBefore reports whether a key was found only inside the user agent.
func (sp *splitter) agentBefore(value string) bool {
	return !sp.agentSeen && len(value) > len(",user-agent:") && strings.Contains(value, ",user-agent:")
}

// userAgentEnd finds the keys after a user agent from the right, where the client cannot forge them. They are verb
// from 1.26; audit-id, client, accept and protocol from 1.22; the last three in 1.21; and client before that.
func userAgentEnd(s string) int {
	client := lastKey(s, "client")
	if verb := lastKey(s[max(client, 0):], "verb"); verb >= 0 || client < 0 {
		return max(client, 0) + verb
	}
	if strings.Contains(s[client:], ",accept:") {
		if id := lastKey(s[:client], "audit-id"); id >= 0 && !strings.Contains(s[id+1:client], ",") {
			return id
		}
	}
	return client
}

// lastKey returns the index of the comma before the last such key in s, or -1.
func lastKey(s, key string) int {
	for end := len(s); ; {
		i := strings.LastIndexByte(s[:end], ',')
		if i < 0 || strings.HasPrefix(s[i+1:], key) && strings.HasPrefix(s[i+1+len(key):], ":") {
			return i
		}
		end = i
	}
}

// nextKey returns the index of the first comma that a key follows, or the length of s.
func nextKey(s string) int {
	for i := 0; ; i++ {
		n := strings.IndexByte(s[i:], ',')
		if n < 0 {
			return len(s)
		}
		if i += n; keyLen(s[i+1:]) > 0 {
			return i
		}
	}
}

var inKey = func() (table [256]bool) {
	for c := range table {
		table[c] = ascii.IsLetter(byte(c)) || ascii.IsDigit(byte(c)) || slices.Contains([]byte("_.-"), byte(c))
	}
	return table
}()

// keyLen returns the length of the key that s starts with, without its colon, or 0.
func keyLen(s string) int {
	if s == "" || !ascii.IsLetter(s[0]) {
		return 0
	}
	n := 1
	for n < len(s) && inKey[s[n]] {
		n++
	}
	if n == len(s) || s[n] != ':' {
		return 0
	}
	return n
}
