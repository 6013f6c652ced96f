package main

import (
	"context"
	"errors"
	"fmt"
	"runtime"
	"slices"
	"time"

	"golang.org/x/sync/errgroup"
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
// was repeated after its own run had ended. A refused command may or may not have been sent.
func (in *instance) checkWrites() error {
	seen, commands := in.stub.seen(), in.commands.Load()
	if !in.sendsNothing && (seen.writes != seen.distinct || seen.writes > commands || seen.writes < commands-in.refusals.total()) {
		return fmt.Errorf("the stub received %d writes, %d of them distinct, for %d commands", seen.writes, seen.distinct, commands)
	}
	return nil
}

// drive runs commands, taking the subjects in turn.
func (in *instance) drive(ctx context.Context, duration time.Duration) ([]time.Duration, time.Duration, error) {
	defer yieldCores()()
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	clients, err := in.dialAll(ctx, duration+patience)
	if err != nil {
		return nil, 0, err
	}
	return closedLoop(ctx, len(clients), duration, func(i int) (bool, error) {
		n := in.commands.Add(1)
		err := in.command(clients[i], in.tokens[int(n)%subjects], n)
		if in.mayRefuse && in.refusals.add(err) {
			return false, nil
		}
		return true, err
	})
}

// yieldCores leaves the driver few processors, since idle ones spin in search of work.
func yieldCores() (restore func()) {
	before := runtime.GOMAXPROCS(max(1, runtime.NumCPU()/coresPerDriver))
	return func() { runtime.GOMAXPROCS(before) }
}

// dialAll spreads the clients over the nodes.
func (in *instance) dialAll(ctx context.Context, life time.Duration) (clients []*client, err error) {
	addrs := append([]string{in.addr}, in.moreAddrs...)
	clients = make([]*client, in.clients)
	for i := 0; i < len(clients) && err == nil; i++ {
		if clients[i], err = dial(ctx, addrs[i%len(addrs)], life); err == nil && in.needsSecond {
			clients[i].second, err = dial(ctx, addrs[(i+1)%len(addrs)], life)
		}
	}
	return clients, err
}

// closedLoop has each worker take a step, and another as that one ends. It returns the times of those that count.
func closedLoop(ctx context.Context, workers int, duration time.Duration, step func(worker int) (counts bool, err error)) ([]time.Duration, time.Duration, error) {
	latencies := make([][]time.Duration, workers)
	running, ctx := errgroup.WithContext(ctx)
	start := time.Now()
	for i := range workers {
		running.Go(func() error {
			for began := time.Now(); ctx.Err() == nil; {
				counts, err := step(i)
				ended := time.Now()
				if counts {
					latencies[i] = append(latencies[i], ended.Sub(began))
				}
				if began = ended; err != nil || ended.Sub(start) >= duration {
					return err
				}
			}
			return ctx.Err()
		})
	}
	err := running.Wait()
	all := slices.Concat(latencies...)
	if err == nil && len(all) == 0 {
		err = errors.New("everything was refused")
	}
	return all, time.Since(start), err
}

func sleep(ctx context.Context, d time.Duration) error {
	select {
	case <-ctx.Done():
		return ctx.Err()
	case <-time.After(d):
		return nil
	}
}
