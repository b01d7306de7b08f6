package incident_test

import (
	"testing"

	"github.com/klogparse/klogparse/health"
	"github.com/klogparse/klogparse/incident"
)

func TestABootOfEtcdEndsNoOtherFault(t *testing.T) {
	client := at(-500, "I a.go:1] tick") + every(0, 3, `E a.go:1] nodes is forbidden: User "a" cannot list nodes`)
	etcd := etcdRestarts(0, "I interrupt_unix.go:63] received signal; shutting down") + at(60, "I index.go:189] compact tree index")
	r := joinNamed(t, map[string]string{"client": client, "etcd": etcd})
	equal(t, "ongoing", only(t, r, incident.KindCondition).Condition.Ongoing, true)
}

func TestRefusalsThatEndALogAreOverIfTheServerCameBack(t *testing.T) {
	const stops = "I interrupt_unix.go:63] received signal; shutting down"
	for name, tt := range map[string]struct {
		etcd                          string
		firstDial, lastDial, inputEnd int
		ongoing                       bool
	}{
		"it came back":            {etcdRestarts(0, stops), 0, 3, 60, false},
		"the input ends with it":  {etcdRestarts(0, stops), 0, 3, 8, true},
		"the dials began before":  {etcdRestarts(0, stops), -60, 3, 60, true},
		"the dials go on":         {etcdRestarts(0, stops), 0, 30, 60, true},
		"it came back much later": {etcdBoots(-600) + etcdBoots(50), 0, 3, 60, true},
		"it stopped again":        {etcdRestarts(0, stops) + at(4, stops), 0, 3, 60, true},
		"its log is missing":      {"", 0, 3, 60, true},
	} {
		server := summarize(t, "api", apiServerBoots(-500)+every(tt.firstDial, tt.lastDial, dialFails("127.0.0.1:2379")))
		logs := []*incident.Summary{server, summarize(t, "etcd", tt.etcd), summarize(t, "other", at(tt.inputEnd, "I a.go:1] tick"))}
		dials := only(t, incident.Join(logs, nil), incident.KindCondition).Condition
		equal(t, name+": kind", dials.Kind, health.EtcdDialFailed)
		equal(t, name+": ongoing", dials.Ongoing, tt.ongoing)
		equal(t, name+": ongoing in the summary", only(t, incident.Join(logs[:1], nil), incident.KindCondition).Condition.Ongoing, true)
	}
}
