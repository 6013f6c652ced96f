package eventstore

import (
	"context"
	_ "embed"
	"time"

	"github.com/jackc/pgx/v5"
)

//go:embed sql/unaccounted.sql
var unaccountedSQL string

// Excuses names the events that account for destroyed content.
type Excuses struct {
	// Erasure is the type of event that accounts for all of its subject's earlier content.
	Erasure string
	// Retention is the type of event that accounts for its tenant's ciphertext of the Perishable kinds, from before
	// the time that its metadata gives as "before".
	Retention  string
	Perishable []string
	// Shredding is the type of event that accounts for the ciphertext of the stream which its metadata gives as "commentId".
	Shredding string
	// Superseded is the kind of stream in which each event accounts for the ciphertext of those before it.
	Superseded string
}

// Unaccounted counts the events whose key or ciphertext is gone with no excuse, and gives the position of the first.
// The chain cannot show that, since it is made to survive both.
func (s *Store) Unaccounted(ctx context.Context, excuses Excuses) (count, first int64, err error) {
	err = pgx.BeginTxFunc(ctx, s.pool, scanTx, func(tx pgx.Tx) error {
		return tx.QueryRow(ctx, unaccountedSQL, pgx.QueryExecModeCacheDescribe, excuses.Erasure, excuses.Retention, excuses.Perishable, excuses.Shredding, excuses.Superseded).Scan(&count, &first)
	})
	return count, first, Unavailable(err)
}

// scanTx keeps a pass over the whole log linear, whatever the statistics say.
var scanTx = pgx.TxOptions{BeginQuery: "begin read only; set local enable_nestloop = off; set local enable_seqscan = on"}

// Setback is a time at which the log went on from an earlier state, as after a restore or a failover.
type Setback struct {
	// To is the last position that was kept.
	To int64
	At time.Time
}

// Setbacks lists them oldest first. They are the database's own word, which no checkpoint covers.
func (s *Store) Setbacks(ctx context.Context) ([]Setback, error) {
	ctx, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	rows, _ := s.pool.Query(ctx, "select after_position, started_at from countersign.epochs order by number offset 1")
	setbacks, err := pgx.CollectRows(rows, pgx.RowToStructByPos[Setback])
	return setbacks, Unavailable(err)
}
