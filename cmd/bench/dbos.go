package main

import (
	"context"
	"encoding/json"
	"errors"
	"log/slog"
	"os"
	"sync"
	"time"

	"github.com/dbos-inc/dbos-transact-golang/dbos"
	"github.com/jackc/pgx/v5/pgxpool"
)

const (
	confirmTopic  = "confirm"
	confirmWithin = 5 * time.Minute
)

// dbosBackend makes each command a workflow, whose input and output are the command's only records.
type dbosBackend struct {
	runtime    dbos.Context
	downstream downstream
	// handles maps a command id to the handle that started its workflow. A retrieved one would poll.
	handles sync.Map
}

type confirmation struct{ Subject, Digest string }

func startDBOS(ctx context.Context, pool *pgxpool.Pool, spec childSpec) (backend, error) {
	logger := slog.New(slog.NewTextHandler(os.Stderr, &slog.HandlerOptions{Level: slog.LevelWarn}))
	runtime, err := dbos.NewContext(ctx, dbos.Config{AppName: "bench", ApplicationVersion: "1", SystemDBPool: pool, Logger: logger})
	if err != nil {
		return nil, err
	}
	b := &dbosBackend{runtime: runtime, downstream: newDownstream(spec.StubURL)}
	dbos.RegisterWorkflow(runtime, b.writeOnceConfirmed)
	dbos.RegisterWorkflow(runtime, b.write)
	return b, dbos.Launch(runtime)
}

func (b *dbosBackend) writeOnceConfirmed(ctx dbos.Context, c peerCommand) (json.RawMessage, error) {
	got, err := dbos.Recv[confirmation](ctx, confirmTopic, confirmWithin)
	if err != nil {
		return nil, err
	}
	if got != (confirmation{c.Subject, c.Digest}) {
		return nil, errors.New("the confirmation is not of this command")
	}
	return b.write(ctx, c)
}

func (b *dbosBackend) write(ctx dbos.Context, c peerCommand) (json.RawMessage, error) {
	return dbos.RunAsStep(ctx, func(ctx context.Context) (json.RawMessage, error) {
		return b.downstream.write(ctx, c.ID, c.Arguments)
	}, dbos.WithStepName("write"))
}

func (b *dbosBackend) prepare(_ context.Context, c peerCommand) error {
	handle, err := dbos.RunWorkflow(b.runtime, b.writeOnceConfirmed, c, dbos.WithWorkflowID(c.ID))
	if err == nil {
		b.handles.Store(c.ID, handle)
	}
	return err
}

func (b *dbosBackend) confirm(_ context.Context, c peerCommand) (json.RawMessage, error) {
	handle, ok := b.handles.LoadAndDelete(c.ID)
	if !ok {
		return nil, errNotPending
	}
	if err := dbos.Send(b.runtime, c.ID, confirmation{c.Subject, c.Digest}, confirmTopic); err != nil {
		return nil, err
	}
	return handle.(dbos.WorkflowHandle[json.RawMessage]).GetResult()
}

func (b *dbosBackend) execute(_ context.Context, c peerCommand) (json.RawMessage, error) {
	handle, err := dbos.RunWorkflow(b.runtime, b.write, c, dbos.WithWorkflowID(c.ID))
	if err != nil {
		return nil, err
	}
	return handle.GetResult()
}
