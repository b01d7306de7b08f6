package health

import (
	"slices"
	"time"

	"github.com/klogparse/klogparse/internal/proxyrules"
	"github.com/klogparse/klogparse/klog"
)

// A kindRow is what is known of one [Kind].
type kindRow struct {
	// gap is the quiet that ends a condition.
	gap time.Duration
	// startup is how long after its program's start a condition that began with that start is still routine.
	startup time.Duration
	// degraded and broken are the thresholds for those impacts. One of a list is enough.
	degraded, broken []threshold
	// dispensable is a subject that many clusters do without. A condition about it is never broken.
	dispensable string
	// anySubject puts the records in one condition whatever they name. It has a Subject if they all agree.
	anySubject bool
	// endsWithLeader ends a condition when its program has lost a lease and starts anew.
	endsWithLeader bool
	// momentary marks what happens and does not last, and so is never ongoing.
	momentary bool
	hint      string
}

// A threshold is met by a condition that reaches all of its fields.
type threshold struct {
	count         int
	span, longest time.Duration
}

const (
	// shortGap keeps apart two faults that are minutes apart.
	shortGap = 30 * time.Second
	// retryGap outlasts the back-off of a reflector, which is up to a minute, and of a mount, which is 122 s.
	retryGap = 150 * time.Second
	// backoffGap outlasts the five minutes that the kubelet waits before it pulls or restarts again.
	backoffGap = 6 * time.Minute
)

var (
	once     = []threshold{{count: 1}}
	repeated = []threshold{{count: 3}}
	// A client that has a dozen watches logs a dozen errors for one dropped connection, so only time tells.
	forSeconds = []threshold{{count: 3, span: 5 * time.Second}}
	forAMinute = []threshold{{count: 3, span: time.Minute}}
	forMinutes = []threshold{{count: 10, span: 5 * time.Minute}}
	sustained  = []threshold{{count: 10, span: time.Minute}}
	slow       = []threshold{{count: 3, longest: time.Second}, {longest: 5 * time.Second}, {count: 100, longest: 300 * time.Millisecond}}
)

