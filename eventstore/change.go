package eventstore

import (
	"context"
	"errors"
	"time"

	"github.com/google/uuid"
	"github.com/jackc/pgx/v5"
)

// Change alters what lies beside the chain: keys, stored values or ciphertext. It is committed with the events
// that record it, or not at all.
type Change struct {
	apply func(context.Context, pgx.Tx) error
	// purges means that it destroys content, so no node may go on using what it has cached.
	purges bool
}

// A frozen node must not keep the locks that a change takes.
var changeTx = pgx.TxOptions{BeginQuery: `begin;
	set local idle_in_transaction_session_timeout = '5s'; set local plan_cache_mode = auto`}

var errRefused = errors.New("a condition of the append failed")

// around puts the change in one transaction with an append. It comes first, so that its work is not done under
// the log's lock.
func (c *Change) around(ctx context.Context, conn *pgx.Conn, send func() (committed bool, err error)) error {
	if c == nil {
		_, err := send()
		return err
	}
	err := pgx.BeginTxFunc(ctx, conn, changeTx, func(tx pgx.Tx) error {
		if err := c.apply(ctx, tx); err != nil {
			return err
		}
		committed, err := send()
		switch {
		case err == nil && !committed:
			return errRefused
		case err == nil && c.purges:
			_, err = tx.Exec(ctx, `
				update countersign.epochs set id = gen_random_uuid() where number = (select max(number) from countersign.epochs)`)
		}
		return err
	})
	if errors.Is(err, errRefused) {
		return nil
	}
	return err
}

// Erase destroys a subject's key. Later content is sealed under a new one, unless it was Gathered before now.
// The append is stale if the log has any event about the subject past the position quiet.
func Erase(subject uuid.UUID, now time.Time, quiet int64) Change {
	return Change{purges: true, apply: func(ctx context.Context, tx pgx.Tx) error {
		var stirred bool
		statements := new(pgx.Batch)
		statements.Queue(`
			insert into countersign.keys (id, subject, erased_at) values (gen_random_uuid(), $1, $2)
			on conflict (subject) do update set id = excluded.id, wrapped = null, erased_at = excluded.erased_at`, subject, now)
		statements.Queue("select pg_advisory_xact_lock(countersign.lock_key())")
		statements.Queue(`
			select exists (select from (select subject from countersign.events where position > $2 order by position offset 0) e where subject = $1)`,
			subject, quiet).QueryRow(func(row pgx.Row) error { return row.Scan(&stirred) })
		if err := tx.SendBatch(ctx, statements).Close(); err != nil || !stirred {
			return err
		}
		return &StaleError{Streams: []uuid.UUID{subject}}
	}}
}
