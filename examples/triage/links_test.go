//go:build unix

package main

import (
	"errors"
	"os"
	"path/filepath"
	"testing"
)

func TestALinkIntoAnotherArgumentIsReadOnce(t *testing.T) {
	pods, containers := t.TempDir(), t.TempDir()
	write(t, pods, "a.log", record(0, tick))
	write(t, pods, "b.log", record(1, tick))
	write(t, containers, "c.log", record(2, tick))
	err := errors.Join(
		os.Symlink(filepath.Join(pods, "a.log"), filepath.Join(containers, "a.log")),
		os.Symlink(filepath.Join(containers, "c.log"), filepath.Join(pods, "c.log")),
	)
	if err != nil {
		t.Fatal(err)
	}
	triage(t, "", containers).says(t, "2 logs over")
	triage(t, "", containers, pods).says(t, "3 logs over")
	triage(t, "", pods, containers).says(t, "3 logs over")
}
