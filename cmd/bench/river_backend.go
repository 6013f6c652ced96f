package main

import (
	"context"
	"encoding/json"
	"sync"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgxpool"
	"github.com/riverqueue/river"
)

const (
	createCommands = `CREATE TABLE commands (
		id uuid PRIMARY KEY, subject text NOT NULL, tool text NOT NULL, arguments jsonb NOT NULL,
		digest text NOT NULL, state text NOT NULL, result jsonb)`
	insertCommand  = `INSERT INTO commands VALUES ($1, $2, $3, $4, $5, 'PREPARED')`
	confirmCommand = `UPDATE commands SET state = 'CONFIRMED'
		WHERE id = $1 AND subject = $2 AND digest = $3 AND state = 'PREPARED' RETURNING arguments`
	settleCommand = `UPDATE commands SET state = 'SUCCEEDED', result = $2 WHERE id = $1`
	insertSettled = `INSERT INTO commands VALUES ($1, $2, $3, $4, $5, 'SUCCEEDED', $6)`
)

// writeJob carries the arguments, which spares the worker a read.
type writeJob struct {
	peerCommand
	// Rowless means that the job is the command's only record until it has a result, which saves an L1 a statement.
	Rowless bool `json:"rowless,omitempty"`
}

func (writeJob) Kind() string { return "write" }

type outcome struct {
	result json.RawMessage
	err    error
}

type riverBackend struct {
	pool       *pgxpool.Pool
	queue      *river.Client[pgx.Tx]
	downstream downstream
	// waiting maps a command id to its caller's chan outcome. Subscribe would
	// make the caller wait up to 250 ms for the completer.
	waiting sync.Map
}

func (b *riverBackend) prepare(ctx context.Context, c peerCommand) error {
	_, err := b.pool.Exec(ctx, insertCommand, c.ID, c.Subject, c.Tool, c.Arguments, c.Digest)
	return err
}

func (b *riverBackend) confirm(ctx context.Context, c peerCommand) (json.RawMessage, error) {
	return b.await(ctx, c.ID, func() error {
		return pgx.BeginFunc(ctx, b.pool, func(tx pgx.Tx) error {
			var arguments []byte
			if err := tx.QueryRow(ctx, confirmCommand, c.ID, c.Subject, c.Digest).Scan(&arguments); err != nil {
				return err
			}
			_, err := b.queue.InsertTx(ctx, tx, writeJob{peerCommand: peerCommand{ID: c.ID, Arguments: arguments}}, nil)
			return err
		})
	})
}

func (b *riverBackend) execute(ctx context.Context, c peerCommand) (json.RawMessage, error) {
	return b.await(ctx, c.ID, func() error {
		_, err := b.queue.Insert(ctx, writeJob{peerCommand: c, Rowless: true}, nil)
		return err
	})
}

func (b *riverBackend) await(ctx context.Context, id string, enqueue func() error) (json.RawMessage, error) {
	done := make(chan outcome, 1)
	if _, taken := b.waiting.LoadOrStore(id, done); taken {
		return nil, errNotPending
	}
	defer b.waiting.Delete(id)
	if err := enqueue(); err != nil {
		return nil, err
	}
	select {
	case o := <-done:
		return o.result, o.err
	case <-ctx.Done():
		return nil, ctx.Err()
	}
}

func (b *riverBackend) work(ctx context.Context, job *river.Job[writeJob]) error {
	c := job.Args
	result, err := b.downstream.write(ctx, c.ID, c.Arguments)
	if err == nil && c.Rowless {
		_, err = b.pool.Exec(ctx, insertSettled, c.ID, c.Subject, c.Tool, c.Arguments, c.Digest, result)
	} else if err == nil {
		_, err = b.pool.Exec(ctx, settleCommand, c.ID, result)
	}
	if done, ok := b.waiting.Load(c.ID); ok {
		done.(chan outcome) <- outcome{result, err}
	}
	return err
}
