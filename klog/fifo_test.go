//go:build unix && !solaris && !aix

package klog_test

import (
	"os"
	"path/filepath"
	"syscall"
	"testing"

	"github.com/klogparse/klogparse/internal/fixture"
	"github.com/klogparse/klogparse/klog"
)

func TestOpenFIFO(t *testing.T) {
	name, text := filepath.Join(t.TempDir(), "fifo"), fixture.Read(t, "lab/1.29-faults/apiserver.log")
	if err := syscall.Mkfifo(name, 0o600); err != nil {
		t.Skip(err)
	}
	written := make(chan error, 1)
	go func() { written <- os.WriteFile(name, []byte(text), 0o600) }()
	got := readFile(t, name, nil)
	if err := <-written; err != nil {
		t.Fatal(err)
	}
	// A pipe's year comes from the clock.
	timeless := func(rec klog.Record) klog.Record { return klog.Record{Text: rec.Text, Pos: rec.Pos} }
	sameRecords(t, "FIFO", each(got, timeless), each(read(t, text), timeless))
}
