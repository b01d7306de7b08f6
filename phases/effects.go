package phases

import (
	"slices"
	"strconv"
	"strings"
	"time"
)

// This file has the effects of the markers that any component logs.

// maxWaiting bounds the caches and the checks that a run waits for.
const maxWaiting = 256

// versionKeys are the attributes that hold a version.
var versionKeys = []string{"version", "kubeletVersion", "etcd-version"}

// noteVersion handles "Version: v1.30.2", and the forms that have the version as an attribute.
func noteVersion(run *runState, m *match) {
	version := ""
	for a := range m.rec.Attrs() {
		if slices.Contains(versionKeys, a.Key) {
			version = a.Value
		}
	}
	if version == "" {
		_, version, _ = strings.Cut(m.message, "ersion")
		version = firstWord(strings.TrimPrefix(version, ":"))
	}
	if isVersion(version) {
		run.Version = keep(version)
	}
}

// isVersion reports whether a word reads like v1.30.2, or like etcd's 3.5.16.
func isVersion(word string) bool {
	return strings.IndexAny(strings.TrimPrefix(word, "v"), "0123456789") == 0
}

// noteManagerVersion handles the version of a controller manager, which suggests which of the two it is. From 1.27
// kube-controller-manager logs "Starting" version="v1.27.0", and only a cloud controller manager "Version: v1.27.0".
func noteManagerVersion(run *runState, m *match) {
	noteVersion(run, m)
	_, structured := m.rec.Attr("version")
	rest, isRelease := strings.CutPrefix(run.Version, "v1.")
	minor, _, _ := strings.Cut(rest, ".")
	n, _ := strconv.Atoi(minor) // A release that cannot be read counts as old.
	run.hint = CloudControllerManager
	if structured || isRelease && n < 27 {
		run.hint = ControllerManager
	}
}

// noteSupervisor handles "Starting k3s v1.31.4+k3s1 (0a1b2c3d)", and "Starting k3s agent v1.31.4+k3s1 (0a1b2c3d)".
func noteSupervisor(run *runState, m *match) {
	_, program, _ := strings.Cut(m.marker.prefix, " ")
	run.Program = strings.TrimSpace(program)
	if version := firstWord(strings.TrimPrefix(m.rest(), "agent ")); isVersion(version) {
		run.Version = keep(version)
	}
}

// notePort handles "Serving securely on [::]:6443". The port suggests a component if the run has logged a version too.
func notePort(run *runState, m *match) {
	if run.hint != "" || run.Version == "" {
		return
	}
	port := m.port()
	run.hint = findComponent(func(row *componentRow) bool { return row.usualPort != "" && row.usualPort == port }).name
}

// noteStandalone handles a record which shows that a kubelet is not to register a node.
func noteStandalone(run *runState, _ *match) { run.standalone = true }

// noteSyncLoop handles "Starting kubelet main sync loop". Any but a standalone kubelet is of no use until it has a node.
func noteSyncLoop(run *runState, m *match) {
	if run.standalone {
		noteReady(run, m)
	}
}

// noteWatching handles an operator's "Starting EventSource". It has its lease by then, but its caches are still empty.
func noteWatching(run *runState, m *match) {
	if run.Component != "" || !run.bootShown() {
		return
	}
	if !run.has(watching) {
		run.readiness.withdraw()
	}
	run.reach(watching, m)
}

// noteCacheTimeout handles "Could not wait for Cache to sync". If the controller began with the boot, the workers of the
// other controllers did not end that boot.
func noteCacheTimeout(run *runState, m *match) {
	const longestWait = 3 * time.Minute // The default is two.
	if run.has(watching) && m.rec.Time.Sub(run.reached[watching].Time) < longestWait {
		run.reached[working] = Evidence{}
		run.readiness.withdraw()
	}
}

// noteWorking handles an operator's "Starting workers", which follows the sync of a controller's caches.
func noteWorking(run *runState, m *match) {
	if run.Component == "" {
		run.reach(working, m)
		noteReady(run, m)
	}
}

// noteReady handles a record which shows that the run has begun to do its job.
func noteReady(run *runState, m *match) {
	if run.Ending == Shutdown {
		return
	}
	run.readiness.boot(m.rec.Time)
	if !run.has(ready) && run.progresses() {
		run.readiness.confirm(m)
	}
}

// noteShutdown handles a record which shows that the run is stopping in order.
func noteShutdown(run *runState, _ *match) { run.Ending = Shutdown }

// noteCacheWait handles "Waiting for caches to sync for NAME".
func noteCacheWait(run *runState, m *match) {
	if run.has(ready) || len(run.Waiting.Caches) >= maxWaiting {
		return
	}
	if name := m.cache(); name == "" {
		run.namelessCaches++
	} else if len(name) <= maxText {
		run.Waiting.Caches = append(run.Waiting.Caches, keep(name))
	}
}

// noteCacheSynced handles "Caches are synced for NAME".
func noteCacheSynced(run *runState, m *match) {
	if run.readiness.confirmed() {
		return
	}
	name := m.cache()
	i := slices.Index(run.Waiting.Caches, name)
	if i >= 0 {
		run.Waiting.Caches = slices.Delete(run.Waiting.Caches, i, i+1)
	}
	if name == "" {
		run.namelessCaches--
	}
	switch {
	case syncEndsBoot(run, name):
		noteReady(run, m)
	case run.has(ready):
		// /readyz waits for the informers too, which in a large cluster outlast the hooks.
		if i >= 0 && m.rec.Time.After(run.readiness.at.Time) {
			run.readiness.estimate(m)
			run.reached[synced], run.Installs = m.evidence(), nil
		}
	case run.has(serving) && !m.rec.Time.Before(run.reached[synced].Time):
		run.reached[synced] = m.evidence()
	}
}

// syncEndsBoot reports whether the cache that has just synced is the last of those that the component needs for its job.
// kube-proxy writes no rule until it has both the Services and their endpoints.
func syncEndsBoot(run *runState, name string) bool {
	needed := rowOf(run.Component).bootCaches
	if needed == nil || run.readiness.booted {
		return false
	}
	if name == "" {
		// Caches with no name cannot be told apart, so all of them must have synced.
		return run.namelessCaches == 0 && run.has(started)
	}
	run.hasBootCache = run.hasBootCache || name == needed[0]
	return run.hasBootCache && !slices.ContainsFunc(run.Waiting.Caches, func(cache string) bool { return hasAnyPrefix(cache, needed) })
}
