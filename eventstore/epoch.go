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
// starts a new one. So does the destruction of content, but that one Continues the last. A store keeps one
// value per epoch, so pointers can be compared.
type Epoch struct {
	// After is the last position that was written before the epoch began.
	After int64

	id, lineage uuid.UUID
	seen        atomic.Int64
	keys        cache.Cache[uuid.UUID, contentKey]
}

// Continues reports whether every event of the other epoch is still in this one, if perhaps without its content.
func (e *Epoch) Continues(other *Epoch) bool { return other != nil && e.lineage == other.lineage }

// saw records that the log has reached the position.
func (e *Epoch) saw(position int64) {
	for seen := e.seen.Load(); seen < position && !e.seen.CompareAndSwap(seen, position); {
		seen = e.seen.Load()
	}
}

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
		return s.pool.QueryRow(ctx, "select id, lineage, after_position from countersign.current_epoch($1, $2, $3)",
			ended.lineage, ended.seen.Load(), force).Scan(&next.id, &next.lineage, &next.After)
	}
	err := ask()
	if state, _ := rolledBack(err); state == lockTimedOut {
		s.evictStalledHolder(ctx)
		err = ask()
	}
	if err == nil && next.id != ended.id {
		if next.Continues(ended) {
			next.saw(ended.seen.Load())
		}
		s.epoch.Store(next)
	}
	return Unavailable(err)
}

func (s *Store) evictStalledHolder(ctx context.Context) {
	ended, err := s.pool.Exec(ctx, evictSQL)
	s.logger.Warn("waited too long for the log's lock", "stalledHoldersEnded", ended.RowsAffected(), "error", err)
}
