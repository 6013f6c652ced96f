package cli

import (
	"context"
	"fmt"
	"log/slog"
)

type migrateCommand struct {
	storageFlags
}

func (c *migrateCommand) Run(ctx context.Context) error {
	storage, err := c.storage()
	if err != nil {
		return err
	}
	if err := storage.Migrate(ctx, newLogger(slog.LevelWarn)); err != nil {
		return err
	}
	fmt.Println("The database is up to date.")
	return nil
}
