package turn

import (
	"context"
	"maps"
	"slices"
	"sync"
	"time"

	"github.com/countersign-engine/countersign/projections"
)

const (
	// lease is how long after its node's last heartbeat a turn is closed as interrupted.
	lease          = 8 * time.Second
	heartbeatEvery = time.Second
	// watchLag is how late this node can learn of a reader on another.
	watchLag = 2*heartbeatEvery + tick
)

// KeepAlive renews the leases of this node's turns and their model calls, and cancels the turns that nobody wants,
// until ctx ends. The two kinds are renewed apart, so that one which hangs cannot let the other run out.
func (s *Service) KeepAlive(ctx context.Context) {
	var renewing sync.WaitGroup
	// A heartbeat that fails is made up for by the next, and the sweep reports the outage.
	renewing.Go(func() { beat(ctx, func(now time.Time) { _ = s.heartbeat(ctx, now) }) })
	renewing.Go(func() { beat(ctx, func(time.Time) { s.Models.Renew(ctx) }) })
	renewing.Wait()
}

func beat(ctx context.Context, renew func(now time.Time)) {
	for beats := time.Tick(heartbeatEvery); ; {
		select {
		case <-ctx.Done():
			return
		case now := <-beats:
			renew(now)
		}
	}
}

func (s *Service) heartbeat(ctx context.Context, now time.Time) error {
	if visited := s.takeVisited(); len(visited) > 0 {
		if err := s.Views.Watch(ctx, visited, now); err != nil {
			return err
		}
	}
	runs := s.allRunning()
	if len(runs) == 0 {
		return nil
	}
	leases, err := s.Views.Renew(ctx, slices.Collect(maps.Keys(runs)), now.Add(lease))
	if err != nil {
		return err
	}
	for _, renewed := range leases {
		r := runs[renewed.Turn]
		delete(runs, renewed.Turn)
		if renewed.Watched != nil {
			r.elsewhere.Store(true)
			r.feed.watch(*renewed.Watched)
		}
		if now.Sub(r.feed.watch(time.Time{})) > r.scene.Agent.AbandonAfter+watchLag {
			r.stop(haltAbandoned)
		}
	}
	for _, unlisted := range runs {
		unlisted.verify()
	}
	return nil
}

// Attend closes a turn whose lease has run out, with its text kept. If its node is alive after all, that
// finds the turn ended, and stops.
func (s *Service) Attend(ctx context.Context, due projections.Deadline) error {
	if s.running(due.Stream) != nil {
		return nil
	}
	return s.interrupt(ctx, due.Stream, haltInterrupted, anyTurn)
}
