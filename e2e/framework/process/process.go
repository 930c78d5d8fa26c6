// Package process runs child processes whose output is kept and which, on
// Linux, die with their parent however it ends.
package process

import (
	"bytes"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"sync"
	"syscall"
	"time"
)

// Process is a started program. Its methods are safe for concurrent use.
type Process struct {
	cmd    *exec.Cmd
	output *buffer
	done   chan struct{}
	err    error
}

// Start runs a program with exactly the given environment; see Environ.
func Start(path string, args, env []string) (*Process, error) {
	p := &Process{cmd: exec.Command(path, args...), output: &buffer{}, done: make(chan struct{})}
	p.cmd.Env = env
	p.cmd.Stdout, p.cmd.Stderr = p.output, p.output
	p.cmd.SysProcAttr = childAttributes()
	started := make(chan error)
	go func() {
		// The parent-death signal is sent when the starting thread ends.
		runtime.LockOSThread()
		defer runtime.UnlockOSThread()
		err := p.cmd.Start()
		started <- err
		if err == nil {
			p.err = p.cmd.Wait()
			close(p.done)
		}
	}()
	if err := <-started; err != nil {
		return nil, err
	}
	return p, nil
}

// Environ returns our environment without whatever could lead a child to the
// user's own cluster, files or collectors, and with home as its home directory.
func Environ(home string) []string {
	prefixes := []string{"HOME=", "XDG_", "KUBE", "HELM_", "ETCD_", "OTEL_", "OC_", "POD_NAMESPACE=", "DISABLE_MONITORING="}
	env := slices.DeleteFunc(os.Environ(), func(entry string) bool {
		return slices.ContainsFunc(prefixes, func(prefix string) bool { return strings.HasPrefix(entry, prefix) })
	})
	// The race detector otherwise sleeps for a second at exit.
	return append(env, "HOME="+home, "GORACE=atexit_sleep_ms=0")
}

// Pid returns the process id.
func (p *Process) Pid() int { return p.cmd.Process.Pid }

// Log returns standard output and standard error so far.
func (p *Process) Log() string { return p.output.String() }

// Done is closed once the process has ended.
func (p *Process) Done() <-chan struct{} { return p.done }

// Exited reports whether the process has ended.
func (p *Process) Exited() bool {
	select {
	case <-p.done:
		return true
	default:
		return false
	}
}

// Wait blocks until the process ends, and returns its exit code and resource use.
func (p *Process) Wait() *os.ProcessState {
	<-p.done
	return p.cmd.ProcessState
}

// Signal sends a signal.
func (p *Process) Signal(signal os.Signal) error { return p.cmd.Process.Signal(signal) }

// Pause freezes the process. Resume may be called more than once.
func (p *Process) Pause() (resume func(), err error) {
	return sync.OnceFunc(func() { _ = p.Signal(syscall.SIGCONT) }), p.Signal(syscall.SIGSTOP)
}

// Kill ends the process at once, if it still runs, and waits for it.
func (p *Process) Kill() {
	_ = p.cmd.Process.Kill()
	<-p.done
}

// Stop sends SIGTERM, and fails unless the process exits with 0 in time. The
// process has ended either way.
func (p *Process) Stop(patience time.Duration) error {
	name := filepath.Base(p.cmd.Path)
	_ = p.Signal(syscall.SIGTERM)
	select {
	case <-p.done:
	case <-time.After(patience):
		p.dumpAndKill()
		return fmt.Errorf("%s still ran %s after SIGTERM", name, patience)
	}
	if p.err != nil {
		return fmt.Errorf("%s: %w", name, p.err)
	}
	return nil
}

// dumpAndKill lets a Go program log where its goroutines hang.
func (p *Process) dumpAndKill() {
	_ = p.Signal(syscall.SIGQUIT)
	select {
	case <-p.done:
	case <-time.After(5 * time.Second):
		p.Kill()
	}
}

// Tail returns the last lines of a log.
func Tail(log string, lines int) string {
	all := strings.SplitAfter(log, "\n")
	return strings.Join(all[max(0, len(all)-lines-1):], "")
}

type buffer struct {
	mu   sync.Mutex
	data bytes.Buffer
}

func (b *buffer) Write(data []byte) (int, error) {
	b.mu.Lock()
	defer b.mu.Unlock()
	return b.data.Write(data)
}

func (b *buffer) String() string {
	b.mu.Lock()
	defer b.mu.Unlock()
	return b.data.String()
}
