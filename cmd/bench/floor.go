package main

import (
	"context"
	"encoding/json"
	"sync"

	"github.com/jackc/pgx/v5/pgxpool"
)

const (
	createSteps = `CREATE TABLE steps (command text, state text, data bytea, PRIMARY KEY (command, state))`
	insertSteps = `INSERT INTO steps SELECT unnest($1::text[]), unnest($2::text[]), unnest($3::bytea[])`
)

// floorBackend is the least that a durable command can cost: a group-committed insert for each step and the POST,
// with no checks.
type floorBackend struct {
	steps      chan floorStep
	downstream downstream
	arguments  sync.Map // by command id
}

type floorStep struct {
	command, state string
	data           []byte
	committed      chan error
}

func startFloor(ctx context.Context, pool *pgxpool.Pool, spec childSpec) (backend, error) {
	b := &floorBackend{steps: make(chan floorStep, maxClients), downstream: newDownstream(spec.StubURL)}
	_, err := pool.Exec(ctx, createSteps)
	go b.commit(ctx, pool)
	return b, err
}

// commit takes into each insert whatever arrived during the one before.
func (b *floorBackend) commit(ctx context.Context, pool *pgxpool.Pool) {
	for first := range b.steps {
		batch := []floorStep{first}
		for range len(b.steps) {
			batch = append(batch, <-b.steps)
		}
		commands, states, data := make([]string, len(batch)), make([]string, len(batch)), make([][]byte, len(batch))
		for i, step := range batch {
			commands[i], states[i], data[i] = step.command, step.state, step.data
		}
		_, err := pool.Exec(ctx, insertSteps, commands, states, data)
		for _, step := range batch {
			step.committed <- err
		}
	}
}

func (b *floorBackend) store(command, state string, data []byte) error {
	committed := make(chan error, 1)
	b.steps <- floorStep{command, state, data, committed}
	return <-committed
}

func (b *floorBackend) prepare(_ context.Context, c peerCommand) error {
	b.arguments.Store(c.ID, c.Arguments)
	return b.store(c.ID, "PREPARED", c.Arguments)
}

func (b *floorBackend) confirm(ctx context.Context, c peerCommand) (json.RawMessage, error) {
	arguments, ok := b.arguments.LoadAndDelete(c.ID)
	if !ok {
		return nil, errNotPending
	}
	c.Arguments = arguments.(json.RawMessage)
	return b.execute(ctx, c)
}

func (b *floorBackend) execute(ctx context.Context, c peerCommand) (json.RawMessage, error) {
	if err := b.store(c.ID, "CONFIRMED", c.Arguments); err != nil {
		return nil, err
	}
	result, err := b.downstream.write(ctx, c.ID, c.Arguments)
	if err != nil {
		return nil, err
	}
	return result, b.store(c.ID, stateSucceeded, result)
}
