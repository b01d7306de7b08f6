package incident_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/klogparse/klogparse/incident"
)

// The lines are model-labelled.

func kernelKills(second int, process string) string {
	when := morning.Add(time.Duration(second) * time.Second).Format(time.Stamp)
	return fmt.Sprintf("%s cp1 kernel: Memory cgroup out of memory: Killed process 4100 (%s) total-vm:1500000kB\n", when, process)
}

func TestAKillForWantOfMemoryExplainsAnOutage(t *testing.T) {
	serverDown := map[string]string{"api": apiServerBoots(-600) + apiServerBoots(12), "a": losesLease(1, leaseRefused)}
	etcdDown := map[string]string{"api": apiServerBoots(-600) + every(0, 20, dialFails("127.0.0.1:2379")), "a": losesLease(1, leaseTimesOut)}
	for name, tt := range map[string]struct {
		logs    map[string]string
		journal string
		want    bool
	}{
		"of the API server":        {serverDown, kernelKills(0, "kube-apiserver"), true},
		"some seconds earlier":     {serverDown, kernelKills(-20, "kube-apiserver"), true},
		"minutes earlier":          {serverDown, kernelKills(-300, "kube-apiserver"), false},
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
