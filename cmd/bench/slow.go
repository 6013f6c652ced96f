package main

import (
	"context"
	"errors"
	"fmt"
	"time"
)

type slowMode struct {
	pace
	Clients int           `default:"2000" help:"How many clients."`
	Delay   time.Duration `default:"200ms" help:"How long the downstream takes."`
}

func (m slowMode) Validate() error {
	if m.Delay <= 0 {
		return errors.New("--delay must be positive")
	}
	return m.pace.Validate()
}

// Run shows whether workers are the limit. If not, throughput is near the lower of two bounds: the ceiling that the
// delay sets, and the same engine's with an instant stub.
func (m slowMode) Run(ctx context.Context, b *bench) error {
	instant := engineSystem(l2)
	instant.name, instant.mayRefuse = "instant stub", true
	slow := instant
	slow.name, slow.delay = m.Delay.String()+" stub", m.Delay
	b.writeSetup(ctx, m.rounds, []system{slow})
	instances, err := b.startAll(ctx, []system{slow, instant}, m.Clients, &b.cleanup)
	if err != nil {
		return err
	}
	c, err := b.compareRunning(ctx, string(l2), instances, m.pace)
	if err != nil {
		return err
	}
	ceiling := float64(m.Clients) / m.Delay.Seconds()
	fmt.Fprintf(b.out, "\nThe delay allows at most %.0f commands a second, and the engine reaches %.0f%% of that.\n\n",
		ceiling, 100*c.series[0].spread(throughput).median/ceiling)
	writeHeader(b.out, "Over all runs", "Commands", "Errors", "Most writes at the stub at once", "Peak resident MiB")
	for _, in := range instances {
		writeRow(b.out, in.name, fmt.Sprint(in.commands.Load()), in.refusals.String(), fmt.Sprint(in.stub.seen().mostAtOnce), decimal(in.process.peakMiB(), 0))
	}
	return nil
}
