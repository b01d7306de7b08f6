package incident_test

import (
	"testing"

	"github.com/klogparse/klogparse/incident"
)

func TestARunThatFailsAtItsFlagsIsNamedAfterItsContainer(t *testing.T) {
	const badGate = `E run.go:72] "command failed" err="unrecognized feature gate: ValidatingAdmissionPolicy"`
	for container, want := range map[string][]string{"kube-apiserver": {"apiserver-down 127.0.0.1:6443 at 0: a"}, "web": nil} {
		// The client has waited since before the first exit that the logs still have.
		server, client := summarize(t, "api", at(20, badGate)), summarize(t, "a", schedulerWaits(0, 60))
		server.Log.Pod, server.Log.Container = container+"-cp1", container
		equal(t, "the incidents if it is "+container, brief(incident.Join([]*incident.Summary{server, client}, nil)), want)
		equal(t, "the component in the summary", server.Runs[0].Component, "")
	}
}
