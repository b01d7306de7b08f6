//go:build unix

package main

import (
	"errors"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func TestALinkToAPodsLogInAnEarlierArgumentIsNotReadAgain(t *testing.T) {
	root := t.TempDir()
	pods, containers := filepath.Join(root, "pods"), filepath.Join(root, "containers")
	if err := os.Mkdir(containers, 0o700); err != nil {
		t.Fatal(err)
	}
	// The second pod is outside of the first argument, so only its link leads to it.
	for pod, parent := range map[string]string{"etcd-cp1": pods, "etcd-cp2": root} {
		dir := filepath.Join(parent, "kube-system_"+pod+"_0a", "etcd")
		link := filepath.Join(containers, pod+"_kube-system_etcd-"+strings.Repeat("a", 64)+".log")
		if err := errors.Join(os.MkdirAll(dir, 0o700), os.Symlink(filepath.Join(dir, "0.log"), link)); err != nil {
			t.Fatal(err)
		}
		write(t, dir, "0.log", record(0, tick)+record(1, tick))
	}
	r := triage(t, "", pods, containers)
	r.says(t, "2 logs over")
	if !strings.Contains(r.stderr, "passed over 1 link or copy") {
		t.Errorf("standard error has %q", r.stderr)
	}
}
