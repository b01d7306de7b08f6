//go:build unix

package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"testing/synctest"
	"time"
)

// A writer is a program that logs, and the tool that rotates its log.
type writer struct {
	t    *testing.T
	path string
	file *os.File
	// flags are those with which it opens its log.
	flags     int
	written   strings.Builder
	rotations int
}

func (w *writer) open() {
	if w.file != nil {
		w.file.Close()
	}
	var err error
	w.file, err = os.OpenFile(w.path, os.O_CREATE|os.O_WRONLY|w.flags, 0o600)
	must(w.t, err)
}

func (w *writer) write(lines int) {
	for range lines {
		line := fmt.Sprintf("I0716 12:00:00.000000       1 a.go:1] after %d bytes\n", w.written.Len())
		_, err := w.file.WriteString(line)
		must(w.t, err)
		w.written.WriteString(line)
	}
}

// numbered makes room for app.log.1, as logrotate does.
func (w *writer) numbered(ext string) string {
	name := func(n int) string { return fmt.Sprintf("%s.%d%s", w.path, n, ext) }
	for n := w.rotations; n > 0; n-- {
		must(w.t, os.Rename(name(n), name(n+1)))
	}
	w.rotations++
	return name(1)
}

func (w *writer) dated(format string) string {
	w.rotations++
	return filepath.Join(filepath.Dir(w.path), fmt.Sprintf(format, w.rotations))
}

func (w *writer) rename(to string) {
	must(w.t, os.Rename(w.path, to))
	w.open()
}

func (w *writer) copyTruncate(to string) {
	text, err := os.ReadFile(w.path)
	must(w.t, err)
	if strings.HasSuffix(to, ".gz") {
		text = []byte(gzipped(string(text)))
	}
	must(w.t, os.WriteFile(to, text, 0o600))
	must(w.t, os.Truncate(w.path, 0))
}

// tailing runs a tail of w's log during the test, and returns what it read and its warnings.
func tailing(t *testing.T, flags int, test func(w *writer)) (w *writer, read, warnings string) {
	dir := t.TempDir()
	synctest.Test(t, func(t *testing.T) {
		w = &writer{t: t, path: filepath.Join(dir, "app.log"), flags: flags}
		w.open()
		must(t, os.WriteFile(w.path+".99", []byte("rotated long ago\n"), 0o600))
		file, err := os.Open(w.path)
		must(t, err)
		ctx, cancel := context.WithCancel(t.Context())
		tail := newTail(ctx, w.path, file, func(message string) { warnings += message })
		defer tail.Close()
		done := make(chan error)
		go func() {
			text, err := io.ReadAll(tail)
			read = string(text)
			done <- err
		}()
		synctest.Wait()
		must(t, os.WriteFile(filepath.Join(dir, "app-2.log"), []byte("another program\n"), 0o600))
		test(w)
		cancel()
		must(t, <-done)
		w.file.Close()
	})
	return w, read, warnings
}

// catchUp lets the tail read all that there is.
func catchUp() {
	time.Sleep(3 * interval)
	synctest.Wait()
}

