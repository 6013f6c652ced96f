package localpg

import (
	"errors"
	"os/exec"
	"runtime"
	"syscall"
	"time"
)

const (
	pollInterval = 10 * time.Millisecond
	shortGrace   = 3 * time.Second
)

// A process is a running Postgres program.
type process struct {
	cmd    *exec.Cmd
	exited chan struct{}
	err    error // why it failed; set before exited is closed
}

func spawn(cmd *exec.Cmd, log *logFile, ifOrphaned syscall.Signal) (*process, error) {
	cmd.Stdout, cmd.Stderr = log, log
	// Backends that outlive a killed server keep its output open.
	cmd.WaitDelay = time.Second
	signalIfOrphaned(cmd.SysProcAttr, ifOrphaned)
	p := &process{cmd: cmd, exited: make(chan struct{})}
	started := make(chan error)
	go p.run(log, started)
	return p, <-started
}

// run keeps its thread until the child has ended, because Linux takes a child
// for orphaned when the thread that started it ends.
func (p *process) run(log *logFile, started chan<- error) {
	runtime.LockOSThread()
	defer runtime.UnlockOSThread()
	defer close(p.exited)
	defer log.close()
	err := p.cmd.Start()
	started <- err
	if err != nil {
		return
	}
	if err := p.cmd.Wait(); !p.cmd.ProcessState.Success() {
		p.err = explain(err, log)
	}
}

// explain prefers the program's last complaint to its exit status. After a
// signal the log holds no cause, only whatever happened to come before.
func explain(err error, log *logFile) error {
	if exit, ok := errors.AsType[*exec.ExitError](err); ok && exit.Exited() {
		if cause := log.cause(); cause != "" {
			return errors.New(cause)
		}
	}
	return err
}

// end sends each signal in turn, giving it grace to work, and waits for the exit.
func (p *process) end(grace time.Duration, signals ...syscall.Signal) {
	for _, signal := range signals {
		_ = p.cmd.Process.Signal(signal) // fails only if the process has ended
		select {
		case <-p.exited:
			return
		case <-time.After(grace):
		}
	}
	<-p.exited
}
