package e2e

import (
	"net"
	"strings"
	"testing"
	"unicode"

	"github.com/countersign-engine/countersign/cmd/internal/harness"
)

// cliSucceeds runs a command that must exit with 0, and returns its standard output.
func cliSucceeds(t *testing.T, env []string, args ...string) string {
	t.Helper()
	p := harness.Launch(t, env, args...)
	if code := p.Wait(); code != 0 {
		t.Fatalf("%v exited with %d", args, code)
	}
	return p.Stdout.String()
}

// cliFails expects the exit code, and no output but one line that holds every fragment and no secret.
func cliFails(t *testing.T, p *harness.Process, code int, fragments ...string) {
	t.Helper()
	got, line := p.Wait(), p.Stderr.String()
	if got != code || p.Stdout.String() != "" || strings.Count(line, "\n") != 1 || !strings.HasPrefix(line, "countersign: ") {
		t.Errorf("want exit code %d and one line, got %d and %q", code, got, p.Stdout.String()+line)
	}
	if strings.Contains(line, "secret-0123456789") {
		t.Errorf("%q holds a secret", line)
	}
	cliExpectText(t, line, fragments...)
}

// cliExpectText also expects the text to be harmless to a terminal.
func cliExpectText(t *testing.T, text string, fragments ...string) {
	t.Helper()
	expectMentions(t, text, fragments...)
	if strings.ContainsFunc(text, func(r rune) bool { return r != '\n' && !unicode.IsGraphic(r) }) {
		t.Errorf("a control character is in %.4000q", text)
	}
}

func cliAt(n *harness.Node, token string, args ...string) []string {
	return append(args, "--url", n.URL, "--token", token)
}

func cliListener(t *testing.T) net.Listener {
	listener := harness.Must(net.Listen("tcp", "127.0.0.1:0"))(t)
	t.Cleanup(func() { _ = listener.Close() })
	return listener
}
