package health

import "github.com/klogparse/klogparse/internal/enum"

// A Kind is what went wrong in a [Condition]. The zero value is unknown, and more may be added.
type Kind string

// The faults of the datastore, from its own log and from those of its clients.
const (
	EtcdNoLeader        Kind = "etcd-no-leader"        // a member has no leader
	EtcdElection        Kind = "etcd-election"         // a leader was elected, other than at a start; Subject is its id
	EtcdTimeout         Kind = "etcd-timeout"          // calls got no answer in time
	EtcdDialFailed      Kind = "etcd-dial-failed"      // a client cannot connect; Subject is the address
	EtcdPeerUnreachable Kind = "etcd-peer-unreachable" // a member cannot reach another; Subject is its id
	EtcdSlowDisk        Kind = "etcd-slow-disk"        // fdatasync took over a second
	EtcdLateHeartbeat   Kind = "etcd-late-heartbeat"   // the leader was short of disk or of CPU, which it cannot tell
	EtcdSlowApply       Kind = "etcd-slow-apply"       // requests, or the wait for a read index, took too long
	EtcdFull            Kind = "etcd-full"             // the database has reached its quota
	EtcdClockSkew       Kind = "etcd-clock-skew"       // a member's clock differs from this one's; Subject is its id
	EtcdDataReset       Kind = "etcd-data-reset"       // a member restarted with its data emptied or restored, which shows only with the run before; Subject is its id
	SlowSQL             Kind = "slow-sql"              // kine's queries took over a second
)

// The faults of an API server. Where a condition comes from HTTP lines or audit events, it is about one client and one
// resource, and Subject is the user or else the program.
const (
	RequestTimeout        Kind = "request-timeout"        // requests timed out or were aborted; Subject is their path, if they share one
	SlowRequests          Kind = "slow-requests"          // they took a second or more, and are not meant to last as a watch is
	FailedRequests        Kind = "failed-requests"        // they were answered with 5xx
	ThrottledRequests     Kind = "throttled-requests"     // they were answered with 429
	AuthenticationFailed  Kind = "authentication-failed"  // their credentials were refused, with 401
	AuthServiceFailing    Kind = "auth-service-failing"   // a webhook or OIDC issuer that authenticates or authorizes its clients fails; Subject is the address, if stated
	CertificateExpired    Kind = "certificate-expired"    // Subject is its serial number or the server that has it, if stated
	Undecryptable         Kind = "undecryptable"          // stored data cannot be decrypted
	APIServiceUnavailable Kind = "apiservice-unavailable" // Subject is the APIService, such as v1beta1.metrics.k8s.io
	HandshakeFailed       Kind = "handshake-failed"       // a client failed TLS with it or with etcd; Subject is its host, if there is one
	EndpointsFlapping     Kind = "endpoints-flapping"     // the servers behind the Service kubernetes changed
)

// The faults that a client of the API server sees.
const (
	APIServerUnreachable Kind = "apiserver-unreachable" // connections were refused, reset or not routed; Subject is the address
	APIServerTimeout     Kind = "apiserver-timeout"     // requests got no answer in time; Subject is the address, if stated
	Unauthorized         Kind = "unauthorized"          // its credentials were refused
	Forbidden            Kind = "forbidden"             // it lacks a permission; Subject is the user
	WatchFailing         Kind = "watch-failing"         // lists and watches fail; Subject is their type, if they share one
	NamespaceStuck       Kind = "namespace-stuck"       // the controller manager cannot finish deleting the namespace in Subject
	LeaseFailing         Kind = "lease-failing"         // a lease cannot be read or written; Subject is NAMESPACE/NAME, if known
	LeaseLost            Kind = "lease-lost"            // a leader lost its lease; Subject is as for LeaseFailing
)

// The faults of a node. A pod is named as NAMESPACE/NAME.
const (
	NetworkNotReady      Kind = "network-not-ready"      // the network plugin is not set up
	NodeNotFound         Kind = "node-not-found"         // the Node object is missing; Subject is its name
	NodeNotReady         Kind = "node-not-ready"         // the controller manager lost a Node that was ready; Subject is its name
	RuntimeUnhealthy     Kind = "runtime-unhealthy"      // the container runtime does not answer the kubelet
	SandboxFailed        Kind = "sandbox-failed"         // Subject is the pod
	MountFailed          Kind = "mount-failed"           // Subject is the pod's name alone, since most records have no more
	ImagePullFailed      Kind = "image-pull-failed"      // Subject is the image
	ContainerStartFailed Kind = "container-start-failed" // a container could not be created or run; Subject is the pod
	CrashLoopBackOff     Kind = "crash-loop-backoff"     // Subject is the pod, a slash and the container
	NodePressure         Kind = "node-pressure"          // the node ran short of something; Subject is the resource, such as memory, if stated
	ProxySyncFailed      Kind = "proxy-sync-failed"      // kube-proxy cannot write its rules; Subject is "IPv6" if those are of that family and it is not the primary one
	SetupFailed          Kind = "setup-failed"           // kubeadm or minikube gave up; Subject is the phase or the code that it names
	PreflightFailed      Kind = "preflight-failed"       // a check that kubeadm makes before it begins has failed; Subject is its name, such as Port-6443
)

// Panic is a panic that a program has caught and logged, whether or not it went on. Subject is the function that
// panicked, if the stack shows it.
const Panic Kind = "panic"

// TooManyOpenFiles is a program that cannot open a file, a socket or an inotify instance, since it or its host is at the
// limit. A server then takes no new connections, and the errors of its own calls seem to blame those it calls.
const TooManyOpenFiles Kind = "too-many-open-files"

// The faults that a host's kernel logs.
const (
	OOMKilled Kind = "oom-killed" // a process was killed, as the host or its cgroup ran out of memory; Subject is its name, cut to 15 bytes
	DiskError Kind = "disk-error" // a disk or its file system failed; Subject is the device
)

// LogUnavailable is a container's log that could not be fetched, as when kubectl cluster-info dump prints an error in its
// place. Subject is the pod's name, without its namespace, if the error states it.
const LogUnavailable Kind = "log-unavailable"

// Unexplained is the warnings or errors of one shape that no table knows. Subject is that shape: the message, with _ for
// its ids, names and numbers.
const Unexplained Kind = "unexplained"

// Hint says what to check, or is empty for a kind that this release does not know. Its wording may change.
func (k Kind) Hint() string { return kinds[k].hint }

// String returns the value, or "unknown".
func (k Kind) String() string { return enum.String(k) }

// MarshalText returns the same text as String.
func (k Kind) MarshalText() ([]byte, error) { return enum.Marshal(k) }

// UnmarshalText accepts any text, since the set is open.
func (k *Kind) UnmarshalText(text []byte) error { return enum.Unmarshal(k, text) }
