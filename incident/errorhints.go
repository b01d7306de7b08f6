package incident

import (
	"sync"

	"github.com/klogparse/klogparse/internal/phrase"
)

// errorHints are for the errors that the hint of their whole class or kind would send the wrong way.
// The first row counts of which the error has a phrase.
var errorHints = []struct {
	phrases []string
	text    string
}{
	{
		[]string{"bootstrap client certificate is expired", "bootstrap client certificate in "},
		"the kubelet's own certificate has expired, which kubeadm certs neither lists nor renews: give it a new kubelet.conf",
	},
	{
		[]string{"inotify_init: too many open files", "fsnotify watcher: too many open files"},
		"the host has most likely run out of inotify instances: raise fs.inotify.max_user_instances, and else the limit on open files",
	},
	{
		[]string{"is out the range of cluster cidr"},
		"a Node's podCIDR lies outside --cluster-cidr: correct the flag, or delete the Node so that it registers anew",
	},
	{
		[]string{
			"snapshot file doesn't exist", "failed to find database snapshot file", "crc mismatch", "wal: max entry size limit exceeded",
			"failed to get all reachable pages", "invalid page allocation", "is out of range [lastIndex(", "state.commit ",
		},
		"this member's data is damaged: if the others have a quorum, remove it and add it anew; if not, restore a backup",
	},
	{
		[]string{"no remaining CIDRs left to allocate"},
		"every pod range of --cluster-cidr is taken: delete Nodes that are gone, or widen it; --node-cidr-mask-size sets how many fit",
	},
	{
		[]string{"status=11/SEGV", "status=4/ILL", "status=7/BUS"},
		"the program itself faulted: check that its binary is whole and built for this CPU, and read its last lines and coredumpctl",
	},
	{
		[]string{"status=6/ABRT", "Failed with result 'watchdog'"},
		"the program aborted, or systemd's watchdog ended it: read its last lines, and the unit's WatchdogSec",
	},
	{
		[]string{"Failed with result 'timeout'", "tart operation timed out"},
		"it did not start or stop within the unit's TimeoutStartSec or TimeoutStopSec: its last lines say what it waited for",
	},
	{
		[]string{"Still connecting to unix:", `Still connecting" address="unix:`},
		"this CSI sidecar waits for its driver's socket: read the log of the driver's container, and compare the socket's path in both",
	},
	{
		[]string{"tart-pre operation timed out"},
		"a command in the unit's ExecStartPre hangs, so the program is never run: systemctl status names that command",
	},
	{
		[]string{"cluster ID mismatch"},
		"the members belong to different clusters: clear the data directory of the one that was set up apart, and add it anew",
	},
	{
		[]string{"does not match any of DNSNames"},
		"the peer connects from an address that its certificate does not name: issue one that does, or correct the peer's address",
	},
	{
		[]string{"not a member of the etcd cluster"},
		"etcd knows this server by another name or address: give it the old one back, or remove the member and join it anew",
	},
	{
		[]string{"duplicate node name found"},
		"etcd already has a member of this node's name: delete the old Node, which removes that member, or choose another name",
	},
	{
		[]string{"Node password rejected"},
		"the server has another password for this node name: choose a unique name, or delete its node-password Secret in kube-system",
	},
	{
		[]string{"failed to get CA certs", "CA cert validation failed"},
		"check the address that the node joins: that it resolves here, that the server runs, and any proxy or load balancer between",
	},
	{
		[]string{"creating storage endpoint"},
		"check that the database of --datastore-endpoint runs, and takes connections from this host with those credentials",
	},
	{
		[]string{"Pod for etcd not synced", "Pod for kube-apiserver not synced"},
		"read why the static pod does not run: agent/logs/kubelet.log in rke2's data directory, and /var/log/pods",
	},
	{
		[]string{"Failed to scrape node", "unable to fully scrape metrics"},
		"check that it reaches the kubelet's port, and that the kubelet's serving certificate is the cluster CA's and names that address",
	},
	{
		[]string{
			"garbage collect required amount of images", "to reclaim ephemeral-storage", "to reclaim resourceName=ephemeral-storage",
			"node has conditions: [DiskPressure]",
		},
		"the node's disk is nearly full: free space where the kubelet and the container runtime keep their data",
	},
	{
		[]string{"answered 401", "answered 403"},
		"its pods answer, but refuse the API server: check the front-proxy certificate, the --requestheader flags and their RBAC",
	},
	{
		[]string{"not run on a host using cgroup v1"},
		"this release refuses cgroup v1: boot the host with cgroup v2, or set failCgroupV1: false in the kubelet's configuration",
	},
	{
		[]string{"[kubelet-check] The HTTP call equal to", "[kubelet-check] The kubelet is not healthy"},
		"the kubelet does not answer kubeadm, and its own log says why: journalctl -u kubelet",
	},
	{
		[]string{"error in txn: ", "error while range on ", "database is locked"},
		"this is the data store that stands in for etcd (kine, dqlite): check its disk and CPU, and that its other members are up",
	},
	{
		[]string{"Exiting due to RSRC_", "Exiting due to DRV_", "Exiting due to PROVIDER_", "Exiting due to HOST_", "Exiting due to MK_USAGE"},
		"this is about the computer that runs minikube, its driver or the flags, and not about the cluster: the error says what to change",
	},
	{
		[]string{"cache to be synced", "caches to sync"},
		"look in the errors before this for a kind that it may not list (RBAC), or whose CRD is not installed",
	},
	{
		[]string{
			"version from remote KMS provider", "healthz check for KMS Provider",
			// A run keeps this record as it was printed, and a condition has it decoded. Other programs go on with a path.
			`connection to unix socket" err=`, "connection to unix socket addr=", "connection to unix socket: ",
			"decrypt DEK, error: rpc error: code = Unavailable", "decrypt DEK, error: rpc error: code = DeadlineExceeded",
		},
		"the KMS plugin is configured but fails: check that it runs, that the API server sees its socket, and that it reaches its key service",
	},
	{
		[]string{"status=203/EXEC", "Failed at step EXEC"},
		"systemd cannot run the command in ExecStart: check that the file exists and is executable, and what SELinux denies",
	},
	{
		[]string{"containerd: exit status", "containerd exited"},
		"k3s and rke2 stop when their containerd does: read agent/containerd/containerd.log in the data directory",
	},
	{
		[]string{"bind: cannot assign requested address"},
		"this host does not have that address, as after a change of its IP: give it the address back, or change the flags and the certificates",
	},
	{
		[]string{"is not within the service CIDR", "is not within any service CIDR"},
		"--service-cluster-ip-range has changed since these Services were made: set it back, or delete them and make them anew",
	},
	{
		[]string{"/var/lib/kubelet/config.yaml: no such file"},
		"kubeadm init or join writes this file, and until then a kubelet restarts like this: if one has run, read why it stopped",
	},
	{
		[]string{"to your linux cmdline"},
		"the kernel has that cgroup switched off: add the words that the message names to its command line, and reboot",
	},
	{
		[]string{"default routes found"},
		"the host has no default route, from which the program takes its address: add one, or name the address in its flags",
	},
	{
		[]string{"oidc authenticator: initializing plugin", "oidc: authenticator not initialized"},
		"check that the API server can fetch /.well-known/openid-configuration below the issuer's URL, and trusts that server's CA",
	},
	{
		[]string{"invalid signature, no keys found", "error in cryptographic primitive"},
		"a token is signed with a key that the API server does not have: compare --service-account-key-file with the signing key, on all servers",
	},
	{
		[]string{"data-dir used by this member must be removed", "permanently removed from the cluster"},
		hintRemovedMember,
	},
	{
		[]string{"has already been bootstrapped"},
		"this member has lost its data: remove it (etcdctl member remove), add it anew, and start it with --initial-cluster-state=existing",
	},
	{
		[]string{"db file is flocked by another process", "another etcd process is using"},
		"look for another etcd that has the same data directory open (fuser, crictl ps); if there is none, the file is large or the disk slow",
	},
	{
		[]string{"certificate is not yet valid"},
		"the certificate's life has not begun: compare the clocks of the host that issued it and the one that checks it",
	},
	{
		[]string{"Error scheduling pod; retrying", "Error selecting node for pod"},
		"these pods stay Pending: if the error has a URL that is not the API server's, check that extender of the scheduler",
	},
	{
		[]string{"etcdserver: request is too large", "message larger than max"},
		"a message is over a size limit: find the large object or list; if the call was to etcd, its limit is --max-request-bytes",
	},
	{
		[]string{"Error in audit plugin ", "failed to store audit event"},
		"the audit backend fails, and in the mode blocking-strict so do requests: check its webhook, or the disk of --audit-log-path",
	},
	{
		[]string{`"cluster-info" is forbidden`, `\"cluster-info\" is forbidden`},
		"kubeadm join reads this ConfigMap anonymously: check the RoleBinding kubeadm:bootstrap-signer-clusterinfo in kube-public",
	},
	{
		[]string{`User "system:anonymous" cannot`, `User \"system:anonymous\" cannot`},
		"the API server sees no credentials, so no role is missing: check the certificate or token in its kubeconfig, and for a " +
			"new kubelet whether its request is approved (kubectl get csr)",
	},
	{
		[]string{"failed to get sandbox image"},
		"the runtime cannot pull its pause image, so no pod can start: check its sandbox_image, and the route or proxy to that registry",
	},
	{
		[]string{"unknown service runtime.v1"},
		"the runtime does not serve this kubelet's version of CRI: check that its CRI plugin is enabled and has loaded, or upgrade it",
	},
	{
		[]string{"rejected our request for an unknown reason"},
		"that is HTTP 400 with no explanation: check that the server's URL starts with https, and any proxy on the way",
	},
	{
		[]string{"x509: certificate is valid for ", "because it doesn't contain any IP SANs"},
		"a certificate does not name the host that was dialed: dial a name that it has, or issue it anew with that name or address",
	},
}

// errorHintIndex finds the rows of errorHints by their phrases.
var errorHintIndex = sync.OnceValue(func() *phrase.Index {
	index := new(phrase.Index)
	for i, row := range errorHints {
		for _, p := range row.phrases {
			index.Add(p, i)
		}
	}
	return index
})

// hintForError returns the hint for the first row that one of the texts fits, or "".
func hintForError(texts ...string) string {
	first := len(errorHints)
	for _, text := range texts {
		rows := errorHintIndex().Find(text)
		if !rows.IsEmpty() {
			first = min(first, rows.Pop())
		}
	}
	if first == len(errorHints) {
		return ""
	}
	return errorHints[first].text
}
