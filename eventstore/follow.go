package eventstore

import (
	"context"
	"errors"
	"math"
	"time"

	"github.com/jackc/pgx/v5"
)

const (
	followBatch = 4000
	// followPause lets events gather, so that a follower handles a short-lived stream in one step.
	followPause = 100 * time.Millisecond
	// followPoll is how often an idle follower looks for what other nodes wrote and left.
	followPoll    = time.Second
	followTimeout = 30 * time.Second
)

// Follower sees every envelope of the log, in order. Any number of nodes may run the same follower:
// they take turns on its checkpoint.
type Follower struct {
	Name string
	// Apply handles a batch. What it writes through tx is committed with the checkpoint; any other effect
	// happens at least once. It must not change the batch.
	Apply func(ctx context.Context, tx pgx.Tx, batch []Envelope) error
	// Rewind, if set, may move the start back from the checkpoint, for a target that can lose its tail.
	Rewind func(ctx context.Context, checkpoint int64) (int64, error)
}

// Follow keeps the follower up with the log until ctx ends. It outlasts errors, and logs the first of a run.
func (s *Store) Follow(ctx context.Context, f Follower) {
	ticker := time.NewTicker(followPause)
	defer ticker.Stop()
	var (
		commits int64
		looked  time.Time
		failing bool
	)
	for ; ctx.Err() == nil; sleep(ctx, ticker.C) {
		if time.Since(looked) < followPoll && (failing || s.Commits() == commits) {
			continue
		}
		commits, looked = s.Commits(), time.Now()
		err := s.drain(ctx, f)
		if err != nil && !failing && ctx.Err() == nil {
			s.logger.Warn("a follower of the log is held up", "follower", f.Name, "error", err)
		}
		failing = err != nil
	}
}

func sleep(ctx context.Context, until <-chan time.Time) {
	select {
	case <-ctx.Done():
	case <-until:
	}
}

// CatchUp returns once the follower has seen everything that was committed before the call.
func (s *Store) CatchUp(ctx context.Context, f Follower) error {
	// Only Rewind can tell whether the target still has what the checkpoint says.
	if lag, err := s.Lag(ctx, f.Name); err != nil || (lag == 0 && f.Rewind == nil) {
		return err
	}
	return s.drain(ctx, f)
}

// Lag counts the events past the named follower's checkpoint.
func (s *Store) Lag(ctx context.Context, follower string) (lag int64, err error) {
	err = s.scan(ctx, `
		select (select coalesce(max(position), 0) from countersign.events)
			- coalesce((select position from countersign.checkpoints where follower = $1), 0)`, []any{follower}, &lag)
	return lag, err
}

func (s *Store) drain(ctx context.Context, f Follower) error {
	defer s.evictStalledFollower(ctx, f.Name)()
	for previous := int64(0); ; {
		reached, more, err := s.step(ctx, f)
		if err != nil || !more {
			return Unavailable(err)
		}
		if reached <= previous {
			return Unavailable(errors.New("a follower's target keeps losing what it is given"))
		}
		previous = reached
	}
}

// A frozen node must not keep the checkpoint's lock. Losing a step in a crash loses its writes with it,
// so the commit need not wait for the disk.
var followTx = pgx.TxOptions{BeginQuery: `begin;
	set local idle_in_transaction_session_timeout = '5s'; set local synchronous_commit = off`}

// Step runs work in a transaction with the limits of a follower's batch.
func (s *Store) Step(ctx context.Context, work func(context.Context, pgx.Tx) error) error {
	ctx, cancel := context.WithTimeout(ctx, followTimeout)
	defer cancel()
	return Unavailable(pgx.BeginTxFunc(ctx, s.pool, followTx, func(tx pgx.Tx) error { return work(ctx, tx) }))
}

// step applies one batch. It returns the new checkpoint if there was a batch, and whether that was full.
func (s *Store) step(ctx context.Context, f Follower) (reached int64, more bool, err error) {
	err = s.Step(ctx, func(ctx context.Context, tx pgx.Tx) error {
		from, err := f.start(ctx, tx)
		if err != nil {
			return err
		}
		batch, full, err := s.nextBatch(ctx, tx, from)
		if err != nil || len(batch) == 0 {
			return err
		}
		if err := f.Apply(ctx, tx, batch); err != nil {
			return err
		}
		// After a rewind this moves the checkpoint back, so that the next step carries on with the replay.
		reached, more = batch[len(batch)-1].Position, full
		return moveCheckpoint(ctx, tx, f.Name, reached)
	})
	return reached, more, err
}

func (s *Store) nextBatch(ctx context.Context, tx pgx.Tx, after int64) (batch []Envelope, full bool, err error) {
	if batch, err = s.tail.recall(ctx, tx, after); err != nil {
		return nil, false, err
	}
	rest, err := Envelopes(ctx, tx, after+int64(len(batch)), math.MaxInt64)
	return append(batch, rest...), len(rest) == followBatch, err
}

// start never passes the checkpoint: a target that is ahead of a restored log has seen other events.
func (f Follower) start(ctx context.Context, tx pgx.Tx) (int64, error) {
	checkpoint, err := lockCheckpoint(ctx, tx, f.Name)
	if err != nil || f.Rewind == nil {
		return checkpoint, err
	}
	rewound, err := f.Rewind(ctx, checkpoint)
	return min(rewound, checkpoint), err
}

func lockCheckpoint(ctx context.Context, tx pgx.Tx, follower string) (position int64, err error) {
	err = tx.QueryRow(ctx, "select position from countersign.checkpoints where follower = $1 for update", follower).Scan(&position)
	if errors.Is(err, pgx.ErrNoRows) {
		err = tx.QueryRow(ctx, `
			insert into countersign.checkpoints values ($1, 0)
			on conflict (follower) do update set follower = excluded.follower returning position`, follower).Scan(&position)
	}
	return position, err
}

// Reached returns the position up to which a follower has applied the log.
func Reached(ctx context.Context, tx pgx.Tx, follower string) (position int64, err error) {
	err = tx.QueryRow(ctx, `
		select least((select coalesce(max(position), 0) from countersign.events),
			coalesce((select position from countersign.checkpoints where follower = $1), 0))`, follower).Scan(&position)
	return position, err
}

// Halt is Reached, and keeps the follower there until the transaction ends. It brings back a checkpoint that is
// past the end of the log.
func Halt(ctx context.Context, tx pgx.Tx, follower string) (int64, error) {
	stored, err := lockCheckpoint(ctx, tx, follower)
	if err != nil {
		return 0, err
	}
	position, err := Reached(ctx, tx, follower)
	if err == nil && position != stored {
		err = moveCheckpoint(ctx, tx, follower, position)
	}
	return position, err
}

func moveCheckpoint(ctx context.Context, tx pgx.Tx, follower string, position int64) error {
	_, err := tx.Exec(ctx, "update countersign.checkpoints set position = $2 where follower = $1", follower, position)
	return err
}

// Envelopes returns the next batch after one position, and none past the other.
func Envelopes(ctx context.Context, tx pgx.Tx, after, upTo int64) ([]Envelope, error) {
	rows, _ := tx.Query(ctx, `
		select position, stream, version, type, schema, at, tenant, trace, subject, meta
		from countersign.events where position > $1 and position <= $2 order by position limit $3`, after, upTo, followBatch)
	var (
		batch []Envelope
		e     Envelope
	)
	_, err := pgx.ForEachRow(rows, e.targets(), func() error {
		batch = append(batch, e)
		return nil
	})
	return batch, err
}
