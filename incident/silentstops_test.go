package incident_test

import (
	"fmt"
	"path"
	"strings"
	"testing"
	"time"

	"github.com/klogparse/klogparse/incident"
)

func schedulerBoots(second int) string {
	return at(second, `I server.go:175] "Starting Kubernetes Scheduler" version="v1.34.3"`) +
		at(second+1, "I leaderelection.go:257] attempting to acquire leader lease kube-system/kube-scheduler...") +
		at(second+1, "I leaderelection.go:271] successfully acquired lease kube-system/kube-scheduler")
}

func TestASchedulerThatKeepsStartingAnewIsAWarning(t *testing.T) {
	const orderly = "I server.go:307] \"Requested to terminate, exiting\""
	for name, tt := range map[string]struct {
		log   string
		stops int
	}{
		"three stops in a row":  {schedulerBoots(0) + schedulerBoots(60) + schedulerBoots(120) + schedulerBoots(180), 3},
		"two, as in an upgrade": {schedulerBoots(0) + schedulerBoots(60) + schedulerBoots(120), 0},
		"three over some hours": {schedulerBoots(0) + schedulerBoots(3600) + schedulerBoots(7200) + schedulerBoots(10800), 0},
		"every second in order": {schedulerBoots(0) + schedulerBoots(60) + at(90, orderly) + schedulerBoots(120) + schedulerBoots(180) + at(200, orderly) + schedulerBoots(240) + schedulerBoots(300), 0},
		"replicas in one file":  {strings.Repeat(schedulerBoots(0)+at(60, "I a.go:1] tick"), 5), 0},
		"one of three in order": {schedulerBoots(0) + schedulerBoots(60) + at(90, orderly) + schedulerBoots(120) + schedulerBoots(180), 0},
	} {
		r := joinText(t, tt.log)
		equal(t, name+": stops", only(t, r, incident.KindProgram).Program.SilentStops, tt.stops)
		want := incident.VerdictOK
		if tt.stops > 0 {
			want = incident.VerdictWarn
		}
		equal(t, name+": verdict", r.Verdict, want)
	}
}

// joinRuns returns the report on the logs of one container, numbered from first. The last is its current one.
func joinRuns(t *testing.T, container string, first int, texts ...string) *incident.Report {
	t.Helper()
	var logs []*incident.Summary
	for i, text := range texts {
		s := summarize(t, fmt.Sprintf("%s/%d.log", container, first+i), text)
		s.Log.Pod, s.Log.Container, s.Log.Previous = container+"-cp1", container, i < len(texts)-1
		logs = append(logs, s)
	}
	return incident.Join(logs, nil)
}

func TestSilentStopsCountAcrossTheLogsOfAContainer(t *testing.T) {
	const orderly = "I server.go:307] \"Requested to terminate, exiting\""
	rest := func(second int) string { return at(second, `I schedule_one.go:314] "Successfully bound pod to node"`) }
	for name, tt := range map[string]struct {
		first int
		logs  []string
		stops int
	}{
		"three in a row":   {0, []string{schedulerBoots(0), schedulerBoots(60), schedulerBoots(120), schedulerBoots(180)}, 3},
		"two":              {0, []string{schedulerBoots(0), schedulerBoots(60), schedulerBoots(120)}, 0},
		"one in order":     {0, []string{schedulerBoots(0), schedulerBoots(60) + at(90, orderly), schedulerBoots(120), schedulerBoots(180)}, 0},
		"parts of one run": {0, []string{schedulerBoots(0), rest(60), rest(120), rest(180)}, 0},

		"the last two of many":    {3, []string{schedulerBoots(0), schedulerBoots(60)}, 1},
		"the only two":            {0, []string{schedulerBoots(0), schedulerBoots(60)}, 0},
		"the last two, in order":  {3, []string{schedulerBoots(0) + at(30, orderly), schedulerBoots(60)}, 0},
		"the last two, far apart": {3, []string{schedulerBoots(0), schedulerBoots(3600)}, 0},
	} {
		r, stops := joinRuns(t, "kube-scheduler", tt.first, tt.logs...), 0
		for _, f := range ofKind(r, incident.KindProgram) {
			stops += f.Program.SilentStops
		}
		equal(t, name+": stops", stops, tt.stops)
		equal(t, name+": a warning", r.Verdict == incident.VerdictWarn, tt.stops > 0)
	}

	r := joinRuns(t, "kube-scheduler", 0, schedulerBoots(0), schedulerBoots(60), schedulerBoots(120), schedulerBoots(180))
	equal(t, "in a window with a stop", r.Between(morning.Add(30*time.Second), morning.Add(90*time.Second)).Verdict, incident.VerdictWarn)
	equal(t, "since after the last", r.Between(morning.Add(181*time.Second), time.Time{}).Verdict, incident.VerdictOK)
}

