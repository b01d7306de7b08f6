package incident_test

import (
	"testing"

	"github.com/klogparse/klogparse/incident"
)

func TestABootThatEndsInErrorsIsNoEvidenceForOK(t *testing.T) {
	const (
		booted    = "I storage_scheduling.go:111] all system priority classes are created successfully or already exist."
		campaigns = "I leaderelection.go:257] attempting to acquire leader lease kube-system/kube-scheduler..."
		listFails = "W reflector.go:424] storage/cacher.go:/secrets: failed to list *core.Secret: illegal base64 data at input byte 3"
		unknown   = "E source.go:9] if kind is a CRD, it should be installed"
		remark    = "W source.go:9] this field is going away"
	)
	for name, tt := range map[string]struct {
		log  string
		want incident.Verdict
	}{
		"a known fault":              {at(0, booted) + every(1, 3, listFails), ""},
		"an unknown error":           {at(0, booted) + every(1, 3, unknown), ""},
		"an unknown warning":         {at(0, booted) + every(1, 3, remark), incident.VerdictOK},
		"two errors":                 {at(0, booted) + every(1, 2, unknown), incident.VerdictOK},
		"errors before the boot":     {every(0, 2, unknown) + at(3, booted), incident.VerdictOK},
		"errors that are over":       {at(0, booted) + every(1, 3, unknown) + serverWorks(8), incident.VerdictOK},
		"errors long after the boot": {at(0, booted) + every(60, 62, unknown), incident.VerdictOK},
		"a standby's last record":    {at(0, campaigns) + at(600, leaseTimesOut), ""},
		"a standby's earlier record": {at(0, campaigns) + at(600, leaseTimesOut) + at(700, "I a.go:1] tick"), incident.VerdictOK},
		"a leader's last record":     {schedulerBoots(0) + at(600, leaseTimesOut), ""},
		"a leader's earlier record":  {schedulerBoots(0) + at(600, leaseTimesOut) + at(700, "I a.go:1] tick"), incident.VerdictOK},
		"errors since the start":     {apiServerBoots(0) + every(4, 6, unknown), incident.VerdictOK},
		"errors and then a shutdown": {at(0, booted) + every(1, 3, unknown) + shutsDown(4), incident.VerdictOK},
	} {
		equal(t, name, joinText(t, tt.log).Verdict, tt.want)
	}
	r := joinNamed(t, map[string]string{"a": at(0, booted), "b": every(1, 3, unknown)})
	equal(t, "errors in another log", r.Verdict, incident.VerdictOK)
}
