package localpg

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"strings"
)

// Program finds a client program, such as pg_dump, of a server's own major version: an older one refuses the
// server, and a newer one writes what that server cannot take back. The pinned releases have them all.
func Program(ctx context.Context, name string, major int) (string, error) {
	return defaultSources().program(ctx, name, major)
}

func (s sources) program(ctx context.Context, name string, major int) (string, error) {
	us := account{os.Geteuid(), os.Getegid()}
	for _, folder := range s.installed {
		if path := filepath.Join(folder, name); filepath.IsAbs(folder) {
			if found, err := versionOf(ctx, path, us); err == nil && found == major {
				return path, nil
			}
		}
	}
	bin, err := s.download.fetch(ctx, us, major)
	if err != nil {
		return "", fmt.Errorf("install the %s of PostgreSQL %d; none was found, and fetching one failed: %w", name, major, err)
	}
	return filepath.Join(bin, name), nil
}

// Running returns the URL of the server that another process has started in dir.
func Running(dir string) (string, error) {
	const socketLine = 4
	dir, err := filepath.Abs(dir)
	if err != nil {
		return "", err
	}
	c := cluster{dir: dir}
	text, err := os.ReadFile(c.pidFile())
	lines := strings.Split(string(text), "\n")
	if err != nil || len(lines) <= socketLine || lines[socketLine] == "" {
		return "", fmt.Errorf("no Postgres that this user may reach is running in %s", dir)
	}
	at := socket{dir: lines[socketLine]}
	if !filepath.IsAbs(at.dir) {
		at.dir, err = filepath.EvalSymlinks(c.data())
	}
	return at.url(), err
}
