//go:build external

package e2e

import (
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"testing"

	"github.com/countersign-engine/countersign/cmd/internal/harness"
)

// mcpNode runs a script under testdata/mcp, whose packages .ci/run installs.
func mcpNode(t *testing.T, env []string, script string, args ...string) string {
	t.Helper()
	script = harness.Must(filepath.Abs(filepath.Join("testdata", "mcp", script)))(t)
	node := exec.CommandContext(t.Context(), "node", append([]string{script}, args...)...)
	node.Dir, node.Env = t.TempDir(), append(os.Environ(), env...)
	output, err := node.CombinedOutput()
	if err != nil {
		t.Fatalf("%v; this needs Node 22, and npm ci in testdata/mcp\n%s", err, output)
	}
	return string(output)
}

func TestExternalTypeScriptClientSearchesDescribesAndBooks(t *testing.T) {
	t.Parallel()
	s := newSite(t, usualCatalog)
	output := mcpNode(t, []string{"COUNTERSIGN_URL=" + s.URL, "COUNTERSIGN_TOKEN=" + s.patient("patient-1").Credential}, "host.js")
	expectMentions(t, output, "found: book", "requires: slotId", "asked: Book a slot", "first: SUCCEEDED false", "again: SUCCEEDED true", "refused: FORBIDDEN")
	s.expectWrites(t, "/book", 1)
}

// The suite cannot send a token, so a proxy adds one.
func TestExternalMCPConformance(t *testing.T) {
	t.Parallel()
	proxy := httptest.NewUnstartedServer(nil)
	t.Cleanup(proxy.Close)
	s := newSite(t, "origins: ['http://"+proxy.Listener.Addr().String()+"']\n"+usualCatalog)
	node, token := harness.Must(url.Parse(s.URL))(t), s.patient("patient-1").Credential
	proxy.Config.Handler = &httputil.ReverseProxy{Rewrite: func(r *httputil.ProxyRequest) {
		r.SetURL(node)
		r.Out.Host = r.In.Host
		r.Out.Header.Set("Authorization", "Bearer "+token)
	}}
	proxy.Start()
	for _, scenario := range []string{"server-initialize", "ping", "tools-list", "dns-rebinding-protection"} {
		output := mcpNode(t, nil, "node_modules/.bin/conformance", "server", "--url", proxy.URL+"/mcp", "--scenario", scenario)
		expectMentions(t, output, "SUCCESS", " 0 failed")
	}
}
