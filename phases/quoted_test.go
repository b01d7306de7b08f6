package phases_test

import (
	"testing"

	"github.com/klogparse/klogparse/phases"
)

// These are about text that reads like a start or an exit of a program, and is another's. They are model-labelled.
func TestWhatIsNotItsOwn(t *testing.T) {
	const timesOut = "90 systemd k3s.service: start operation timed out. Terminating.\n90 systemd k3s.service: Failed with result 'timeout'.\n"
	goesOn := at("on", 101, 102, 103, 104, 105, 106, 107, 108, 109, 110)
	checkRules(t, []rule{
		{name: "a fatal record from long before", log: operatorWorks + "100 it said:\n60 F cmd.go odd\n" + goesOn, want: "tools/op booted ready"},
		{name: "two, and one of them twice", log: operatorWorks + "100 on\n" + at("F cmd.go odd", 60, 60, 30) + goesOn, want: "tools/op booted ready"},
		{name: "the same as the last record", log: operatorWorks + "100 on\n60 F cmd.go odd\n", want: "tools/op booted crash ready unknown:odd"},
		{name: "a clock that was set back", log: operatorWorks + "200 on\n100 F cmd.go odd\n" + goesOn, want: "tools/op booted crash ready unknown:odd"},
		{name: "an error of oc", log: "0 a.go gathering\n| error: the server doesn't have a resource type \"clusters\""},
		{name: "the rest of a wrapped record", unit: "k3s", log: k3sStarts + `0 | not ready: failed to get CA certs: Get \"https://a/cacerts\": EOF`, want: "k3s unknown"},
		{name: "a manager starts while kube-proxy waits", log: `0 E "Failed to retrieve node info" err="odd"` + managing + "2 \"Started controller\"\n" +
			`3 "Successfully retrieved node IP(s)"`, want: "kube-proxy incomplete 1×unknown:odd; kube-controller-manager booted ready"},
		{name: "an error that a slow start got past", unit: "k3s", log: k3sStarts + at(syncFails, 60) + timesOut, want: "k3s failed unknown:Terminating; kube-proxy unknown"},
		{name: "the error that it waited on", unit: "k3s", log: k3sStarts + at("E a.go x509: odd", 60, 70, 80) + timesOut, want: "k3s failed certificates:Terminating cause:odd"},
		{name: "a command above the log", log: "| journalctl -u k3s --no-pager | grep error"},
		{name: "an error that starts like one", log: "0 hello\n| kubectl apply failed: odd", want: "unknown failed unknown:odd"},
		{name: "a command below the log", log: "0 hello\n| journalctl -u k3s --no-pager | grep error"},
		{name: "an error with its flags", log: "0 hello\n| kubectl apply -f a failed: odd", want: "unknown failed unknown:odd"},
		{name: "one with sudo", log: "| sudo k3s server --cluster-init"},
		{name: "k3s's error in a log that lacks its start", unit: "k3s", log: scheduling + "9 " + logrus("fatal", "odd"), want: "kube-scheduler incomplete; k3s unknown crash unknown:odd"},
		{name: "a library's in a kubelet", unit: "kubelet", log: `0 "Started kubelet"` + "\n9 " + logrus("fatal", "odd"), want: "kubelet failed unknown:odd"},
		{name: "a file system that has no links", unit: "k3s", log: k3sStarts + "9 " + logrus("fatal", "symlink /a /b: operation not supported"), want: "k3s failed host:supported"},
	})
}

func TestOldReleasesPrintAResourceAsAPair(t *testing.T) {
	for printed, want := range map[string]string{"{apps deployments}": "deployments.apps", "{ pods}": "pods", "pods": "pods", "{ endpoints}": ""} {
		got := ""
		for _, in := range read(t, script(restarted+"60 quota admission added evaluator for: "+printed))[0].Installs {
			if in.Kind == phases.Resource {
				got += in.Name
			}
		}
		if got != want {
			t.Errorf("%s: got %q, want %q", printed, got, want)
		}
	}
}
