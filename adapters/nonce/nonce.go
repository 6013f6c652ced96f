// Package nonce remembers, in Postgres, the nonces that signed requests have used.
package nonce

import (
	"context"
	"embed"
	"log/slog"
	"time"

	"github.com/google/uuid"
	"github.com/jackc/pgx/v5/pgxpool"

	"github.com/countersign-engine/countersign/eventstore"
)

var (
	//go:embed migrations/*.sql
	migrations embed.FS
	//go:embed prune.sql
	pruneSQL string
)

const (
	queryTimeout = 5 * time.Second
	pruneEvery   = time.Minute
	pruneBatch   = 10_000
	// grace keeps a nonce past its expiry, for a node whose clock is behind.
	grace = 10 * time.Minute
)

// Table is the nonces of every node.
type Table struct {
	pool   *pgxpool.Pool
	logger *slog.Logger
}

// Part is this package's tables.
var Part = eventstore.Part{Name: "nonces", Files: migrations}

// Open migrates the table.
func Open(ctx context.Context, store *eventstore.Store, logger *slog.Logger) (*Table, error) {
	return &Table{store.Pool(), logger}, store.Migrate(ctx, Part)
}

// Spend reports whether this call is the first with the id. The unique key decides that.
func (t *Table) Spend(ctx context.Context, id uuid.UUID, expires time.Time) (fresh bool, err error) {
	ctx, cancel := context.WithTimeout(ctx, queryTimeout)
	defer cancel()
	inserted, err := t.pool.Exec(ctx, "insert into countersign.nonces values ($1, $2) on conflict do nothing", id, expires)
	return err == nil && inserted.RowsAffected() == 1, eventstore.Unavailable(err)
}

// Prune forgets expired nonces until ctx ends.
func (t *Table) Prune(ctx context.Context) {
	ticker := time.NewTicker(pruneEvery)
	defer ticker.Stop()
	for ctx.Err() == nil {
		pruned, err := t.prune(ctx)
		if err != nil && ctx.Err() == nil {
			t.logger.Warn("expired nonces could not be pruned", "error", err)
		}
		if pruned < pruneBatch {
			select {
			case <-ctx.Done():
			case <-ticker.C:
			}
		}
	}
}

func (t *Table) prune(ctx context.Context) (int64, error) {
	ctx, cancel := context.WithTimeout(ctx, queryTimeout)
	defer cancel()
	deleted, err := t.pool.Exec(ctx, pruneSQL, time.Now(), grace, pruneBatch)
	return deleted.RowsAffected(), err
}
