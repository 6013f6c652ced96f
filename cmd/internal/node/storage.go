package node

import (
	"cmp"
	"context"
	"fmt"
	"log/slog"
	"os"
	"path/filepath"
	"slices"
	"time"

	"github.com/gofrs/flock"

	"github.com/countersign-engine/countersign/adapters/localpg"
	"github.com/countersign-engine/countersign/domain/event"
	"github.com/countersign-engine/countersign/eventstore"
)

const restartPause = time.Second

// What a data folder holds.
const (
	lockFile       = "lock"
	keyRingFile    = "keyring.json"
	catalogMemo    = "catalog.digest"
	skillsMemo     = "skills.digest"
	postgresFolder = "postgres"
	natsFolder     = "nats"
)

// HasUsed reports whether a node has ever run in the folder, or in one that it is a copy of.
func HasUsed(data string) bool {
	return slices.ContainsFunc([]string{lockFile, keyRingFile, catalogMemo, postgresFolder, natsFolder}, Storage{Data: data}.holds)
}

func (s Storage) holds(name string) bool {
	_, err := os.Lstat(filepath.Join(s.Data, name))
	return err == nil
}

// Storage says where a node keeps things.
type Storage struct {
	// Data is a folder that the node has to itself.
	Data string
	// Database is the URL of an outside Postgres. If it is empty, a private one runs in Data.
	Database string
	// KeyRing is the path of the key ring, if that is not in Data.
	KeyRing string
}

// Restored tells the log that it has been put back to an earlier state, in a way that the database cannot show.
func (s Storage) Restored(ctx context.Context, logger *slog.Logger) error {
	var undo closers
	defer undo.run()
	store, err := s.openRestored(ctx, &undo, logger)
	if err != nil {
		return err
	}
	return store.Restored(ctx)
}

// openRestored is open that sets up no key ring and no private Postgres.
func (s Storage) openRestored(ctx context.Context, undo *closers, logger *slog.Logger) (*eventstore.Store, error) {
	if _, err := os.Stat(s.KeyRingPath()); err != nil {
		return nil, fmt.Errorf("there is no key ring at %s, so nothing was restored here; give the flags that serve gets", s.KeyRingPath())
	}
	if s.Database == "" && !s.holds(postgresFolder) {
		return nil, fmt.Errorf("there is no private Postgres in %s, so nothing was restored here; give the flags that serve gets", s.Data)
	}
	return s.open(ctx, undo, logger)
}

// KeyRingPath is where the key ring is.
func (s Storage) KeyRingPath() string { return cmp.Or(s.KeyRing, filepath.Join(s.Data, keyRingFile)) }

func (s Storage) open(ctx context.Context, undo *closers, logger *slog.Logger) (_ *eventstore.Store, err error) {
	if err := s.lock(undo); err != nil {
		return nil, err
	}
	url := s.Database
	if url == "" {
		if s.holds(restoringFolder) {
			return nil, fmt.Errorf("a restore into %s did not finish; run it again", s.Data)
		}
		// A new, empty log would know none of the idempotency keys, and let every retry write again.
		if s.holds(catalogMemo) && !s.holds(postgresFolder) {
			return nil, fmt.Errorf("the data folder %s was last used with an outside database; give --database, or choose another folder", s.Data)
		}
		if url, err = runPostgres(ctx, filepath.Join(s.Data, postgresFolder), undo, logger); err != nil {
			return nil, err
		}
	}
	store, err := eventstore.Open(ctx, eventstore.Config{URL: url, KeyRing: s.KeyRingPath(), Parts: parts, Schema: event.LatestSchema, Logger: logger})
	if err == nil {
		undo.add(store.Close)
	}
	return store, err
}

func (s Storage) lock(undo *closers) error {
	if err := os.MkdirAll(s.Data, 0o700); err != nil {
		return fmt.Errorf("cannot create the data folder: %w", err)
	}
	lock := flock.New(filepath.Join(s.Data, lockFile))
	if locked, err := lock.TryLock(); err != nil {
		return fmt.Errorf("cannot lock the data folder: %w", err)
	} else if !locked {
		return fmt.Errorf("the data folder %s is in use by another process; stop that one or choose another folder", s.Data)
	}
	undo.add(func() { _ = lock.Close() })
	return nil
}

// runPostgres starts the private server, and starts it again whenever it dies.
func runPostgres(ctx context.Context, dir string, undo *closers, logger *slog.Logger) (url string, err error) {
	server, err := localpg.Start(ctx, dir)
	if err != nil {
		return "", err
	}
	url = server.URL()
	undo.background(func(ctx context.Context) {
		for server != nil {
			select {
			case <-ctx.Done():
				if err := server.Stop(); err != nil {
					logger.Error("the private Postgres did not stop cleanly", "error", err)
				}
				return
			case <-server.Exited():
				logger.Error("the private Postgres died, and is being started again", "error", server.Stop())
				server = restartPostgres(ctx, dir, logger)
			}
		}
	})
	return url, nil
}

// restartPostgres returns nil if ctx ends first.
func restartPostgres(ctx context.Context, dir string, logger *slog.Logger) *localpg.Server {
	for {
		select {
		case <-ctx.Done():
			return nil
		case <-time.After(restartPause):
		}
		server, err := localpg.Start(ctx, dir)
		if err == nil {
			return server
		}
		logger.Error("the private Postgres cannot start", "error", err)
	}
}
