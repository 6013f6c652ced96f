package main

import (
	"context"
	"time"

	"github.com/jackc/pgx/v5/pgxpool"
	"github.com/riverqueue/river"
	"github.com/riverqueue/river/riverdriver/riverpgxv5"
	"github.com/riverqueue/river/rivermigrate"
)

// startRiver serves a table of commands and a River job for each write, tuned for this load.
func startRiver(ctx context.Context, pool *pgxpool.Pool, spec childSpec) (backend, error) {
	if err := migrateRiver(ctx, pool); err != nil {
		return nil, err
	}
	b := &riverBackend{pool: pool, downstream: newDownstream(spec.StubURL)}
	workers := river.NewWorkers()
	river.AddWorker(workers, river.WorkFunc(b.work))

	var err error
	b.queue, err = river.NewClient(riverpgxv5.New(pool), &river.Config{
		FetchCooldown:     riverCooldown(spec.Clients),
		FetchPollInterval: 10 * time.Millisecond,
		MaxAttempts:       1, // a write is sent at most once
		Queues:            map[string]river.QueueConfig{river.QueueDefault: {MaxWorkers: peerWorkers}},
		Workers:           workers,
	})
	if err != nil {
		return nil, err
	}
	return b, b.queue.Start(ctx)
}

// riverCooldown is River's minimum for a lone client. Under load, waiting
// longer pays for itself in larger fetches.
func riverCooldown(clients int) time.Duration {
	if clients == 1 {
		return time.Millisecond
	}
	return 5 * time.Millisecond
}

func migrateRiver(ctx context.Context, pool *pgxpool.Pool) error {
	migrator, err := rivermigrate.New(riverpgxv5.New(pool), nil)
	if err != nil {
		return err
	}
	if _, err := migrator.Migrate(ctx, rivermigrate.DirectionUp, nil); err != nil {
		return err
	}
	_, err = pool.Exec(ctx, createCommands)
	return err
}