func TestTheStopsOfOneProcessCountOnce(t *testing.T) {
	var log strings.Builder
	for i, pid := range []string{"101", "102", "103", "104"} {
		log.WriteString(strings.ReplaceAll(apiServerBoots(60*i)+schedulerBoots(60*i+5), "       1 ", "     "+pid+" "))
	}
	stops := map[string]int{}
	for _, f := range ofKind(joinText(t, log.String()), incident.KindProgram) {
		stops[f.Subject] = f.Program.SilentStops
	}
	equal(t, "silent stops", stops, map[string]int{"kube-apiserver": 3, "kube-scheduler": 0})
}

func TestASilentStopCountsOnlyInAWindowThatHasIt(t *testing.T) {
	r := joinText(t, apiServerBoots(0)+apiServerBoots(600)+shutsDown(900)+apiServerBoots(910))
	equal(t, "around it", r.Between(morning.Add(500*time.Second), morning.Add(700*time.Second)).Verdict, incident.VerdictWarn)
	equal(t, "since before it", r.Between(morning, time.Time{}).Verdict, incident.VerdictWarn)
	equal(t, "since after it", r.Between(morning.Add(700*time.Second), time.Time{}).Verdict, incident.VerdictOK)
}

func TestEachSilentStopOfAnAPIServerCountsInItsNextLog(t *testing.T) {
	rest := func(second int) string {
		return at(second, "I handler.go:286] Adding GroupVersion a.example.com v1 to ResourceManager")
	}
	for name, tt := range map[string]struct {
		logs []string
		// stops has the count of each log that has any.
		stops map[string]int
	}{
		"killed once":           {[]string{apiServerBoots(0), apiServerBoots(600)}, map[string]int{"1.log": 1}},
		"killed twice":          {[]string{apiServerBoots(0), apiServerBoots(600), apiServerBoots(9000)}, map[string]int{"1.log": 1, "2.log": 1}},
		"killed, then in order": {[]string{apiServerBoots(0), apiServerBoots(600) + shutsDown(900), apiServerBoots(910)}, map[string]int{"1.log": 1}},
		"in order":              {[]string{apiServerBoots(0) + shutsDown(500), apiServerBoots(600)}, map[string]int{}},
		"the next has no start": {[]string{apiServerBoots(0), rest(600) + shutsDown(700)}, map[string]int{"1.log": 1}},
		"side by side":          {[]string{apiServerBoots(0) + rest(700), apiServerBoots(600) + rest(800)}, map[string]int{}},
	} {
		r, stops := joinRuns(t, "kube-apiserver", 0, tt.logs...), map[string]int{}
		for _, f := range ofKind(r, incident.KindProgram) {
			if f.Program.SilentStops > 0 {
				stops[path.Base(f.Log)] = f.Program.SilentStops
			}
		}
		equal(t, name+": stops", stops, tt.stops)
		equal(t, name+": a warning", r.Verdict == incident.VerdictWarn, len(tt.stops) > 0)
	}

	r := joinRuns(t, "kube-apiserver", 0, apiServerBoots(0), apiServerBoots(600))
	equal(t, "around it", r.Between(morning.Add(500*time.Second), morning.Add(700*time.Second)).Verdict, incident.VerdictWarn)
	equal(t, "since after it", r.Between(morning.Add(601*time.Second), time.Time{}).Verdict, incident.VerdictOK)
}

