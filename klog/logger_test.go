package klog_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/klogparse/klogparse/klog"
)

// entry gives another logger's record as "logger level time file:line", its message, and each attribute.
func entry(rec klog.Record) []string {
	head := fmt.Sprint(rec.Logger, " ", rec.Level())
	if !rec.Time.IsZero() {
		head += " " + when(rec)
	}
	if rec.File != "" {
		head += fmt.Sprintf(" %s:%d", rec.File, rec.Line)
	}
	return append([]string{head}, reading(rec)...)
}

var entryTests = []struct {
	name, text string
	want       []string
}{
	{"zap JSON", `{"level":"warn","ts":"2025-03-14T08:00:01.000+0100","logger":"raft","caller":"wal/wal.go:805","msg":"slow \"sync\"","took":"4.2s","n":{"a":[1]}}`,
		[]string{"zap warning 2025-03-14T08:00:01+01:00 wal/wal.go:805", `slow "sync"`, "logger=raft", "took=4.2s", `n={"a":[1]}`}},
	{"zap JSON in nanoseconds", `{"level":"dpanic","ts":1741939201000000123,"msg":"m"}`, []string{"zap error 2025-03-14T08:00:01.000000123Z", "m"}},
	{"zap JSON at a logr verbosity", `{"level":"Level(-3)","ts":"2025-03-14T08:00:01Z","msg":"m"}`, []string{"zap info 2025-03-14T08:00:01Z", "m"}},
	{"zap JSON in development mode", `{"L":"PANIC","T":"2025-03-14T08:00:01.000Z","C":"a/b.go:3","M":"m"}`, []string{"zap fatal 2025-03-14T08:00:01Z a/b.go:3", "m"}},
	{"zap JSON whose caller repeats its keys", `{"level":"info","ts":"2025-03-14T08:00:01Z","msg":"m","level":"error","msg":"x","time":"3s"}`,
		[]string{"zap info 2025-03-14T08:00:01Z", "m", "level=error", "msg=x", "time=3s"}},
	{"zap console", "2025-04-08T05:12:40Z\tERROR\tsetup\tcmd/main.go:160\tproblem running manager\t{\"error\": \"lost\", \"n\": 1}\nmain.main\n\t/workspace/cmd/main.go:160",
		[]string{"zap error 2025-04-08T05:12:40Z cmd/main.go:160", "problem running manager", "logger=setup", "error=lost", "n=1", "stacktrace=main.main\n\t/workspace/cmd/main.go:160"}},
	{"zap console with a message of one word", "2025-04-08T05:12:40.120Z\tinfo\tStarting\t{\"a\": true}", []string{"zap info 2025-04-08T05:12:40.12Z", "Starting", "a=true"}},
	{"zap console in seconds", "1.7410824601e+09\tDEBUG\tevents\tNormal {x}", []string{"zap info 2025-03-04T10:01:00.1Z", "Normal {x}", "logger=events"}},
	{"zap console through journalctl", `2025-04-08T05:12:40Z        WARN        setup        slow start        {"took": "2s"}`,
		[]string{"zap warning 2025-04-08T05:12:40Z", "slow start", "logger=setup", "took=2s"}},
	{"zap console through a browser", `2025-04-08T05:12:40Z ERROR Reconciler error {"name": "a"}`, []string{"zap error 2025-04-08T05:12:40Z", "Reconciler error", "name=a"}},
	{"logrus text", `time="2025-01-14T18:00:02+01:00" level=fatal msg="no memory cgroup" func=main.run file="/src/main.go:12" error="<nil>" n=`,
		[]string{"logrus fatal 2025-01-14T18:00:02+01:00 /src/main.go:12", "no memory cgroup", "func=main.run", "error=<nil>", "n="}},
	{"logrus text cut by a pager", `time="2025-01-14T18:00:02Z" level=error msg="no \"certs\": connection res>`,
		[]string{"logrus error 2025-01-14T18:00:02Z", `no "certs": connection res>`}},
	{"an attribute cut by a pager", `time="2025-01-14T18:00:02Z" level=error msg=failed error="no \"certs\": connection res>`,
		[]string{"logrus error 2025-01-14T18:00:02Z", "failed", `error=no "certs": connection res>`}},
	{"logrus text with no zone", `time="2021-03-03 10:00:00" level=warning msg=Restarting component=etcd`,
		[]string{"logrus warning 2021-03-03T10:00:00Z zone-assumed", "Restarting", "component=etcd"}},
	{"logrus on a terminal", "\x1b[33mWARN\x1b[0m[0003] Set a=1  and wait                    \x1b[33mtry\x1b[0m=2 \x1b[33merror\x1b[0m=\"not  yet\"",
		[]string{"logrus warning", "Set a=1  and wait", "try=2", "error=not  yet"}},
	{"logrus on a terminal with a time and a caller", "FATA[2025-01-14T18:00:02Z]/src/main.go:12 main.main() Giving up   ",
		[]string{"logrus fatal 2025-01-14T18:00:02Z /src/main.go:12", "Giving up"}},
	{"logrus JSON", `{"file":"a.yaml","level":"error","message":"theirs","msg":"ours","time":"2025-01-14T18:00:02Z"}`,
		[]string{"logrus error 2025-01-14T18:00:02Z", "ours", "file=a.yaml", "message=theirs"}},
	{"slog text", `time=2025-01-14T18:00:02.123Z level=ERROR+2 source=/src/main.go:12 msg="a b" "odd key"=1`,
		[]string{"slog error 2025-01-14T18:00:02.123Z /src/main.go:12", "a b", "odd key=1"}},
	{"slog JSON", `{"time":"2025-01-14T18:00:02Z","level":"WARN","source":{"function":"main.main","file":"/src/main.go","line":12},"msg":"m"}`,
		[]string{"slog warning 2025-01-14T18:00:02Z /src/main.go:12", "m"}},
	{"slog with no handler", `2025/01/14 18:00:02 ERROR request failed try=2`, []string{"slog error 2025-01-14T18:00:02Z zone-assumed", "request failed", "try=2"}},
	{"go-kit", `ts=2025-01-14T18:00:02.123Z caller=main.go:12 level=warn component=tsdb msg="Slow"`,
		[]string{"logfmt warning 2025-01-14T18:00:02.123Z main.go:12", "Slow", "component=tsdb"}},
	{"go-kit with no level", `ts=2025-01-14T18:00:02Z msg=up`, []string{"logfmt unknown 2025-01-14T18:00:02Z", "up"}},
	{"zerolog", `{"level":"info","time":1741939201,"message":"m"}`, []string{"json info 2025-03-14T08:00:01Z", "m"}},
	{"etcd 3.4", "2020-12-25 15:37:49.887923 W | wal: sync duration of 1.1s: slow", []string{"capnslog warning 2020-12-25T15:37:49.887923Z zone-assumed", "sync duration of 1.1s: slow", "logger=wal"}},
	{"etcd 3.4 giving up", "2020-12-25 15:37:49.887923 C | etcdmain: no space", []string{"capnslog fatal 2020-12-25T15:37:49.887923Z zone-assumed", "no space", "logger=etcdmain"}},
	{"raft", "raft2020/12/25 15:27:00 INFO: 8e9e became leader at term 2", []string{"capnslog info 2020-12-25T15:27:00Z zone-assumed", "8e9e became leader at term 2", "logger=raft"}},
	{"standard log", "2024/05/29 02:01:52.352610 main.go:12: error: no such file", []string{"stdlog unknown 2024-05-29T02:01:52.35261Z zone-assumed main.go:12", "error: no such file"}},
	{"gRPC's standard log", "WARNING: 2024/05/29 02:01:52 grpc: dial failed", []string{"stdlog warning 2024-05-29T02:01:52Z zone-assumed", "grpc: dial failed"}},
	{"standard log with a name", "[restful] 2024/05/29 02:01:52 listing", []string{"stdlog unknown 2024-05-29T02:01:52Z zone-assumed", "listing", "logger=restful"}},
	{"systemd with no prefix", "kubelet.service: Main process exited, code=killed, status=9/KILL",
		[]string{"systemd warning", "kubelet.service: Main process exited, code=killed, status=9/KILL", "unit=kubelet.service", "code=killed", "status=9/KILL"}},
}

