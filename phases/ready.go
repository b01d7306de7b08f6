package phases

import (
	"strings"
	"time"
)

// reconcileEvery is a little less than the period of the endpoint reconciler. It runs first when the server is ready,
// so a record that comes a whole period later may be about a peer.
const reconcileEvery = 9 * time.Second

func noteFirstBoot(l *life, _ *sighting) { l.run.FirstBoot = true }

// notePriorityClasses takes the end of a hook that is among the last of a restart. A first boot has more to do.
func notePriorityClasses(l *life, s *sighting) {
	if l.booted, l.stillBooting = true, s.rec.Time; !l.run.FirstBoot && !l.has(ready) {
		l.reach(ready, s)
		l.estimate = true
	}
}

// reconcilesFirst reports whether a record of the endpoint reconciler can be of its first round, which waits for the
// server's own health check. After a restart that round may have nothing to log.
func (l *life) reconcilesFirst(s *sighting) bool {
	if l.over() || !l.has(serving) && !l.booted || l.has(ready) && !l.estimate {
		return false
	}
	return !l.booted || l.run.FirstBoot && !l.has(ready) || s.rec.Time.Sub(l.stillBooting) < reconcileEvery
}

func noteEndpoints(l *life, s *sighting) {
	if l.reconcilesFirst(s) && !strings.Contains(s.message, " to []") {
		l.reached[ready], l.estimate = s.evidence(), false
		l.booted, l.run.Installs = true, nil
	}
}

// noteProbe takes a failed /readyz probe, which names its checks: "a,b check failed: readyz", or up to 1.19
// "healthz check failed: a,b".
func noteProbe(l *life, s *sighting) {
	line, _, _ := strings.Cut(s.message, "\n")
	checks, after, _ := strings.Cut(line, probeFailed)
	if checks == "healthz" || checks == "readyz" {
		checks = after
	} else if firstWord(after) != "readyz" {
		return
	}
	if l.over() || strings.Contains(checks, " ") {
		return
	}
	// Hooks that are still running this long after the estimate disprove it.
	if l.estimate && strings.Contains(checks, "poststarthook/") && s.rec.Time.Sub(l.reached[ready].Time) > time.Second {
		l.reached[ready], l.estimate = Evidence{}, false
	}
	if !l.has(ready) {
		l.stillBooting = s.rec.Time
		l.run.Waiting.Checks = strings.SplitN(keep(checks), ",", maxWaiting)
	}
}
