package localpg

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"sync"
	"syscall"
	"time"
)

// stopGrace allows for the last checkpoint on a slow disk.
const stopGrace = 30 * time.Second

// A Server is a running Postgres. Its methods are safe for concurrent use.
type Server struct {
	process *process
	socket  socket
	stop    sync.Once
}

// URL locates the server's database, for pgx, psql or pg_dump. It holds no
// secret, and is the same at each start unless its socket's folder was taken.
func (s *Server) URL() string { return s.socket.url() }

// Exited is closed once the server's process has ended, for whatever reason.
func (s *Server) Exited() <-chan struct{} { return s.process.exited }

// Stop disconnects clients, shuts the server down and waits for it to end. It
// may be called again. If the server had already failed, Stop says why.
func (s *Server) Stop() error {
	s.end(stopGrace, syscall.SIGINT, syscall.SIGQUIT, syscall.SIGKILL)
	if s.process.err != nil {
		return fmt.Errorf("the Postgres server ended abnormally: %w", s.process.err)
	}
	return nil
}

// end acts once, because the socket's folder may since belong to a later server.
func (s *Server) end(grace time.Duration, signals ...syscall.Signal) {
	s.stop.Do(func() {
		s.process.end(grace, signals...)
		s.socket.remove()
	})
}

func (c *cluster) serve(ctx context.Context, bin string) (*Server, error) {
	at, err := placeSocket(c.data(), c.account)
	if err != nil {
		return nil, err
	}
	postgres, err := c.launchServer(ctx, bin, at)
	if err != nil {
		at.remove()
		return nil, err
	}
	server := &Server{process: postgres, socket: at}
	if err := awaitReady(ctx, postgres, c.pidFile()); err != nil {
		server.end(shortGrace, syscall.SIGQUIT, syscall.SIGKILL)
		return nil, err
	}
	return server, nil
}

func (c *cluster) launchServer(ctx context.Context, bin string, at socket) (*process, error) {
	name, err := c.name()
	if err != nil {
		return nil, err
	}
	if err := c.removeStaleLocks(at); err != nil {
		return nil, err
	}
	args := append([]string{"--cluster_name=" + name, "--unix_socket_directories=" + at.setting()}, settings...)
	return c.launch(ctx, exec.Command(filepath.Join(bin, "postgres"), args...), c.data(), syscall.SIGINT)
}

func awaitReady(ctx context.Context, postgres *process, pidFile string) error {
	for !isReady(pidFile, postgres.cmd.Process.Pid) {
		select {
		case <-ctx.Done():
			return ctx.Err()
		case <-postgres.exited:
			return cmp.Or(postgres.err, errors.New("the server was stopped while starting"))
		case <-time.After(pollInterval):
		}
	}
	return nil
}

// isReady reads the status as pg_ctl does. Unlike a connection, this cannot be
// answered by some other server, and adds no refusals to the log.
func isReady(pidFile string, pid int) bool {
	const pidLine, statusLine = 0, 7
	text, _ := os.ReadFile(pidFile)
	lines := strings.Split(string(text), "\n")
	return len(lines) > statusLine && lines[pidLine] == strconv.Itoa(pid) && strings.TrimSpace(lines[statusLine]) == "ready"
}
