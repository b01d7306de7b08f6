package klog_test

import (
	"fmt"
	"log/slog"
	"testing"
	"time"

	"github.com/klogparse/klogparse/klog"
)

var attrTests = []struct {
	text  string
	flags klog.Flags
	want  []string // nil if the text is not structured
}{
	{`"m"`, 0, []string{"m"}},
	{`""`, 0, []string{""}},
	{`"a\tb \"c\" \x00\U0001f600\\" k="\xff\\"`, 0, []string{"a\tb \"c\" \x00😀\\", "k=\xff\\"}},
	{`"m" a=1 a=2 b=-1.5e+21 c=true d=<nil> e=null f= g=""`, 0, []string{"m", "a=1", "a=2", "b=-1.5e+21", "c=true", "d=<nil>", "e=null", "f=", "g="}},
	{`"m" s=main.S{A:"a } b=1", B:1} n=1`, 0, []string{"m", `s=main.S{A:"a } b=1", B:1}`, "n=1"}},
	{`"m" s=&{A:a b=1} m=map[k:v w] l=[a b c]`, 0, []string{"m", "s=&{A:a b=1}", "m=map[k:v w]", "l=[a b c]"}},
	{`"m" j={"A":"] x=\"1","B":[1]} n=1`, 0, []string{"m", `j={"A":"] x=\"1","B":[1]}`, "n=1"}},
	{`"m" s={A:5" disk} n=1`, 0, []string{"m", `s={A:5" disk}`, "n=1"}},
	{`"m" s={A:[oops} n=1`, 0, []string{"m", "s={A:[oops}", "n=1"}},
	{`"m" t=2024-05-29 02:01:52 +0000 UTC n=1`, 0, []string{"m", "t=2024-05-29 02:01:52 +0000 UTC", "n=1"}},
	{`"m" key with space=1 =2 %!s(int=5)="x" odd="(MISSING)"`, 0, []string{"m", "key with space=1", "=2", "%!s(int=5)=x", "odd=(MISSING)"}},
	{"\"m\" a=<\n\tfirst\n\t >\n > b=<\n\tone\n\t\ttwo\n > z=1", 0, []string{"m", "a=first\n >", "b=one\n\ttwo", "z=1"}},
	{"\"m\" a=<\n\t\n >", 0, []string{"m", "a="}},
	{"\"m\" n=1\ngoroutine 1 [running]:", 0, []string{"m", "n=1"}},
	{`"a/b: m" k="v"`, 0, []string{"a/b: m", "k=v"}},
	{`a/b "msg"="m"  "k"="v" "n"=1`, 0, []string{"m", "logger=a/b", "k=v", "n=1"}},
	{`"level"=0 "msg"="m"`, 0, []string{"m", "level=0"}},

	{``, 0, nil},
	{`a=1 b=2`, 0, nil},
	{`"x" is disabled`, 0, nil},
	{`"x" failed, so we set a=1`, 0, nil},
	{`"m" a="b" and more`, 0, nil},
	{`"open`, 0, nil},
	{`"m" a="open`, 0, nil},
	{`scheme "passthrough"`, 0, nil},

	{`"op`, klog.Truncated, []string{"op"}},
	{`"m" a=1 b="op`, klog.Truncated, []string{"m", "a=1", "b=op"}},
	{"\"m\" a=<\n\tone", klog.Truncated, []string{"m", "a=one"}},
	{`"m" a=< one > two > b="c"`, klog.Collapsed, []string{"m", "a=one > two", "b=c"}},
	{`"m" a="b" Error: another logger`, klog.Collapsed, []string{"m", "a=b"}},

	{`{"ts":1.5,"caller":"a.go:1","msg":"m\n","v":0,"o":{"a":"},"},"msg":"\ud83d\ude00\/","n":1}`, klog.JSON, []string{"m", `o={"a":"},"}`, "msg=😀/", "n=1"}},
	{`{"ts":1.5,"msg":"m","a":"cu`, klog.JSON | klog.Truncated, []string{"m", "a=cu"}},
}

func TestAttrs(t *testing.T) {
	for _, tt := range attrTests {
		want := tt.want
		if want == nil {
			want = []string{tt.text}
		}
		equal(t, tt.text, reading(klog.Record{Text: tt.text, Flags: tt.flags}), want)
	}
}

func attr(t *testing.T, raw string) klog.Attr {
	t.Helper()
	a, ok := klog.Record{Text: `"m" k="earlier" k=` + raw + " z=1"}.Attr("k")
	if !ok || a.Raw != raw {
		t.Fatalf("Attr gives %+v, %v; want the raw value %s", a, ok, raw)
	}
	return a
}

func TestTypedValues(t *testing.T) {
	for raw, want := range map[string]string{`"1.5s"`: "1.5s true", `"41µs"`: "41µs true", `"0s"`: "0s true", "15": "0s false", "0": "0s false", `"x"`: "0s false"} {
		equal(t, "Duration of "+raw, fmt.Sprint(attr(t, raw).Duration()), want)
	}
	for raw, want := range map[string]string{"-7": "-7 true", `"7"`: "7 true", "1.5": "0 false", "99999999999999999999": "0 false"} {
		equal(t, "Int of "+raw, fmt.Sprint(attr(t, raw).Int()), want)
	}
	for raw, want := range map[string]string{
		`"ns/a"`: "ns a true", `"a"`: " a true", `{"name":"a","namespace":"ns"}`: "ns a true", `{"name":"a"}`: " a true",
		`""`: "  false", `"a/b/c"`: "  false", `"/etc"`: "  false", `"two words"`: "  false", "null": "  false", `["ns/a"]`: "  false", `{"a":1}`: "  false",
	} {
		equal(t, "Object of "+raw, fmt.Sprintln(attr(t, raw).Object()), want+"\n")
	}
	if a, ok := (klog.Record{Text: `"m" a=1`}).Attr("b"); ok {
		t.Errorf("Attr finds %+v for a key that is not there", a)
	}
}

func TestSlog(t *testing.T) {
	for severity, level := range []slog.Level{slog.LevelInfo, slog.LevelInfo, slog.LevelWarn, slog.LevelError, slog.LevelError + 4} {
		equal(t, "level", klog.Record{Severity: klog.Severity(severity)}.Slog().Level, level)
	}
	at := time.Unix(1, 0)
	rec := klog.Record{Time: at, Text: `"m" a=1 b="1" c=true d=1.5 e=18446744073709551615 f=NaN`, File: "a.go", Stream: "s"}.Slog()
	var got []string
	for a := range rec.Attrs {
		got = append(got, a.Key+" "+a.Value.Kind().String())
	}
	equal(t, "kinds", got, []string{"a Int64", "b String", "c Bool", "d Float64", "e Uint64", "f String", "source Any", "stream String"})
	equal(t, "time", rec.Time, at)
}
