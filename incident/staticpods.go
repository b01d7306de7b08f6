package incident

import (
	"slices"
	"strings"

	"github.com/klogparse/klogparse/phases"
)

// staticPods are the components that run in containers of their own names.
var staticPods = []phases.Component{phases.EtcdServer, phases.APIServer, phases.ControllerManager, phases.Scheduler}

// mayBeOfControlPlane reports false for the log of a pod in an application's namespace.
func mayBeOfControlPlane(log *LogInfo) bool {
	return log.Namespace == "" || log.Namespace == "kube-system" || strings.HasPrefix(log.Namespace, "openshift-")
}

// withComponentsOfContainers names the failed runs of a static pod after its container, in copies of their summaries.
// A program that fails at its flags logs one line, which does not say whose it is:
//
//	E0314 08:00:00.000000       1 run.go:72] "command failed" err="unrecognized feature gate: ValidatingAdmissionPolicy"
func withComponentsOfContainers(logs []*Summary) []*Summary {
	logs = slices.Clone(logs)
	isNamed := func(r Run) bool { return r.Component != "" }
	for i, s := range logs {
		component := phases.Component(s.Log.Container)
		if !slices.Contains(staticPods, component) || !mayBeOfControlPlane(&s.Log) {
			continue
		}
		if slices.ContainsFunc(s.Runs, isNamed) {
			continue // Beside a run that is known, another is that of a wrapper or a script.
		}
		named := *s
		named.Runs = slices.Clone(s.Runs)
		for j := range named.Runs {
			if r := &named.Runs[j]; r.Outcome == phases.Failed {
				r.Component = component
			}
		}
		logs[i] = &named
	}
	return logs
}
