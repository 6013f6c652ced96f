package localpg

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"syscall"
	"time"
)

const (
	namePrefix    = "countersign-"
	orphanTimeout = 30 * time.Second
)

// claim takes the cluster's lock, ending whatever an earlier run left behind.
// Every process of the cluster inherits that lock, so having it proves that
// none is left, which a process id that may have been reused cannot.
func (c *cluster) claim(ctx context.Context) error {
	for began := time.Now(); time.Since(began) < orphanTimeout; {
		err := syscall.Flock(int(c.lock.Fd()), syscall.LOCK_EX|syscall.LOCK_NB)
		if !errors.Is(err, syscall.EWOULDBLOCK) {
			return os.NewSyscallError("flock", err)
		}
		signal := syscall.SIGQUIT
		if time.Since(began) > shortGrace {
			signal = syscall.SIGKILL
		}
		if err := c.signalOrphans(signal); err != nil {
			return err
		}
		select {
		case <-ctx.Done():
			return ctx.Err()
		case <-time.After(5 * pollInterval):
		}
	}
	return fmt.Errorf("a process of an earlier run still holds %q; end it and start again", c.lock.Name())
}

// name is shown in the title of each of the server's processes. It comes from
// the lock's inode, which no copy of the folder shares.
func (c *cluster) name() (string, error) {
	info, err := c.lock.Stat()
	if err != nil {
		return "", err
	}
	stat := info.Sys().(*syscall.Stat_t)
	return fmt.Sprintf("%s%x-%x", namePrefix, stat.Dev, stat.Ino), nil
}

// signalOrphans reaches backends as well as the server, because a busy backend
// does not notice that its server was killed.
func (c *cluster) signalOrphans(signal syscall.Signal) error {
	name, err := c.name()
	if err != nil {
		return err
	}
	lines, err := commandLines()
	if err != nil {
		return fmt.Errorf("look for the processes of an earlier run: %w", err)
	}
	title := regexp.MustCompile(`^postgres: ` + name + `: |^/.*/postgres --cluster_name=` + name + ` `)
	for pid, line := range lines {
		if title.MatchString(line) {
			_ = syscall.Kill(pid, signal) // the lock tells whether it worked
		}
	}
	return nil
}

// removeStaleLocks keeps Postgres from mistaking a zombie or a reused process id
// for a live server. A server started by hand does not hold our lock, so its
// files are left for Postgres to judge.
func (c *cluster) removeStaleLocks(at socket) error {
	options, _ := os.ReadFile(filepath.Join(c.data(), "postmaster.opts"))
	if !strings.Contains(string(options), "--cluster_name="+namePrefix) {
		return nil
	}
	for _, path := range []string{c.pidFile(), filepath.Join(at.dir, socketName+".lock")} {
		if err := os.Remove(path); err != nil && !errors.Is(err, fs.ErrNotExist) {
			return err
		}
	}
	return nil
}

func (c *cluster) pidFile() string { return filepath.Join(c.data(), "postmaster.pid") }
