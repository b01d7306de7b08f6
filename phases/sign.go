package phases

import (
	"strings"
	"sync"

	"github.com/klogparse/klogparse/internal/phrase"
)

// A sign is a piece of an error's text. All of its fields that are set must hold.
type sign struct {
	prefix, contains string
	// with are pieces of which the text must have one as well.
	with []string
	// unless are pieces that rule it out.
	unless []string

	// number stands for the pieces of with in signIndex, which sets it. It is 0 if they are not there.
	number int
}

// signIndex finds in one pass which signs have a piece of their with in a text. They have some two hundred pieces, and
// every error of every run is weighed. The start signs are left out: they are seldom tried, and many are too short for it.
var signIndex = sync.OnceValue(func() *phrase.Index {
	index, added := new(phrase.Index), 0
	add := func(s *sign) {
		added++
		s.number = added
		for _, piece := range s.with {
			index.Add(piece, s.number)
		}
	}
	for i := range classes {
		for j := range classes[i].signs {
			add(&classes[i].signs[j])
		}
	}
	for i := range lightErrors {
		add(&lightErrors[i].sign)
	}
	return index
})

// A searchedError is the text of an error, and the numbers that signIndex has found in it.
type searchedError struct {
	text  string
	found phrase.Set
}

func searchError(text string) searchedError {
	text = head(text)
	return searchedError{text, signIndex().Find(text)}
}

func (s *sign) fits(err *searchedError) bool {
	if !strings.HasPrefix(err.text, s.prefix) || !s.hasWith(err) {
		return false
	}
	return strings.Contains(err.text, s.contains) && !containsAny(err.text, s.unless)
}

func (s *sign) hasWith(err *searchedError) bool {
	switch {
	case s.with == nil:
		return true
	case s.number == 0:
		return containsAny(err.text, s.with)
	}
	return err.found.Has(s.number)
}

func anyFits(signs []sign, err *searchedError) bool {
	for i := range signs {
		if signs[i].fits(err) {
			return true
		}
	}
	return false
}
