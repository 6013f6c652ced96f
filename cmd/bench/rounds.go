package main

import (
	"context"
	"errors"
	"fmt"
	"slices"
)

// compare measures every system at one client count. Each starts afresh on an
// empty database, because a peer is tuned for the count.
func (b *bench) compare(ctx context.Context, clients int) (c comparison, err error) {
	var started cleanup
	defer func() { err = errors.Join(err, started.close()) }()

	c.clients = clients
	instances := make([]*instance, len(b.systems))
	for i, s := range b.systems {
		if instances[i], err = b.start(ctx, s, clients, &started); err != nil {
			return c, err
		}
		if err := b.warmUp(ctx, instances[i]); err != nil {
			return c, err
		}
	}
	if c.series, err = b.interleave(ctx, instances); err != nil {
		return c, err
	}
	if i := slices.IndexFunc(instances, (*instance).profilable); i >= 0 {
		err = b.saveProfile(ctx, instances[i])
	}
	return c, err
}

// warmUp gives a peer's planner fresh statistics. The engine gets none, since
// it must be fast with no such care.
func (b *bench) warmUp(ctx context.Context, in *instance) error {
	_, err := b.measure(ctx, in, b.duration)
	// A subject's first use makes its key. Without this, the slower form would pay for more of those while it is measured.
	for b.mcp && err == nil && in.commands.Load() < subjects {
		_, err = b.measure(ctx, in, b.duration)
	}
	if err != nil || !in.isPeer() {
		return err
	}
	return execute(ctx, in.database, "ANALYZE")
}

func (b *bench) interleave(ctx context.Context, instances []*instance) ([]series, error) {
	all := make([]series, len(instances))
	for round := range b.rounds {
		for _, i := range turnOrder(round, len(instances)) {
			in := instances[i]
			s, err := b.measure(ctx, in, b.duration)
			if err != nil {
				return nil, err
			}
			all[i] = series{in.name, append(all[i].samples, s)}
			fmt.Fprintf(b.progress, "clients %d, round %d: %s %.0f/s, p50 %.2f ms\n", in.clients, round+1, in.name, s.perSecond, s.p50)
		}
	}
	return all, nil
}

// turnOrder reverses every other round, so that steady drift favours nobody.
func turnOrder(round, systems int) []int {
	order := make([]int, systems)
	for i := range order {
		order[i] = i
	}
	if round%2 == 1 {
		slices.Reverse(order)
	}
	return order
}
