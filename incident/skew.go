package incident

import (
	"fmt"
	"slices"
	"time"

	"github.com/klogparse/klogparse/phases"
)

// This file is about components whose release does not go with that of the API server. Such a component asks for
// resources that the server does not have, and its errors speak only of those, or of permissions.

// minorsBehind is how many minor releases a component may be older than the API server. None may be newer.
// Before 1.28 the kubelet and kube-proxy were allowed only two.
var minorsBehind = map[phases.Component]int{phases.ControllerManager: 1, phases.Scheduler: 1, phases.Kubelet: 3, phases.KubeProxy: 3}

// minorOf returns the 29 of v1.29.4, and whether version has that form.
func minorOf(version string) (minor int, ok bool) {
	_, err := fmt.Sscanf(version, "v1.%d", &minor)
	return minor, err == nil
}

// skewErrors are what a component gets when it asks for a resource of another release. The server's roles do not cover
// that either, so it may be forbidden before it is found to be missing.
var skewErrors = append([]string{` is forbidden: User "system:kube-`, ` is forbidden: User "system:node:`}, notServed...)

// hintAtSkew replaces the hint of each run that fails in such a way, and fits none of the API servers that ran at its end.
func hintAtSkew(findings []Finding, servers [][]serverRun) {
	for i := range findings {
		f := &findings[i]
		r := lastRunOf(f)
		if r == nil || !containsAny(r.Reason, skewErrors) {
			continue
		}
		versions := versionsAt(r.End, servers)
		fits := func(server string) bool { return mayFit(r, server) }
		if len(versions) > 0 && !slices.ContainsFunc(versions, fits) {
			f.Hint = fmt.Sprintf("it is %s and the API server is %s, which is more skew than Kubernetes supports: "+
				"bring their releases together first", r.Version, list(versions))
		}
	}
}

// versionsAt returns the version of each API server's latest run that had begun by a time.
func versionsAt(t time.Time, servers [][]serverRun) []string {
	var versions []string
	for _, runs := range servers {
		begun, _ := slices.BinarySearchFunc(runs, t, func(r serverRun, t time.Time) int { return r.firstSeen().Compare(t) })
		if begun > 0 {
			versions = append(versions, runs[begun-1].Version)
		}
	}
	return versions
}

// lastRunOf returns the last run of a finding, or nil if it is about none.
func lastRunOf(f *Finding) *Run {
	switch {
	case f.Program != nil:
		return &f.Program.Last
	case len(f.Runs) > 0:
		return &f.Runs[len(f.Runs)-1]
	}
	return nil
}

// mayFit reports whether a run goes with an API server of that version, or a version is not known.
func mayFit(r *Run, server string) bool {
	allowed, hasRule := minorsBehind[r.Component]
	own, ownKnown := minorOf(r.Version)
	servers, serverKnown := minorOf(server)
	if !hasRule || !ownKnown || !serverKnown {
		return true
	}
	return own <= servers && servers-own <= allowed
}
