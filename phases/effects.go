package phases

import (
	"path"
	"slices"
	"strings"
	"time"
)

const (
	maxWaiting = 256
	// reconcileEvery is a little less than the period of the endpoint reconciler. It runs first when the server is ready,
	// so a record that comes a whole period later may be about a peer.
	reconcileEvery = 9 * time.Second
)

func noteVersion(l *life, s *sighting) {
	version := ""
	for a := range s.rec.Attrs() {
		if a.Key == "version" || a.Key == "kubeletVersion" {
			version = a.Value
		}
	}
	if version == "" { // up to 1.22 it follows the word
		_, version, _ = strings.Cut(s.message, "ersion")
		version = firstWord(strings.TrimPrefix(version, ":"))
	}
	if strings.HasPrefix(version, "v") {
		l.run.Version = keep(version)
	}
	if path.Base(s.rec.File) == "controllermanager.go" {
		l.hint = ControllerManager
	}
}

func notePort(l *life, s *sighting) {
	if l.hint == "" && port(s.message) == "6443" && l.run.Version != "" {
		l.hint = APIServer
	}
}

// cacheName returns the name in a cache-sync record. From 1.35 some have none.
func cacheName(s *sighting) string {
	if name, ok := strings.CutPrefix(s.message[len(s.marker.prefix):], " for "); ok {
		return strings.TrimSuffix(strings.TrimSpace(name), " controller")
	}
	name := ""
	for a := range s.rec.Attrs() {
		if a.Key == "controller" || a.Key == "logger" && name == "" {
			name = a.Value
		}
	}
	return name
}

func noteCacheWait(l *life, s *sighting) {
	if w := &l.run.Waiting; !l.has(ready) && len(w.Caches) < maxWaiting {
		if name := cacheName(s); name != "" && len(name) <= maxText {
			w.Caches = append(w.Caches, keep(name))
		}
	}
}

func noteCacheSynced(l *life, s *sighting) {
	if l.has(ready) && !l.estimate {
		return
	}
	name, w := cacheName(s), &l.run.Waiting
	i := slices.Index(w.Caches, name)
	if i >= 0 {
		w.Caches = slices.Delete(w.Caches, i, i+1)
	}
	switch {
	case l.run.Component == Proxy && name == "service config":
		noteReady(l, s)
	case l.has(ready):
		// /readyz waits for the informers too, which in a large cluster outlast the hooks.
		if i >= 0 && s.rec.Time.After(l.reached[ready].Time) {
			l.reached[synced], l.reached[ready], l.run.Installs = s.evidence(), s.evidence(), nil
		}
	case l.has(serving) && !s.rec.Time.Before(l.reached[synced].Time):
		l.reached[synced] = s.evidence()
	}
}

func noteBooted(l *life, _ *sighting) { l.booted = true }

func noteReady(l *life, s *sighting) {
	l.booted = true
	l.reach(ready, s)
}

func noteShutdown(l *life, _ *sighting) { l.run.Ending = Shutdown }

var (
	// cancellations are errors that a process causes itself. A healthy 1.34 boot cancels dozens of dials.
	cancellations = []string{"operation was canceled", "context canceled"}
	// notEtcd are in the usual addresses of an API server's other gRPC peers.
	notEtcd = []string{"kms", "konnectivity", ":4317"}
)

// noteDial takes a failed attempt to reach etcd.
func noteDial(l *life, s *sighting) {
	if containsAny(s.message, cancellations) || containsAny(s.message, notEtcd) {
		return
	}
	if l.trouble = s.evidence(); !l.has(installing) && !l.has(serving) && l.bootShown() {
		l.run.Waiting.Etcd = l.trouble
	}
}

// noteAPI takes the installation of an API, which proves that etcd has been reached.
func noteAPI(l *life, s *sighting) {
	if !l.has(installing) && !l.has(serving) && l.bootShown() {
		l.reach(installing, s)
		l.trouble, l.run.Waiting.Etcd = Evidence{}, Evidence{}
	}
}

func noteFirstBoot(l *life, _ *sighting) { l.run.FirstBoot = true }

// notePriorityClasses takes the end of a hook that is among the last of a restart. A first boot has more to do.
func notePriorityClasses(l *life, s *sighting) {
	if l.booted = true; !l.run.FirstBoot && !l.has(ready) {
		l.reach(ready, s)
		l.estimate = true
	}
}

// noteEndpoints takes the work of the endpoint reconciler, which waits for the server's own health check.
func noteEndpoints(l *life, s *sighting) {
	if l.over() || !l.has(serving) && !l.booted || strings.Contains(s.message, " to []") {
		return
	}
	if !l.has(ready) || l.estimate && s.rec.Time.Sub(l.reached[ready].Time) < reconcileEvery {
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
		l.run.Waiting.Checks = strings.SplitN(keep(checks), ",", maxWaiting)
	}
}
