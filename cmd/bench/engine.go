package main

import (
	"cmp"
	"context"
	"crypto/rand"
	"fmt"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"time"
)

const tokenLife = time.Hour

// catalogHead ends inside the tool's entry, for a system to complete.
const catalogHead = `egress:
  allow: [127.0.0.1]
clients:
  - id: bench
    tenant: bench
    secret: ${BENCH_SECRET}
    scopes: [turns, commands]
    tools: [book]
tools:
  - name: book
    tenant: bench
    description: Book an appointment
    input: {type: object, required: [slotId], properties: {slotId: {type: string}}}`

// buildEngine builds in the root module, so that the peers' requirements cannot
// change the versions that the engine is built with.
func buildEngine(ctx context.Context, binary string) error {
	build := exec.CommandContext(ctx, "go", "build", "-o", binary, ".")
	build.Dir = filepath.Join("..", "countersign")
	if output, err := build.CombinedOutput(); err != nil {
		return fmt.Errorf("build %s (run from cmd/bench, or give --binary): %w\n%s", build.Dir, err, output)
	}
	return nil
}

func (b *bench) launchEngine(ctx context.Context, in *instance, undo *cleanup) error {
	if err := b.serveCatalog(ctx, in, cmp.Or(in.catalog, catalogHead+in.tool), in.stub.url(), undo); err != nil || in.greet == nil {
		return err
	}
	return in.greetAll(ctx)
}

func (b *bench) serveCatalog(ctx context.Context, in *instance, text, stubURL string, undo *cleanup) (err error) {
	catalog, secret := filepath.Join(in.dir, "catalog.yaml"), rand.Text()+rand.Text()
	if err := os.WriteFile(catalog, []byte(text), 0o600); err != nil {
		return err
	}
	cmd := exec.Command(b.binary, "serve",
		"--catalog", catalog, "--listen", in.addr, "--data", filepath.Join(in.dir, "data"), "--database", in.database)
	cmd.Env = append(environWithoutSettings(), "BENCH_SECRET="+secret, "BENCH_STUB_URL="+stubURL)
	if b.profile != "" && in.clients == slices.Max(b.clients) {
		if in.debugAddr, err = freeAddress(); err != nil {
			return err
		}
		cmd.Env = append(cmd.Env, "COUNTERSIGN_DEBUG_LISTEN="+in.debugAddr)
	}
	if err := in.spawn(ctx, cmd, undo); err != nil {
		return err
	}
	in.tokens, err = mintTokens(ctx, in.addr, secret)
	return err
}

// environWithoutSettings keeps the engine on its defaults, whatever the shell exports.
func environWithoutSettings() []string {
	return slices.DeleteFunc(os.Environ(), func(v string) bool { return strings.HasPrefix(v, "COUNTERSIGN_") })
}

// mintTokens gives each subject a device, since a shared one would end the
// previous user's visit.
func mintTokens(ctx context.Context, addr, secret string) ([]string, error) {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	c, err := dial(ctx, addr, 2*time.Minute)
	if err != nil {
		return nil, err
	}
	tokens := make([]string, subjects)
	for i := range tokens {
		var minted struct {
			Token string `json:"token"`
		}
		body := fmt.Sprintf(`{"user":%q,"deviceId":"device-%d","ttlSeconds":%.0f}`, subjectName(i), i, tokenLife.Seconds())
		if err := c.post(request{path: "/v2/tokens", token: secret, body: body}, http.StatusCreated, &minted); err != nil {
			return nil, err
		}
		tokens[i] = minted.Token
	}
	return tokens, nil
}
