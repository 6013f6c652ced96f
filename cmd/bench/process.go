package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"strings"
	"syscall"
	"time"
)

const (
	startLimit = time.Minute
	stopLimit  = 30 * time.Second
	tailBytes  = 2000
)

type process struct {
	cmd     *exec.Cmd
	log     string
	exited  chan struct{}
	began   time.Time
	startup time.Duration // until it was ready
}

func startProcess(cmd *exec.Cmd, logPath string) (*process, error) {
	log, err := os.Create(logPath)
	if err != nil {
		return nil, err
	}
	defer log.Close()
	cmd.Stdout, cmd.Stderr = log, log
	began := time.Now()
	if err := cmd.Start(); err != nil {
		return nil, err
	}
	p := &process{cmd: cmd, log: logPath, began: began, exited: make(chan struct{})}
	go func() {
		_ = cmd.Wait() // the outcome is in cmd.ProcessState
		close(p.exited)
	}()
	return p, nil
}

func (p *process) pid() int { return p.cmd.Process.Pid }

func (p *process) awaitReady(ctx context.Context, url string) error {
	ctx, cancel := context.WithTimeout(ctx, startLimit)
	defer cancel()
	for {
		_, err := get(ctx, url)
		if err == nil {
			p.startup = time.Since(p.began)
			return nil
		}
		select {
		case <-p.exited:
			return fmt.Errorf("ended before it was ready: %s", p.cmd.ProcessState)
		case <-ctx.Done():
			return fmt.Errorf("not ready: %w", err)
		case <-time.After(10 * time.Millisecond):
		}
	}
}

func (p *process) stop() error {
	_ = p.cmd.Process.Signal(syscall.SIGTERM) // it may have ended already
	select {
	case <-p.exited:
		return nil
	case <-time.After(stopLimit):
		return errors.Join(fmt.Errorf("%s ignored SIGTERM for %s", p.cmd.Path, stopLimit), p.cmd.Process.Kill())
	}
}

// residentMiB and peakMiB are NaN where there is no Linux /proc.
func (p *process) residentMiB() float64 {
	return procKiB(fmt.Sprintf("/proc/%d/status", p.pid()), "VmRSS") / 1024
}
func (p *process) peakMiB() float64 {
	return procKiB(fmt.Sprintf("/proc/%d/status", p.pid()), "VmHWM") / 1024
}

func (p *process) tail() string {
	output, _ := os.ReadFile(p.log) // only decorates another error
	return strings.TrimSpace(string(output[max(0, len(output)-tailBytes):]))
}
