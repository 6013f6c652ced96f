package main

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"
)

const maxClients = 10_000

type rounds struct {
	Rounds   int           `default:"5" help:"How many times each system is measured."`
	Duration time.Duration `default:"${duration=2s}" help:"The length of each run, and of the warm-up."`
}

// pace is the flags of the modes that compare systems.
type pace struct {
	rounds
	Profile string `type:"path" placeholder:"FILE" help:"Save the engine's CPU profile, from an extra run of the last comparison."`
}

func (r rounds) Validate() error {
	if r.Rounds < 1 || r.Duration <= 0 {
		return errors.New("--rounds and --duration must be positive")
	}
	return nil
}

// compare measures and reports every system at one client count. Each starts
// afresh, because a peer is tuned for the count.
func (b *bench) compare(ctx context.Context, load string, systems []system, clients int, p pace) (c comparison, err error) {
	var started cleanup
	defer func() { err = errors.Join(err, started.close()) }()

	instances, err := b.startAll(ctx, systems, clients, &started)
	if err != nil {
		return c, err
	}
	return b.compareRunning(ctx, load, instances, p)
}

func (b *bench) compareRunning(ctx context.Context, load string, instances []*instance, p pace) (comparison, error) {
	c := comparison{load: load, clients: instances[0].clients, series: make([]series, len(instances))}
	for _, in := range instances {
		if err := b.warmUp(ctx, in, p.Duration); err != nil {
			return c, err
		}
	}
	for round := range p.Rounds {
		for _, i := range turnOrder(round, len(instances)) {
			in := instances[i]
			s, err := b.measure(ctx, in, p.Duration)
			if err != nil {
				return c, err
			}
			c.series[i] = series{in.system, append(c.series[i].samples, s)}
			fmt.Fprintf(b.progress, "%s, round %d: %s %.0f/s, p50 %.2f ms\n", c.title(), round+1, in.name, s.perSecond, s.p50)
		}
	}
	writeComparison(b.out, c)
	if p.Profile == "" {
		return c, nil
	}
	i := slices.IndexFunc(instances, func(in *instance) bool { return in.serve == nil })
	if i < 0 {
		return c, errors.New("--profile needs the engine among the systems")
	}
	return c, b.saveProfile(ctx, instances[i], p)
}

// warmUp gives another system's planner fresh statistics. The engine gets none, since it must be fast with no such
// care. It is run until it has met every subject, whose first use makes a key.
func (b *bench) warmUp(ctx context.Context, in *instance, duration time.Duration) error {
	_, err := b.measure(ctx, in, duration)
	if err == nil && in.serve != nil {
		return execute(ctx, in.database, "ANALYZE")
	}
	for err == nil && in.commands.Load() < int64(subjects) {
		_, err = b.measure(ctx, in, duration)
	}
	return err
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
