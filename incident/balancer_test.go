package incident_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/klogparse/klogparse/incident"
)

// The errors in this file are those that Kubernetes 1.31 gave behind HAProxy.

const leaseDropped = leaseGet + "context deadline exceeded - error from a previous attempt: EOF"

func serverWorks(second int) string {
	return at(second, "I controller.go:615] quota admission added evaluator for: pods")
}

func TestDroppedConnectionsCountOnlyWhileAServerIsAway(t *testing.T) {
	const badFlag = `E run.go:72] "command failed" err="open /pki/sa.key: no such file or directory"`
	down, unknown := []string{"apiserver-down 127.0.0.1:6443 at 0: a b"}, []string{"unknown at 0: a b"}
	for name, tt := range map[string]struct {
		server string
		want   []string
	}{
		"it is killed and starts again":        {apiServerBoots(-600) + apiServerBoots(100), down},
		"it exits":                             {apiServerStarts(0) + at(0, badFlag), down},
		"it runs":                              {apiServerBoots(-600) + serverWorks(100), unknown},
		"it is restarted after it has run":     {apiServerBoots(-600) + serverWorks(60) + apiServerBoots(100), unknown},
		"it is restarted long after the drops": {apiServerBoots(-600) + apiServerBoots(900), unknown},
		"it was restarted before the drops":    {apiServerBoots(-600) + apiServerBoots(-60), unknown},
	} {
		r := joinNamed(t, map[string]string{"api": tt.server, "a": losesLease(0, leaseDropped), "b": losesLease(2, leaseDropped)})
		equal(t, name, brief(r), tt.want)
	}
}

func TestRefusalsBesideServersThatRun(t *testing.T) {
	runs := apiServerBoots(-600) + serverWorks(30)
	for name, tt := range map[string]struct {
		servers []string
		serve   bool
	}{
		"both go on logging":         {[]string{runs, runs}, true},
		"one falls silent":           {[]string{runs, apiServerBoots(-600) + serverWorks(1)}, false},
		"one starts only later":      {[]string{runs, apiServerBoots(300)}, false},
		"one has not begun to serve": {[]string{runs, apiServerStarts(-40) + serverWorks(30)}, false},
		"one drains":                 {[]string{runs, apiServerBoots(-600) + shutsDown(-1) + serverWorks(60)}, false},
		"one drains and then fails":  {[]string{runs, apiServerBoots(-600) + shutsDown(-1) + at(60, "F server.go:1] drain timed out")}, false},
		"none has a log":             {nil, false},
	} {
		logs := map[string]string{"a": losesLease(0, leaseRefused)}
		for i, server := range tt.servers {
			logs["api"+strings.Repeat("+", i)] = server
		}
		want := incident.CauseAPIServerDown
		if tt.serve {
			want = incident.CauseAPIEndpointDown
		}
		equal(t, name, joinNamed(t, logs).Incidents[0].Cause, want)
	}
}

func TestABriefRestartDoesNotExplainLongDrops(t *testing.T) {
	server := apiServerBoots(-600) + serverWorks(299) + apiServerBoots(300) + serverWorks(600)
	equal(t, "the incidents", brief(joinNamed(t, map[string]string{"api": server, "a": every(0, 600, leaseDropped)})), nil)
}

func TestThePreviousLogOfAServerShowsThatItRan(t *testing.T) {
	for lastRecord, want := range map[int]incident.Cause{-1: incident.CauseAPIServerDown, 30: ""} {
		logs := []*incident.Summary{
			summarize(t, "0.log", apiServerBoots(-600)+serverWorks(lastRecord)), summarize(t, "1.log", apiServerBoots(35)),
			summarize(t, "a", losesLease(0, leaseDropped)), summarize(t, "b", losesLease(2, leaseDropped)),
		}
		logs[0].Log.Pod, logs[1].Log.Pod, logs[0].Log.Previous = "kube-apiserver-cp1", "kube-apiserver-cp1", true
		equal(t, fmt.Sprint("the cause if it logs until ", lastRecord), incident.Join(logs, nil).Incidents[0].Cause, want)
	}
}

func TestABootThatIsRefusedForMinutesIsAnIncident(t *testing.T) {
	equal(t, "after four minutes", brief(joinNamed(t, map[string]string{"a": schedulerWaits(0, 240)})), nil)
	equal(t, "after six", brief(joinNamed(t, map[string]string{"a": schedulerWaits(0, 360)})), []string{"apiserver-down 127.0.0.1:6443 at 0: a"})
}