func TestEntries(t *testing.T) {
	for _, tt := range entryTests {
		t.Run(tt.name, func(t *testing.T) {
			recs := read(t, tt.text)
			equal(t, "records", each(recs, entry), [][]string{tt.want})
			if rec := recs[0]; rec.Severity != 0 || !strings.Contains(tt.text, "\x1b") && rec.Text != tt.text {
				t.Errorf("got severity %v and text %q, want none and the whole entry", rec.Severity, rec.Text)
			}
		})
	}
}

// An entry ends the printf-style record before it, and is found behind every prefix and wrapper.
func TestEntriesInEveryLayout(t *testing.T) {
	withoutTime := func(rec klog.Record) []string {
		rec.Time = time.Time{}
		return entry(rec)
	}
	for _, l := range layouts {
		if l.name == "collapsed" || l.name == "rsyslog" || strings.Contains(l.name, "space") || strings.Contains(l.name, "TABs") {
			continue // these change the white space of an entry
		}
		t.Run(l.name, func(t *testing.T) {
			for _, tt := range entryTests {
				text := lines(info+"before", tt.text, info+"after")
				equal(t, tt.name, each(read(t, l.wrap(text)), withoutTime), each(read(t, text), withoutTime))
			}
		})
	}
}

// With no klog header in the log, the entry or the wrapper itself has to show what is a prefix.
func TestAnyPrefixComesOffEntriesAndWrappers(t *testing.T) {
	const etcd = `{"level":"warn","ts":"2025-03-14T08:00:01Z","msg":"m"}`
	for name, text := range map[string]string{
		"zap JSON":    etcd,
		"zap console": "2025-03-14T08:00:01Z\tWARN\tm",
		"logrus":      `time="2025-03-14T08:00:01Z" level=warning msg=m`,
		"etcd 3.4":    "2025-03-14 08:00:01.000000 W | m",
		"Docker":      docker(etcd),
		"journal":     journalJSON(etcd),
		"supervisor":  logrus("W0314 08:00:01.000000       1 a.go:9] m"),
		"relayed":     `{"level":"info","msg":"W0314 08:00:01.000000       1 a.go:9] m"}`,
		"CRI":         cri("W0314 08:00:01.000000       1 a.go:9] m"),
	} {
		for prefix, stream := range map[string]string{"etcd-cp1 etcd ": "etcd-cp1 etcd", "logs/etcd.txt:": "logs/etcd.txt", "    ": ""} {
			recs := read(t, prefix+text)
			if len(recs) != 1 || recs[0].Message() != "m" || recs[0].Level() != klog.Warning || !strings.HasPrefix(recs[0].Stream, stream) {
				t.Errorf("%s behind %q: got %q", name, prefix, each(recs, brief))
			}
		}
	}
}

