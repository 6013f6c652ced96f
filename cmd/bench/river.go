package main

import (
	"context"
	"net/http"
	"time"

	"github.com/jackc/pgx/v5/pgxpool"
	"github.com/riverqueue/river"
	"github.com/riverqueue/river/riverdriver/riverpgxv5"
	"github.com/riverqueue/river/rivermigrate"
)

// riverSystem is the baseline: a table of commands and a River job for each
// confirmation, tuned for this load.
var riverSystem = system{
	name:    "river",
	command: prepareAndConfirm,
	peer:    startRiver,
	module:  "github.com/riverqueue/river",
}

const riverWorkers = 128

func startRiver(ctx context.Context, pool *pgxpool.Pool, spec peerSpec) (http.Handler, error) {
	if err := migrateRiver(ctx, pool); err != nil {
		return nil, err
	}
	backend := &riverBackend{pool: pool, downstream: newDownstream(spec.StubURL, riverWorkers)}
	workers := river.NewWorkers()
	river.AddWorker(workers, river.WorkFunc(backend.work))

	var err error
	backend.queue, err = river.NewClient(riverpgxv5.New(pool), &river.Config{
		FetchCooldown:     riverCooldown(spec.Clients),
		FetchPollInterval: 10 * time.Millisecond,
		MaxAttempts:       1, // a write is sent at most once
		Queues:            map[string]river.QueueConfig{river.QueueDefault: {MaxWorkers: riverWorkers}},
		Workers:           workers,
	})
	if err != nil {
		return nil, err
	}
	return peerAPI(backend), backend.queue.Start(ctx)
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
