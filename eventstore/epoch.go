package eventstore

import (
	"context"
	_ "embed"
	"sync/atomic"

	"github.com/google/uuid"

	"github.com/countersign-engine/countersign/eventstore/cache"
)

//go:embed sql/evict.sql
var evictSQL string

// Epoch is a stretch of the log's life in which nothing committed was lost. A restore or a promotion
// starts a new one. A store keeps one value per epoch, so pointers can be compared.
type Epoch struct {
	// After is the last position that was written before the epoch began.
	After int64

	id   uuid.UUID
	seen atomic.Int64
	keys cache.Cache[uuid.UUID, contentKey]
}

// saw records that the log has reached the position. Only the committer calls it.
func (e *Epoch) saw(position int64) { e.seen.Store(max(e.seen.Load(), position)) }

// Epoch returns the epoch that this process knows of. Take it before reading what a decision rests on.
func (s *Store) Epoch() *Epoch { return s.epoch.Load() }

// Restored starts a new epoch, for a restore that the database cannot show, such as a disk snapshot.
func (s *Store) Restored(ctx context.Context) error { return s.renewEpoch(ctx, s.Epoch(), true) }

func (s *Store) renewEpoch(ctx context.Context, ended *Epoch, force bool) error {
	s.renewing.Lock()
	defer s.renewing.Unlock()
	if s.Epoch() != ended && !force {
		return nil
	}
	if ended == nil {
		ended = new(Epoch)
	}
	next := &Epoch{keys: cache.New(cache.Options[uuid.UUID, contentKey]{Size: cachedKeys})}
	ask := func() error {
		return s.pool.QueryRow(ctx, "select id, after_position from countersign.current_epoch($1, $2, $3)",
			ended.id, ended.seen.Load(), force).Scan(&next.id, &next.After)
	}
	err := ask()
	if state, _ := rolledBack(err); state == lockTimedOut {
		s.evictStalledHolder(ctx)
		err = ask()
	}
	if err == nil && next.id != ended.id {
		s.epoch.Store(next)
	}
	return Unavailable(err)
}

func (s *Store) evictStalledHolder(ctx context.Context) {
	ended, err := s.pool.Exec(ctx, evictSQL)
	s.logger.Warn("waited too long for the log's lock", "stalledHoldersEnded", ended.RowsAffected(), "error", err)
}