var lookalikes = []string{
	`{"level":"warn","msg":"cut sho`,
	`{"level":"warn","ts":"2025-03-14T08:00:01Z","caller":"wal/w`,
	`{"level":"warn","ts":"yesterday","msg":"m"}`,
	`{"level":"Metadata","kind":"Event","message":"m"}`,
	`{"level":"info","msg":7}`,
	`level=info msg="not closed`,
	`time="2025-13-14T18:00:02Z" level=info msg=m`,
	`time="2025-01-14T18:00:02Z" level=loud msg=m`,
	`level=info and then some words`,
	`level=info`,
	"INFO[soon] m",
	"Info[0000] m",
	"2020-12-25 15:37:49.887923 X | wal: m",
	"2020-02-30 15:37:49.887923 W | wal: m",
	"raft2020/12/25 25:27:00 INFO: m",
	"2024/05/29 02:01:52x",
	"1234567\tINFO\tm",
	"see 2024/05/29 02:01:52 for more",
	"[main.go:12] m",
	"at main.go:12] m",
	"I1329 02:01:52.352610       1 a.go:9] m",
}

func TestLookalikesArePlainText(t *testing.T) {
	for _, text := range lookalikes {
		recs := read(t, text)
		if len(recs) != 1 || recs[0].Text != text || recs[0].Message() != text || recs[0].Logger != "" || recs[0].Flags != 0 {
			t.Errorf("%q: got %+v", text, recs)
		}
	}
}

