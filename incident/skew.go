package incident

import (
	"fmt"
	"slices"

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

// hintAtSkew replaces the hint of each run that is left in trouble with the API server and fits none of those in the input.
func hintAtSkew(findings []Finding) {
	var servers []string
	for i := range findings {
		if p := findings[i].Program; p != nil && p.Last.Component == phases.APIServer {
			servers = append(servers, p.Last.Version)
		}
	}
	servers = union(servers)
	if len(servers) == 0 {
		return
	}
	for i := range findings {
		f := &findings[i]
		r := lastRunOf(f)
		if r == nil || !slices.Contains([]phases.FailureClass{phases.APIServerDown, phases.Permission}, classOf(r)) {
			continue
		}
		if !slices.ContainsFunc(servers, func(server string) bool { return mayFit(r, server) }) {
			f.Hint = fmt.Sprintf("it is %s and the API server is %s, which is more skew than Kubernetes supports: "+
				"bring their releases together first", r.Version, list(servers))
		}
	}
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
