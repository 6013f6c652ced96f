package cli

import (
	"context"
	"os"

	"github.com/countersign-engine/countersign/cmd/internal/display"
)

type backupCommand struct {
	File string `arg:"" help:"The file to write, which must not exist."`
	storageFlags
}

func (c *backupCommand) Run(ctx context.Context) error {
	storage, err := c.storage()
	if err != nil {
		return err
	}
	position, err := storage.Backup(ctx, c.File)
	if err == nil {
		display.Printf(os.Stdout, "%s holds the log up to position %d or later. It opens only with the key ring, which is not in it.", c.File, position)
	}
	return err
}

type restoreCommand struct {
	File string `arg:"" help:"The backup."`
	storageFlags
}

func (c *restoreCommand) Run(ctx context.Context) error {
	storage, err := c.storage()
	if err != nil {
		return err
	}
	position, err := storage.Restore(ctx, c.File)
	if err == nil {
		display.Printf(os.Stdout, "The log is restored up to position %d. Commands that were open will become UNKNOWN, and will not be sent.", position)
		display.Printf(os.Stdout, "Later revocations, legal holds, erasures and commands are lost. If you have the facts, run countersign reapply before any node starts.")
	}
	return err
}
