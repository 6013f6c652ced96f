package backup

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"

	"github.com/countersign-engine/countersign/adapters/localpg"
)

// Dump writes one moment of the database to a new file, which is private and appears whole or not at all.
// The file has the log at least up to the position returned.
func Dump(ctx context.Context, address, path string) (position int64, err error) {
	if _, err := os.Lstat(path); err == nil {
		return 0, fmt.Errorf("%s exists, and a backup replaces no file", path)
	}
	d, err := connect(ctx, address)
	if err != nil {
		return 0, err
	}
	defer d.Close(ctx)
	if position, err = d.position(ctx); err != nil {
		return 0, fmt.Errorf("cannot read a log in this database: %w", err)
	}
	draft, err := os.CreateTemp(filepath.Dir(path), "."+filepath.Base(path)+".partial-*")
	if err != nil {
		return 0, fmt.Errorf("cannot write the backup: %w", err)
	}
	defer os.Remove(draft.Name())
	if err := errors.Join(d.dump(ctx, draft), draft.Sync(), draft.Close()); err != nil {
		return 0, err
	}
	return position, localpg.Rename(draft.Name(), path)
}

func (d database) dump(ctx context.Context, file io.Writer) error {
	digest := sha256.New()
	// Ciphertext does not shrink, so more than the least compression would only take time.
	err := d.run(ctx, "pg_dump", io.MultiWriter(file, digest),
		"--format=custom", "--compress=1", "--schema="+schema, "--no-unlogged-table-data", "--dbname="+d.address)
	if err == nil {
		_, err = file.Write(trailer(digest.Sum(nil)))
	}
	return err
}
