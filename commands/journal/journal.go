// Package journal is the one loop that loads, decides, appends and tries again.
package journal

import (
	"context"
	"errors"
	"time"

	"github.com/countersign-engine/countersign/commands/sabotage"
	"github.com/countersign-engine/countersign/eventstore"
)

// maxAttempts is generous, because each conflict means that a rival made progress.
const maxAttempts = 256

// Journal runs decisions against the log.
type Journal struct {
	Store *eventstore.Store
	// Observe is told of events once they are durable.
	Observe func([]eventstore.Event)
}

// Do runs decide and commits what it recorded, until nothing that it read has moved meanwhile. So decide
// must have no effect outside the unit. Its error is a refusal: that too is returned only once its grounds
// are known to hold, and what it recorded before refusing is committed.
func (j *Journal) Do(ctx context.Context, decide func(*Unit) error) error {
	var (
		setback error
		kept    []known
	)
	for range maxAttempts {
		u := j.begin(setback)
		u.kept = kept
		refusal := decide(u)
		kept = u.kept
		if u.fault != nil {
			return u.fault
		}
		if errors.Is(refusal, eventstore.ErrUnavailable) {
			return refusal
		}
		if setback = j.Store.Append(ctx, u.change); setback == nil || sabotage.Off(sabotage.Commit) && !conflict(setback) {
			j.finish(u)
			return refusal
		}
		if !conflict(setback) {
			return setback
		}
	}
	return eventstore.Unavailable(setback)
}

// Glance runs look against the caches and verifies nothing, so what it learns may be out of date.
func (j *Journal) Glance(look func(*Unit) error) error { return look(j.begin(nil)) }

func (j *Journal) begin(setback error) *Unit {
	// The log keeps microseconds, and a cached state must equal the one read back.
	u := &Unit{Now: time.Now().UTC().Truncate(time.Microsecond)}
	u.change = eventstore.Append{Epoch: j.Store.Epoch(), Asserts: u.asserts[:0]}
	u.known = make([]known, 0, len(u.asserts))
	u.stale, _ = errors.AsType[*eventstore.StaleError](setback)
	u.held, _ = errors.AsType[*eventstore.HeldError](setback)
	u.over, _ = errors.AsType[*eventstore.OverError](setback)
	return u
}

func (j *Journal) finish(u *Unit) {
	j.Observe(u.change.Events)
	for _, effect := range u.effects {
		effect()
	}
}

func conflict(err error) bool {
	_, stale := errors.AsType[*eventstore.StaleError](err)
	_, held := errors.AsType[*eventstore.HeldError](err)
	_, over := errors.AsType[*eventstore.OverError](err)
	return stale || held || over
}
