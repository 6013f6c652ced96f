package main

import (
	"context"
	"fmt"
	"runtime"
	"slices"
	"sync"
	"time"
)

const (
	// pause outlasts the work that a system does after answering, such as
	// River's completer, which flushes every 250 ms.
	pause = 300 * time.Millisecond
	// A system still at work after the pause is given more, a glance at a time.
	glance, maxGlances = 100 * time.Millisecond, 50
	// patience is how long after a run's end a command may still answer.
	patience = 40 * time.Second
	// coresPerDriver is how many cores one of the driver's processors can keep busy.
	coresPerDriver = 4
)

// measure is one checked run. CPU is read after the pause, so deferred work is
// charged to the system that deferred it.
func (b *bench) measure(ctx context.Context, in *instance, duration time.Duration) (sample, error) {
	before := b.readCPU(in)
	latencies, elapsed, err := in.drive(ctx, duration)
	if err == nil {
		err = b.settle(ctx, in)
	}
	if err == nil {
		err = in.checkWrites()
	}
	if err != nil {
		return sample{}, in.explain(err)
	}
	return newSample(latencies, elapsed, b.readCPU(in).since(before)), nil
}

// settle keeps what a system has left to do out of the next one's run.
func (b *bench) settle(ctx context.Context, in *instance) error {
	err := sleep(ctx, pause-glance)
	for i, busy := 0, true; busy && err == nil && i < maxGlances; i++ {
		before := b.readCPU(in)
		err = sleep(ctx, glance)
		used := b.readCPU(in).since(before)
		busy = used.system+used.postgres > float64(glance.Microseconds())/3
	}
	return err
}

// checkWrites compares totals since the start, so it also catches a write that
// was repeated after its own run had ended.
func (in *instance) checkWrites() error {
	writes, distinct := in.stub.count()
	if commands := in.commands.Load(); (writes != commands || distinct != commands) && !in.sendsNothing {
		return fmt.Errorf("the stub received %d writes, %d of them distinct, for %d commands", writes, distinct, commands)
	}
	return nil
}

// drive is a closed loop: each client starts a command as its last one ends.
func (in *instance) drive(ctx context.Context, duration time.Duration) ([]time.Duration, time.Duration, error) {
	// Idle processors spin in search of work, which would take the cores from the system.
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(max(1, runtime.NumCPU()/coresPerDriver)))
	ctx, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)
	clients := make([]*client, in.clients)
	for i := range clients {
		var err error
		if clients[i], err = dial(ctx, in.addr, duration+patience); err == nil && in.greet != nil {
			clients[i].second, err = dial(ctx, in.addr, duration+patience)
		}
		if err != nil {
			return nil, 0, err
		}
	}

	latencies := make([][]time.Duration, len(clients))
	var running sync.WaitGroup
	start := time.Now()
	for i, c := range clients {
		running.Go(func() {
			var err error
			if latencies[i], err = in.repeat(c, start.Add(duration)); err != nil {
				cancel(err)
			}
		})
	}
	running.Wait()
	elapsed := time.Since(start)
	return slices.Concat(latencies...), elapsed, context.Cause(ctx)
}

// repeat runs at least one command, taking the subjects in turn.
func (in *instance) repeat(c *client, until time.Time) ([]time.Duration, error) {
	var latencies []time.Duration
	for began := time.Now(); len(latencies) == 0 || began.Before(until); {
		n := in.commands.Add(1)
		if err := in.command(c, in.tokens[n%subjects], n); err != nil {
			return nil, err
		}
		ended := time.Now()
		latencies, began = append(latencies, ended.Sub(began)), ended
	}
	return latencies, nil
}

func sleep(ctx context.Context, d time.Duration) error {
	select {
	case <-ctx.Done():
		return ctx.Err()
	case <-time.After(d):
		return nil
	}
}