func TestEachLineOfTheKernelIsARecordWithItsTime(t *testing.T) {
	const first, second = "etcd invoked oom-killer: order=0", "Out of memory: Killed process 4100 (etcd)"
	var got []string
	for _, r := range read(t, lines("Mar 14 08:00:00 n1 kernel: "+first, "Mar 14 08:00:01 n1 kernel: "+second)) {
		got = append(got, fmt.Sprintf("%s %d %s %s", r.Logger, r.Level(), r.Time.Format(time.TimeOnly), r.Message()))
	}
	equal(t, "records", got, []string{"kernel 0 08:00:00 " + first, "kernel 0 08:00:01 " + second})

	for _, start := range []string{"==> kernel <==\n", "kernel  | I0314 08:00:00.000000       1 a.go:1] hello\nkernel  | \n" + "kernel  | "} {
		for _, r := range read(t, start+"panic: odd\n") {
			equal(t, "the logger after "+start, r.Logger, "")
		}
	}
}

func TestSystemd(t *testing.T) {
	recs := read(t, lines(
		"Mar 14 08:00:00 n1 systemd[1]: Started kubelet.service - kubelet: The Kubernetes Node Agent.",
		"Mar 14 08:00:01 n1 k3s[900]: time=\"2026-03-14T08:00:01Z\" level=info msg=up",
		"Mar 14 08:00:02 n1 systemd[1]: kubelet.service: Main process exited, code=exited, status=0/SUCCESS",
		"Mar 14 08:00:03 n1 systemd[1]: kubelet.service: Failed with result 'oom-kill'.",
		"Mar 14 08:00:04 n1 systemd[1]: kubelet.service: Scheduled restart job, restart counter is at 12.",
		"Mar 14 08:00:05 n1 systemd[1]: Failed to start Lightweight Kubernetes.",
	))
	equal(t, "records", each(recs, func(r klog.Record) string {
		return fmt.Sprint(r.Stream, " ", r.PID, " ", r.Level(), " ", r.Time.Format(time.TimeOnly), " ", reading(r)[1:])
	}), []string{
		"n1 systemd 1 info 08:00:00 [unit=kubelet.service]",
		"n1 k3s 900 info 08:00:01 []",
		"n1 systemd 1 info 08:00:02 [unit=kubelet.service code=exited status=0/SUCCESS]",
		"n1 systemd 1 warning 08:00:03 [unit=kubelet.service result=oom-kill]",
		"n1 systemd 1 info 08:00:04 [unit=kubelet.service restarts=12]",
		"n1 systemd 1 error 08:00:05 []",
	})
}