var kinds = map[Kind]kindRow{
	EtcdNoLeader: {
		gap: shortGap, startup: time.Minute, degraded: once, broken: []threshold{{count: 3, span: 10 * time.Second}},
		hint: "check that most etcd members are up and reach each other: etcdctl endpoint status --cluster",
	},
	EtcdElection: {
		gap: shortGap, degraded: []threshold{{count: 2}}, anySubject: true, momentary: true,
		hint: "unless a member was restarted, check the old leader's disk and CPU, and the network between the members",
	},
	EtcdTimeout: {
		gap: shortGap, startup: 30 * time.Second, degraded: []threshold{{count: 2}, {longest: 5 * time.Second}}, broken: sustained,
		hint: "check that etcd runs and has a leader, and its log for slow fdatasync",
	},
	EtcdDialFailed: {
		gap: shortGap, startup: 30 * time.Second, degraded: []threshold{{count: 2, span: time.Second}, {count: 10}},
		hint: "check that etcd listens at that address, and that --etcd-servers and the etcd certificates are right",
	},
	EtcdPeerUnreachable: {
		gap: shortGap, startup: time.Minute, degraded: forSeconds,
		hint: "check that the member is up and its peer port is open, or remove it if it is gone for good",
	},
	EtcdSlowDisk: {
		gap: shortGap, degraded: []threshold{{count: 2}, {longest: 2 * time.Second}},
		hint: "give etcd a faster disk, or one of its own; see etcd_disk_wal_fsync_duration_seconds",
	},
	EtcdLateHeartbeat: {
		gap: shortGap, degraded: []threshold{{count: 10}, {count: 3, longest: time.Second}},
		hint: "check the latency of the leader's disk, and whether it is short of CPU",
	},
	EtcdSlowApply: {
		gap: shortGap, degraded: slow,
		hint: "check etcd's disk and CPU, and look for clients that list large collections",
	},
	EtcdFull: {
		gap: shortGap, broken: once,
		hint: "compact and defragment etcd or raise --quota-backend-bytes, then run etcdctl alarm disarm",
	},
	EtcdClockSkew: {
		gap: retryGap, degraded: once,
		hint: "check that NTP or chrony runs on the hosts of all members",
	},
	EtcdDataReset: {
		gap: shortGap, degraded: once, momentary: true,
		hint: "unless other members still have it, what was written since is gone: if that was not meant, check the volume of " +
			"--data-dir and restore a snapshot; then restart the API servers and their clients, whose caches are ahead of etcd",
	},
	SlowSQL: {
		gap: shortGap, degraded: slow,
		hint: "check the database's disk and load, and that kine's compaction keeps up",
	},

	RequestTimeout: {
		gap: shortGap, degraded: repeated, anySubject: true,
		hint: "check etcd and the webhooks first; the API server's traces (-v=2) say which held the requests",
	},
	SlowRequests: {
		gap: shortGap, degraded: slow,
		hint: "if reads are slow too, check etcd and the load; if only some writes are, the webhooks that match them",
	},
	FailedRequests: {
		gap: shortGap, startup: 15 * time.Second, degraded: repeated, broken: sustained,
		hint: "look in the API server's log at that time; the status message often names etcd, a webhook or an APIService",
	},
	ThrottledRequests: {
		gap: shortGap, startup: 15 * time.Second, degraded: repeated,
		hint: "find the client that fills the priority level, and slow it down or give it a FlowSchema of its own",
	},
	AuthenticationFailed: {
		gap: shortGap, degraded: []threshold{{count: 5, span: 5 * time.Second}},
		hint: "find the client by the user agent of the 401s in the audit log, and renew its token or certificate",
	},
	AuthServiceFailing: {
		gap: retryGap, startup: time.Minute, degraded: repeated,
		hint: "the clients that only this service can vouch for are turned away: check that it runs, and that the API server reaches and trusts it",
	},
	CertificateExpired: {
		gap: backoffGap, degraded: once, broken: sustained,
		hint: "renew the certificate (kubeadm certs check-expiration) and restart its holder, and check the clocks",
	},
	Undecryptable: {
		gap: retryGap, broken: once,
		hint: "put the key or KMS provider that wrote the data back into the EncryptionConfiguration of every API server",
	},
	APIServiceUnavailable: {
		gap: backoffGap, startup: 10 * time.Second, degraded: []threshold{{count: 2, span: time.Second}, {count: 5}},
		hint: "check the APIService's pods and the route to them, or delete it if it is left over: kubectl get apiservices",
	},
	HandshakeFailed: {
		gap: retryGap, startup: time.Minute, degraded: sustained, anySubject: true,
		hint: "find the client at that address, and check that it uses https, trusts the server's CA and has a valid certificate",
	},
	EndpointsFlapping: {
		gap: retryGap, degraded: []threshold{{count: 4}}, anySubject: true,
		hint: "check the server that comes and goes for restarts and for its link to etcd, and that --advertise-address is its own",
	},

	APIServerUnreachable: {
		gap: shortGap, startup: 90 * time.Second, degraded: forSeconds, broken: sustained,
		hint: "check that the API server runs at that address, and the load balancer and network on the way",
	},
	APIServerTimeout: {
		gap: shortGap, startup: 90 * time.Second, degraded: []threshold{{count: 2}}, broken: sustained, anySubject: true,
		hint: "check the API server's log for slow requests and etcd errors, and then the network on the way",
	},
	Unauthorized: {
		gap: retryGap, startup: 10 * time.Second, degraded: repeated, broken: sustained,
		hint: "check whether the client's certificate or token has expired, or the cluster's CA or signing key has changed",
	},
	Forbidden: {
		gap: retryGap, startup: 90 * time.Second, broken: forMinutes,
		degraded: []threshold{{count: 3, span: 15 * time.Second}, {count: 2, span: 30 * time.Second}},
		hint:     "check the user's roles and bindings: kubectl auth can-i --list --as USER",
	},
	WatchFailing: {
		gap: retryGap, startup: 90 * time.Second, degraded: []threshold{{count: 5, span: 30 * time.Second}}, anySubject: true,
		hint: "its caches are stale: check that the resource is still served, and that the client reaches it and may list it",
	},
	NamespaceStuck: {
		gap: backoffGap, degraded: []threshold{{count: 3, span: 5 * time.Minute}},
		hint: "the namespace's status.conditions say what is left: objects with finalizers, or an APIService that is down",
	},
	// What cost a leader its lease is often not what keeps its successor from it, as after a restart with a wrong setting.
	LeaseFailing: {
		gap: shortGap, startup: 90 * time.Second, degraded: repeated, broken: sustained, endsWithLeader: true,
		hint: "the reason says what stood in the way: the API server, etcd, a webhook or the client's credentials",
	},
	LeaseLost: {
		gap: shortGap, broken: once, momentary: true,
		hint: "look at any lease errors just before, and at the API server then; a leader exits when it cannot renew in time",
	},

	NetworkNotReady: {
		gap: retryGap, startup: 5 * time.Minute, degraded: forSeconds, broken: forMinutes,
		hint: "check that a network plugin is installed, that its pod on this node runs, and that it wrote /etc/cni/net.d",
	},
	NodeNotFound: {
		gap: retryGap, startup: 2 * time.Minute, degraded: forSeconds, broken: forMinutes,
		hint: "look for why the kubelet cannot register: the API server's address, its credentials, or a changed host name",
	},
	// A node that an autoscaler takes away is not ready for a moment too, so one brief loss does not count.
	NodeNotReady: {
		gap: backoffGap, degraded: []threshold{{longest: 90 * time.Second}, {count: 3}},
		hint: "check that the node is up, that its kubelet runs and reaches the API server, and what kubectl describe node says",
	},
	RuntimeUnhealthy: {
		gap: retryGap, startup: 30 * time.Second, degraded: repeated, broken: sustained,
		hint: "check that containerd or CRI-O runs and answers (crictl ps), and the node's load",
	},
	SandboxFailed: {
		gap: backoffGap, startup: 2 * time.Minute, degraded: forAMinute,
		hint: "check the network plugin's log and its free addresses, and that the pause image can be pulled",
	},
	MountFailed: {
		gap: backoffGap, startup: 2 * time.Minute, degraded: forAMinute,
		hint: "check that the Secret, ConfigMap or claim exists, and the log of the volume's driver",
	},
	ImagePullFailed: {
		gap: backoffGap, degraded: repeated,
		hint: "check the image's name and tag, the pull secret, and the route to the registry",
	},
	ContainerStartFailed: {
		gap: backoffGap, startup: 2 * time.Minute, degraded: repeated,
		hint: "check the Secret, ConfigMap, command or user that the reason names, in the pod's spec",
	},
	CrashLoopBackOff: {
		gap: backoffGap, startup: 2 * time.Minute, degraded: []threshold{{count: 3}, {longest: longestBackoff}},
		hint: "read why the container exits: kubectl logs --previous",
	},
	NodePressure: {
		gap: backoffGap, degraded: once, anySubject: true,
		hint: "the kubelet evicts and refuses pods: free the node's disk or memory, or look for the pod that uses it up",
	},
	ProxySyncFailed: {
		gap: retryGap, degraded: []threshold{{count: 2}}, broken: []threshold{{count: 5, span: time.Minute}}, dispensable: proxyrules.IPv6,
		hint: "check the node's iptables or nftables version and kernel modules; until then its Services are stale",
	},

	// A success later in the log does not make a failure good, since scripts print the output of several nodes as one text.
	SetupFailed: {
		gap: backoffGap, broken: once, momentary: true,
		hint: "if it waited for the kubelet or the control plane, the cause is in their logs: journalctl -u kubelet, and /var/log/pods",
	},
	PreflightFailed: {
		gap: backoffGap, broken: once, momentary: true,
		hint: "mend what each check says, and run the command again",
	},
	Panic: {
		gap: backoffGap, degraded: once, momentary: true,
		hint: "this is a bug of the program: search its issues for the function and the error, and upgrade it",
	},
	TooManyOpenFiles: {
		gap: retryGap, degraded: repeated,
		hint: "count the open files in /proc/PID/fd, and raise LimitNOFILE, or for a watcher fs.inotify.max_user_instances",
	},
	OOMKilled: {
		gap: shortGap, degraded: once, momentary: true,
		hint: "if the line says cgroup, raise that container's memory limit; if not, the whole node ran out of memory",
	},
	// A disk that is failing gives an error only when a bad block is touched, so the quiet between two says nothing.
	DiskError: {
		gap: 24 * time.Hour, degraded: repeated, momentary: true,
		hint: "find what is mounted from that device (lsblk), and check the disk or the volume behind it",
	},
	LogUnavailable: {
		gap: backoffGap, degraded: once, momentary: true,
		hint: "the pod has not started, or the API server does not reach its node's kubelet: kubectl get nodes, and get pods -o wide",
	},
	Unexplained: {
		gap: time.Hour, startup: 10 * time.Second, degraded: []threshold{{count: 3, span: time.Minute}, {count: 5, span: 5 * time.Second}, {count: 20}},
		hint: "no table knows this message; search for it in the issues of the program that logged it",
	},
}

