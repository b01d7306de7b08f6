// Package health finds what goes wrong in a Kubernetes component that is running: an etcd with no leader, requests that
// time out, an expired certificate, a lease that cannot be renewed, a node with no network.
//
// A [Condition] is one fault over a span of time, however many records tell of it. Any number of these
//
//	E0314 08:11:00.000000       1 watcher.go:227] watch chan error: etcdserver: no leader
//
// are one Condition of the kind [EtcdNoLeader], until they pause. A record that tells of a cause and of its effect is
// part of both. Warnings and errors that no row of the package's tables knows are grouped by the shape of their
// message, as [Unexplained].
//
// [ReadAll] reads a log, and a [Monitor] takes records one by one. Both read the logs of the API server, its clients,
// etcd, kine, the kubelet and kube-proxy, and also an audit log. The bodies in an audit log are never kept.
// For a log that is still being written, [Monitor.Advance] hands out the conditions that have ended in silence.
//
// An audit log is foreign text, whose records have no time and may hold many events. To follow one, give its lines to
// [klog.Parser.AppendEntry], which hands each out at once. [Monitor.Current] then shows what is open, and only a later
// event or [Monitor.Flush] ends a condition.
//
// The strings of a result may hold anything that the log does, so escape them for a terminal or a page.
package health
