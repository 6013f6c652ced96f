//go:build external

package e2e

import (
	"context"
	"fmt"
	"math/rand/v2"
	"net"
	"os"
	"os/exec"
	"slices"
	"strings"
	"syscall"
	"testing"

	"github.com/countersign-engine/countersign/cmd/internal/harness"
	"github.com/countersign-engine/countersign/cmd/internal/manual"
)

// manualReader does what the manual says, in a folder of its own, with free ports in place of the manual's.
type manualReader struct {
	folder string
	env    []string
	ports  *strings.Replacer
}

func newManualReader(t *testing.T, env ...string) manualReader {
	engine := unusedAddress()
	return manualReader{
		folder: t.TempDir(),
		env:    slices.Concat(os.Environ(), harness.ShellEnv(t), env, []string{"COUNTERSIGN_LISTEN=" + engine}),
		ports:  strings.NewReplacer("127.0.0.1:8080", engine, "127.0.0.1:9000", unusedAddress()),
	}
}

// unusedAddress is below the ports that the system hands out, so no other test is given it before a script listens there.
func unusedAddress() string {
	for {
		address := fmt.Sprint("127.0.0.1:", 10_000+rand.IntN(20_000))
		if listener, err := net.Listen("tcp", address); err == nil && listener.Close() == nil {
			return address
		}
	}
}

// follow runs a page's script, requires the output that the page shows, and returns all of it.
func (r manualReader) follow(t *testing.T, name string) string {
	t.Helper()
	pages := docPages(t)
	page := pages[slices.IndexFunc(pages, func(p manual.Page) bool { return p.Path == "docs/"+name })]
	ctx, cancel := context.WithTimeout(t.Context(), 3*harness.Patience)
	defer cancel()
	const preamble = "set -euo pipefail\ntrap 'jobs -p | xargs -r kill; wait' EXIT\n"
	shell := exec.CommandContext(ctx, "bash", "-c", preamble+r.ports.Replace(page.Script()))
	shell.Dir, shell.Env, shell.SysProcAttr = r.folder, r.env, &syscall.SysProcAttr{Setpgid: true}
	shell.Cancel = func() error { return syscall.Kill(-shell.Process.Pid, syscall.SIGKILL) }
	output, err := shell.CombinedOutput()
	if err != nil {
		t.Fatalf("%s failed: %v\n%s", name, err, output)
	}
	if line, found := page.Unprinted(string(output)); found {
		t.Errorf("%s shows %q, and printed:\n%s", name, line, output)
	}
	return string(output)
}
