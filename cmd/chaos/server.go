//go:build chaos

package chaos

import (
	"fmt"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/countersign-engine/countersign/cmd/internal/harness"
)

// server is a process that comes back at the same address.
type server struct {
	*harness.Process
	t       *testing.T
	address string
	data    string
	launch  func() *harness.Process
	// ready is what it writes once it takes work.
	ready string
}

// start acts as a supervisor does: a node refuses to start while another fault keeps Postgres or NATS away.
func (s *server) start() {
	s.Process = s.launch()
	harness.Eventually(s.t, "a process has started", func() bool {
		if s.Exited() {
			time.Sleep(300 * time.Millisecond)
			s.Process = s.launch()
		}
		return strings.Contains(s.Stderr.String(), s.ready)
	})
}

func (s *server) freeze(lasts time.Duration) {
	s.Signal(syscall.SIGSTOP)
	time.Sleep(lasts)
	s.Signal(syscall.SIGCONT)
}

// reserve binds a loopback port and never listens on it. A server can still listen there, and while that is down
// callers are refused, since the system gives the port to nobody else.
func reserve(t *testing.T) (address string) {
	// SOCK_CLOEXEC would keep this package from being vetted on macOS.
	syscall.ForkLock.RLock()
	defer syscall.ForkLock.RUnlock()
	socket := harness.Must(syscall.Socket(syscall.AF_INET, syscall.SOCK_STREAM, 0))(t)
	syscall.CloseOnExec(socket)
	t.Cleanup(func() { _ = syscall.Close(socket) })
	harness.Check(t, syscall.SetsockoptInt(socket, syscall.SOL_SOCKET, syscall.SO_REUSEADDR, 1))
	harness.Check(t, syscall.Bind(socket, &syscall.SockaddrInet4{Addr: [4]byte{127, 0, 0, 1}}))
	return fmt.Sprint("127.0.0.1:", harness.Must(syscall.Getsockname(socket))(t).(*syscall.SockaddrInet4).Port)
}
