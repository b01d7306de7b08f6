package admission

import (
	"math/bits"
	"strings"
)

// Every template has one of these words.
const (
	wordWebhook = iota
	wordForbidden
	wordPolicy
	wordViolate
	wordQuota
	wordMatch
)

var keywords = [...]string{
	wordWebhook:   "webhook",
	wordForbidden: "forbidden",
	wordPolicy:    "olicy ",
	wordViolate:   "PodSecurity ",
	wordQuota:     "quota evaluation",
	wordMatch:     "match conditions",
}

// sievePhrases are parts of the templates, each of 7 to 15 bytes. Names such as webhook-7 are common and have none.
var sievePhrases = [16]string{
	"webhook ", "webhook,", "webhook\n", "webhook\r", `webhook\n`, "rbidden:", "nPolicy ", "policy '", `policy "`, `policy \`,
	"policy ‘", "policy “", "violate P", "w PodSec", "a evaluati", "h conditions,",
}

// sieve has a bit for each phrase, by the hash of the four-byte words at its end. Wherever a phrase starts, one of those
// is at a multiple of four in the text. So one quick pass clears a record that has no keyword, as nearly all do.
var sieve = func() (table [1 << 12]uint16) {
	for n, phrase := range sievePhrases {
		for i := range 4 {
			table[hashWord(phrase[len(phrase)-7+i:])] |= 1 << n
		}
	}
	return table
}()

func hashWord(s string) uint32 {
	_ = s[3]
	return (uint32(s[0]) | uint32(s[1])<<8 | uint32(s[2])<<16 | uint32(s[3])<<24) * 0x9e3779b1 >> 20
}

// hasKeyword reports whether text may hold a template.
func hasKeyword(text string) bool {
	const stride = 16
	rest := text
	for ; len(rest) >= stride; rest = rest[stride:] {
		phrases := sieve[hashWord(rest)] | sieve[hashWord(rest[4:8])] | sieve[hashWord(rest[8:12])] | sieve[hashWord(rest[12:16])]
		if phrases != 0 && hasPhrase(text, len(text)-len(rest), phrases) {
			return true
		}
	}
	var phrases uint16
	for s := rest; len(s) >= 4; s = s[4:] {
		phrases |= sieve[hashWord(s)]
	}
	return phrases != 0 && hasPhrase(text, len(text)-len(rest), phrases)
}

// hasPhrase reports whether one of a set of sievePhrases ends in or just after the stride at index i.
func hasPhrase(text string, i int, phrases uint16) bool {
	around := text[max(0, i-12):min(len(text), i+20)]
	for ; phrases != 0; phrases &= phrases - 1 {
		if strings.Contains(around, sievePhrases[bits.TrailingZeros16(phrases)]) {
			return true
		}
	}
	return false
}

// A keywordFinder yields the keywords of a text from left to right, and searches for each only once per occurrence.
type keywordFinder struct {
	text string
	// after holds one more than the index of the next occurrence; 0 before the first search.
	after [len(keywords)]int
}

// next returns the first keyword at or after index from, and its index, or the length of the text.
func (f *keywordFinder) next(from int) (word, index int) {
	index = len(f.text)
	for w := range keywords {
		if f.after[w] <= from {
			f.after[w] = len(f.text) + 1
			if i := strings.Index(f.text[from:], keywords[w]); i >= 0 {
				f.after[w] = from + i + 1
			}
		}
		if f.after[w]-1 < index {
			word, index = w, f.after[w]-1
		}
	}
	return word, index
}
