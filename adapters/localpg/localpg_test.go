package localpg_test

import (
	"context"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"syscall"
	"testing"

	"github.com/jackc/pgx/v5"

	"github.com/countersign-engine/countersign/adapters/localpg"
	"github.com/countersign-engine/countersign/adapters/localpg/pgtest"
)

func TestServerIsDurableAndPrivate(t *testing.T) {
	t.Parallel()
	dir := pgtest.Dir(t)
	must(t, start(t, dir).Stop())
	overrides := "fsync=off\nsynchronous_commit=off\nlisten_addresses=localhost\n"
	must(t, os.WriteFile(filepath.Join(dir, "data", "postgresql.auto.conf"), []byte(overrides), 0o600))
	url := start(t, dir).URL()

	for name, want := range map[string]string{
		"fsync": "on", "synchronous_commit": "on", "data_checksums": "on",
		"server_encoding": "UTF8", "listen_addresses": "", "max_connections": "300",
	} {
		if got := query(t, url, "SHOW "+name); got != want {
			t.Errorf("%s = %q, want %q", name, got, want)
		}
	}
	if got := query(t, url, "SELECT datcollate FROM pg_database WHERE datname = current_database()"); got != "C" {
		t.Errorf("collation = %q", got)
	}
	wantPrivateSocket(t, url)
	if group, err := syscall.Getpgid(serverPID(t, dir)); err != nil || group == syscall.Getpgrp() {
		t.Errorf("Ctrl-C would reach the server: group %d, error %v", group, err)
	}
}

func socketFolder(t *testing.T, url string) string {
	t.Helper()
	config, err := pgx.ParseConfig(url)
	must(t, err)
	return config.Host
}

func wantPrivateSocket(t *testing.T, url string) {
	t.Helper()
	folder := socketFolder(t, url)
	for _, path := range []string{folder, filepath.Join(folder, ".s.PGSQL.5432")} {
		wantMode(t, path, 0o700)
	}
}

func wantMode(t *testing.T, path string, want fs.FileMode) {
	t.Helper()
	info, err := os.Stat(path)
	must(t, err)
	if got := info.Mode().Perm(); got != want {
		t.Errorf("%s has mode %o, want %o", path, got, want)
	}
}

