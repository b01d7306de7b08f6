package phases

import (
	"path"
	"slices"
	"strings"
)

const maxWaiting = 256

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
		if name := cacheName(s); name == "" {
			l.nameless++
		} else if len(name) <= maxText {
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
	if name == "" {
		l.nameless--
	}
	switch {
	case l.run.Component == KubeProxy && (name == "service config" || name == "" && l.nameless == 0 && l.has(started)):
		noteReady(l, s)
	case l.has(ready):
		// /readyz waits for the informers too, which in a large cluster outlast the hooks.
		if i >= 0 && s.rec.Time.After(l.reached[ready].Time) {
			l.reached[synced], l.reached[ready], l.run.Installs = s.evidence(), s.evidence(), nil
			l.stillBooting = s.rec.Time
		}
	case l.has(serving) && !s.rec.Time.Before(l.reached[synced].Time):
		l.reached[synced] = s.evidence()
	}
}

// noteRequest takes a record that only a request can cause.
func noteRequest(l *life, _ *sighting) { l.gapped = l.gapped || !l.has(serving) && !l.booted }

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
