package localpg

import (
	"context"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"testing"

	embedded "github.com/fergusstrange/embedded-postgres/v2"
)

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// openDir stands in for pgtest.Dir, which this package cannot import.
func openDir(t *testing.T) string {
	t.Helper()
	dir, err := os.MkdirTemp("", "localpg-")
	check(t, err)
	t.Cleanup(func() { check(t, os.RemoveAll(dir)) })
	check(t, os.Chmod(dir, 0o755))
	dir, err = filepath.EvalSymlinks(dir)
	check(t, err)
	return dir
}

func serverAccount(t *testing.T) account {
	t.Helper()
	user, err := accountFor(filepath.Join(t.TempDir(), "data"))
	check(t, err)
	return user
}

func fakeInstallation(t *testing.T, version string) string {
	t.Helper()
	bin := openDir(t)
	for _, name := range []string{"postgres", "initdb"} {
		check(t, os.WriteFile(filepath.Join(bin, name), []byte("#!/bin/sh\necho '(PostgreSQL) "+version+"'"), 0o755))
	}
	return bin
}

func TestInstalledBinariesAreChosenByVersion(t *testing.T) {
	v14, v15, v17 := fakeInstallation(t, "14.9"), fakeInstallation(t, "15.2"), fakeInstallation(t, "17beta1")
	partial, links := fakeInstallation(t, "17.0"), openDir(t)
	check(t, os.Remove(filepath.Join(partial, "initdb")))
	check(t, os.Symlink(filepath.Join(v17, "postgres"), filepath.Join(links, "postgres")))
	from := sources{installed: []string{openDir(t), v14, partial, links, v15}}

	for major, want := range map[int]string{anyVersion: v17, 15: v15, 17: v17} {
		if got, err := from.binaries(t.Context(), serverAccount(t), major); got != want {
			t.Errorf("version %d: got %q (%v), want %q", major, got, err, want)
		}
	}
}

func TestBadDownloadIsRefused(t *testing.T) {
	for cause, status := range map[string]int{"SHA-256 mismatch": http.StatusOK, "HTTP 404": http.StatusNotFound} {
		mirror := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			if !strings.HasPrefix(r.URL.Path, "/16.") {
				t.Errorf("asked for %s, want the cluster's version", r.URL.Path)
			}
			w.WriteHeader(status)
			fmt.Fprint(w, "not the pinned archive")
		}))
		cache := openDir(t)
		from := sources{download: download{cache, embedded.DownloadProvider{CacheDir: cache, BaseURL: mirror.URL}}}
		_, err := from.binaries(t.Context(), serverAccount(t), 16)
		mirror.Close()
		if err == nil || !strings.Contains(err.Error(), cause) || !strings.Contains(err.Error(), "install PostgreSQL 16") {
			t.Errorf("got %v, want the fix and %q", err, cause)
		}
	}
}

// The provider takes only its pinned archive, so a stand-in unpacks as privately
// as it does, and wraps the programs that the other tests use.
func TestServerRunsFromADownload(t *testing.T) {
	programs, err := defaultSources().binaries(t.Context(), serverAccount(t), anyVersion)
	check(t, err)
	cache := filepath.Join(openDir(t), "cache")
	release := filepath.Join(cache, "entry", "release")
	check(t, os.MkdirAll(filepath.Join(release, "bin"), 0o700))
	for _, name := range []string{"postgres", "initdb"} {
		script := fmt.Sprintf("#!/bin/sh\nexec %q \"$@\"", filepath.Join(programs, name))
		check(t, os.WriteFile(filepath.Join(release, "bin", name), []byte(script), 0o700))
	}
	released := false
	provider := embedded.ProviderFunc(func(context.Context, embedded.BinaryRequest) (*embedded.Installation, error) {
		return &embedded.Installation{Dir: release, Release: func() error { released = true; return nil }}, nil
	})

	server, err := start(t.Context(), openDir(t), sources{download: download{cache, provider}})
	check(t, err)
	check(t, server.Stop())
	if !released {
		t.Error("the lease was not released")
	}
}
