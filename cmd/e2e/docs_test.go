//go:build external

package e2e

import (
	"encoding/json"
	"os"
	"os/exec"
	"regexp"
	"strings"
	"testing"

	"github.com/countersign-engine/countersign/cmd/internal/harness"
)

var shellBlock = regexp.MustCompile("(?s)```sh\n(.*?)```")

// runPage runs a page's shell blocks as one script, with countersign on its path, and returns the output.
func runPage(t *testing.T, page string, env ...string) string {
	t.Helper()
	script := []string{"set -euo pipefail\n", harness.ShellFunction(t)}
	for _, block := range shellBlock.FindAllStringSubmatch(string(harness.Must(os.ReadFile("../../docs/"+page))(t)), -1) {
		script = append(script, block[1])
	}
	shell := exec.CommandContext(t.Context(), "bash", "-c", strings.Join(script, ""))
	shell.Dir, shell.Env = t.TempDir(), append(os.Environ(), env...)
	output, err := shell.CombinedOutput()
	if err != nil {
		t.Fatalf("%s failed: %v\n%s", page, err, output)
	}
	return string(output)
}

type readyDemo struct{ URL, ClientSecret, HospitalURL string }

// runPageOnDemo is runPage beside a new demo.
func runPageOnDemo(t *testing.T, page string) (output string, ready readyDemo) {
	t.Helper()
	demo := harness.Launch(t, nil, "demo", "--json", "--listen", "127.0.0.1:0")
	harness.Eventually(t, "the demo is ready", func() bool { return strings.HasSuffix(demo.Stdout.String(), "\n") })
	harness.Check(t, json.Unmarshal([]byte(demo.Stdout.String()), &ready))
	return runPage(t, page, "COUNTERSIGN_URL="+ready.URL, "COUNTERSIGN_TOKEN="+ready.ClientSecret), ready
}

func TestExternalQuickStartBooks(t *testing.T) {
	output, ready := runPageOnDemo(t, "quick-start.md")
	for _, want := range []string{`"state": "PREPARED"`, `"state": "SUCCEEDED"`, "command.confirmed"} {
		if !strings.Contains(output, want) {
			t.Errorf("the output lacks %s:\n%s", want, output)
		}
	}
	if ledger := getText(t, ready.HospitalURL+"/ledger"); strings.Count(ledger, `"book"`) != 1 {
		t.Errorf("the ledger is %s", ledger)
	}
}
