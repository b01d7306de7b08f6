package incident_test

import (
	"encoding/json"
	"fmt"
	"testing"

	"github.com/klogparse/klogparse/health"
	"github.com/klogparse/klogparse/incident"
)

func raftSays(second int, message string) string {
	return fmt.Sprintf(`{"level":"info","ts":"2026-03-14T08:00:%02d.000Z","caller":"raft/raft.go:700","msg":%q}`+"\n", second, message)
}

func TestAResetOfEtcdsDataShowsAcrossTheLogsOfItsContainer(t *testing.T) {
	led := raftSays(0, "a1 became follower at term 0") + raftSays(1, "a1 became follower at term 1") + raftSays(2, "a1 became leader at term 2")
	for name, tt := range map[string]struct {
		nextLog, next string
		isReset       bool
	}{
		"an empty data directory": {"etcd.log", raftSays(20, "a1 became follower at term 0") + raftSays(21, "a1 became leader at term 2"), true},
		"a restored snapshot":     {"etcd.log", raftSays(20, "a1 became follower at term 1"), true},
		"an ordinary restart":     {"etcd.log", raftSays(20, "a1 became follower at term 2"), false},
		"a new member":            {"etcd.log", raftSays(20, "b2 became follower at term 0"), false},
		"another cluster's":       {"other/etcd.log", raftSays(20, "a1 became follower at term 0"), false},
	} {
		// The summaries go through JSON, since they may be joined on another machine.
		var logs []*incident.Summary
		stored, err := json.Marshal([]*incident.Summary{summarize(t, tt.nextLog, tt.next), summarize(t, "etcd-previous.log", led)})
		if err != nil {
			t.Fatal(err)
		}
		if err := json.Unmarshal(stored, &logs); err != nil {
			t.Fatal(err)
		}
		before, r := len(logs[0].Findings), incident.Join(logs, nil)
		var resets []string
		for _, f := range ofKind(r, incident.KindCondition) {
			if f.Condition.Kind == health.EtcdDataReset {
				resets = append(resets, fmt.Sprintf("%s %s %s:%d", f.Level, f.Subject, f.Log, f.Pos.Line))
			}
		}
		var want []string
		if tt.isReset {
			want = []string{"warn a1 etcd.log:1"}
		}
		equal(t, name, resets, want)
		equal(t, name+": findings of the summary", len(logs[0].Findings), before)
	}
}

func TestAnApplicationsEtcdMayStartEmpty(t *testing.T) {
	for namespace, want := range map[string]int{"kube-system": 1, "ci": 0} {
		logs := []*incident.Summary{
			summarize(t, "0.log", raftSays(2, "a1 became leader at term 2")), summarize(t, "1.log", raftSays(20, "a1 became follower at term 0")),
		}
		for _, s := range logs {
			s.Log.Namespace, s.Log.Pod, s.Log.Container = namespace, "etcd-0", "etcd"
		}
		equal(t, "resets in "+namespace, len(ofKind(incident.Join(logs, nil), incident.KindCondition)), want)
	}
}
