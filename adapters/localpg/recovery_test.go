package localpg_test

import (
	"bufio"
	"context"
	"errors"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strconv"
	"strings"
	"syscall"
	"testing"

	"github.com/countersign-engine/countersign/adapters/localpg"
	"github.com/countersign-engine/countersign/adapters/localpg/pgtest"
)

// startOwner starts a server from another process, which prints its URL.
func startOwner(t *testing.T, dir string) (output io.Reader, kill func()) {
	t.Helper()
	self, err := os.Executable()
	must(t, err)
	owner := exec.Command(self)
	owner.Env = append(os.Environ(), ownerVariable+"="+dir)
	owner.Stderr = os.Stderr
	output, err = owner.StdoutPipe()
	must(t, err)
	must(t, owner.Start())
	kill = func() {
		_ = owner.Process.Kill()
		_ = owner.Wait()
	}
	t.Cleanup(kill)
	return output, kill
}

func initdbIsUnderWay(dir string) func() bool {
	return func() bool { return exists(filepath.Join(dir, "data.init", "global", "pg_control")) }
}

func TestStartAfterTheOwnerIsKilled(t *testing.T) {
	t.Parallel()
	dir := pgtest.Dir(t)
	output, kill := startOwner(t, dir)
	url, err := bufio.NewReader(output).ReadString('\n')
	must(t, err)
	url = strings.TrimSpace(url)
	writeRow(t, url)
	kill()
	if runtime.GOOS == "linux" {
		await(t, "the orphan to stop by itself", func() bool { return !exists(pidFile(dir)) })
	}
	start(t, dir)
	wantRow(t, url)
}

func TestStartEndsAFrozenOrphanAndNoOtherServer(t *testing.T) {
	t.Parallel()
	dir := pgtest.Dir(t)
	orphan, other := start(t, dir), start(t, pgtest.Dir(t))
	writeRow(t, orphan.URL())
	must(t, syscall.Kill(serverPID(t, dir), syscall.SIGSTOP))

	wantRow(t, start(t, dir).URL())
	<-orphan.Exited()
	execute(t, other.URL(), "SELECT 1")
}

func TestStartAfterPostgresIsKilledWithABusyBackend(t *testing.T) {
	t.Parallel()
	dir := pgtest.Dir(t)
	server := start(t, dir)
	writeRow(t, server.URL())
	busy := connect(t, server.URL()).PgConn()
	busy.Exec(context.Background(), "SET statement_timeout = '1min'; DO 'BEGIN LOOP END LOOP; END'")
	await(t, "the loop to run", func() bool {
		return query(t, server.URL(), "SELECT state FROM pg_stat_activity WHERE pid = "+strconv.Itoa(int(busy.PID()))) == "active"
	})
	must(t, syscall.Kill(serverPID(t, dir), syscall.SIGKILL))

	wantRow(t, start(t, dir).URL())
	<-server.Exited()
	if err := server.Stop(); err == nil || !strings.Contains(err.Error(), "killed") {
		t.Fatalf("Stop returned %v, want the reason for the exit", err)
	}
}

func TestReusedProcessIDIsLeftAlone(t *testing.T) {
	t.Parallel()
	dir, otherDir := pgtest.Dir(t), pgtest.Dir(t)
	other := start(t, otherDir)
	must(t, start(t, dir).Stop())
	for _, name := range []string{"postmaster.pid", ".s.PGSQL.5432.lock"} {
		must(t, os.WriteFile(filepath.Join(dir, "data", name), []byte(read(t, pidFile(otherDir))), 0o644))
	}
	execute(t, start(t, dir).URL(), "SELECT 1")
	execute(t, other.URL(), "SELECT 1")
}

func TestStartAfterTheOwnerIsKilledDuringInitdb(t *testing.T) {
	t.Parallel()
	dir := pgtest.Dir(t)
	_, kill := startOwner(t, dir)
	await(t, "initdb", initdbIsUnderWay(dir))
	kill()
	writeRow(t, start(t, dir).URL())
}

func TestStartAfterACancelledStart(t *testing.T) {
	t.Parallel()
	dir := pgtest.Dir(t)
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	result := make(chan error, 1)
	go func() {
		_, err := localpg.Start(ctx, dir)
		result <- err
	}()
	await(t, "initdb", initdbIsUnderWay(dir))
	cancel()
	if err := <-result; !errors.Is(err, context.Canceled) {
		t.Fatalf("got %v, want the cancellation", err)
	}
	writeRow(t, start(t, dir).URL())
}
