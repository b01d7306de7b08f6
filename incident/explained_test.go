package incident_test

import (
	"strings"
	"testing"

	"github.com/klogparse/klogparse/incident"
)

// The lines are model-labelled.
func TestWhatSystemdSaysOfAKnownExitIsNotUnexplained(t *testing.T) {
	const exit = "Mar 14 08:00:00 a kubelet[7]: F0314 08:00:00.000000       7 a.go:1] the disk is on fire\n" +
		"Mar 14 08:00:00 a systemd[1]: kubelet.service: Main process exited, code=exited, status=255/n/a\n"
	for line, isShown := range map[string]bool{
		"08:00:00 a systemd[1]: kubelet.service: Failed with result 'exit-code'.":     false,
		"08:00:00 a systemd[1]: Unit kubelet.service entered failed state.":           false,
		"08:00:00 a systemd[1]: Failed to start The Node Agent.":                      false,
		"08:00:00 a systemd[1]: Failed to start The Node Agent.  ":                    false,
		"08:00:00 a systemd[1]: Failed to start kubelet.service - The Node Agent.":    false,
		"08:00:00 a systemd[1]: kubelet.service: Start request repeated too quickly.": true,
		"08:00:00 a systemd[1]: backup.service: Failed with result 'exit-code'.":      true,
		"08:00:00 a systemd[1]: Failed to start backup.service - The Backup.":         true,
		"08:05:00 a systemd[1]: kubelet.service: Failed with result 'resources'.":     true,
		"08:05:00 a systemd[1]: Failed to start The Backup.":                          true,
	} {
		var got, want []string
		for _, f := range ofKind(joinText(t, exit+"Mar 14 "+line+"\n"), incident.KindCondition) {
			got = append(got, f.Condition.First.Text)
		}
		if _, message, _ := strings.Cut(line, "]: "); isShown {
			want = []string{message}
		}
		equal(t, line, got, want)
	}
}

func TestTheErrorThatABootHangsOnIsNotUnexplained(t *testing.T) {
	const refused = `E kubelet_node_status.go:96] "Unable to register node with API server" err="the ledger of node `
	starts := at(0, `I server.go:1] "Kubelet version" kubeletVersion="v1.34.3"`)
	for name, tt := range map[string]struct {
		log         string
		unexplained int
	}{
		"that error alone":          {every(1, 20, refused+`1 is odd"`), 0},
		"one that changes":          {every(1, 10, refused+`1 is odd"`) + every(11, 20, refused+`2 is odd"`), 1},
		"another beside it":         {at(1, "E a.go:1] the disk is on fire") + every(1, 20, refused+`1 is odd"`) + at(20, "E a.go:1] the disk is on fire"), 1},
		"as many of another":        {every(1, 20, refused+`1 is odd"`) + every(21, 40, "E a.go:1] the disk is on fire"), 1},
		"a run before the last":     {every(1, 20, refused+`1 is odd"`) + strings.ReplaceAll(starts, "08:00:00", "08:00:30"), 1},
		"a boot that then succeeds": {every(1, 20, refused+`1 is odd"`) + at(21, `I a.go:1] "Successfully registered node"`), 1},
	} {
		equal(t, name, len(ofKind(joinText(t, starts+tt.log), incident.KindCondition)), tt.unexplained)
	}
}
