//go:build external

package e2e

import (
	"encoding/json"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"testing"

	"github.com/countersign-engine/countersign/adapters/hospital"
	"github.com/countersign-engine/countersign/cmd/internal/harness"
)

func TestExternalClient_InTypeScriptRecovers(t *testing.T) {
	t.Parallel()
	clientConform(t, func(t *testing.T, job clientJob) (outcome clientOutcome) {
		harness.Check(t, json.Unmarshal([]byte(mcpNode(t, nil, "../client/job.mjs", asText(t, job))), &outcome))
		return outcome
	})
}

func clientCompile(t *testing.T, args ...string) { mcpNode(t, nil, "node_modules/.bin/tsc", args...) }

func clientPath(t *testing.T, fromRoot string) string {
	return harness.Must(filepath.Abs(filepath.Join("../..", fromRoot)))(t)
}

func clientFiles(t *testing.T, folder string) map[string]string {
	files := map[string]string{}
	for _, entry := range harness.Must(os.ReadDir(folder))(t) {
		files[entry.Name()] = string(harness.Must(os.ReadFile(filepath.Join(folder, entry.Name())))(t))
	}
	return files
}

func TestExternalClient_CompilesStrictlyToWhatIsCommitted(t *testing.T) {
	t.Parallel()
	fresh := t.TempDir()
	clientCompile(t, "--strict", "-p", clientPath(t, "contracts/typescript"), "--outDir", fresh)
	if !maps.Equal(clientFiles(t, fresh), clientFiles(t, clientPath(t, "contracts/typescript/lib"))) {
		t.Error("contracts/typescript/lib is stale; run task client")
	}
	clientCompile(t, "--strict", "-p", clientPath(t, "adapters/terminal"))
}

// The example is compiled and run as a user's own project would be, with the client as its dependency.
func TestExternalClient_TheManualsExampleBooks(t *testing.T) {
	t.Parallel()
	project := t.TempDir()
	harness.Check(t, os.CopyFS(filepath.Join(project, "node_modules/countersign-client"), os.DirFS(clientPath(t, "contracts/typescript"))))
	s := regStart(t, "")
	p := s.admit(t, regLanguages[1], hospital.Options{})
	given := "const url = " + asText(t, s.URL) + ", newToken = async () => " + asText(t, p.Credential) + ", userConsents = async (_?: string) => true;\n"
	harness.Check(t, os.WriteFile(filepath.Join(project, "book.mts"), []byte(given+docFile(t, "book.mts")), 0o600))
	clientCompile(t, "--strict", "--skipDefaultLibCheck", "--module", "nodenext", filepath.Join(project, "book.mts"))
	output := harness.Must(exec.CommandContext(t.Context(), "node", filepath.Join(project, "book.mjs")).CombinedOutput())(t)
	expectMentions(t, string(output), "2. Dr. Bravo", "SUCCEEDED")
	slot := p.ward.ledger(t)[0][len("hold "):]
	p.expectLedger("hold "+slot, "book "+slot)
}
