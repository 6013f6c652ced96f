package harness

import (
	"os"
	"path/filepath"
	"regexp"
	"testing"

	"github.com/countersign-engine/countersign/adapters/localpg/pgtest"
	"github.com/countersign-engine/countersign/contracts"
)

var readyLine = regexp.MustCompile(`"msg":"ready","url":"([^"]+)"`)

// Config is what a node is started with. Copy it with Peer for a second node of the same installation.
type Config struct {
	// Catalog is the text of the catalog file.
	Catalog string
	// Env holds NAME=value pairs.
	Env []string
	// Database and NATS are empty for the private and the embedded server.
	Data, Database, NATS, KeyRing string
}

// NewConfig describes a new installation with a database of its own.
func NewConfig(t testing.TB, catalog string, env ...string) Config {
	t.Helper()
	return Config{
		Catalog: catalog, Env: env, Data: pgtest.Dir(t), Database: pgtest.Database(t), KeyRing: filepath.Join(t.TempDir(), "keyring.json"),
	}
}

// Peer returns the same configuration with another data folder.
func (c Config) Peer(t testing.TB) Config {
	c.Data = pgtest.Dir(t)
	return c
}

// Launch runs serve on a free port, and does not wait for it. Later arguments override the usual ones.
func (c Config) Launch(t testing.TB, args ...string) *Process {
	t.Helper()
	return Launch(t, c.Env, append([]string{
		"serve", "--catalog", File(t, c.Catalog), "--listen", "127.0.0.1:0",
		"--data", c.Data, "--database=" + c.Database, "--nats=" + c.NATS, "--keyring=" + c.KeyRing,
	}, args...)...)
}

// Node is a serve process that has become ready.
type Node struct {
	*Process
	URL string
}

// Start runs serve, and waits until it is ready.
func (c Config) Start(t testing.TB) *Node {
	t.Helper()
	n := &Node{Process: c.Launch(t)}
	Eventually(t, "the node is ready", func() bool { return n.Exited() || readyLine.MatchString(n.Stderr.String()) })
	if n.Exited() {
		t.Fatal("the node did not start")
	}
	n.URL = readyLine.FindStringSubmatch(n.Stderr.String())[1]
	return n
}

// As returns a client of this node with a client's secret or a user's token.
func (n *Node) As(credential string) contracts.Client {
	return contracts.Client{URL: n.URL, Credential: credential}
}

// User mints a token with a client's secret, and returns a client that uses it.
func (n *Node) User(secret string, request contracts.TokenRequest) contracts.Client {
	n.t.Helper()
	return n.As(Must(n.As(secret).MintToken(n.t.Context(), request))(n.t).Token)
}

// File writes text to a new file, and returns its path.
func File(t testing.TB, text string) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), "catalog.yaml")
	Check(t, os.WriteFile(path, []byte(text), 0o600))
	return path
}
