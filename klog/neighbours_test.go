package klog_test

import (
	"fmt"
	"testing"

	"github.com/klogparse/klogparse/klog"
)

func lineAndClock(rec klog.Record) string {
	return fmt.Sprintf("%d %s %s", rec.Pos.Line, rec.Severity, rec.Time.Format("15:04:05"))
}

func TestForeignLinesKeepTheirOwnTime(t *testing.T) {
	recs := read(t, lines(
		"2025-03-04T10:00:00.1Z Run kubectl apply",
		"2025-03-04T10:41:01.1Z Error from server: no",
		"2025-03-04T10:41:01.2Z   and its second line",
	))
	equal(t, "records", each(recs, lineAndClock), []string{"1 unknown 10:00:00", "2 unknown 10:41:01"})
}

func TestAnotherLoggersLinesStayInOrder(t *testing.T) {
	recs := read(t, lines(
		"2025-03-04T10:00:00.1Z\tINFO\tstarting manager",
		`I0304 10:00:00.200000       1 a.go:1] "acquired"`,
		"plain",
		"2025-03-04T10:00:00.3Z\tERROR\treconciling",
	))
	equal(t, "lines", each(recs, func(r klog.Record) int { return r.Pos.Line }), []int{1, 2, 3, 4})
}

func TestOtherLoggersAreNotGluedOn(t *testing.T) {
	for _, other := range []string{
		"1.7410824601e+09\tINFO\tstarting manager",
		`192.0.2.1 - - [04/Mar/2025:10:05:00 +0000] "GET / HTTP/1.1" 200 612`,
	} {
		recs := read(t, lines("I0304 10:00:00.200000       1 a.go:1] free text", other))
		equal(t, "texts", each(recs, func(r klog.Record) string { return r.Text }), []string{"free text", other})
	}
}

func TestShippersLinesHaveNoNewline(t *testing.T) {
	recs := read(t, lines(
		`{"stream":"stderr","logtag":"P","log":"I0304 10:00:00.200000       1 a.go:1] hel"}`,
		`{"stream":"stderr","logtag":"F","log":"lo"}`,
		`{"stream":"stderr","_p":"F","log":"Error: no"}`,
	))
	equal(t, "texts", each(recs, func(r klog.Record) string { return fmt.Sprint(r.Text, r.Flags&klog.Truncated) }), []string{"hello", "Error: no"})
}

func TestEpochInAPrefixNamesNoStream(t *testing.T) {
	recs := read(t, lines(
		"EVENTS\t1741082400007\tapiserver-0\tI0304 10:00:00.200000       1 a.go:1] one",
		"EVENTS\t1741082401009\tapiserver-0\tI0304 10:00:01.200000       1 a.go:1] two",
	))
	equal(t, "streams", each(recs, func(r klog.Record) string { return r.Stream }), []string{"EVENTS apiserver-0", "EVENTS apiserver-0"})
}

func TestJSONRecordsInOtherForms(t *testing.T) {
	const one, two = `{"ts":1741082400200.5,"msg":"one","v":0}`, `{"ts":1741082400300.5,"msg":"two","v":0}`
	const text = "I0304 10:00:00.100000 1 a.go:1] text "
	recs := read(t, text+one+" "+two)
	equal(t, "collapsed after text", each(recs, klog.Record.Message), []string{"text", "one", "two"})
	equal(t, "offset", recs[1].Pos.Offset, int64(len(text)))

	recs = read(t, fmt.Sprintf(`time="2025-03-04 10:00:00" level=info msg=%q component=kube-apiserver`, one))
	equal(t, "inside logrus", each(recs, klog.Record.Message), []string{"one"})
}
