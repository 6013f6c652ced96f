package node

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"

	"github.com/countersign-engine/countersign/adapters/backup"
	"github.com/countersign-engine/countersign/adapters/localpg"
)

// restoringFolder is a private Postgres that a restore has not finished.
const restoringFolder = postgresFolder + ".restoring"

// Backup writes the database to a new file, whether or not a node is serving it. It needs no key ring.
func (s Storage) Backup(ctx context.Context, file string) (position int64, err error) {
	if s.Database != "" {
		return backup.Dump(ctx, s.Database, file)
	}
	dir := filepath.Join(s.Data, postgresFolder)
	if !s.holds(postgresFolder) {
		return 0, fmt.Errorf("there is no private Postgres that this user can reach in %s; give the --data or --database that serve gets", s.Data)
	}
	var undo closers
	defer undo.run()
	if inUse := s.lock(&undo); inUse != nil {
		url, err := localpg.Running(dir)
		if err != nil {
			return 0, errors.Join(inUse, err)
		}
		return backup.Dump(ctx, url, file)
	}
	server, err := localpg.Start(ctx, dir)
	if err != nil {
		return 0, err
	}
	position, err = backup.Dump(ctx, server.URL(), file)
	return position, cmp.Or(err, server.Stop())
}

// Restore loads a backup into an empty database, or makes the private Postgres of an empty data folder from it.
// The first node to open the result sees that it is another database, and starts a new epoch.
func (s Storage) Restore(ctx context.Context, file string) (position int64, err error) {
	if err := backup.Check(file); err != nil {
		return 0, err
	}
	if _, err := os.Stat(s.KeyRingPath()); err != nil {
		return 0, fmt.Errorf("a backup does not hold the key ring, and there is none at %s; copy it there, or give --keyring", s.KeyRingPath())
	}
	if s.Database != "" {
		return backup.Restore(ctx, s.Database, file, s.KeyRingPath())
	}
	if err := s.requireEmpty(); err != nil {
		return 0, err
	}
	return s.restorePrivate(ctx, file)
}

// requireEmpty allows the key ring, a new volume's folder, and what a restore that was killed has left.
func (s Storage) requireEmpty() error {
	entries, err := os.ReadDir(s.Data)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	for _, entry := range entries {
		if !slices.Contains([]string{filepath.Base(s.KeyRingPath()), "lost+found", lockFile, restoringFolder}, entry.Name()) {
			return fmt.Errorf("the data folder %s is not empty (it holds %s); restore into a new one", s.Data, entry.Name())
		}
	}
	return nil
}

// restorePrivate works under another name, so that no node can start on half a log.
func (s Storage) restorePrivate(ctx context.Context, file string) (int64, error) {
	var undo closers
	defer undo.run()
	existed := s.holds(".")
	if err := s.lock(&undo); err != nil {
		return 0, err
	}
	undo.add(func() { s.removeIfUnused(existed) })
	draft := filepath.Join(s.Data, restoringFolder)
	if err := os.RemoveAll(draft); err != nil {
		return 0, err
	}
	defer os.RemoveAll(draft)
	server, err := localpg.Start(ctx, draft)
	if err != nil {
		return 0, err
	}
	position, err := backup.Restore(ctx, server.URL(), file, s.KeyRingPath())
	if err := cmp.Or(err, server.Stop()); err != nil {
		return 0, err
	}
	return position, localpg.Rename(draft, filepath.Join(s.Data, postgresFolder))
}

// removeIfUnused takes back what locking the folder made, unless the restore has succeeded.
func (s Storage) removeIfUnused(keepFolder bool) {
	if s.holds(postgresFolder) {
		return
	}
	// Whatever cannot be removed does not stand in the way of the next restore.
	if _ = os.Remove(filepath.Join(s.Data, lockFile)); !keepFolder {
		_ = os.Remove(s.Data)
	}
}
