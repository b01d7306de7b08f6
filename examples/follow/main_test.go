package main

import (
	"bytes"
	"context"
	"errors"
	"io"
	"strings"
	"sync"
	"testing"
	"testing/iotest"
	"testing/synctest"
	"time"

	"github.com/klogparse/klogparse/internal/fixture"
)

// shared stands in for a file that one goroutine appends to while another reads it.
type shared struct {
	mu  sync.Mutex
	buf bytes.Buffer
}

func (s *shared) Write(b []byte) (int, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.buf.Write(b)
}

func (s *shared) Read(b []byte) (int, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.buf.Read(b)
}

func (s *shared) take() string {
	text, _ := io.ReadAll(s)
	return string(text)
}

func (s *shared) add(text string) { _, _ = s.Write([]byte(text)) }

const refused = `W0716 12:00:09.200100       1 dispatcher.go:217] Failed calling webhook, failing closed a.example.com: ` +
	`failed calling webhook "a.example.com": Post "https://a.b.svc:443/": dial tcp 192.0.2.1:443: connect: connection refused` + "\n"

const reported = "12:00:09.200 call-failed a.example.com (fail-closed, connection-refused): dial tcp 192.0.2.1:443: connect: connection refused\n"

// The clock of synctest is not real, so this says nothing of the machine's speed.
func TestReportsWithinASecond(t *testing.T) {
	for name, chatter := range map[string]string{
		"quiet":                   "",
		"while another pod talks": "[pod/b/c] I0716 12:00:10.000000       1 a.go:1] tick\n",
	} {
		t.Run(name, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				ctx, cancel := context.WithCancel(t.Context())
				var file, out shared
				done := make(chan error)
				go func() { done <- follow(ctx, growing{ctx, &file}, &out) }()

				// A line that is caught half written is not reported in halves.
				file.add("[pod/a/c] " + refused[:150])
				time.Sleep(3*time.Second + time.Millisecond)
				if got := out.take(); got != "" {
					t.Errorf("reported half a line: %q", got)
				}
				file.add(refused[150:])
				for range 20 {
					file.add(chatter)
					time.Sleep(50 * time.Millisecond)
				}
				synctest.Wait()
				if got := out.take(); got != reported {
					t.Errorf("after a second got %q, want %q", got, reported)
				}
				cancel()
				if err := <-done; err != nil {
					t.Error(err)
				}
			})
		})
	}
}

func TestPipeEnds(t *testing.T) {
	var out strings.Builder
	log := fixture.Read(t, "cases/admission/fail-open-pairs-and-fail-closed.log")
	fault := errors.New("connection lost")
	err := follow(t.Context(), io.MultiReader(strings.NewReader(log), iotest.ErrReader(fault)), &out)
	if calls := strings.Count(out.String(), "call-failed"); calls != 4 || !errors.Is(err, fault) {
		t.Errorf("got %d calls and error %v, want the case's 4 and the reader's fault:\n%s", calls, err, &out)
	}
}
