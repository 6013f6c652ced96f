package e2e

import (
	"net/http"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	natsserver "github.com/nats-io/nats-server/v2/server"

	"github.com/countersign-engine/countersign/adapters/egress/egresstest"
	"github.com/countersign-engine/countersign/cmd/internal/harness"
	"github.com/countersign-engine/countersign/contracts"
)

func TestCLI_WithNoArgumentsItShowsTheCommands(t *testing.T) {
	t.Parallel()
	cliExpectText(t, cliSucceeds(t, nil), "serve", "demo", "catalog check", "catalog publish", "trace", "verify")
}

func TestCLI_EveryFlagButVersionHasAVariable(t *testing.T) {
	t.Parallel()
	flag := regexp.MustCompile(`(?m)^ {6}--([a-z-]+)`)
	for _, command := range []string{"serve", "demo", "catalog publish", "trace", "usage", "verify", "restored"} {
		help := cliSucceeds(t, nil, append(strings.Fields(command), "--help")...)
		flags := flag.FindAllStringSubmatch(help, -1)
		if len(flags) == 0 {
			t.Errorf("found no flag in:\n%s", help)
		}
		for _, match := range flags {
			// A deployment may well set COUNTERSIGN_VERSION for its own ends.
			variable, wanted := "($COUNTERSIGN_"+strings.ToUpper(strings.ReplaceAll(match[1], "-", "_"))+")", match[1] != "version"
			if strings.Contains(help, variable) != wanted {
				t.Errorf("%s: is there a variable for --%s? Want %t, in:\n%s", command, match[1], wanted, help)
			}
		}
	}
}

func TestCLI_VariablesStandInForFlags(t *testing.T) {
	t.Parallel()
	c := planSite(t, usualCatalog).config
	broker := startupNATS(t, &natsserver.Options{JetStream: true})
	server := harness.Launch(t, append(c.Env,
		"COUNTERSIGN_CATALOG="+harness.File(t, usualCatalog), "COUNTERSIGN_DATABASE="+c.Database, "COUNTERSIGN_KEYRING="+c.KeyRing,
		"COUNTERSIGN_NATS="+broker.ClientURL(), "COUNTERSIGN_LISTEN=overridden",
	), "serve", "--data", c.Data, "--listen", "127.0.0.1:0")
	ready := regexp.MustCompile(`"url":"([^"]+)"`)
	harness.Eventually(t, "the node is ready", func() bool { return server.Exited() || ready.MatchString(server.Stderr.String()) })
	if server.Exited() {
		t.Fatal("the node did not start")
	}
	harness.Must(os.Stat(c.KeyRing))(t)
	if broker.NumClients() == 0 || len(allRows(t, c.Database)) == 0 {
		t.Error("the node does not use the NATS server and the database that it was given")
	}

	url := ready.FindStringSubmatch(server.Stderr.String())[1]
	kiosk := contracts.Client{URL: url, Credential: kioskSecret}
	trace := harness.Must(kiosk.Call(t.Context(), "find", contracts.CallRequest{}))(t).TraceID
	token := "COUNTERSIGN_TOKEN=" + operatorSecret + "\r\n"
	cliExpectText(t, cliSucceeds(t, []string{token, "COUNTERSIGN_JSON=true"}, "trace", trace, "--url", url), `{"traceId":"`+trace)
	// An empty variable counts as unset.
	cliExpectText(t, cliSucceeds(t, []string{token, "COUNTERSIGN_JSON="}, "trace", trace, "--url", url), " tool.called ")
	cliFails(t, harness.Launch(t, []string{"COUNTERSIGN_TOKEN="}, "verify", "--url", url), 2, "missing", "--token")
}

func TestCLI_MistakesGetOneClearLine(t *testing.T) {
	t.Parallel()
	s := newSite(t, usualCatalog)
	s.downstream.On("/page", harness.Answer(http.StatusOK, "<html>"))
	folder, closed := t.TempDir(), "http://"+egresstest.DeadAddress(t)
	missing, trace := filepath.Join(folder, "missing.yaml"), strings.Repeat("a", 32)
	verifyAt := func(url string) []string { return []string{"verify", "--url", url, "--token", adminSecret} }
	for name, c := range map[string]struct {
		args []string
		code int
		want []string
	}{
		"an unknown command":   {[]string{"\x1b[2J"}, 2, []string{`\u001b[2J`, "--help"}},
		"no file":              {[]string{"catalog", "check"}, 2, []string{"<file>"}},
		"a missing file":       {[]string{"catalog", "check", missing}, 1, []string{"cannot read the catalog", missing}},
		"a folder as the file": {cliAt(s.Node, adminSecret, "catalog", "publish", folder), 1, []string{"cannot read the catalog", folder}},
		"no server":            {verifyAt(closed), 1, []string{"cannot reach the engine", "connection refused", "--url"}},
		"no scheme":            {verifyAt(strings.TrimPrefix(s.URL, "http://")), 2, []string{"--url must be an http"}},
		"a path in the URL":    {verifyAt(s.URL + "/v2"), 1, []string{"NOT_FOUND", "--url"}},
		"another API":          {verifyAt(s.downstream.URL), 1, []string{"not a Countersign answer", "--url"}},
		"a web page":           {verifyAt(s.downstream.URL + "/page"), 1, []string{"not a Countersign answer", "--url"}},
		"a wrong token":        {cliAt(s.Node, "wrong-secret-0123456789", "verify"), 1, []string{"UNAUTHENTICATED", "--token"}},
		"a broken token":       {cliAt(s.Node, "a\n"+adminSecret, "verify"), 2, []string{"--token holds a line end"}},
		"a missing scope":      {cliAt(s.Node, kioskSecret, "verify"), 1, []string{"lacks the scope admin"}},
		"not a trace id":       {cliAt(s.Node, analystSecret, "trace", "abc"), 1, []string{"32 hex digits"}},
		"an unknown trace":     {cliAt(s.Node, analystSecret, "trace", trace), 1, []string{"does not exist"}},
		"nothing to restore":   {[]string{"restored", "--data", folder}, 1, []string{"no key ring"}},
		"--once with --json":   {[]string{"demo", "--once", "--json", "--data", folder, "--listen", "127.0.0.1:0"}, 2, []string{"only one"}},
	} {
		t.Run(name, func(t *testing.T) { cliFails(t, harness.Launch(t, nil, c.args...), c.code, c.want...) })
	}
}
