// Package sweep attends to aggregates whose deadlines have passed, on whichever node gets there first.
package sweep

import (
	"context"
	"log/slog"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/countersign-engine/countersign/commands/sabotage"
	"github.com/countersign-engine/countersign/projections"
)

const (
	interval = 200 * time.Millisecond
	// again is when a deadline comes up once more, if nothing has cleared or moved it.
	again     = 3 * time.Second
	batchSize = 512
	parallel  = 64
)

// Handler attends to one aggregate, which may need nothing by now. It must not wait for an outside system.
type Handler func(ctx context.Context, due projections.Deadline) error

// Sweeper serves every kind of aggregate that has deadlines.
type Sweeper struct {
	Views    *projections.Views
	Handlers map[string]Handler
	Logger   *slog.Logger
}

// Run sweeps until ctx ends. It outlasts errors, and logs the first of a run.
func (s Sweeper) Run(ctx context.Context) {
	ticker := time.NewTicker(interval)
	defer ticker.Stop()
	for failing := false; ctx.Err() == nil; {
		taken, err := s.sweep(ctx)
		if err != nil && !failing && ctx.Err() == nil {
			s.Logger.Warn("the sweep is held up", "error", err)
		}
		if failing = err != nil; taken < batchSize {
			select {
			case <-ctx.Done():
			case <-ticker.C:
			}
		}
	}
}

func (s Sweeper) sweep(ctx context.Context) (taken int, err error) {
	now := time.Now()
	due, err := s.Views.TakeDue(ctx, now, now.Add(again), batchSize)
	if err != nil {
		return 0, err
	}
	var group errgroup.Group
	group.SetLimit(parallel)
	for _, deadline := range due {
		if handle, known := s.Handlers[deadline.Kind]; known && !sabotage.Off(sabotage.Sweep) {
			group.Go(func() error { return handle(ctx, deadline) })
		}
	}
	return len(due), group.Wait()
}
