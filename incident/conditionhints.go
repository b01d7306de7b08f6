package incident

import (
	"cmp"
	"strings"

	"github.com/klogparse/klogparse/health"
	"github.com/klogparse/klogparse/internal/ascii"
	"github.com/klogparse/klogparse/internal/proxyrules"
)

// conditionHints are for those conditions of a kind that its usual hint would send the wrong way. The first that applies counts.
var conditionHints = []struct {
	applies func(*health.Condition) bool
	text    string
}{
	{keepsControlPlaneDown, hintControlPlaneLoop},
	{isAboutIPv6Rules, "a cluster with only IPv4 does without these rules; if it has Services of IPv6, check the kernel's modules for it"},
	{
		findsLeftovers,
		"a port in use or a file that exists is often left from an earlier attempt; kubeadm reset removes that, and with it " +
			"all that this node has of a cluster",
	},
	{timesOutInDial, health.EtcdDialFailed.Hint()},
	{isLeaseConflict, "another process keeps writing the same lease: look for two nodes, or two API servers, with one host name"},
	{
		isOfWatchCache,
		"the API server cannot read this resource from its own storage, and the end of the error says why: " +
			"etcd, a conversion webhook, or a stored object that does not decode",
	},
}

// conditionHint returns what to check for a condition. A well-known error says most, and the kind least.
func conditionHint(c *health.Condition) string {
	narrower := ""
	for _, row := range conditionHints {
		if row.applies(c) {
			narrower = row.text
			break
		}
	}
	return cmp.Or(hintForError(c.Reason, c.First.Text), narrower, c.Kind.Hint())
}

func isAboutIPv6Rules(c *health.Condition) bool {
	return c.Kind == health.ProxySyncFailed && c.Subject == proxyrules.IPv6
}

// findsLeftovers reports whether a preflight check has found something in kubeadm's way: "[ERROR Port-6443]: Port 6443 is in use".
func findsLeftovers(c *health.Condition) bool {
	return c.Kind == health.PreflightFailed && ascii.HasAnyPrefix(c.Subject, []string{"Port-", "FileAvailable-", "DirAvailable-"})
}

// timesOutInDial reports whether calls to etcd timed out for want of a connection, and not of an answer:
//
//	code = DeadlineExceeded desc = latest balancer error: last connection error: ... connect: connection refused
func timesOutInDial(c *health.Condition) bool {
	return c.Kind == health.EtcdTimeout && strings.Contains(c.First.Text, "last connection error")
}

// isLeaseConflict reports whether a heartbeat keeps finding its lease changed. Candidates for a leader's lease are meant
// to meet each other, so their conflicts do not count.
//
//	controller.go:195] "Failed to update lease" err="Operation cannot be fulfilled on leases...: the object has been modified; ..."
func isLeaseConflict(c *health.Condition) bool {
	isOfElection := strings.Contains(c.First.Source, "leaderelection.go")
	return c.Kind == health.LeaseFailing && c.Reason == "the object has been modified" && !isOfElection
}

// isOfWatchCache reports whether the lists that fail are an API server's own, and not a client's:
//
//	cacher.go:482] cacher (pods): unexpected ListAndWatch error: failed to list *core.Pod: illegal base64 data at input byte 3
//	reflector.go:1] "Warning: watch ended with error" reflector="storage/cacher.go:/pods" type="*core.Pod" err="..."
func isOfWatchCache(c *health.Condition) bool {
	if c.Kind != health.WatchFailing {
		return false
	}
	return strings.Contains(c.First.Source, "cacher.go") || strings.Contains(c.First.Text, "storage/cacher.go")
}
