package main

import (
	"cmp"
	"context"
	"fmt"
	"time"
)

type scaleMode struct {
	pace
	Clients int           `default:"64" help:"How many clients."`
	Queries int           `default:"1000" help:"How many queries of each kind."`
	Soak    time.Duration `default:"10m" help:"The length of the soak, or 0 for none. It adds to the store."`
}

// soakRows is how many stretches a soak is reported in.
const soakRows = 10

// Run asks its queries first, while the engine has cached nothing.
func (m scaleMode) Run(ctx context.Context, b *bench) error {
	if b.Data == "" {
		return errNoData
	}
	visits, err := b.readVisits()
	if err != nil {
		return err
	}
	systems := []system{storeSystem("full store", true), storeSystem("empty store", false)}
	b.writeSetup(ctx, m.rounds, systems)
	instances, err := b.startAll(ctx, systems, m.Clients, &b.cleanup)
	if err != nil {
		return err
	}
	full := instances[0]
	events, err := b.awaitViews(ctx, full.goClient())
	if err != nil {
		return full.explain(err)
	}
	fmt.Fprintf(b.out, "- The full store: %d events, with %d subjects who each had %d commands and %d turns\n", events, len(visits), holdsEach+bookingsEach, turnsEach)
	if err := b.timeQueries(ctx, full, visits, m.Queries); err != nil {
		return full.explain(err)
	}
	if _, err := b.compareRunning(ctx, string(l2), instances, m.pace); err != nil {
		return err
	}
	b.writeFootprints(instances)
	if m.Soak <= 0 {
		return nil
	}
	return b.soak(ctx, full, m.Soak)
}

func (b *bench) writeFootprints(instances []*instance) {
	fmt.Fprint(b.out, "\n### Start and memory\n\n")
	writeHeader(b.out, "Engine on the", "Seconds from its start to ready", "Peak resident MiB")
	for _, in := range instances {
		writeRow(b.out, in.name, decimal(in.process.startup.Seconds(), 2), decimal(in.process.peakMiB(), 0))
	}
	if b.postgres.startup > 0 {
		fmt.Fprintf(b.out, "\nBefore that, Postgres took %.2f s to start.\n", b.postgres.startup.Seconds())
	}
}

// soak gives the engine no rest between its rows, so whatever falls behind shows.
func (b *bench) soak(ctx context.Context, in *instance, length time.Duration) error {
	fmt.Fprintf(b.out, "\n### A soak of %s, %d clients\n\n", length, in.clients)
	writeHeader(b.out, "After", "Commands/s", "p50 ms", "p99 ms", "Resident MiB", "Peak MiB", "Events", "Views behind by")
	engine, stretch := in.goClient(), length/soakRows
	for row := range soakRows {
		latencies, elapsed, err := in.drive(ctx, stretch)
		events, behind, unread := logState(ctx, engine)
		if err = cmp.Or(err, unread, in.checkWrites()); err != nil {
			return in.explain(err)
		}
		s := newSample(latencies, elapsed, cpu{})
		writeRow(b.out, (time.Duration(row+1) * stretch).String(), decimal(s.perSecond, 0), decimal(s.p50, 2), decimal(s.p99, 2),
			decimal(in.process.residentMiB(), 0), decimal(in.process.peakMiB(), 0), fmt.Sprint(events), fmt.Sprint(behind))
	}
	return nil
}