func TestAnyPathKeepsItsDataAndURL(t *testing.T) {
	t.Parallel()
	for name, folder := range map[string]string{
		"odd":   `a b'"数据$x%20+&#?\`,
		"comma": "a,b",
		"long":  strings.Repeat("很长 ", 25),
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			dir := filepath.Join(pgtest.Dir(t), folder, "postgres")
			first := start(t, dir)
			writeRow(t, first.URL())
			wantPrivateSocket(t, first.URL())
			must(t, first.Stop())

			start(t, dir)
			must(t, first.Stop())
			wantRow(t, first.URL())
			dump, err := exec.Command("pg_dump", first.URL()).CombinedOutput()
			if err != nil || !strings.Contains(string(dump), "acknowledged") {
				t.Fatalf("pg_dump: %v: %s", err, dump)
			}
		})
	}
}

func TestRelativePathAndPGVariables(t *testing.T) {
	dir := pgtest.Dir(t)
	t.Chdir(dir)
	t.Setenv("PGPORT", "1")
	t.Setenv("PGDATA", filepath.Join(dir, "other"))
	t.Setenv("PGSSLMODE", "require")
	url := start(t, "postgres").URL()
	t.Chdir("/")
	writeRow(t, url)
	wantRow(t, url)
}

func TestFolderUnderAPrivateParent(t *testing.T) {
	t.Parallel()
	parent := pgtest.Dir(t)
	must(t, os.Chmod(parent, 0o700))
	dir := filepath.Join(parent, "postgres")
	if runtime.GOOS != "linux" && os.Geteuid() == 0 {
		wantRefusal(t, dir, "run as another user")
		return
	}
	url := start(t, dir).URL()
	execute(t, url, "ALTER SYSTEM SET work_mem = '7MB'")
	execute(t, url, "SELECT pg_reload_conf()")
	await(t, "the reload", func() bool { return query(t, url, "SHOW work_mem") == "7MB" })
	execute(t, url, "CREATE DATABASE other")
	execute(t, url, "CHECKPOINT")
	wantMode(t, parent, 0o700)
}

func TestTakenSocketFolderIsAvoided(t *testing.T) {
	t.Parallel()
	dir := filepath.Join(pgtest.Dir(t), strings.Repeat("x", 100))
	first := start(t, dir)
	must(t, first.Stop())
	taken := socketFolder(t, first.URL())
	must(t, os.Symlink(pgtest.Dir(t), taken))
	defer os.Remove(taken)

	url := start(t, dir).URL()
	if url == first.URL() {
		t.Fatal("the server listens in a folder that it did not make")
	}
	wantPrivateSocket(t, url)
}

func TestCopyOfAStoppedClusterStarts(t *testing.T) {
	t.Parallel()
	dir, restored := pgtest.Dir(t), pgtest.Dir(t)
	server := start(t, dir)
	writeRow(t, server.URL())
	must(t, server.Stop())
	must(t, os.CopyFS(restored, os.DirFS(dir)))
	wantRow(t, start(t, restored).URL())
}

func TestServerOutlivesTheContextAndThreadThatStartedIt(t *testing.T) {
	t.Parallel()
	dir := pgtest.Dir(t)
	var server *localpg.Server
	started := make(chan error)
	go func() {
		runtime.LockOSThread() // never unlocked, so the thread ends with this goroutine
		ctx, cancel := context.WithCancel(t.Context())
		defer cancel()
		var err error
		server, err = localpg.Start(ctx, dir)
		started <- err
	}()
	must(t, <-started)
	defer func() { must(t, server.Stop()) }()
	execute(t, server.URL(), "SELECT pg_sleep(0.2)")
}

func TestLogHoldsNoParameters(t *testing.T) {
	t.Parallel()
	dir := pgtest.Dir(t)
	server := start(t, dir)
	execute(t, server.URL(), "CREATE TABLE names (name text PRIMARY KEY); INSERT INTO names VALUES ('secret')")
	conn := connect(t, server.URL())
	for _, statement := range []string{"INSERT INTO names VALUES ($1)", "SELECT $1::text::int"} {
		if _, err := conn.Exec(t.Context(), statement, "secret"); err == nil {
			t.Fatalf("%s did not fail", statement)
		}
	}
	must(t, server.Stop())
	if log := read(t, filepath.Join(dir, "postgres.log")); strings.Contains(log, "secret") || !strings.Contains(log, "fast shutdown") {
		t.Fatalf("unexpected log:\n%s", log)
	}
}

func TestRefusalsGiveTheCause(t *testing.T) {
	t.Parallel()
	dir := pgtest.Dir(t)
	data := filepath.Join(dir, "data")
	version := filepath.Join(data, "PG_VERSION")
	must(t, start(t, dir).Stop())

	wantRefusal(t, data, "made by other means")
	wantRefusal(t, version, "not a directory")
	must(t, os.WriteFile(filepath.Join(data, "postgresql.conf"), []byte("no such = = setting"), 0o600))
	wantRefusal(t, dir, `data/postgresql.conf" contains errors`)
	must(t, os.WriteFile(version, []byte("99\n"), 0o600))
	wantRefusal(t, dir, "install PostgreSQL 99")
	must(t, os.WriteFile(version, []byte("14\n"), 0o600))
	wantRefusal(t, dir, "15 or newer")
	must(t, os.Remove(version))
	wantRefusal(t, dir, "damaged")
	if !exists(filepath.Join(data, "base")) {
		t.Fatal("a damaged cluster was deleted")
	}
}
