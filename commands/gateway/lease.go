package gateway

import (
	"context"
	"sync"
	"time"

	"github.com/google/uuid"

	"github.com/countersign-engine/countersign/commands/journal"
	"github.com/countersign-engine/countersign/domain/usage"
	"github.com/countersign-engine/countersign/projections"
)

const (
	// lease is how long after its last renewal an attempt is settled as orphaned.
	lease      = 10 * time.Second
	renewAfter = 1500 * time.Millisecond
)

// Renew extends the leases of this node's attempts. It must be called every second or so. A renewal that fails is
// made up for by the next, and the sweep reports the outage.
func (g *Gateway) Renew(ctx context.Context) {
	now := time.Now()
	if aging := g.open.renew(now); len(aging) > 0 {
		_, _ = g.Views.Renew(ctx, aging, now.Add(lease))
	}
}

// Attend settles an attempt whose lease has run out, at all that it reserved.
func (g *Gateway) Attend(ctx context.Context, due projections.Deadline) error {
	if g.open.has(due.Stream) {
		return nil
	}
	var entry attempt
	err := g.Journal.Glance(func(u *journal.Unit) (err error) {
		entry, err = g.attempts.Load(ctx, u, due.Stream)
		return err
	})
	if err != nil || entry.State.Open == nil {
		return err
	}
	return g.settle(ctx, entry, entry.State.Open.Orphaned(), usage.Dialogue{})
}

// leases are the attempts that this node has reserved and has yet to settle.
type leases struct {
	mu      sync.Mutex
	renewed map[uuid.UUID]time.Time
}

func (l *leases) add(id uuid.UUID, now time.Time) {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.renewed[id] = now
}

func (l *leases) remove(id uuid.UUID) {
	l.mu.Lock()
	defer l.mu.Unlock()
	delete(l.renewed, id)
}

func (l *leases) has(id uuid.UUID) bool {
	l.mu.Lock()
	defer l.mu.Unlock()
	_, open := l.renewed[id]
	return open
}

// renew passes over the young, so that a short call costs no renewal.
func (l *leases) renew(now time.Time) (aging []uuid.UUID) {
	l.mu.Lock()
	defer l.mu.Unlock()
	for id, at := range l.renewed {
		if now.Sub(at) >= renewAfter {
			l.renewed[id], aging = now, append(aging, id)
		}
	}
	return aging
}
