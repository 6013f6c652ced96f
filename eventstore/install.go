package eventstore

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
)

var rootPurpose = []byte("installation")

// install opens the installation's root key, and creates the key ring, schema and root key that an
// empty database lacks. A wrong ring is found before anything is written.
func (s *Store) install(ctx context.Context, ringPath string) error {
	wrapped, err := s.wrappedRoot(ctx)
	if err != nil {
		return err
	}
	if _, err := os.Stat(ringPath); errors.Is(err, fs.ErrNotExist) {
		if wrapped != nil {
			return fmt.Errorf("this database was set up with a key ring, and there is none at %s", ringPath)
		}
		if err := createRing(ringPath); err != nil {
			return fmt.Errorf("cannot create the key ring: %w", err)
		}
	}
	if wrapped == nil {
		if wrapped, err = s.createRoot(ctx, ringPath); err != nil {
			return err
		}
	}
	root, r, err := openRoot(ringPath, wrapped)
	if err != nil {
		return err
	}
	s.ring.Store(r)
	s.Secrets = newSecrets(root)
	return s.Migrate(ctx, logPart)
}

// wrappedRoot returns nil for an empty database.
func (s *Store) wrappedRoot(ctx context.Context) (wrapped []byte, err error) {
	var installed bool
	err = s.pool.QueryRow(ctx, "select to_regclass('countersign.installation') is not null").Scan(&installed)
	if err != nil || !installed {
		return nil, Unavailable(err)
	}
	var used bool
	err = s.pool.QueryRow(ctx, `
		select (select wrapped from countersign.installation),
			exists (select from countersign.events) or exists (select from countersign.keys)`).Scan(&wrapped, &used)
	if err == nil && wrapped == nil && used {
		return nil, errors.New("this database holds a log but not its root key; restore the table countersign.installation")
	}
	return wrapped, Unavailable(err)
}

// createRoot returns the root key that won, which is another node's if that came first.
func (s *Store) createRoot(ctx context.Context, ringPath string) ([]byte, error) {
	r, err := openRing(ringPath)
	if err != nil {
		return nil, err
	}
	if err := s.Migrate(ctx, logPart); err != nil {
		return nil, err
	}
	wrapped, err := r.Encrypt(randomKey(), rootPurpose)
	if err != nil {
		return nil, err
	}
	err = s.pool.QueryRow(ctx, `
		insert into countersign.installation (wrapped) values ($1)
		on conflict (singleton) do update set singleton = true returning wrapped`, wrapped).Scan(&wrapped)
	return wrapped, Unavailable(err)
}
