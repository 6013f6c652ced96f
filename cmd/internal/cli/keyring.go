package cli

import (
	"context"
	"errors"
	"fmt"
	"os"
	"strings"

	"github.com/countersign-engine/countersign/cmd/internal/display"
	"github.com/countersign-engine/countersign/contracts"
	"github.com/countersign-engine/countersign/eventstore"
)

type keyringCommands struct {
	Status keyringStatusCommand `cmd:"" help:"Show which keys are in use. Needs the scope admin."`
	Add    keyringAddCommand    `cmd:"" help:"Step 1: add a new key to the file. Then back the file up, and copy it to every node."`
	Rotate keyringRotateCommand `cmd:"" help:"Step 2: wrap everything under the newest key, while serving. Needs the scope admin."`
	Retire keyringRetireCommand `cmd:"" help:"Step 3: remove from the file the old keys that nothing needs. Needs the scope admin."`
}

type keyringFlags struct {
	Data    string `placeholder:"DIR" help:"The node's data folder, as serve gets it."`
	Keyring string `placeholder:"FILE" help:"The key ring. By default keyring.json in the data folder."`
}

func (f keyringFlags) path() (string, error) {
	storage, err := storageFlags{Data: f.Data, Keyring: f.Keyring}.storage()
	return storage.KeyRingPath(), err
}

type keyringStatusCommand struct {
	serverFlags
}

func (c *keyringStatusCommand) Run(ctx context.Context) error {
	ring, err := c.client().KeyRing(ctx)
	if err != nil {
		return c.explain(err)
	}
	printRing(ring)
	return nil
}

func printRing(ring contracts.KeyRing) {
	for _, key := range ring.Keys {
		line := fmt.Sprintf("key %-10d  wraps %d", key.KeyID, key.Wraps)
		if key.KeyID == ring.Current {
			line += ", and whatever is new"
		}
		if len(key.MissingOn) > 0 {
			line += "; missing on " + strings.Join(key.MissingOn, ", ")
		}
		display.Printf(os.Stdout, "%s", line)
	}
	if ring.Unreadable > 0 {
		display.Printf(os.Stdout, "Under a key that this ring lacks, or damaged: %d", ring.Unreadable)
	}
}

type keyringAddCommand struct {
	keyringFlags
}

func (c *keyringAddCommand) Run() error {
	path, err := c.path()
	if err != nil {
		return err
	}
	key, err := eventstore.AddRingKey(path)
	if err == nil {
		display.Printf(os.Stdout, "The key %d is added to %s. Back the file up, copy it to every node, and run countersign keyring rotate.", key, path)
	}
	return err
}

type keyringRotateCommand struct {
	serverFlags
}

func (c *keyringRotateCommand) Run(ctx context.Context) error {
	ring, err := c.client().RotateKeyRing(ctx)
	if err != nil {
		return c.explain(err)
	}
	if printRing(ring); len(needed(ring)) > 1 || ring.Unreadable > 0 {
		return errors.New("some keys in the database did not open, and were left as they are; countersign secret list shows any that are stored keys")
	}
	if len(ring.Keys) == 1 {
		return errors.New("this node's key ring has only one key, so nothing was rotated; run countersign keyring add on its file first")
	}
	return nil
}

func needed(ring contracts.KeyRing) (keys []eventstore.RingKey) {
	for _, key := range ring.Keys {
		if key.Wraps > 0 {
			keys = append(keys, eventstore.RingKey(key.KeyID))
		}
	}
	return keys
}

type keyringRetireCommand struct {
	keyringFlags
	serverFlags
}

func (c *keyringRetireCommand) Run(ctx context.Context) error {
	path, err := c.path()
	if err != nil {
		return err
	}
	ring, err := c.client().KeyRing(ctx)
	if err != nil {
		return c.explain(err)
	}
	if ring.Unreadable > 0 {
		return errors.New("the database needs a key that the answering node lacks, and this file may hold it; nothing is retired")
	}
	retired, err := eventstore.RetireRingKeys(path, eventstore.RingKey(ring.Current), needed(ring))
	switch {
	case err != nil:
		return err
	case len(retired) > 0:
		display.Printf(os.Stdout, "Retired from %s: %v. Copy the file to every node. Backups from before the rotation do not open with it.", path, retired)
	case len(needed(ring)) > 1:
		return errors.New("the database still needs an older key, so nothing is retired; run countersign keyring rotate")
	default:
		display.Printf(os.Stdout, "%s has no key older than the one in use.", path)
	}
	return nil
}
