package main

import (
	"cmp"
	"context"
	"crypto/rand"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/countersign-engine/countersign/contracts"
)

const tokenLife = 24 * time.Hour

// engineBinary builds in the root module, so that the peers' requirements cannot
// change the versions that the engine is built with.
func (b *bench) engineBinary(ctx context.Context, s system) (string, error) {
	if given := cmp.Or(s.binary, b.Binary); given != "" {
		return given, nil
	}
	binary := filepath.Join(b.dir, "countersign")
	build := exec.CommandContext(ctx, "go", "build", "-o", binary, ".")
	build.Dir = filepath.Join("..", "countersign")
	if output, err := build.CombinedOutput(); err != nil {
		return "", fmt.Errorf("build %s (run from cmd/bench, or give --binary): %w\n%s", build.Dir, err, output)
	}
	b.Binary = binary
	return binary, nil
}

func (b *bench) launchEngine(ctx context.Context, in *instance, undo *cleanup) error {
	return b.serveCatalog(ctx, in, in.catalog, in.stub.url(), undo)
}

// serveStandIns runs an engine in front of stand-ins of the caller's own, until the bench ends.
func (b *bench) serveStandIns(ctx context.Context, name, catalog string, standIns *httptest.Server) (*instance, error) {
	b.onClose(func() error { standIns.Close(); return nil })
	in := &instance{system: system{name: name}}
	err := b.provide(ctx, in, &b.cleanup)
	if err == nil {
		err = b.serveCatalog(ctx, in, catalog, standIns.URL, &b.cleanup)
	}
	if err != nil {
		return nil, in.explain(err)
	}
	return in, nil
}

func (b *bench) serveCatalog(ctx context.Context, in *instance, text, stubURL string, undo *cleanup) (err error) {
	if in.binary, err = b.engineBinary(ctx, in.system); err != nil {
		return err
	}
	catalog := filepath.Join(in.dir, "catalog.yaml")
	if err := os.WriteFile(catalog, []byte(text), 0o600); err != nil {
		return err
	}
	if in.debugAddr, err = freeAddress(); err != nil {
		return err
	}
	natsURL, err := in.startNATS(ctx, undo)
	if err != nil {
		return err
	}
	in.secret = rand.Text() + rand.Text()
	node := func(number int, addr, debugAddr string) error {
		cmd := exec.Command(in.binary, "serve", "--catalog", catalog, "--listen", addr, "--debug-listen="+debugAddr, "--nats="+natsURL,
			"--data", filepath.Join(in.dir, fmt.Sprint("node-", number)), "--keyring", filepath.Join(in.dir, "keyring.json"), "--database", in.database)
		cmd.Env = append(environWithoutSettings(), "BENCH_SECRET="+in.secret, "BENCH_STUB_URL="+stubURL)
		return in.spawn(ctx, cmd, addr, undo)
	}
	if err := node(0, in.addr, in.debugAddr); err != nil {
		return err
	}
	for number := 1; number < in.natsNodes; number++ {
		addr, err := freeAddress()
		if err == nil {
			err = node(number, addr, "")
		}
		if err != nil {
			return err
		}
		in.moreAddrs = append(in.moreAddrs, addr)
	}
	return in.mintTokens(ctx)
}

// goClient is the engine's own, under the client's secret.
func (in *instance) goClient() contracts.Client {
	return contracts.Client{URL: "http://" + in.addr, Credential: in.secret, HTTP: &http.Client{Transport: &http.Transport{MaxIdleConnsPerHost: maxClients}}}
}

// environWithoutSettings keeps the engine on its defaults, whatever the shell exports.
func environWithoutSettings() []string {
	return slices.DeleteFunc(os.Environ(), func(v string) bool { return strings.HasPrefix(v, "COUNTERSIGN_") })
}

// mintTokens also opens each subject's session, for a system that has them.
func (in *instance) mintTokens(ctx context.Context) error {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	c, err := dial(ctx, in.addr, 2*time.Minute)
	in.tokens = make([]string, subjects)
	for i := 0; i < subjects && err == nil; i++ {
		if in.tokens[i], err = in.mint(c, i); err == nil && in.greet != nil {
			err = in.greet(c, in.tokens[i])
		}
	}
	return err
}

// mint gives each subject a device, since a shared one would end the previous user's visit.
func (in *instance) mint(c *client, subject int) (string, error) {
	body := fmt.Sprintf(`{"user":%q,"deviceId":"device-%d","ttlSeconds":%.0f}`, subjectName(subject), subject, tokenLife.Seconds())
	err := c.post(request{path: "/v2/tokens", token: in.secret, body: body}, http.StatusCreated)
	return c.field("token"), err
}
