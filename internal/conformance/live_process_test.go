//go:build linux

package conformance

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"syscall"
	"testing"
	"time"
)

// livePatience bounds every wait. It is reached only when something is broken, however busy the machine is.
const livePatience = 3 * time.Minute

// A liveProcess is a child that cannot outlive the test.
type liveProcess struct {
	cmd  *exec.Cmd
	log  string        // path of its standard output and error
	done chan struct{} // closed when it has exited
}

// startProcess runs a program in dir. With relative arguments, its log names no path of this machine.
func startProcess(t *testing.T, dir, logName, program string, args ...string) *liveProcess {
	t.Helper()
	p := &liveProcess{cmd: exec.Command(program, args...), log: filepath.Join(dir, logName), done: make(chan struct{})}
	out, err := os.Create(p.log)
	if err != nil {
		t.Fatal(err)
	}
	defer out.Close()
	p.cmd.Dir, p.cmd.Stdout, p.cmd.Stderr = dir, out, out
	p.cmd.Env = []string{"TZ=UTC"} // and so no proxy, kubeconfig or ETCD_ setting
	// Cleanups do not run if the test binary times out or is killed.
	p.cmd.SysProcAttr = &syscall.SysProcAttr{Pdeathsig: syscall.SIGKILL}

	started := make(chan error)
	go func() {
		defer close(p.done)
		runtime.LockOSThread() // Pdeathsig is sent when the thread that forked ends
		defer runtime.UnlockOSThread()
		err := p.cmd.Start()
		if started <- err; err == nil {
			_ = p.cmd.Wait() // the outcome is in ProcessState
		}
	}()
	if err := <-started; err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() {
		_ = p.cmd.Process.Kill() // it may have exited
		<-p.done
		if t.Failed() {
			text, _ := os.ReadFile(p.log)
			t.Logf("the end of %s:\n%s", logName, text[max(0, len(text)-3000):])
		}
	})
	return p
}

func (p *liveProcess) signal(t *testing.T, sig syscall.Signal) {
	t.Helper()
	if err := p.cmd.Process.Signal(sig); err != nil {
		t.Fatal(err)
	}
}

// await polls until cond holds, for as long as the process lives.
func (p *liveProcess) await(t *testing.T, what string, cond func() bool) {
	t.Helper()
	for deadline := time.After(livePatience); !cond(); {
		select {
		case <-p.done:
			t.Fatalf("waiting for %s: %s ended: %v", what, filepath.Base(p.cmd.Path), p.cmd.ProcessState)
		case <-deadline:
			t.Fatalf("waiting for %s: timed out", what)
		case <-time.After(40 * time.Millisecond):
		}
	}
}

// freeze stops the process at a moment when it is not flushing a file. An etcd that is stopped inside a flush logs
// "wal: sync duration of 17s" afterwards, which is the sign of another fault: a stalled disk.
func (p *liveProcess) freeze(t *testing.T) {
	t.Helper()
	p.await(t, "a moment with no flush", func() bool {
		p.suspend(t)
		if !p.isFlushing() {
			return true
		}
		p.signal(t, syscall.SIGCONT)
		return false
	})
}

// isFlushing reports whether a thread of the suspended process was stopped in fsync or fdatasync.
func (p *liveProcess) isFlushing() bool {
	threads, _ := filepath.Glob(fmt.Sprintf("/proc/%d/task/*/syscall", p.cmd.Process.Pid))
	for _, name := range threads {
		call, _ := os.ReadFile(name) // a thread that has ended is in no call
		number, _, _ := strings.Cut(string(call), " ")
		if number == fmt.Sprint(syscall.SYS_FSYNC) || number == fmt.Sprint(syscall.SYS_FDATASYNC) {
			return true
		}
	}
	return false
}

// suspend stops the process, and returns when none of its threads can answer any more.
func (p *liveProcess) suspend(t *testing.T) {
	t.Helper()
	p.signal(t, syscall.SIGSTOP)
	p.await(t, "SIGSTOP to take effect", func() bool {
		threads, _ := filepath.Glob(fmt.Sprintf("/proc/%d/task/*/status", p.cmd.Process.Pid))
		for _, name := range threads {
			if status, err := os.ReadFile(name); err == nil && !strings.Contains(string(status), "State:\tT") {
				return false
			}
		}
		return true
	})
}

// terminate asks the process to shut down, and returns its exit code.
func (p *liveProcess) terminate(t *testing.T) int {
	t.Helper()
	p.signal(t, syscall.SIGTERM)
	select {
	case <-p.done:
	case <-time.After(livePatience):
		t.Fatal("no exit after SIGTERM")
	}
	return p.cmd.ProcessState.ExitCode()
}

// reservePort returns a loopback port that refuses connections until a child listens on it. The socket stays bound, so
// the kernel hands the port to nobody else; a listener can share it because Go sets SO_REUSEADDR too.
func reservePort(t *testing.T) int {
	t.Helper()
	fd, err := syscall.Socket(syscall.AF_INET, syscall.SOCK_STREAM|syscall.SOCK_CLOEXEC, 0)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = syscall.Close(fd) })
	if err := syscall.SetsockoptInt(fd, syscall.SOL_SOCKET, syscall.SO_REUSEADDR, 1); err != nil {
		t.Fatal(err)
	}
	if err := syscall.Bind(fd, &syscall.SockaddrInet4{Addr: [4]byte{127, 0, 0, 1}}); err != nil {
		t.Fatal(err)
	}
	addr, err := syscall.Getsockname(fd)
	if err != nil {
		t.Fatal(err)
	}
	return addr.(*syscall.SockaddrInet4).Port
}
