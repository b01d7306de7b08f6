package incident_test

import (
	"testing"
	"time"

	"github.com/klogparse/klogparse/incident"
)

const crashes = "F main.go:1] out of luck"

func TestAComponentThatIsLeftFailedCountsInALaterWindow(t *testing.T) {
	working := summarize(t, "scheduler.log", schedulerBoots(0)+at(3600, "I a.go:1] tick"))
	for name, tt := range map[string]struct {
		log      string
		previous bool
		want     incident.Verdict
	}{
		"it stays down":           {apiServerBoots(0) + at(100, crashes), false, incident.VerdictFail},
		"it is back":              {apiServerBoots(0) + at(100, crashes) + apiServerBoots(110) + at(3600, "I a.go:1] tick"), false, incident.VerdictOK},
		"its next log is missing": {apiServerBoots(0) + at(100, crashes), true, incident.VerdictFail},
		"it is no component":      {at(100, crashes), false, incident.VerdictOK},
	} {
		s := summarize(t, "other.log", tt.log)
		s.Log.Previous = tt.previous
		r := incident.Join([]*incident.Summary{working, s}, nil)
		late := r.Between(morning.Add(30*time.Minute), time.Time{})
		equal(t, name+": later", late.Verdict, tt.want)
		if tt.want == incident.VerdictFail {
			equal(t, name+": its run", only(t, failuresOf(late), incident.KindRun).Log, "other.log")
		}
		equal(t, name+": earlier", r.Between(time.Time{}, morning.Add(time.Minute)).Verdict, incident.VerdictOK)
	}
}

func failuresOf(r *incident.Report) *incident.Report {
	var failures incident.Report
	for _, f := range r.Findings {
		if f.Level == incident.LevelFail {
			failures.Findings = append(failures.Findings, f)
		}
	}
	return &failures
}

func TestAWindowOutsideTheLogsIsNotOK(t *testing.T) {
	r := joinText(t, apiServerBoots(0)+at(600, "I a.go:1] tick"))
	equal(t, "at their end", r.Between(morning.Add(600*time.Second), time.Time{}).Verdict, incident.VerdictOK)
	equal(t, "after it", r.Between(morning.Add(601*time.Second), time.Time{}).Verdict, "")
	equal(t, "before their start", r.Between(time.Time{}, morning.Add(-time.Second)).Verdict, "")
}

func TestAWindowMakesNoForgivenRunAFailure(t *testing.T) {
	r := joinRuns(t, "kube-apiserver", 0, apiServerBoots(0)+at(100, crashes), apiServerBoots(400)+at(3600, "I a.go:1] tick"))
	equal(t, "the whole", r.Verdict, incident.VerdictWarn)
	equal(t, "a window on the whole", r.Between(morning, time.Time{}).Verdict, incident.VerdictWarn)
}

func TestAWindowBetweenTwoRunsOfAComponent(t *testing.T) {
	working := summarize(t, "scheduler.log", schedulerBoots(0)+at(3600, "I a.go:1] tick"))
	crashAt := func(second int) string { return apiServerBoots(second) + at(second+20, crashes) }
	verdictAt := func(minute int, logs ...*incident.Summary) incident.Verdict {
		since := morning.Add(time.Duration(minute) * time.Minute)
		return incident.Join(append(logs, working), nil).Between(since, since.Add(time.Minute)).Verdict
	}
	loop := summarize(t, "a.log", crashAt(0)+crashAt(300)+crashAt(600))
	equal(t, "in the back-off of a crash loop", verdictAt(7, loop), incident.VerdictFail)

	equal(t, "before its crash", verdictAt(7, summarize(t, "a.log", apiServerBoots(0)+at(900, crashes))), incident.VerdictOK)
	stopped := summarize(t, "a.log", apiServerBoots(0)+shutsDown(100)+apiServerBoots(900))
	between := incident.Join([]*incident.Summary{stopped}, nil).Between(morning.Add(5*time.Minute), morning.Add(6*time.Minute))
	equal(t, "runs after an orderly stop", len(ofKind(between, incident.KindRun)), 0)

	crashed := summarize(t, "api-previous.log", crashAt(0))
	for name, tt := range map[string]struct {
		log, text     string
		during, after incident.Verdict
	}{
		"it is back":             {"api.log", apiServerBoots(600), incident.VerdictWarn, incident.VerdictOK},
		"its start is cut off":   {"api.log", shutsDown(600), incident.VerdictOK, incident.VerdictOK},
		"its next log is empty":  {"api.log", "", incident.VerdictFail, incident.VerdictFail},
		"another replica starts": {"api-cp2.log", apiServerBoots(600), incident.VerdictFail, incident.VerdictFail},
	} {
		other := summarize(t, tt.log, tt.text)
		equal(t, name, []incident.Verdict{verdictAt(7, crashed, other), verdictAt(20, crashed, other)}, []incident.Verdict{tt.during, tt.after})
	}
}
