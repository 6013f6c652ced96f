package eventstore

import (
	"context"
	"embed"
	"fmt"
	"io/fs"

	"github.com/jackc/pgx/v5/stdlib"
	"github.com/pressly/goose/v3"
)

//go:embed migrations/*.sql
var migrations embed.FS

const migrationLock = 1129534287

// createSchema looks first, since "if not exists" needs the right to create even when there is nothing to do.
const createSchema = "do $$ begin if to_regnamespace('countersign') is null then create schema countersign; end if; end $$"

// Migrate applies the files that the part has not applied yet. Nodes that start
// together take turns. A database that a later release has migrated is refused.
func (s *Store) Migrate(ctx context.Context, part Part) error {
	pooled, err := s.pool.Acquire(ctx)
	if err != nil {
		return Unavailable(err)
	}
	session := pooled.Hijack()
	defer session.Close(ctx)
	if _, err := session.Exec(ctx, "select pg_advisory_lock($1)", migrationLock); err != nil {
		return Unavailable(err)
	}
	if _, err := session.Exec(ctx, createSchema); err != nil {
		return fmt.Errorf("cannot create the schema countersign: %w", err)
	}
	if err := s.refuseLaterPart(ctx, part); err != nil {
		return err
	}
	if err := s.applyMigrations(ctx, part); err != nil {
		return fmt.Errorf("cannot migrate the %s: %w", part.Name, err)
	}
	return nil
}

func (s *Store) applyMigrations(ctx context.Context, part Part) error {
	folder, err := fs.Sub(part.Files, "migrations")
	if err != nil {
		return err
	}
	provider, err := goose.NewProvider(goose.DialectPostgres, stdlib.OpenDBFromPool(s.pool), folder,
		goose.WithTableName(part.table()))
	if err != nil {
		return err
	}
	defer provider.Close()
	_, err = provider.Up(ctx)
	return err
}
