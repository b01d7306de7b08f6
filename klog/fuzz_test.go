package klog_test

import (
	"encoding/binary"
	"encoding/json"
	"errors"
	"math/rand"
	"slices"
	"strconv"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/klogparse/klogparse/internal/fixture"
	"github.com/klogparse/klogparse/klog"
)

func FuzzReader(f *testing.F) {
	for _, name := range fixture.Glob(f, "cases/klog/*.log") {
		f.Add(fixture.Read(f, name), uint8(0))
	}
	short := lines(info+`"m" a=<`, "\tx", " >", info+"a", failure+`Trace[1]: "Get"`, "Trace[1]: END", info, info+"b", "Error: no")
	for i, l := range layouts {
		f.Add(l.wrap(short), uint8(i))
	}
	f.Add(inUTF16("\ufeff"+short, binary.BigEndian), uint8(0))
	f.Add(lines("==> etcd [1] <==", "Log file created at: 2024/05/29 02:01:52", info+"a"), uint8(0))

	f.Fuzz(func(t *testing.T, text string, knobs uint8) {
		opts := options()
		opts.Collapsed, opts.MaxRecordSize = klog.Mode(knobs%3), []int{0, 0, 1, 50}[knobs>>6]
		recs, err := drain(klog.NewReader(strings.NewReader(text), opts))
		if _, ok := errors.AsType[*klog.ReadError](err); err != nil && !ok {
			t.Fatalf("error %v is no ReadError", err)
		}
		chunked, _ := drain(klog.NewReader(&chunker{text, rand.New(rand.NewSource(int64(knobs))), 9}, opts))
		sameRecords(t, "in chunks", chunked, recs)
		for _, rec := range recs {
			checkRecord(t, rec, opts)
		}
		parsed := parseLines(text, opts)
		checkAccounted(t, text, parsed)
		if err == nil && !encoded(text) {
			sameRecords(t, "Parser", parsed, recs)
		}
	})
}

// encoded reports whether text may be in a form that only a Reader decodes.
func encoded(text string) bool {
	return strings.Contains(text[:min(len(text), 16)], "\x00") ||
		slices.Contains([]string{"\x1f\x8b", "\xff\xfe", "\xfe\xff"}, text[:min(len(text), 2)])
}

func checkRecord(t *testing.T, rec klog.Record, opts *klog.Options) {
	t.Helper()
	if opts.MaxRecordSize > 0 && len(rec.Text) > opts.MaxRecordSize {
		t.Fatalf("%d bytes of text pass the limit: %q", len(rec.Text), rec.Text)
	}
	if rec.Severity != 0 && rec.Time.IsZero() || rec.Pos.Line < 1 || rec.PID < 0 || rec.Line < 0 {
		t.Fatalf("impossible record %+v", rec)
	}
	data, err := json.Marshal(rec)
	var back klog.Record
	if err := errors.Join(err, json.Unmarshal(data, &back)); err != nil {
		t.Fatal(err)
	}
	if utf8.ValidString(rec.Text) && utf8.ValidString(rec.File) && utf8.ValidString(rec.Stream) {
		sameRecords(t, "JSON round trip", []klog.Record{back}, []klog.Record{rec})
	}
}

func FuzzAttrs(f *testing.F) {
	for _, tt := range attrTests {
		f.Add(tt.text, uint16(tt.flags))
	}
	f.Fuzz(func(t *testing.T, text string, flags uint16) {
		rec := klog.Record{Severity: klog.Info, Text: text, Flags: klog.Flags(flags)}
		attrs, rest := slices.Collect(rec.Attrs()), text
		for _, a := range attrs {
			var found bool
			if _, rest, found = strings.Cut(rest, a.Raw); !found {
				t.Fatalf("raw value %q is not in the text, or is out of order", a.Raw)
			}
			if want, err := strconv.Unquote(a.Raw); err == nil && a.Raw[0] == '"' && utf8.ValidString(a.Raw) && a.Value != want {
				t.Fatalf("%s decodes to %q, want %q", a.Raw, a.Value, want)
			}
			if _, name, ok := a.Object(); ok == (name == "") {
				t.Fatalf("Object of %q gives name %q and %v", a.Raw, name, ok)
			}
		}
		if n := len(attrs); n > 0 {
			if last, ok := rec.Attr(attrs[n-1].Key); !ok || last.Raw != attrs[n-1].Raw || last.Value != attrs[n-1].Value {
				t.Fatalf("Attr gives %+v, want %+v", last, attrs[n-1])
			}
		}
		if s := rec.Slog(); s.Message != rec.Message() || s.NumAttrs() != len(attrs) {
			t.Fatalf("Slog gives %q with %d attributes, want %q with %d", s.Message, s.NumAttrs(), rec.Message(), len(attrs))
		}

		// Any string comes back from the way klog writes it, as a message, a value and a block.
		q, block := strconv.Quote(text), "<\n\t"+strings.ReplaceAll(text, "\n", "\n\t")+"\n >"
		rec = klog.Record{Text: q + " a=" + q + " b=" + block + " n=1"}
		if got, want := reading(rec), []string{text, "a=" + text, "b=" + text, "n=1"}; !slices.Equal(got, want) {
			t.Fatalf("%q reads as %q", rec.Text, got)
		}
	})
}
