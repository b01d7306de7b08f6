package incident

import (
	"slices"
	"strings"

	"github.com/klogparse/klogparse/phases"
)

// A server that runs out of memory logs nothing as it ends. Only the kernel says why its clients were then refused:
//
//	cp1 kernel: Memory cgroup out of memory: Killed process 4100 (kube-apiserver) total-vm:1500000kB ... oom_score_adj:-997

// killSigns give the sign of such a kill by the name of the process. k3s and MicroK8s have their API server inside them.
var killSigns = map[string]sign{
	"etcd": etcdKilled, "kube-apiserver": apiServerKilled, "k3s-server": apiServerKilled, "kubelite": apiServerKilled,
}

// isKill reports whether s is the kill of a server.
func (s *signal) isKill() bool { return s.is(etcdKilled, apiServerKilled) }

// withoutKillsOfOthers leaves out the kills of processes that only have the name of a server, such as an application's
// own etcd.
func withoutKillsOfOthers(whole *scene) timeline {
	servers := map[sign][][]serverRun{apiServerKilled: whole.servers, etcdKilled: runsByServer(whole.logs, phases.EtcdServer)}
	hosts := map[string]bool{}
	for _, log := range whole.logs {
		if log.node != "" && log.has(apiServerLog) {
			hosts[hostKey(log.node)] = true
		}
	}
	return slices.DeleteFunc(whole.all, func(s *signal) bool {
		if !s.isKill() {
			return false
		}
		host, _, _ := strings.Cut(s.stream, " ")
		host = hostKey(host)
		// A journal that says "localhost" may be any node's.
		isOnOtherHost := len(hosts) > 0 && !hosts[host] && host != "localhost"
		isApplicationsEtcd := s.is(etcdKilled) && isOfOrdinaryPod(s)
		return isOnOtherHost || isApplicationsEtcd || allOutlive(servers[s.sign], s)
	})
}

// hostKey is equal for a host's name and that of its Node, which is in lower case and may have another domain.
func hostKey(host string) string {
	name, _, _ := strings.Cut(host, ".")
	return strings.ToLower(name)
}

// isOfOrdinaryPod reports whether the kernel was asked to kill the process before others. The kubelet does that for most
// pods, but not for the static pods of kubeadm.
func isOfOrdinaryPod(kill *signal) bool {
	_, adjustment, _ := strings.Cut(kill.text, "oom_score_adj:")
	return strings.IndexAny(adjustment, "123456789") == 0
}

// allOutlive reports whether the input has some servers, and each of them has one run from before a kill until after it.
func allOutlive(servers [][]serverRun, kill *signal) bool {
	outlives := func(r serverRun) bool {
		return r.firstSeen().Before(kill.span.start.Add(-clockSkew)) && r.End.After(kill.span.end.Add(clockSkew))
	}
	for _, runs := range servers {
		if !slices.ContainsFunc(runs, outlives) {
			return false
		}
	}
	return len(servers) > 0
}

// hintAtKill says what to do about the kill that began an outage, unless the server's own log tells how it stopped.
func (e *episode) hintAtKill(in *Incident) {
	signs := slices.Concat(e.proof, e.support)
	if !slices.ContainsFunc(signs, (*signal).isKill) || len(withSign(signs, etcdExit, apiServerExit, apiServerShutdown)) > 0 {
		return
	}
	in.Hint = "the kernel killed it: give it more memory, in its container's limit or on its node, and look for clients that " +
		"list large collections"
}
