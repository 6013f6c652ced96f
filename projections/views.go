// Package projections derives views from the log: the tables behind lists, traces, usage and deadlines, and the
// public shape of what they find. Its tables hold no content.
package projections

import (
	"context"
	"embed"
	"sync/atomic"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/countersign-engine/countersign/domain/usage"
	"github.com/countersign-engine/countersign/eventstore"
)

//go:embed migrations/*.sql
var migrations embed.FS

// Follower is the name of the views' checkpoint.
const Follower = "views"

const queryTimeout = 10 * time.Second

// Views reads and maintains the tables.
type Views struct {
	store    *eventstore.Store
	follower eventstore.Follower
	entered  func(*usage.Called, time.Time)
	// hastened is the last epoch whose start has been brought to the sweep's attention.
	hastened atomic.Pointer[eventstore.Epoch]
	// rebuildBegun spares a rebuild that begins on this node the wait for a poll.
	rebuildBegun chan struct{}
}

// Part is this package's tables.
var Part = eventstore.Part{Name: "views", Files: migrations}

// Open migrates the tables. entered is told of each attempt that goes into the usage tables, and of when it was settled.
func Open(ctx context.Context, store *eventstore.Store, entered func(*usage.Called, time.Time)) (*Views, error) {
	v := &Views{store: store, entered: entered, rebuildBegun: make(chan struct{}, 1)}
	v.follower = eventstore.Follower{Name: Follower, Apply: v.apply}
	return v, store.Migrate(ctx, Part)
}

// Follow keeps the tables up with the log until ctx ends.
func (v *Views) Follow(ctx context.Context) { v.store.Follow(ctx, v.follower) }

// current answers a query from tables that hold every event acknowledged before the call.
func current[T any](ctx context.Context, v *Views, scan pgx.RowToFunc[T], sql string, args ...any) ([]T, error) {
	if err := v.store.CatchUp(ctx, v.follower); err != nil {
		return nil, err
	}
	return query(ctx, v, scan, sql, args...)
}

func query[T any](ctx context.Context, v *Views, scan pgx.RowToFunc[T], sql string, args ...any) (found []T, err error) {
	ctx, cancel := context.WithTimeout(ctx, queryTimeout)
	defer cancel()
	err = v.store.Query(ctx, sql, args, func(rows pgx.Rows) (err error) {
		found, err = pgx.CollectRows(rows, scan)
		return err
	})
	return found, err
}
