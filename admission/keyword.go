package admission

import "strings"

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

// Nearly all records have no keyword, and one pass shows that. A keyword of seven bytes or more covers one of the
// four-byte words of the text, wherever it starts.
var (
	sieve        [1 << 12]bool
	sievePhrases = []string{
		"webhook", "rbidden", "nPolicy", "policy '", `policy "`, `policy \`, "PodSecu", "a evaluati", "h conditions,",
	}
)

func init() {
	for _, phrase := range sievePhrases {
		for i := range 4 {
			sieve[hashWord(phrase[len(phrase)-7+i:])] = true
		}
	}
}

func hashWord(s string) uint32 {
	_ = s[3]
	return (uint32(s[0]) | uint32(s[1])<<8 | uint32(s[2])<<16 | uint32(s[3])<<24) * 0x9e3779b1 >> 20
}

// hasKeyword reports whether text may hold a template.
func hasKeyword(text string) bool {
	for i := 0; i+4 <= len(text); i += 4 {
		if !sieve[hashWord(text[i:])] {
			continue
		}
		around := text[max(0, i-12):min(len(text), i+8)]
		for _, phrase := range sievePhrases {
			if strings.Contains(around, phrase) {
				return true
			}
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
