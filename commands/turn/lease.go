package turn

import (
	"context"
	"maps"
	"slices"
	"time"

	"github.com/google/uuid"

	"github.com/countersign-engine/countersign/commands/journal"
	"github.com/countersign-engine/countersign/domain/turn"
	"github.com/countersign-engine/countersign/domain/visit"
	"github.com/countersign-engine/countersign/projections"
)

const (
	// lease is how long after its node's last heartbeat a turn is closed as interrupted.
	lease          = 8 * time.Second
	heartbeatEvery = time.Second
	// watchLag is how late this node can learn of a reader on another.
	watchLag = 2*heartbeatEvery + tick
)

// KeepAlive renews the leases of this node's turns, and cancels those that nobody wants, until ctx ends.
func (s *Service) KeepAlive(ctx context.Context) {
	ticker := time.NewTicker(heartbeatEvery)
	defer ticker.Stop()
	for {
		select {
		case <-ctx.Done():
			return
		case now := <-ticker.C:
			// A heartbeat that fails is made up for by the next, and the sweep reports the outage.
			_ = s.heartbeat(ctx, now)
		}
	}
}

func (s *Service) heartbeat(ctx context.Context, now time.Time) error {
	if visited := s.takeVisited(); len(visited) > 0 {
		if err := s.Views.Watch(ctx, visited, now); err != nil {
			return err
		}
	}
	runs := map[uuid.UUID]*run{}
	s.runs.Range(func(id, r any) bool {
		runs[id.(uuid.UUID)] = r.(*run)
		return true
	})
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

// verify stops the run if its turn has been ended from outside.
func (r *run) verify() {
	go func() { _ = r.commit(nil, r.Journal.Do) }()
}

// Attend closes a turn whose lease has run out, with its text kept. If its node is alive after all, that
// finds the turn ended, and stops.
func (s *Service) Attend(ctx context.Context, due projections.Deadline) error {
	if s.running(due.Stream) != nil {
		return nil
	}
	return s.interrupt(ctx, due.Stream, haltInterrupted, func(turn.Turn) bool { return true })
}

func (s *Service) interrupt(ctx context.Context, id uuid.UUID, h halt, applies func(turn.Turn) bool) error {
	return s.Journal.Do(ctx, func(u *journal.Unit) error {
		e, err := s.turns.Load(ctx, u, id)
		if err == nil && e.State.State == turn.Running && applies(e.State) {
			_, err = s.cutShort(ctx, u, e, h.ending, h.code)
		}
		return err
	})
}

// CloseVisit closes an ended visit's streams, and cancels the turns that it has running.
func (s *Service) CloseVisit(ctx context.Context, tenant string, ended *visit.Ended) error {
	s.Moved(ended.ID)
	s.Signals.Move(ended.ID)
	running, err := s.Views.RunningBy(ctx, tenant, ended.By)
	for i := 0; i < len(running) && err == nil; i++ {
		err = s.interrupt(ctx, running[i], haltAccessEnded, func(t turn.Turn) bool { return t.Start.Visit == ended.ID })
	}
	return err
}
