package harness

import (
	"context"
	"io"
	"os"
	"os/exec"
	"slices"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"
)

// Process is a countersign command that has been started.
type Process struct {
	Stdout, Stderr Output

	t      testing.TB
	cmd    *exec.Cmd
	exited chan struct{}
}

// Output is what a process has written so far.
type Output struct {
	mu   sync.Mutex
	text strings.Builder
}

func (o *Output) Write(p []byte) (int, error) {
	o.mu.Lock()
	defer o.mu.Unlock()
	return o.text.Write(p)
}

func (o *Output) String() string {
	o.mu.Lock()
	defer o.mu.Unlock()
	return o.text.String()
}

// Command is countersign with the arguments, and with env added to an environment that has no settings.
func Command(ctx context.Context, t testing.TB, env []string, args ...string) *exec.Cmd {
	t.Helper()
	cmd := exec.CommandContext(ctx, Must(os.Executable())(t), args...)
	inherited := slices.DeleteFunc(os.Environ(), func(v string) bool { return strings.HasPrefix(v, "COUNTERSIGN_") })
	cmd.Env = slices.Concat(inherited, env, []string{asCommand + "=1", "GORACE=atexit_sleep_ms=0"})
	cmd.SysProcAttr = diesWithParent()
	return cmd
}

// Launch starts a Command. The process is stopped when the test ends, and the test fails if it panicked or raced.
func Launch(t testing.TB, env []string, args ...string) *Process {
	t.Helper()
	return Feed(t, nil, env, args...)
}

// Feed is Launch with a standard input.
func Feed(t testing.TB, input io.Reader, env []string, args ...string) *Process {
	t.Helper()
	p := &Process{t: t, cmd: Command(context.Background(), t, env, args...), exited: make(chan struct{})}
	p.cmd.Stdin, p.cmd.Stdout, p.cmd.Stderr = input, &p.Stdout, &p.Stderr
	Check(t, p.cmd.Start())
	go func() {
		_ = p.cmd.Wait() // Wait reports the exit code.
		close(p.exited)
	}()
	t.Cleanup(p.finish)
	return p
}

func (p *Process) finish() {
	p.Signal(syscall.SIGCONT)
	p.Stop()
	log := p.Stderr.String()
	if strings.Contains(log, "DATA RACE") || strings.Contains(log, "panic") {
		p.t.Error("a process raced or panicked")
	}
	if p.t.Failed() {
		p.t.Logf("countersign %s wrote:\n%s", strings.Join(p.cmd.Args[1:], " "), log[max(0, len(log)-16<<10):])
	}
}

// Exited reports whether the process has ended.
func (p *Process) Exited() bool {
	select {
	case <-p.exited:
		return true
	default:
		return false
	}
}

// Wait returns the exit code, which is -1 after a fatal signal.
func (p *Process) Wait() int {
	select {
	case <-p.exited:
	case <-time.After(Patience):
		p.t.Error("a process did not exit")
		p.Signal(syscall.SIGQUIT)
		<-p.exited
	}
	return p.cmd.ProcessState.ExitCode()
}

// Signal sends a signal, unless the process has ended.
func (p *Process) Signal(signal syscall.Signal) { _ = p.cmd.Process.Signal(signal) }

// Stop asks for a graceful stop, and returns the exit code.
func (p *Process) Stop() int {
	p.Signal(syscall.SIGTERM)
	return p.Wait()
}

// Kill is kill -9.
func (p *Process) Kill() {
	p.Signal(syscall.SIGKILL)
	p.Wait()
}
