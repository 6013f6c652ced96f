package main

import (
	"context"
	"encoding/json"
	"errors"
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
)

// writeJob carries the arguments, which spares the worker a read.
type writeJob struct {
	CommandID string          `json:"commandId"`
	Arguments json.RawMessage `json:"arguments"`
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
	done := make(chan outcome, 1)
	if _, taken := b.waiting.LoadOrStore(c.ID, done); taken {
		return nil, errors.New("the command is already being confirmed")
	}
	defer b.waiting.Delete(c.ID)
	if err := b.enqueue(ctx, c); err != nil {
		return nil, err
	}
	select {
	case o := <-done:
		return o.result, o.err
	case <-ctx.Done():
		return nil, ctx.Err()
	}
}

func (b *riverBackend) enqueue(ctx context.Context, c peerCommand) error {
	return pgx.BeginFunc(ctx, b.pool, func(tx pgx.Tx) error {
		var arguments []byte
		if err := tx.QueryRow(ctx, confirmCommand, c.ID, c.Subject, c.Digest).Scan(&arguments); err != nil {
			return err
		}
		_, err := b.queue.InsertTx(ctx, tx, writeJob{c.ID, arguments}, nil)
		return err
	})
}

func (b *riverBackend) work(ctx context.Context, job *river.Job[writeJob]) error {
	result, err := b.downstream.write(ctx, job.Args.CommandID, job.Args.Arguments)
	if err == nil {
		_, err = b.pool.Exec(ctx, settleCommand, job.Args.CommandID, result)
	}
	if done, ok := b.waiting.Load(job.Args.CommandID); ok {
		done.(chan outcome) <- outcome{result, err}
	}
	return err
}
