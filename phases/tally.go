package phases

import (
	"cmp"
	"hash/maphash"
	"slices"
	"time"

	"github.com/klogparse/klogparse/klog"
)

const (
	// maxSites bounds the kinds of error that a run counts.
	maxSites = 16
	// minRepeats is how often an error must come for a run to count as stuck on it.
	minRepeats = 3
	// retryGap is more than the longest pause between two attempts. Informers back off to a minute.
	retryGap = 75 * time.Second
	// maxPause is the longest pause within the errors of one site. After it they are counted anew.
	maxPause = 10 * time.Minute
	// bootGrace is how long after its last step a boot is still taken to be going on.
	bootGrace = 5 * time.Second
)

// An errorSite is the errors that one line of code has logged with no long pause. Informers log theirs from one line,
// so a scheduler that may list nothing has one site and not fifteen.
type errorSite struct {
	clues clues
	key   uint64
	// blocks says that the process cannot do its job while it logs them.
	blocks bool
	// waits says that they tell what a boot is waiting for, as those of a healthy boot do for a while.
	waits bool
	// severe says that they are errors, and not just warnings.
	severe      bool
	count       int
	first, last time.Time
}

// wantsClue reports whether the latest error is worth reading. Of a burst only the first is. A process at work logs
// errors all the time, and they matter only if they block it or turn out to be its last.
func (s *errorSite) wantsClue(atWork bool) bool {
	if s.count == 1 {
		return true
	}
	if atWork && !s.blocks {
		return false
	}
	return s.last.Sub(s.clues[len(s.clues)-1].Time).Abs() >= time.Second
}

// spans reports whether the errors began by the end of a boot and went on after it.
func (s *errorSite) spans(bootedAt time.Time) bool {
	return s.first.Sub(bootedAt) <= bootGrace && s.last.Sub(bootedAt) > bootGrace
}

// follows reports whether the errors began by the end of a boot, and had not stopped before it.
func (s *errorSite) follows(bootedAt time.Time) bool {
	return s.first.Sub(bootedAt) <= bootGrace && !s.last.Before(bootedAt)
}

// persistent reports whether the errors are repeated attempts, and more than one burst.
func (s *errorSite) persistent() bool {
	return s.count >= minRepeats && s.last.Sub(s.first) >= bootGrace
}

// A tally counts the warnings and errors of a run by where they come from.
type tally struct {
	sites []errorSite
}

var siteSeed = maphash.MakeSeed()

// siteKey returns what tells the source of a record from others: its line of code, or else its first words.
func siteKey(rec *klog.Record, message string) uint64 {
	const firstWords = 24
	if rec.File == "" {
		return maphash.String(siteSeed, message[:min(len(message), firstWords)])
	}
	return maphash.String(siteSeed, rec.File) + uint64(rec.Line)
}

// count notes one more error at t, and returns its site, which is valid until the next call.
func (t *tally) count(key uint64, blocks bool, at time.Time) *errorSite {
	site := t.find(key, blocks)
	if site.count == 0 || at.Sub(site.last) > maxPause {
		*site = errorSite{key: key, blocks: blocks, first: at, clues: site.clues[:0]}
	}
	site.count++
	site.last = at
	return site
}

// forget drops the errors of a key.
func (t *tally) forget(key uint64) {
	t.sites = slices.DeleteFunc(t.sites, func(site errorSite) bool { return site.key == key })
}

// find returns the site of a key, or an empty one. If the tally is full, that takes the place of the quietest site.
func (t *tally) find(key uint64, blocks bool) *errorSite {
	for i := range t.sites {
		if site := &t.sites[i]; site.key == key && site.blocks == blocks {
			return site
		}
	}
	if len(t.sites) < maxSites {
		t.sites = append(t.sites, errorSite{})
		return &t.sites[len(t.sites)-1]
	}
	// A site that blocks keeps its place for as long as its next attempt can take.
	due := func(s *errorSite) time.Time {
		if s.blocks {
			return s.last.Add(retryGap)
		}
		return s.last
	}
	quietest := &t.sites[0]
	for i := range t.sites {
		if due(&t.sites[i]).Before(due(quietest)) {
			quietest = &t.sites[i]
		}
	}
	quietest.count = 0
	return quietest
}

// best returns the most informative site that passes the test and has logged in the time before end, or nil.
func (t *tally) best(end time.Time, within time.Duration, test func(*suspect) bool) *suspect {
	var best *suspect
	for i := range t.sites {
		if end.Sub(t.sites[i].last) > within {
			continue
		}
		s := &suspect{errorSite: t.sites[i], clue: t.sites[i].clues.best()}
		if s.weight == harmless || !test(s) {
			continue
		}
		if best == nil || cmp.Or(s.score()-best.score(), s.count-best.count) > 0 {
			best = s
		}
	}
	return best
}

// live returns the first site that has logged up to end, is not harmless and passes the test, or nil.
func (t *tally) live(end time.Time, test func(*errorSite) bool) *errorSite {
	for i := range t.sites {
		site := &t.sites[i]
		if end.Sub(site.last) <= retryGap && test(site) && site.clues.best().weight != harmless {
			return site
		}
	}
	return nil
}

// A suspect is a site with its most informative error.
type suspect struct {
	errorSite
	clue
}

// score ranks the suspect as an explanation. What is known to block the run comes before other errors of the next weight.
func (s *suspect) score() int {
	if s.blocks && s.weight > symptom {
		return 2*int(s.weight) + 3
	}
	return 2 * int(s.weight)
}
