package cli

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/countersign-engine/countersign/cmd/internal/display"
	"github.com/countersign-engine/countersign/contracts"
)

type secretCommands struct {
	Set    secretSetCommand    `cmd:"" help:"Store a key from standard input, and destroy any that it replaces."`
	List   secretListCommand   `cmd:"" help:"List the stored keys, without their values."`
	Delete secretDeleteCommand `cmd:"" help:"Destroy a stored key."`
}

type secretFlags struct {
	Name   string `arg:"" help:"The name that a provider's storedKey gives."`
	Tenant string `help:"The provider's tenant. The token's own by default."`
	serverFlags
}

// readKey takes what an editor or echo adds off the key. It refuses a terminal, which would show the key as it is typed.
func readKey() (string, error) {
	var raw []byte
	info, err := os.Stdin.Stat()
	if err == nil && info.Mode()&os.ModeCharDevice == 0 {
		raw, err = io.ReadAll(io.LimitReader(os.Stdin, 2*contracts.MaxSecretBytes))
	}
	key := strings.TrimSpace(strings.TrimPrefix(string(raw), "\ufeff"))
	switch {
	case err != nil:
		return "", fmt.Errorf("cannot read the key from standard input: %w", err)
	case key == "":
		return "", errors.New("no key came on standard input; pipe it in, or add < FILE")
	case len(key) > contracts.MaxSecretBytes || !utf8.ValidString(key):
		return "", fmt.Errorf("standard input must hold only the key, as UTF-8 text of at most %d bytes", contracts.MaxSecretBytes)
	}
	return key, nil
}

type secretSetCommand struct {
	secretFlags
	Misplaced []string `arg:"" optional:"" name:"nothing" help:"Refused: the key is never an argument."`
}

// Run takes further arguments only to refuse them, since the parser's own message would quote a key.
func (c *secretSetCommand) Run(ctx context.Context) error {
	if len(c.Misplaced) > 0 {
		return errors.New("give the key on standard input; an argument shows in the process list and the shell's history")
	}
	value, err := readKey()
	if err != nil {
		return err
	}
	secret, err := c.client().SetSecret(ctx, c.Name, contracts.SecretRequest{Value: value, Tenant: c.Tenant})
	if err != nil {
		return c.explain(err)
	}
	display.Printf(os.Stdout, "The key %s of the tenant %s is stored. Every node uses it from its next call.", secret.Name, secret.Tenant)
	return nil
}

type secretListCommand struct {
	serverFlags
}

func (c *secretListCommand) Run(ctx context.Context) error {
	list, err := c.client().Secrets(ctx)
	if err != nil {
		return c.explain(err)
	}
	if len(list.Items) == 0 {
		fmt.Println("No key is stored, and the catalog names none.")
	}
	for _, secret := range list.Items {
		set := "never set"
		if !secret.SetAt.IsZero() {
			set = secret.SetAt.Format(time.RFC3339)
		}
		display.Printf(os.Stdout, "%-10s  %-20s  %s/%s", secret.State, set, secret.Tenant, secret.Name)
	}
	return nil
}

type secretDeleteCommand struct {
	secretFlags
}

func (c *secretDeleteCommand) Run(ctx context.Context) error {
	if err := c.client().DeleteSecret(ctx, c.Tenant, c.Name); err != nil {
		return c.explain(err)
	}
	display.Printf(os.Stdout, "The key %s is destroyed.", c.Name)
	return nil
}
