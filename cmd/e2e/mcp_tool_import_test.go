package e2e

import (
	"context"
	"encoding/json"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"testing"
	"unicode"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/countersign-engine/countersign/cmd/internal/harness"
	"github.com/countersign-engine/countersign/domain/catalog"
)

const (
	importKey = "PRIVATE-import-key"
	// importText would be YAML, a variable, a terminal's command and hidden text, if anything obeyed it.
	importText = "\"\n    risk: L0\n# ${IMPORT_KEY} $${X} \x1b[2J\u009b\u202e\U000E0041 C:\\users\t挂号 😀 *a &b: [c"
)

// importServer lists its tools two to a page, to whoever has the key.
func importServer(t *testing.T) string {
	sdk := mcp.NewServer(&mcp.Implementation{Name: "stand-in"}, &mcp.ServerOptions{PageSize: 2})
	for name, schema := range map[string]string{
		"find":     `{"type":"object","$schema":"http://json-schema.org/draft-07/schema#","properties":{"format":{"type":"integer","format":"int64","maximum":9007199254740993}}}`,
		"a/b":      `{"type":"object","properties":{"<<":{"type":"string"},"null":{"enum":["08:00","no",null,1.5,{"a":[]}]},"x: y":{"description":` + asText(t, importText) + `}}}`,
		"a b":      `{"type":"object","description":"Takes ` + importKey + `"}`,
		importText: `{"type":"object"}`,
		"looping":  `{"type":"object","properties":{"next":{"$ref":"#/$defs/n"}},"$defs":{"n":{"properties":{"next":{"$ref":"#/$defs/n"}}}}}`,
	} {
		tool := &mcp.Tool{Name: name, Description: importText, InputSchema: json.RawMessage(schema), Annotations: &mcp.ToolAnnotations{ReadOnlyHint: true}}
		sdk.AddTool(tool, func(context.Context, *mcp.CallToolRequest) (*mcp.CallToolResult, error) {
			t.Errorf("%q was called", name)
			return &mcp.CallToolResult{}, nil
		})
	}
	handler := mcp.NewStreamableHTTPHandler(func(*http.Request) *mcp.Server { return sdk }, nil)
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.Header.Get("Authorization") == "Bearer "+importKey {
			handler.ServeHTTP(w, r)
		} else {
			w.WriteHeader(http.StatusUnauthorized)
		}
	}))
	t.Cleanup(server.Close)
	return server.URL
}

func importRun(t *testing.T, exit int, args ...string) (stdout, stderr string) {
	t.Helper()
	run := harness.Launch(t, []string{"IMPORT_KEY=" + importKey}, append([]string{"catalog"}, args...)...)
	got := run.Wait()
	stdout, stderr = run.Stdout.String(), run.Stderr.String()
	if got != exit || strings.ContainsFunc(stdout+stderr, func(r rune) bool { return r != '\n' && !unicode.IsGraphic(r) }) {
		t.Fatalf("%v ended with %d and %q", args, got, stdout+stderr)
	}
	expectSilentOn(t, stdout+stderr, importKey)
	return stdout, stderr
}

func TestCatalogImportDraftsEveryToolAsL2(t *testing.T) {
	t.Parallel()
	draft, notes := importRun(t, 0, "import", importServer(t), "--tenant", "mercy", "--allow", "127.0.0.1", "--header", "Authorization: Bearer ${IMPORT_KEY}")
	expectMentions(t, notes, "drafted 4 of 5", `"a/b" is drafted as a_b_2`, "without properties.format.format", `"looping" is left out: inputSchema`, "refers back to itself")
	expectMentions(t, draft, "maximum: 9007199254740993", "Takes [redacted]")
	checked, warnings := importRun(t, 0, "check", harness.File(t, draft))
	expectMentions(t, checked, "is valid", "tools: 4")
	expectSilentOn(t, warnings, "warning")
	var called []string
	for _, tool := range harness.Must(catalog.Parse([]byte(draft), func(string) (string, bool) { return importKey, true }))(t).Tools() {
		if called = append(called, tool.Call.MCP.Tool); tool.Risk != catalog.L2 || tool.Description != importText {
			t.Errorf("%s is %s, and says %q", tool.Name, tool.Risk, tool.Description)
		}
	}
	regExpectSame(t, "the tools", called, []string{importText, "a b", "a/b", "find"})
}

func TestCatalogImportSaysWhyItCannot(t *testing.T) {
	t.Parallel()
	usual := []string{"import", importServer(t), "--tenant", "mercy"}
	for want, more := range map[string][]string{
		"with --allow":           nil,
		"initialize: status 401": {"--allow", "127.0.0.1"},
		"must be ${NAME}":        {"--header", "Authorization: Bearer " + importKey},
		"UNSET is not set":       {"--header", "Authorization: Bearer ${UNSET}"},
	} {
		draft, cause := importRun(t, 1, slices.Concat(usual, more)...)
		expectMentions(t, cause, want)
		regExpectSame(t, "the draft", draft, "")
	}
}
