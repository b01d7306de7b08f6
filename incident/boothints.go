package incident

import (
	"cmp"
	"strings"

	"github.com/klogparse/klogparse/phases"
)

// bootHints say what to check for each class of failure, whether it ended a run or keeps one from booting.
var bootHints = map[phases.FailureClass]string{
	phases.Etcd:           "check that etcd runs and has a quorum, then its URLs (address, http or https) and the certificates that both ends use",
	phases.BadFlags:       "check the flag or file that the error names against this release; an upgrade removes flags, gates and API versions",
	phases.Bind:           "check what else holds the port (ss -ltnp), often the previous instance, and that the address is this host's",
	phases.PostStartHook:  "check etcd's health and free space, and any webhook that matches what the hook writes",
	phases.Panic:          "the first frames of the stack say where; look for them in the program's known issues",
	phases.LeaderElection: "the lease is seldom at fault: check the API server and etcd at that time, then this process's CPU",
	phases.Certificates:   "check the expiry (kubeadm certs check-expiration), the CA, that key and certificate match, any token, and the clocks",
	phases.APIServerDown:  "check that the API server is up at the address in the kubeconfig, and that its release serves what is asked for",
	phases.Permission:     "for a request, check the user's RBAC bindings and a kubelet's node name; for a file, its owner, mode and mount",
	phases.Runtime:        "check that the container runtime runs with CRI enabled, at the configured endpoint and with the same cgroup driver",
	phases.Host:           "check what the error names on the host: swap, cgroups, sysctls, kernel modules, iptables, and the process's privileges",
	phases.Storage:        "check the data directory, free space and etcd's quota, and that the encryption keys or KMS plugin that wrote the data are there",
	phases.Killed:         "check the kernel's log for the OOM killer, the memory limit, and who else may have sent the signal",
	phases.MemberRemoved:  hintRemovedMember,
}

const hintRemovedMember = "this member was removed from the cluster: point the API servers at the others, or add it anew " +
	"with an empty data directory"

// ownBootHints replace bootHints for a component that is itself what the class blames.
var ownBootHints = map[phases.Component]map[phases.FailureClass]string{
	phases.APIServer: {
		phases.APIServerDown: "it is its own client: check that --runtime-config and --feature-gates leave on the APIs that it asks for",
	},
	phases.EtcdServer: {
		phases.Etcd: "check that the other members run, that their peer ports are open, and that --initial-cluster is the same on all",
	},
}

// standbyHint is for a replica whose log ends in failed attempts to take its lease, as a healthy standby's can.
const standbyHint = "; if the log was taken long after its last line, it may be standing by, which it does in silence"

// bootHint returns what to check for a run that went wrong, or "".
func bootHint(r *Run) string {
	class, texts := r.Waiting.Class, []string{r.Waiting.Error.Text}
	if r.Failure != nil {
		class, texts = r.Failure.Class, []string{r.Failure.Text, r.Failure.Cause.Text}
	}
	// "no space left on device" is also the error for too many inotify watches, which is of another class.
	if class == phases.Storage && containsAny(strings.Join(texts, " "), []string{"no space left on device"}) {
		return "the disk is full: free space or inodes on the file system that holds its data"
	}
	hint := cmp.Or(hintForError(texts...), ownBootHints[r.Component][class], bootHints[class])
	// "kubelet.service: Main process exited, code=exited, status=255/n/a" is the failure only if the program logged none.
	if hint == "" && r.Failure != nil && strings.Contains(r.Failure.Text, "ain process exited") {
		return "only systemd tells of this exit: look for the program's own last lines with journalctl -u, or run its command by hand"
	}
	if hint == "" && timesOutBeforeServing(r) {
		return "before it serves, an API server waits for little but its data store: check that etcd, or what stands in for it, answers"
	}
	if hint != "" && r.Failure == nil && r.Waiting.Lease != "" {
		hint += standbyHint
	}
	return hint
}

// timesOutBeforeServing reports whether an API server ended with a bare "Error: context deadline exceeded". Some releases
// log no failed dial before that, so the failure has no class.
func timesOutBeforeServing(r *Run) bool {
	if r.Component != phases.APIServer || r.Outcome != phases.Failed || !r.Serving.IsZero() {
		return false
	}
	return r.Failure != nil && strings.HasSuffix(r.Failure.Text, "context deadline exceeded")
}
