package trace

import (
	"slices"
	"strings"

	"github.com/klogparse/klogparse/internal/ascii"
)

// maxFields bounds what one line can cost. The last field takes the rest.
const maxFields = 256

// A freeText is a key whose value can look like fields, mostly because a client chooses it.
type freeText struct {
	key string
	// valueLen returns the length of the value that its argument starts with, or -1 if that has to be guessed.
	valueLen func(string) int
}

// The tables list their keys in printed order, and a row is used at most once, which keeps the work linear.
var (
	// Request handlers of 1.16 to 1.25: url, user-agent, audit-id, client, accept, protocol.
	oldHandlerFields = []freeText{
		{"url", orRest(before(",user-agent:", ",client:"))},
		{"user-agent", oldUserAgentLen},
		{"client", orRest(before(",accept:"))},
		{"accept", beforeLast(",protocol:")},
	}
	// From 1.26: accept, audit-id, client, ..., url, user-agent, verb.
	handlerFields = []freeText{
		{"accept", before(",audit-id:")},
		{"name", before(",subresource:")},
		{"namespace", before(",protocol:")},
		{"url", before(",user-agent:")},
		{"user-agent", beforeLast(",verb:")},
	}
	reflectorFields = []freeText{{"name", func(s string) int { return len(s) }}}
	otherFields     = []freeText{
		{"key", before(",type:", ",resourceVersion:", ",resource-version:")}, // etcd3; cacher.Get
		{"url", before(",protocol:")},                                        // SerializeObject
		{"user-agent", beforeLast(",verb:")},
	}
)

// before ends a value at the first of the keys that is there, tried in their order.
func before(keys ...string) func(string) int {
	return func(s string) int {
		for _, key := range keys {
			if i := strings.Index(s, key); i >= 0 {
				return i
			}
		}
		return -1
	}
}

// beforeLast ends a value at the last occurrence of the key, which a client cannot forge from inside the value.
func beforeLast(key string) func(string) int {
	return func(s string) int { return lastKey(s, key) }
}

// orRest lets a value take all that is left if end finds no key.
func orRest(end func(string) int) func(string) int {
	return func(s string) int {
		if i := end(s); i >= 0 {
			return i
		}
		return len(s)
	}
}

// oldUserAgentLen finds the keys after a user agent from the right, where it cannot forge them.
func oldUserAgentLen(s string) int {
	client := lastKey(s, ",client:")
	if client < 0 {
		return len(s)
	}
	// No release prints audit-id without accept.
	previous := ascii.LastIndexByte(s[:client], ',')
	hasAuditID := previous >= 0 && strings.HasPrefix(s[previous:], ",audit-id:")
	if hasAuditID && strings.Contains(s[client:], ",accept:") {
		return previous
	}
	return client
}

// lastKey is strings.LastIndex for a key with its comma and colon, and faster when that is near the end.
func lastKey(s, key string) int {
	for end := len(s); ; {
		end = ascii.LastIndexByte(s[:end], ',')
		if end < 0 || strings.HasPrefix(s[end:], key) {
			return end
		}
	}
}

// freeTexts returns the table for the fields raw of the trace, span or step that has the name.
func freeTexts(name, raw string) []freeText {
	switch {
	case strings.HasPrefix(name, "Reflector "):
		return reflectorFields
	case handlerNamed(name) == nil:
		return otherFields
	case strings.HasPrefix(raw, "url:"):
		return oldHandlerFields
	}
	return handlerFields
}

// appendFields splits the fields raw of the trace, span or step that has the name, and appends them. raw is not empty.
func appendFields(fields Fields, name, raw string) Fields {
	rules := freeTexts(name, raw)
	last := len(fields) + maxFields - 1
	nextKeyLen := keyLen(raw)
	for {
		var key string
		if nextKeyLen > 0 {
			key, raw = raw[:nextKeyLen], raw[nextKeyLen+1:]
		}
		end := -1 // of the value
		for i := range rules {
			if rules[i].key == key {
				end, rules = rules[i].valueLen(raw), rules[i+1:]
				break
			}
		}
		switch {
		case key == "err" || key == "error": // an error is always the last field
			end = len(raw)
		case len(fields) == last:
			end = len(raw)
		case end < 0:
			end, nextKeyLen = nextKey(raw)
		case end < len(raw):
			nextKeyLen = keyLen(raw[end+1:])
		}
		fields = append(fields, Field{Key: key, Value: raw[:end]})
		if end == len(raw) {
			return fields
		}
		raw = raw[end+1:]
	}
}

// nextKey returns the index of the first comma that a key follows and the length of that key, or the length of s.
func nextKey(s string) (comma, n int) {
	for ; ; comma++ {
		i := strings.IndexByte(s[comma:], ',')
		if i < 0 {
			return len(s), 0
		}
		comma += i
		n = keyLen(s[comma+1:])
		if n > 0 {
			return comma, n
		}
	}
}

// inKey tells the bytes that a key can have after its first letter.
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
