package localpg_test

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/countersign-engine/countersign/adapters/localpg"
)

const ownerVariable = "LOCALPG_TEST_OWNER"

// TestMain doubles as a process that owns a server until it is killed.
func TestMain(m *testing.M) {
	dir := os.Getenv(ownerVariable)
	if dir == "" {
		os.Exit(m.Run())
	}
	server, err := localpg.Start(context.Background(), dir)
	if err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
	fmt.Println(server.URL())
	<-server.Exited()
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func start(t *testing.T, dir string) *localpg.Server {
	t.Helper()
	server, err := localpg.Start(t.Context(), dir)
	must(t, err)
	t.Cleanup(func() { _ = server.Stop() })
	return server
}

func wantRefusal(t *testing.T, dir, cause string) {
	t.Helper()
	server, err := localpg.Start(t.Context(), dir)
	if err == nil {
		_ = server.Stop()
		t.Fatalf("started, want a refusal with %q", cause)
	}
	if text := err.Error(); !strings.Contains(text, cause) || !strings.Contains(text, dir) || strings.Contains(text, "\n") {
		t.Fatalf("got %q, want one line with the folder and %q", text, cause)
	}
}

func connect(t *testing.T, url string) *pgx.Conn {
	t.Helper()
	conn, err := pgx.Connect(t.Context(), url)
	must(t, err)
	t.Cleanup(func() { _ = conn.Close(context.Background()) })
	return conn
}

func execute(t *testing.T, url, statement string) {
	t.Helper()
	_, err := connect(t, url).Exec(t.Context(), statement)
	must(t, err)
}

func query(t *testing.T, url, statement string) (value string) {
	t.Helper()
	must(t, connect(t, url).QueryRow(t.Context(), statement).Scan(&value))
	return value
}

func writeRow(t *testing.T, url string) {
	t.Helper()
	execute(t, url, "CREATE TABLE kept AS SELECT 'acknowledged' AS word")
}

func wantRow(t *testing.T, url string) {
	t.Helper()
	if got := query(t, url, "SELECT word FROM kept"); got != "acknowledged" {
		t.Fatalf("got row %q", got)
	}
}

func pidFile(dir string) string { return filepath.Join(dir, "data", "postmaster.pid") }

func serverPID(t *testing.T, dir string) int {
	t.Helper()
	pid, err := strconv.Atoi(strings.Fields(read(t, pidFile(dir)))[0])
	must(t, err)
	return pid
}

func read(t *testing.T, path string) string {
	t.Helper()
	text, err := os.ReadFile(path)
	must(t, err)
	return string(text)
}

func exists(path string) bool {
	_, err := os.Stat(path)
	return err == nil
}

func await(t *testing.T, what string, done func() bool) {
	t.Helper()
	for deadline := time.Now().Add(time.Minute); !done(); time.Sleep(10 * time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatal("timed out waiting for", what)
		}
	}
}
