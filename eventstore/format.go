package eventstore

import (
	"context"
	"fmt"
	"io/fs"

	"github.com/jackc/pgx/v5"
	"github.com/pressly/goose/v3"
)

// Part is a set of tables with migrations of its own, under migrations/ in its files.
type Part struct {
	Name  string
	Files fs.FS
}

var logPart = Part{Name: "log", Files: migrations}

func (p Part) table() string { return "countersign." + p.Name + "_migrations" }

// refuseLater looks at every part before any is migrated, so a refused database is left as it was.
func (s *Store) refuseLater(ctx context.Context, config Config) error {
	for _, part := range append([]Part{logPart}, config.Parts...) {
		if err := s.refuseLaterPart(ctx, part); err != nil {
			return err
		}
	}
	stored, err := s.highest(ctx, "countersign.events", "select max(schema) from %s where schema > 1")
	if err == nil && config.Schema > 0 && stored > int64(config.Schema) {
		return laterRelease("its events", stored, int64(config.Schema))
	}
	return err
}

func (s *Store) refuseLaterPart(ctx context.Context, part Part) error {
	stored, err := s.highest(ctx, part.table(), "select max(version_id) from %s")
	if err != nil {
		return err
	}
	names, err := fs.Glob(part.Files, "migrations/*.sql")
	if err != nil {
		return err
	}
	known, err := goose.NumericComponent(names[len(names)-1])
	if err == nil && stored > known {
		return laterRelease("its "+part.Name, stored, known)
	}
	return err
}

func laterRelease(what string, stored, known int64) error {
	return fmt.Errorf("a later release wrote this database (format %d of %s; this release reads up to %d); run that release, or restore a backup from before it",
		stored, what, known)
}

// highest runs a query for a maximum on a table. It returns 0 if there is no such table or no row.
func (s *Store) highest(ctx context.Context, table, query string) (n int64, err error) {
	var exists bool
	if err = s.pool.QueryRow(ctx, "select to_regclass($1) is not null", table).Scan(&exists); err == nil && exists {
		err = s.pool.QueryRow(ctx, "select coalesce(("+fmt.Sprintf(query, table)+"), 0)", pgx.QueryExecModeExec).Scan(&n)
	}
	return n, Unavailable(err)
}

// CheckRing proves that the key ring in a file opens a database whose table installation holds wrapped.
func CheckRing(path string, wrapped []byte) error {
	_, _, err := openRoot(path, wrapped)
	return err
}
