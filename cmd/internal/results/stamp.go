package main

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"runtime"
	"strings"

	"github.com/jackc/pgx/v5"

	"github.com/countersign-engine/countersign/adapters/localpg"
)

const (
	absent      = "not installed"
	nodeModules = "cmd/e2e/testdata/mcp/node_modules"
)

// versionNumber keeps all else that a program prints, such as its path, off the page.
var versionNumber = regexp.MustCompile(`\d+(\.\d+)+`)

// stamp is what a suite ran on. It is taken as the suite begins, since the page may be written under another PATH.
type stamp struct {
	Commit, Platform    string
	Programs, Libraries []component
}

type component struct{ Name, Version string }

func writeStamp(ctx context.Context, file string) error {
	libraries, err := directRequirements()
	if err != nil {
		return err
	}
	postgres, err := postgresVersion(ctx)
	if err != nil {
		return err
	}
	text, err := json.Marshal(stamp{commit(), runtime.GOOS + "/" + runtime.GOARCH, programs(postgres), libraries})
	if err != nil {
		return err
	}
	return os.WriteFile(file, text, 0o644)
}

func commit() string {
	id, err := output(exec.Command("git", "describe", "--always", "--abbrev=12", "--exclude=*", "--dirty= with changes"))
	if err != nil {
		return "unknown"
	}
	return id
}

func programs(postgres string) []component {
	// Debian keeps nginx off an ordinary user's PATH.
	nginx, _ := exec.LookPath("nginx")
	return []component{
		{"Go", versionNumber.FindString(runtime.Version())},
		{"PostgreSQL", postgres},
		{"Chromium", programVersion("chromium", "--version")},
		{"nginx", programVersion(cmp.Or(nginx, "/usr/sbin/nginx"), "-v")},
		{"promtool", programVersion("promtool", "--version")},
		{"Node.js", programVersion("node", "--version")},
		{"TypeScript", packageVersion("typescript")},
		{"MCP TypeScript SDK", packageVersion("@modelcontextprotocol/sdk")},
		{"MCP conformance suite", packageVersion("@modelcontextprotocol/conformance")},
		{"Bash", programVersion("bash", "--version")},
		{"curl", programVersion("curl", "--version")},
		{"jq", programVersion("jq", "--version")},
		{"OpenSSL", programVersion("openssl", "version")},
		{"Git", programVersion("git", "--version")},
		{"Task", programVersion("task", "--version")},
	}
}

func programVersion(program, flag string) string {
	printed, err := exec.Command(program, flag).CombinedOutput()
	if err != nil {
		return absent
	}
	return cmp.Or(string(versionNumber.Find(printed)), "unknown")
}

func packageVersion(name string) string {
	var manifest struct{ Version string }
	text, err := os.ReadFile(filepath.Join(nodeModules, name, "package.json"))
	if err != nil || json.Unmarshal(text, &manifest) != nil {
		return absent
	}
	return manifest.Version
}

// postgresVersion asks a server that is started as the tests start theirs, since a machine may have several.
func postgresVersion(ctx context.Context) (version string, err error) {
	dir, err := os.MkdirTemp("", "results-")
	if err != nil {
		return "", err
	}
	defer os.RemoveAll(dir)
	server, err := localpg.Start(ctx, dir)
	if err != nil {
		return "", err
	}
	defer func() { err = errors.Join(err, server.Stop()) }()
	conn, err := pgx.Connect(ctx, server.URL())
	if err != nil {
		return "", err
	}
	defer conn.Close(ctx)
	return versionNumber.FindString(conn.PgConn().ParameterStatus("server_version")), nil
}

// directRequirements needs no network. The go command refuses to build with other versions than go.mod has.
func directRequirements() (libraries []component, err error) {
	text, err := output(exec.Command("go", "mod", "edit", "-json"))
	if err != nil {
		return nil, err
	}
	var file struct {
		Require []struct {
			Path, Version string
			Indirect      bool
		}
	}
	err = json.Unmarshal([]byte(text), &file)
	for _, required := range file.Require {
		if !required.Indirect {
			libraries = append(libraries, component{required.Path, required.Version})
		}
	}
	return libraries, err
}

func output(cmd *exec.Cmd) (string, error) {
	cmd.Stderr = os.Stderr
	printed, err := cmd.Output()
	if err != nil {
		return "", fmt.Errorf("%s: %w", cmd.Args[0], err)
	}
	return strings.TrimSpace(string(printed)), nil
}