func TestRotationLosesAndRepeatsNothing(t *testing.T) {
	for name, tt := range map[string]struct {
		flags  int
		rotate func(w *writer)
	}{
		"rename":                       {os.O_APPEND, func(w *writer) { w.rename(w.numbered("")) }},
		"the kubelet's":                {os.O_APPEND, func(w *writer) { w.rename(w.dated("app.log.20260716-1200%02d")) }},
		"lumberjack":                   {os.O_APPEND, func(w *writer) { w.rename(w.dated("app-2026-07-16T12-00-%02d.000.log")) }},
		"copytruncate":                 {os.O_APPEND, func(w *writer) { w.copyTruncate(w.numbered("")) }},
		"copytruncate and compress":    {os.O_APPEND, func(w *writer) { w.copyTruncate(w.numbered(".gz")) }},
		"copytruncate, leaving a hole": {0, func(w *writer) { w.copyTruncate(w.numbered("")) }},
		"create, with a late reopen": {os.O_APPEND, func(w *writer) {
			must(w.t, os.Rename(w.path, w.numbered("")))
			must(w.t, os.WriteFile(w.path, nil, 0o600))
			catchUp()
			w.write(3)
			w.open()
		}},
		"delete": {os.O_APPEND, func(w *writer) {
			catchUp()
			must(w.t, os.Remove(w.path))
			w.write(3)
			w.open()
			w.write(1)
		}},
	} {
		for seed := range uint64(20) {
			r := rand.New(rand.NewPCG(seed, 0))
			w, read, warnings := tailing(t, tt.flags, func(w *writer) {
				// The tail sleeps through any number of these steps.
				for range 25 {
					switch r.IntN(4) {
					case 0:
						catchUp()
					case 1:
						tt.rotate(w)
					default:
						w.write(1 + r.IntN(40))
					}
				}
			})
			if want := w.written.String(); read != want || warnings != "" {
				t.Errorf("%s, seed %d: read %d bytes, which are not the %d written; warnings: %q", name, seed, len(read), len(want), warnings)
			}
		}
	}
}

func TestTruncationWithNoCopyIsReported(t *testing.T) {
	_, read, warnings := tailing(t, os.O_APPEND, func(w *writer) {
		must(t, os.WriteFile(w.path, []byte("first\nhalf"), 0o600))
		catchUp()
		must(t, os.WriteFile(w.path, []byte("a second that is longer\n"), 0o600))
	})
	if read != "first\nhalf\na second that is longer\n" || !strings.Contains(warnings, "was truncated") {
		t.Errorf("read %q with the warnings %q", read, warnings)
	}
}

func TestRotationWhileTheRotatedFilesAreOpened(t *testing.T) {
	for rotateAt := range 3 {
		w := &writer{t: t, path: filepath.Join(t.TempDir(), "app.log"), flags: os.O_APPEND}
		w.open()
		rotate := func() {
			w.write(2)
			w.rename(w.numbered(""))
		}
		for range 3 {
			rotate()
		}
		opened := 0
		rotated := rotatedFiles{path: w.path, open: func(name string) *rotatedFile {
			if opened == rotateAt {
				rotate()
			}
			opened++
			return openRotated(name)
		}}
		var read strings.Builder
		for _, f := range rotated.unread() {
			_, err := f.text.WriteTo(&read)
			must(t, errors.Join(err, f.file.Close()))
		}
		must(t, w.file.Close())
		if got, want := read.String(), w.written.String(); got != want {
			t.Errorf("with a rotation after %d files were opened, they hold\n%swant\n%s", rotateAt, got, want)
		}
	}
}

// Here the writer does not wait for the tail, so a rotation can come between any two of the tail's system calls.
func TestRotationWhileTheTailReads(t *testing.T) {
	for name, rotate := range map[string]func(w *writer){
		"rename":       func(w *writer) { w.rename(w.dated("app.log.20260716-1200%02d")) },
		"copytruncate": func(w *writer) { w.copyTruncate(w.dated("app.log-202607%02d")) },
	} {
		w := &writer{t: t, path: filepath.Join(t.TempDir(), "app.log"), flags: os.O_APPEND}
		w.open()
		file, err := os.Open(w.path)
		must(t, err)
		ctx, cancel := context.WithCancel(t.Context())
		tail := newTail(ctx, w.path, file, func(message string) { t.Errorf("%s: %s", name, message) })
		read := make(chan string)
		go func() {
			text, err := io.ReadAll(tail)
			if err != nil {
				t.Errorf("%s: %v", name, err)
			}
			read <- string(text)
		}()
		for range 60 {
			w.write(500)
			rotate(w)
		}
		w.write(1)
		cancel()
		if got, want := <-read, w.written.String(); got != want {
			t.Errorf("%s: read %d bytes, which are not the %d written", name, len(got), len(want))
		}
		must(t, errors.Join(tail.Close(), w.file.Close()))
	}
}
