package report

import (
	"fmt"
	"slices"
	"strings"

	"github.com/klogparse/klogparse/incident"
	"github.com/klogparse/klogparse/internal/group"
)

// This file gives the line of the verdict that says what works.

// booted names the programs whose last run in the input booted and did not fail.
func (v *clusterView) booted() string {
	failing := v.failingContainers()
	var working []*incident.Finding
	for i := range v.report.Findings {
		f := &v.report.Findings[i]
		if f.Kind != incident.KindProgram || v.logs[f.Log].Previous {
			continue
		}
		if runTone(&f.Program.Last) == good && f.Program.Failed == nil && !failing[containerOf(v.logs[f.Log])] {
			working = append(working, f)
		}
	}
	var components []string
	others := 0
	for _, f := range withoutCopies(working) {
		if component := f.Program.Last.Component; component != "" {
			components = append(components, string(component))
		} else {
			others++
		}
	}
	slices.Sort(components)
	var names []string
	for _, same := range group.By(components, func(name string) string { return name }) {
		names = append(names, strings.TrimPrefix(fmt.Sprintf("%d× %s", len(same), same[0]), "1× "))
	}
	if others > 0 {
		names = append(names, count(others, "other program"))
	}
	if len(names) == 0 {
		return ""
	}
	return "Last seen booted: " + some(names, len(names))
}

// A container is the key of the logs that are runs of one container.
type container struct{ node, namespace, pod, name string }

func containerOf(log *incident.LogInfo) container {
	return container{log.Node, log.Namespace, log.Pod, log.Container}
}

// failingContainers returns those whose previous run is a failure. It stays one until the next has shown that it does better.
func (v *clusterView) failingContainers() map[container]bool {
	failing := map[container]bool{}
	for i := range v.report.Findings {
		f := &v.report.Findings[i]
		if f.Kind != incident.KindProgram || f.Level != incident.LevelFail {
			continue
		}
		if log := v.logs[f.Log]; log.Previous && log.Pod != "" {
			failing[containerOf(log)] = true
		}
	}
	return failing
}