// impact judges a condition. Its program had started at boot, which is zero if the log does not show that.
func impact(c *Condition, boot time.Time) Impact {
	row := kinds[c.Kind]
	span := c.End.Sub(c.Start)
	routineAtBoot := c.AtBoot && c.End.Sub(boot) < row.startup
	isDispensable := row.dispensable != "" && c.Subject == row.dispensable
	switch {
	case c.AtShutdown && span < shutdownLength:
		return Minor
	case c.Kind == Unexplained && c.First.Level < klog.Error:
		return Minor // Many programs warn of the same harmless thing all day.
	case c.Kind == Unexplained && c.First.Level == klog.Fatal:
		return Degraded
	case routineAtBoot && c.Ongoing && span >= bootLength && reaches(c, row.degraded):
		return Degraded // It may yet pass, but the log does not show that.
	case routineAtBoot:
		return Minor
	case reaches(c, row.broken) && !isDispensable:
		return Broken
	case reaches(c, row.degraded):
		return Degraded
	case wouldReach(c, row.degraded):
		return Degraded // Text with no times cannot show that a fault was brief, nor that it was long enough to break anything.
	}
	return Minor
}

func reaches(c *Condition, thresholds []threshold) bool {
	return slices.ContainsFunc(thresholds, func(t threshold) bool {
		return c.Count >= t.count && c.End.Sub(c.Start) >= t.span && c.Longest >= t.longest
	})
}

// wouldReach is like reaches for a condition that has no times, and so may have lasted for any time.
func wouldReach(c *Condition, thresholds []threshold) bool {
	return c.Start.IsZero() && slices.ContainsFunc(thresholds, func(t threshold) bool { return c.Count >= t.count && c.Longest >= t.longest })
}