func TestRecordQuotedInAnEntry(t *testing.T) {
	const fatal = `F0314 08:00:00.000000       1 hooks.go:203] PostStartHook \"rbac\" failed: timed out`
	for _, text := range []string{
		`time="2025-03-14T08:00:00Z" level=fatal msg="apiserver panic: ` + fatal + `"`,
		`{"level":"fatal","time":"2025-03-14T08:00:00Z","msg":"apiserver panic: ` + fatal + `"}`,
	} {
		equal(t, text, each(read(t, text), entry), [][]string{
			{"logrus fatal 2025-03-14T08:00:00Z", "apiserver panic: " + strings.ReplaceAll(fatal, `\`, "")},
			{"unknown fatal 2025-03-14T08:00:00Z hooks.go:203", `PostStartHook "rbac" failed: timed out`},
		})
	}
}

// Programs rely on the Severity of these, which look just like Kubernetes' own JSON.
func TestZapWithANumericTimeHasASeverity(t *testing.T) {
	recs := read(t, lines(
		`{"level":"error","ts":1741939201.5,"msg":"seconds"}`,
		`{"level":"info","ts":1741939201500.5,"msg":"milliseconds"}`,
		`{"ts":1741939201500.5,"msg":"Kubernetes","v":0,"level":"restricted"}`,
	))
	equal(t, "records", each(recs, func(r klog.Record) string { return fmt.Sprint(r.Logger, " ", r.Severity) }),
		[]string{"zap error", "zap info", "unknown info"})
}

func TestOnlyAStackContinuesAnEntry(t *testing.T) {
	const failed = "2025-04-08T05:12:40Z\tERROR\tfailed"
	recs := read(t, lines(failed, "main.(*T).run", "        /src/main.go:7", "lost lease", "2025-04-08T05:12:40Z\tINFO\tm", "main.main"))
	equal(t, "records", each(recs, brief),
		[]string{"- " + failed + "\nmain.(*T).run\n        /src/main.go:7", "- lost lease", "- 2025-04-08T05:12:40Z\tINFO\tm", "- main.main"})
}

func TestStandardLogAsAPrefix(t *testing.T) {
	const prefix = "2026/05/29 02:01:52 "
	equal(t, "records", each(read(t, lines(prefix+info+"first", prefix+"second")), brief), []string{"I first\nsecond"})
}

func TestAnEntryThatIsCutKeepsItsLevelAndTime(t *testing.T) {
	for text, message := range map[string]string{
		`time="2025-03-14T08:00:01Z" level=fatal msg="no memory cgr`:                  "no memory cgr",
		`{"level":"fatal","ts":"2025-03-14T08:00:01Z","msg":"cut sho`:                 "cut sho",
		`{"level":"fatal","ts":"2025-03-14T08:00:01Z","msg":"whole","took":"9s","exp`: "whole",
	} {
		for _, prefix := range []string{"", "Mar 14 08:00:01 cp1 k3s[77]: "} {
			rec := read(t, prefix+text)[0]
			equal(t, prefix+text, []string{rec.Level().String(), rec.Time.Format(time.TimeOnly), rec.Message()}, []string{"fatal", "08:00:01", message})
			equal(t, prefix+text+" is truncated", rec.Flags&klog.Truncated != 0, true)
		}
	}
}

func TestEntryCutAtTheLimit(t *testing.T) {
	recs := readWith(t, `time="2025-01-14T18:00:02Z" level=info msg="a long message"`, &klog.Options{MaxRecordSize: 50})
	if rec := recs[0]; rec.Flags&klog.Truncated == 0 || rec.Message() != "a long" || len(slices.Collect(rec.Attrs())) > 0 {
		t.Errorf("got %+v with the reading %q", rec, reading(rec))
	}
}

// A line is an entry with all of its text, or it is plain text with all of its text.
func FuzzEntry(f *testing.F) {
	for _, tt := range entryTests {
		f.Add(tt.text)
	}
	for _, text := range lookalikes {
		f.Add(text)
	}
	f.Add("Mar 14 08:00:04 n1 systemd[1]: a.service: Scheduled restart job, restart counter is at 12.")
	f.Add("52.352610       1 kubelet.go:1547] m")
	f.Fuzz(func(t *testing.T, text string) {
		opts := options()
		for _, rec := range parseLines(text, opts) {
			checkRecord(t, rec, opts)
			if rec.Logger == "" || rec.Severity != 0 {
				continue
			}
			level, attrs := rec.Level(), slices.Collect(rec.Attrs())
			if rec.Slog().NumAttrs() < len(attrs) || level > klog.Fatal {
				t.Fatalf("%q has level %d and %d attributes", rec.Text, level, len(attrs))
			}
			hasLevel := rec.Logger != klog.StdLog && rec.Logger != klog.Logfmt && rec.Logger != klog.Logrus && rec.Logger != klog.Capnslog
			if hasLevel && level == 0 && rec.Flags&klog.Truncated == 0 {
				t.Fatalf("%q was read as %v, and cannot be read again", rec.Text, rec.Logger)
			}
			for _, a := range attrs {
				if !strings.Contains(rec.Text, a.Raw) {
					t.Fatalf("%q has no value %q", rec.Text, a.Raw)
				}
			}
		}
	})
}
