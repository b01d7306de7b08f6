package klog_test

import (
	"fmt"
	"testing"

	"github.com/klogparse/klogparse/internal/fixture"
	"github.com/klogparse/klogparse/klog"
)

func TestEnumText(t *testing.T) {
	const all = klog.Truncated | klog.Collapsed | klog.YearGuessed | klog.ZoneAssumed | klog.JSON
	fixture.RoundTrip(t, []klog.Severity{0, klog.Info, klog.Warning, klog.Error, klog.Fatal})
	fixture.RoundTrip(t, []klog.Mode{klog.Auto, klog.Always, klog.Never})
	fixture.RoundTrip(t, []klog.Flags{0, klog.JSON, all})
	equal(t, "names", fmt.Sprint(klog.Severity(9), klog.Mode(9), all), "unknown auto truncated,collapsed,year-guessed,zone-assumed,json")

	severity, flags := klog.Fatal, klog.Truncated
	if err := severity.UnmarshalText([]byte("new")); err != nil || severity != 0 {
		t.Errorf("a new severity gives %v, %v", severity, err)
	}
	if err := flags.UnmarshalText([]byte("new,json")); err != nil || flags != klog.JSON {
		t.Errorf("a new flag gives %v, %v", flags, err)
	}
	if err := new(klog.Mode).UnmarshalText([]byte("sometimes")); err == nil {
		t.Error("a wrong mode is accepted")
	}
}
