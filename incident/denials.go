package incident

import (
	"slices"
	"strings"
	"time"

	"github.com/klogparse/klogparse/admission"
)

// routineDenials are the refusals that the components of a healthy cluster meet, and get over by trying again.
// A row holds if the message has says. If it has a limit, the same message must not go on for longer than that.
var routineDenials = []struct {
	plugin, says string
	limit        time.Duration
}{
	{"NamespaceLifecycle", "being terminated", 0},
	// The kubelet of a new cluster makes its mirror pods before the API server has made the priority classes.
	{"Priority", "no PriorityClass with name system-", 2 * time.Minute},
	// A new namespace gets its service account, its token and the status of its quota a moment later.
	{"ServiceAccount", "not found", 2 * time.Minute},
	{"ServiceAccount", "No API token found", 2 * time.Minute},
	{"ResourceQuota", "status unknown for quota", 2 * time.Minute},
	// The Node and its pods reach the API server's caches a moment after the kubelet has made them.
	{"NodeRestriction", "not found", 2 * time.Minute},
}

// isRoutine reports whether a row of routineDenials holds for a denial whose message has gone on for some time.
func isRoutine(e *admission.Event, lasted time.Duration) bool {
	for _, row := range routineDenials {
		if e.Plugin == row.plugin && strings.Contains(e.Message, row.says) {
			return row.limit == 0 || lasted <= row.limit
		}
	}
	return false
}

// forgiveDenialsAtBoot lowers to notes the refusals of a plugin that is still filling its caches, if they all came in the
// first minute of some API server. At any other time they show that it never got that far.
func forgiveDenialsAtBoot(findings []Finding, servers [][]serverRun) {
	runs := slices.Concat(servers...)
	for i := range findings {
		f := &findings[i]
		if !onlySaysNotReady(f) {
			continue
		}
		hadJustStarted := func(r serverRun) bool { return r.Start.Before(f.Start) && f.End.Sub(r.Start) < time.Minute }
		if slices.ContainsFunc(runs, hadJustStarted) {
			f.Level = LevelNote
		}
	}
}

// onlySaysNotReady reports whether a finding is of denials that all read like this:
//
//	pods "web-1" is forbidden: not yet ready to handle request
func onlySaysNotReady(f *Finding) bool {
	if f.Kind != KindDenied || len(f.Admission.Reasons) != 1 {
		return false
	}
	return strings.Contains(f.Admission.First.Message, "not yet ready to handle request")
}

// denialLevel judges the denials of one webhook or plugin. To a client, a denial is the failure of what it set out to
// do. To the API server it is a policy at work, which is worth a look and no more.
func denialLevel(o *objections, log *LogInfo) Level {
	inAuditLog := log.AuditEvents > 0
	// The output of kubectl has no times, and whoever typed the command did not expect the refusal.
	fromComponent := inAuditLog || !o.first.Time.IsZero()
	switch {
	case fromComponent && !o.isUnusual:
		return LevelNote
	case inAuditLog, o.first.Source != admission.Client:
		return LevelWarn
	}
	return LevelFail
}
