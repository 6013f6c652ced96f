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
	if err := b.serveCatalog(ctx, in, in.catalog, in.stub.url(), undo); err != nil || in.greet == nil {
		return err
	}
	return in.greetAll(ctx)
}

func (b *bench) serveCatalog(ctx context.Context, in *instance, text, stubURL string, undo *cleanup) (err error) {
	if in.binary, err = b.engineBinary(ctx, in.system); err != nil {
		return err
	}
	catalog, secret := filepath.Join(in.dir, "catalog.yaml"), rand.Text()+rand.Text()
	if err := os.WriteFile(catalog, []byte(text), 0o600); err != nil {
		return err
	}
	if in.debugAddr, err = freeAddress(); err != nil {
		return err
	}
	cmd := exec.Command(in.binary, "serve", "--catalog", catalog, "--listen", in.addr, "--debug-listen", in.debugAddr,
		"--data", filepath.Join(in.dir, "data"), "--database", in.database)
	cmd.Env = append(environWithoutSettings(), "BENCH_SECRET="+secret, "BENCH_STUB_URL="+stubURL)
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
		body := fmt.Sprintf(`{"user":%q,"deviceId":"device-%d","ttlSeconds":%.0f}`, subjectName(i), i, tokenLife.Seconds())
		if err := c.post(request{path: "/v2/tokens", token: secret, body: body}, http.StatusCreated); err != nil {
			return nil, err
		}
		tokens[i] = c.field("token")
	}
	return tokens, nil
}
