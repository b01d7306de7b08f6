package incident

import (
	"cmp"
	"slices"
	"strings"

	"github.com/klogparse/klogparse/health"
	"github.com/klogparse/klogparse/internal/ascii"
	"github.com/klogparse/klogparse/phases"
)

// A logView is what the chains know of one log.
type logView struct {
	info *LogInfo
	// node is where it was written, if that is known.
	node string
	// roles says which logs of a control plane it holds.
	roles []string
	// likelyRoles are those that only the source file or the kind of some record suggests. They keep the report from
	// asking for a log that it has been given, and count for nothing else.
	likelyRoles []string
	// serverRuns are its runs of an API server or of etcd.
	serverRuns []serverRun
	// programs names what runs in each of its streams.
	programs map[string]string
}

// The roles, as [Incident.MissingLogs] names them.
const (
	etcdLog      = "etcd"
	apiServerLog = "kube-apiserver"
	auditLog     = "audit"
)

func (v *logView) has(role string) bool { return slices.Contains(v.roles, role) }

func (v *logView) mayBe(role string) bool { return v.has(role) || slices.Contains(v.likelyRoles, role) }

// mayShowFaults reports false for a log in which nothing of Kubernetes speaks, such as that of the kernel.
func (v *logView) mayShowFaults() bool {
	return v.info.Records > 0 || len(v.programs)+len(v.roles)+len(v.likelyRoles) > 0
}

// rolesOfSources has the starts of the source files that only one program of a control plane logs from.
var rolesOfSources = map[string][]string{
	etcdLog:      {"etcdserver/", "rafthttp/", "v3rpc/", "wal/"},
	apiServerLog: {"available_controller.go", "remote_available_controller.go", "authentication.go", "handler_proxy.go", "cacher.go"},
}

func likelyRolesOf(s *Summary) (roles []string) {
	for role, sources := range rolesOfSources {
		isOfRole := func(f Finding) bool {
			c := f.Condition
			return c != nil && (ascii.HasAnyPrefix(c.First.Source, sources) || ascii.HasAnyPrefix(c.Last.Source, sources))
		}
		if slices.ContainsFunc(s.Findings, isOfRole) {
			roles = append(roles, role)
		}
	}
	// Up to 3.4 etcd states no source files. Others may quote these faults, but as a rule only etcd logs them.
	betweenMembers := []health.Kind{health.EtcdPeerUnreachable, health.EtcdLateHeartbeat, health.EtcdClockSkew}
	isBetweenMembers := func(f Finding) bool { return f.Condition != nil && slices.Contains(betweenMembers, f.Condition.Kind) }
	if slices.ContainsFunc(s.Findings, isBetweenMembers) {
		roles = append(roles, etcdLog)
	}
	if slices.ContainsFunc(s.Findings, isOfAggregator) {
		roles = append(roles, apiServerLog)
	}
	return roles
}

// isOfAggregator reports whether a finding starts with the API server's own words for an APIService, whichever of its
// source files has logged them: loading OpenAPI spec for "v1beta1.metrics.k8s.io" failed with: ...
func isOfAggregator(f Finding) bool {
	c := f.Condition
	return c != nil && c.Kind == health.APIServiceUnavailable && strings.Contains(c.First.Text, " failed with: ")
}

// viewOf returns what the chains know of the log that s sums up.
func viewOf(s *Summary, info *LogInfo) *logView {
	view := &logView{info: info, node: info.Node, likelyRoles: likelyRolesOf(s), programs: map[string]string{}}
	for i := range s.Runs {
		r := &s.Runs[i]
		view.programs[r.Stream] = cmp.Or(string(r.Component), r.Program)
		if r.Component == phases.APIServer || r.Component == phases.EtcdServer {
			view.roles = append(view.roles, string(r.Component))
			view.serverRuns = append(view.serverRuns, serverRun{r, info})
		}
	}
	// The middle of a log shows no run, but only an API server traces requests, and only etcd logs these faults.
	ofEtcdItself := []health.Kind{health.EtcdSlowDisk, health.EtcdSlowApply, health.EtcdElection}
	for i := range s.Findings {
		switch f := &s.Findings[i]; {
		case f.Kind == KindSlowRequest:
			view.roles = append(view.roles, apiServerLog)
		case f.Condition != nil && slices.Contains(ofEtcdItself, f.Condition.Kind):
			view.roles = append(view.roles, etcdLog)
		}
	}
	if s.Log.AuditEvents > 0 {
		view.roles = append(view.roles, auditLog)
	}
	slices.Sort(view.roles)
	view.roles = slices.Compact(view.roles)
	return view
}

// placeOnNodes finds the nodes of static pods, which the kubelet names after them: kube-apiserver-cp1 and
// kube-scheduler-cp1 are both on cp1.
func placeOnNodes(logs []*logView) {
	nodes := map[string]bool{}
	for _, log := range logs {
		if node, isAPIServer := strings.CutPrefix(log.info.Pod, "kube-apiserver-"); isAPIServer && log.has(apiServerLog) {
			nodes[node] = true
		}
	}
	for _, log := range logs {
		// The longest end comes first, so that a pod on zone-b-1 is not placed on b-1.
		for rest := log.info.Pod; log.node == "" && rest != ""; {
			_, rest, _ = strings.Cut(rest, "-")
			if nodes[rest] {
				log.node = rest
			}
		}
	}
}
