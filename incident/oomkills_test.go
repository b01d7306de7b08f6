package incident_test

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/klogparse/klogparse/incident"
)

// The lines are model-labelled.

func kernelKills(second int, process string) string {
	when := morning.Add(time.Duration(second) * time.Second).Format(time.Stamp)
	return fmt.Sprintf("%s cp1 kernel: Memory cgroup out of memory: Killed process 4100 (%s) oom_score_adj:-997\n", when, process)
}

func TestAKillForWantOfMemoryExplainsAnOutage(t *testing.T) {
	serverDown := map[string]string{"api": apiServerBoots(-600) + apiServerBoots(12), "a": losesLease(1, leaseRefused)}
	etcdDown := map[string]string{"api": apiServerBoots(-600) + every(0, 20, dialFails("127.0.0.1:2379")), "a": losesLease(1, leaseTimesOut)}
	etcdRuns := maps.Clone(etcdDown)
	etcdRuns["etcd"] = etcdBoots(-600) + at(60, "I index.go:189] compact tree index")
	for name, tt := range map[string]struct {
		logs    map[string]string
		journal string
		want    bool
	}{
		"of the API server":        {serverDown, kernelKills(0, "kube-apiserver"), true},
		"some seconds earlier":     {serverDown, kernelKills(-20, "kube-apiserver"), true},
		"minutes earlier":          {serverDown, kernelKills(-300, "kube-apiserver"), false},
		"the last of several":      {serverDown, kernelKills(-400, "kube-apiserver") + kernelKills(-200, "kube-apiserver") + kernelKills(0, "kube-apiserver"), true},
		"late in the outage":       {etcdDown, kernelKills(15, "etcd"), false},
		"in an ordinary pod":       {etcdDown, strings.Replace(kernelKills(0, "etcd"), "-997", "984", 1), false},
		"that the server outlives": {etcdRuns, kernelKills(0, "etcd"), false},
		"after the outage":         {serverDown, kernelKills(20, "kube-apiserver"), false},
		"of another process":       {serverDown, kernelKills(0, "java"), false},
		"of etcd":                  {etcdDown, kernelKills(0, "etcd"), true},
		"of etcd's client instead": {etcdDown, kernelKills(0, "kube-apiserver"), false},
	} {
		tt.logs["journal"] = tt.journal
		in := joinNamed(t, tt.logs).Incidents[0]
		isKill := func(ref incident.Ref) bool { return ref.Log == "journal" }
		equal(t, name+": evidence", slices.ContainsFunc(in.Evidence, isKill), tt.want)
		equal(t, name+": hint", strings.HasPrefix(in.Hint, "the kernel killed it"), tt.want)
	}
}

func TestAServersOwnErrorSaysMoreThanItsKill(t *testing.T) {
	const badFlag = `E run.go:72] "command failed" err="unknown flag: --insecure-port"`
	server := apiServerBoots(-600) + apiServerStarts(5) + at(5, badFlag)
	in := joinNamed(t, map[string]string{"api": server, "a": losesLease(1, leaseRefused), "journal": kernelKills(0, "kube-apiserver")}).Incidents[0]
	contains(t, "the hint", in.Hint, "an upgrade removes flags")
}

func TestAKillOnAnotherHostExplainsNothing(t *testing.T) {
	for pod, want := range map[string]bool{"kube-apiserver-cp1": true, "kube-apiserver-cp1.example.com": true, "kube-apiserver-cp2": false} {
		server := summarize(t, "api", apiServerBoots(-600)+apiServerBoots(12))
		server.Log.Pod = pod
		logs := []*incident.Summary{server, summarize(t, "a", losesLease(1, leaseRefused)), summarize(t, "journal", kernelKills(0, "kube-apiserver"))}
		equal(t, "the hint beside "+pod, strings.HasPrefix(incident.Join(logs, nil).Incidents[0].Hint, "the kernel killed it"), want)
	}
}

func TestAKillIsTiedToItsNodeHoweverTheJournalSpellsTheHost(t *testing.T) {
	for _, host := range []string{"CP1", "cp1.example.com", "localhost"} {
		server := summarize(t, "api", apiServerBoots(-600)+apiServerBoots(12))
		server.Log.Pod = "kube-apiserver-cp1"
		journal := summarize(t, "journal", strings.Replace(kernelKills(0, "kube-apiserver"), "cp1", host, 1))
		logs := []*incident.Summary{server, summarize(t, "a", losesLease(1, leaseRefused)), journal}
		contains(t, "the hint with "+host, incident.Join(logs, nil).Incidents[0].Hint, "the kernel killed it")
	}
}

func TestALaterLineOfTheKernelShowsNoRecovery(t *testing.T) {
	outage := apiServerBoots(-600) + every(0, 20, "E watcher.go:1] watch chan error: etcdserver: no leader")
	for later, want := range map[string]bool{kernelKills(90, "java"): true, at(90, "I a.go:1] tick"): false} {
		equal(t, "ongoing beside "+later, joinNamed(t, map[string]string{"api": outage, "other": later}).Incidents[0].Ongoing, want)
	}
}
