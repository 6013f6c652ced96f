// Package pgtest gives tests real databases, on one local Postgres per test binary.
package pgtest

import (
	"context"
	"errors"
	"fmt"
	"net/url"
	"os"
	"sync/atomic"
	"testing"
	"time"

	"github.com/jackc/pgx/v5"
)

const timeout = 2 * time.Minute

var (
	shared    sharedServer
	inMain    atomic.Bool
	databases atomic.Int64
)

// Main runs the tests, then stops and removes the server if any test used it.
// Call it from TestMain: os.Exit(pgtest.Main(m)).
func Main(m *testing.M) int {
	inMain.Store(true)
	code := m.Run()
	if err := shared.close(); err != nil {
		fmt.Fprintln(os.Stderr, "pgtest:", err)
		return max(code, 1)
	}
	return code
}

// Database returns the URL of a new, empty database, which is dropped when the
// test ends. It is safe in parallel tests.
func Database(t testing.TB) string {
	t.Helper()
	if !inMain.Load() {
		t.Fatal("pgtest: call pgtest.Main from TestMain, or nothing would remove the server")
	}
	admin, err := shared.url()
	check(t, err)
	name := fmt.Sprintf("test_%d", databases.Add(1))
	check(t, execute(admin, "CREATE DATABASE "+name+" TEMPLATE template0"))
	t.Cleanup(func() { check(t, execute(admin, "DROP DATABASE IF EXISTS "+name+" WITH (FORCE)")) })
	address, err := url.Parse(admin)
	check(t, err)
	address.Path = "/" + name
	return address.String()
}

// Dir returns a folder for localpg.Start that is removed when the test ends.
// Stop the server before then.
func Dir(t testing.TB) string {
	t.Helper()
	dir, err := makeDir()
	check(t, err)
	t.Cleanup(func() { check(t, os.RemoveAll(dir)) })
	return dir
}

// makeDir gives a short path that the server's account can pass through, which
// testing's own temporary folders do not.
func makeDir() (string, error) {
	dir, err := os.MkdirTemp("", "pgtest-")
	if err != nil {
		return "", err
	}
	return dir, os.Chmod(dir, 0o711)
}

func execute(address, statement string) error {
	ctx, cancel := context.WithTimeout(context.Background(), timeout)
	defer cancel()
	conn, err := pgx.Connect(ctx, address)
	if err != nil {
		return err
	}
	_, err = conn.Exec(ctx, statement)
	return errors.Join(err, conn.Close(ctx))
}

func check(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal("pgtest:", err)
	}
}
