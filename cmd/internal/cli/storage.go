package cli

import (
	"cmp"
	"context"
	"fmt"
	"log/slog"
	"os"
	"path/filepath"

	"github.com/countersign-engine/countersign/cmd/internal/node"
)

type storageFlags struct {
	Data     string `placeholder:"DIR" help:"This node's own folder. By default ~/.local/share/countersign, or /var/lib/countersign for root."`
	Database string `placeholder:"URL" help:"An outside Postgres. By default a private one runs in the data folder."`
	Keyring  string `placeholder:"FILE" help:"The key ring, which all nodes share. By default keyring.json in the data folder."`
}

func (f storageFlags) storage() (_ node.Storage, err error) {
	if f.Data == "" {
		f.Data, err = defaultData()
	}
	return node.Storage{Data: f.Data, Database: f.Database, KeyRing: f.Keyring}, err
}

func defaultData() (string, error) {
	if os.Geteuid() == 0 {
		return "/var/lib/countersign", nil
	}
	home, err := os.UserHomeDir()
	if err != nil {
		return "", fmt.Errorf("%w, so give a folder with --data", err)
	}
	return filepath.Join(cmp.Or(os.Getenv("XDG_DATA_HOME"), filepath.Join(home, ".local", "share")), "countersign"), nil
}

type restoredCommand struct {
	storageFlags
}

func (c *restoredCommand) Run(ctx context.Context) error {
	storage, err := c.storage()
	if err != nil {
		return err
	}
	if err := storage.Restored(ctx, newLogger(slog.LevelWarn)); err != nil {
		return err
	}
	fmt.Println("The restore is recorded. Commands that were open will become UNKNOWN, and will not be sent.")
	return nil
}
