package incident

import (
	"slices"

	"github.com/klogparse/klogparse/health"
)

// A server that runs out of memory logs nothing as it ends. Only the kernel says why its clients were then refused:
//
//	Memory cgroup out of memory: Killed process 4100 (kube-apiserver) total-vm:1500000kB

// killSigns give the sign of such a kill by the name of the process. k3s and MicroK8s have their API server inside them.
var killSigns = map[string]sign{
	"etcd": etcdKilled, "kube-apiserver": apiServerKilled, "k3s-server": apiServerKilled, "kubelite": apiServerKilled,
}

// isKill reports whether s is the kill of a server.
func (s *signal) isKill() bool { return s.is(etcdKilled, apiServerKilled) }

// describeKill tells an outage by the kill that is part of it, unless an error of the server's own says more.
func (e *episode) describeKill(in *Incident) {
	if !slices.ContainsFunc(e.support, (*signal).isKill) {
		return
	}
	in.Orderly = false
	if len(withSign(slices.Concat(e.proof, e.support), etcdExit, apiServerExit)) == 0 {
		in.Hint = "the kernel killed it: " + health.OOMKilled.Hint() + "; also look for clients that list large collections"
	}
}
