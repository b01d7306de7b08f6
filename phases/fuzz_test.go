package phases_test

import (
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/klogparse/klogparse/internal/fixture"
	"github.com/klogparse/klogparse/klog"
	"github.com/klogparse/klogparse/phases"
)

func checkFuzzed(t *testing.T, log string) {
	runs, _ := phases.ReadAll(klog.NewReader(strings.NewReader(log), &klog.Options{Reference: epoch})) // it may be no text
	for _, r := range runs {
		checkInvariants(t, r)
		// An escape can stand for a byte that is no UTF-8, and JSON cannot hold one.
		if utf8.ValidString(log) && !strings.Contains(strings.ReplaceAll(log, `\"`, ""), `\`) {
			fixture.RoundTrip(t, r)
		}
	}
}

func FuzzReadAll(f *testing.F) {
	for _, name := range fixture.Glob(f, "cases/phases/*.log") {
		f.Add(fixture.Read(f, name))
	}
	for _, tt := range scripts {
		f.Add(script(tt.log))
	}
	f.Add(asJSON(script(firstBoot)))
	f.Add(collapse(script(configured + "| panic: boom\n" + stack)))
	f.Fuzz(checkFuzzed)
}

// FuzzOrder puts whole lines in any order, which mutation of bytes is slow to find.
func FuzzOrder(f *testing.F) {
	var lines []string
	index := map[string]byte{}
	for _, tt := range scripts {
		var seed []byte
		for line := range strings.Lines(script(tt.log)) {
			if _, known := index[line]; !known && len(lines) < 256 {
				index[line], lines = byte(len(lines)), append(lines, line)
			}
			seed = append(seed, index[line])
		}
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, order []byte) {
		var log strings.Builder
		for _, i := range order {
			log.WriteString(lines[int(i)%len(lines)])
		}
		checkFuzzed(t, log.String())
	})
}
