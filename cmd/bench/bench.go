package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"

	"github.com/gofrs/flock"
)

// A bench is what all the systems share.
type bench struct {
	options
	cleanup
	out      io.Writer // the report, in Markdown
	progress io.Writer
	dir      string
	postgres *postgres
}

func (b *bench) open(ctx context.Context) (err error) {
	if b.dir, err = os.MkdirTemp("", "countersign-bench-"); err != nil {
		return err
	}
	b.onClose(func() error { return os.RemoveAll(b.dir) })
	// Under root, Postgres runs as another account, which has to get through.
	if err := os.Chmod(b.dir, 0o711); err != nil {
		return err
	}
	if b.Data != "" {
		if err := b.lockData(); err != nil {
			return err
		}
	}
	b.postgres, err = openPostgres(ctx, b.Database, filepath.Join(cmp.Or(b.Data, b.dir), "postgres"), &b.cleanup)
	return err
}

// lockData keeps a second bench from ending this one's Postgres as an orphan.
func (b *bench) lockData() error {
	if err := os.MkdirAll(b.Data, 0o711); err != nil {
		return err
	}
	lock := flock.New(filepath.Join(b.Data, "bench.lock"))
	b.onClose(lock.Close)
	if locked, err := lock.TryLock(); !locked {
		return cmp.Or(err, fmt.Errorf("another bench is using %s", b.Data))
	}
	return nil
}

// A cleanup undoes a set-up, last step first, however far it got.
type cleanup struct {
	steps []func() error
}

func (c *cleanup) onClose(step func() error) { c.steps = append(c.steps, step) }

func (c *cleanup) close() (err error) {
	for _, step := range slices.Backward(c.steps) {
		err = errors.Join(err, step())
	}
	return err
}
