// Package telltale tells in one pass over a routine message which of the analysers can find anything in it.
//
// The analysers do not import each other, and each keeps its phrases in its own tables. So they register those here as
// they are initialised, and package incident asks for all of them at once.
package telltale

import (
	"sync"

	"github.com/klogparse/klogparse/internal/phrase"
)

// Analysers is a set of analysers.
type Analysers uint8

// The analysers, and the set of all.
const (
	Trace Analysers = 1 << iota
	Admission
	Health
	Phases

	All = Trace | Admission | Health | Phases
)

// registered has the analysers that look for each phrase.
var registered = map[string]Analysers{}

// Register says that an analyser needs the messages that have one of the phrases. It is called only during initialisation.
func Register(analyser Analysers, phrases ...string) {
	for _, p := range phrases {
		registered[p] |= analyser
	}
}

// index has each phrase under the number of its set. It is built on first use, since most importers never ask.
var index = sync.OnceValue(func() *phrase.Index {
	x := new(phrase.Index)
	for p, analysers := range registered {
		x.Add(p, int(analysers))
	}
	return x
})

// In returns the analysers that have registered a phrase of text.
func In(text string) Analysers {
	var all Analysers
	found := index().Find(text)
	for !found.IsEmpty() {
		all |= Analysers(found.Pop())
	}
	return all
}
