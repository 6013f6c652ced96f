package e2e

import (
	"encoding/json"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"github.com/countersign-engine/countersign/cmd/internal/harness"
	"github.com/countersign-engine/countersign/contracts"
)

const knowledgeCatalog = `
clients:
  - {id: kiosk, tenant: mercy, secret: ` + kioskSecret + `, scopes: [turns, commands], tools: [search]}
  - {id: editor, tenant: mercy, secret: ` + operatorSecret + `, scopes: [documents, operate, turns]}
  - {id: analyst, tenant: mercy, secret: ` + analystSecret + `, scopes: [traces, traces.content]}
  - {id: admin, tenant: mercy, secret: ` + adminSecret + `, scopes: [admin]}
  - {id: kiosk, tenant: grace, secret: ` + foreignSecret + `, scopes: [turns, documents], tools: [search]}
tools:
  - {name: search, tenant: mercy, risk: L0, call: {retrieval: {timeout: 60s}}}
  - {name: search, tenant: grace, risk: L0, call: {retrieval: {timeout: 60s}}}
`

// knowledgeFolder writes each path and the text after it into a new folder.
func knowledgeFolder(t *testing.T, pathsAndTexts ...string) string {
	t.Helper()
	dir := t.TempDir()
	for pair := range slices.Chunk(pathsAndTexts, 2) {
		path := filepath.Join(dir, pair[0])
		harness.Check(t, os.MkdirAll(filepath.Dir(path), 0o700))
		harness.Check(t, os.WriteFile(path, []byte(pair[1]), 0o600))
	}
	return dir
}

func knowledgeAsk(t testing.TB, caller contracts.Client, question string, options ...contracts.Option) (found contracts.Retrieval, err error) {
	arguments, _ := json.Marshal(map[string]string{"query": question})
	answer, err := caller.Call(t.Context(), "search", contracts.CallRequest{Arguments: arguments}, options...)
	if err == nil {
		err = json.Unmarshal(answer.Result, &found)
	}
	return found, err
}

// knowledgeExpect requires passages of exactly these documents, in this order.
func knowledgeExpect(t *testing.T, caller contracts.Client, question string, want ...string) []contracts.Passage {
	t.Helper()
	passages := harness.Must(knowledgeAsk(t, caller, question))(t).Passages
	if !slices.EqualFunc(passages, want, func(p contracts.Passage, name string) bool { return p.Document == name }) {
		t.Errorf("%s found %+v, want %q", question, passages, want)
	}
	return passages
}

func knowledgePut(t *testing.T, editor contracts.Client, name, text string) contracts.Document {
	t.Helper()
	return harness.Must(editor.PutDocument(t.Context(), name, text))(t)
}