func TestWhichLogsAreRunsOfOneAPIServer(t *testing.T) {
	const pod = "/pods/kube-system_kube-apiserver-cp1_0a/kube-apiserver/"
	killed, next, rest := apiServerBoots(0), apiServerBoots(600), shutsDown(600)
	for _, tt := range []struct {
		first, second, secondText string
		isKill                    bool
	}{
		{"api-previous.log", "api.log", next, true},
		{"api.PREV.txt", "api.txt", next, true},
		{"previous_api.log", "api.log", next, true},
		{"api-previous.log", "api-current.log", rest, true},
		{"api-prev.log", "api-current.log", at(2, "I a.go:1] tick") + rest, false},
		{"api/previous.log", "api/current.log", next, true},
		{"a/api-previous.log", "b/api.log", next, false},
		{"api-preview.log", "api.log", next, false},
		{"cp1.log", "cp2.log", next, false},

		{"dump" + pod + "0.log", "dump" + pod + "1.log", rest, true},
		{"dump" + pod + "1.log.20260314-080500", "dump" + pod + "1.log", rest, false},
		{"monday" + pod + "0.log", "tuesday" + pod + "1.log", next, false},
		{"a/containers/kube-apiserver-cp1_0a.log", "a/containers/kube-apiserver-cp1_0b.log", next, true},
		{"a/containers/kube-apiserver-cp1_0a.log", "b/containers/kube-apiserver-cp1_0b.log", next, false},
	} {
		logs := []*incident.Summary{summarize(t, tt.first, killed), summarize(t, tt.second, tt.secondText)}
		for _, s := range logs {
			if strings.Contains(s.Log.Name, "kube-apiserver-cp1") {
				s.Log.Pod, s.Log.Container = "kube-apiserver-cp1", "kube-apiserver"
			}
		}
		equal(t, tt.first+" and "+tt.second, incident.Join(logs, nil).Verdict == incident.VerdictWarn, tt.isKill)
	}
}

func TestASavedPreviousLogIsForgivenByTheCurrentOne(t *testing.T) {
	crashed := summarize(t, "api-previous.log", apiServerBoots(0)+at(100, crashes))
	equal(t, "alone", incident.Join([]*incident.Summary{crashed}, nil).Verdict, incident.VerdictFail)
	earlier := summarize(t, "api.log", apiServerBoots(-900)+shutsDown(-800))
	equal(t, "beside an earlier one", incident.Join([]*incident.Summary{earlier, crashed}, nil).Verdict, incident.VerdictFail)
	r := incident.Join([]*incident.Summary{summarize(t, "api.log", apiServerBoots(400)), crashed}, nil)
	equal(t, "beside the current one", r.Verdict, incident.VerdictWarn)
	equal(t, "previous", []bool{r.Logs[0].Previous, r.Logs[1].Previous, crashed.Log.Previous}, []bool{false, true, false})
}

func TestAnAPIServerThatEndsWithItsProcessHasNotStoppedSilently(t *testing.T) {
	process := func(pid, text string) string { return strings.ReplaceAll(text, "       1 ", "     "+pid+" ") }
	r := joinNamed(t, map[string]string{
		"k3s-previous.log": process("101", apiServerBoots(0)+schedulerBoots(5)+at(100, "F server.go:1] leaderelection lost")),
		"k3s.log":          process("102", apiServerBoots(200)+schedulerBoots(205)),
	})
	for _, f := range ofKind(r, incident.KindProgram) {
		equal(t, "silent stops of "+f.Subject, f.Program.SilentStops, 0)
	}
}
