//go:build chaos

package chaos

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"syscall"
	"testing"

	"github.com/countersign-engine/countersign/adapters/localpg"
	"github.com/countersign-engine/countersign/adapters/localpg/pgtest"
	"github.com/countersign-engine/countersign/cmd/internal/harness"
)

// postgres is a server that one rig has to itself.
type postgres struct {
	*localpg.Server
	t   *testing.T
	dir string
}

func newPostgres(t *testing.T) *postgres {
	p := &postgres{t: t, dir: pgtest.Dir(t)}
	p.start()
	t.Cleanup(p.stop)
	return p
}

func (p *postgres) start() { p.Server = harness.Must(localpg.Start(p.t.Context(), p.dir))(p.t) }

func (p *postgres) stop() { _ = p.Stop() } // Its error only says that it had been killed.

// kill is kill -9 for every process of the server.
func (p *postgres) kill() {
	p.whileFrozen(func(pids []int) { signalAll(pids, syscall.SIGKILL) })
	p.stop()
}

// whileFrozen stops the server and all its children. The server goes first: until it runs again it neither starts
// nor reaps a child, so the ids stay theirs.
func (p *postgres) whileFrozen(act func(pids []int)) {
	pidFile := harness.Must(os.ReadFile(filepath.Join(p.dir, "data", "postmaster.pid")))(p.t)
	parent := harness.Must(strconv.Atoi(strings.Fields(string(pidFile))[0]))(p.t)
	forget := thawIfOrphaned(p.t, parent)
	defer forget()
	signalAll([]int{parent}, syscall.SIGSTOP)
	children := childrenOf(p.t, parent)
	signalAll(children, syscall.SIGSTOP)
	act(append(children, parent))
	signalAll(append(children, parent), syscall.SIGCONT)
}

func childrenFile(parent int) string { return fmt.Sprintf("/proc/%d/task/%[1]d/children", parent) }

func childrenOf(t *testing.T, parent int) (children []int) {
	for pid := range strings.FieldsSeq(string(harness.Must(os.ReadFile(childrenFile(parent)))(t))) {
		children = append(children, harness.Must(strconv.Atoi(pid))(t))
	}
	return children
}

func signalAll(pids []int, signal syscall.Signal) {
	for _, pid := range pids {
		_ = syscall.Kill(pid, signal) // It fails only for a process that has ended.
	}
}

// thawIfOrphaned leaves a shell to wake the server if the harness dies. Postgres is told to stop when that
// happens, but cannot while it is frozen.
func thawIfOrphaned(t *testing.T, parent int) (forget func()) {
	shell := exec.Command("sh", "-c", `read _ || kill -CONT $(cat "$0") "$1"`, childrenFile(parent), strconv.Itoa(parent))
	shell.SysProcAttr = &syscall.SysProcAttr{Setsid: true}
	input := harness.Must(shell.StdinPipe())(t)
	harness.Check(t, shell.Start())
	return func() {
		harness.Must(fmt.Fprintln(input))(t)
		harness.Check(t, shell.Wait())
	}
}

// fillDisk makes each append, once it has inserted its rows, write to /dev/full. The system fails that write as
// it would on a full disk, and Postgres reports SQLSTATE 53100.
func (r *rig) fillDisk() (free func()) {
	harness.Check(r.t, harness.Execute(r.t, r.database, `
		create function full_disk() returns trigger language plpgsql
			as $$ begin copy (select 1) to '/dev/full'; return null; end $$;
		create trigger full_disk after insert on countersign.events execute function full_disk()`))
	return func() { harness.Check(r.t, harness.Execute(r.t, r.database, "drop function full_disk cascade")) }
}
