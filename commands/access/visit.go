package access

import (
	"context"

	"github.com/google/uuid"

	"github.com/countersign-engine/countersign/commands/journal"
	"github.com/countersign-engine/countersign/domain/event"
	"github.com/countersign-engine/countersign/domain/identity"
	"github.com/countersign-engine/countersign/domain/visit"
)

// place loads the stream that decides whether a principal's visit goes on. Devices are named by each client for itself.
func (g *Gate) place(ctx context.Context, u *journal.Unit, p *identity.Principal) (journal.Entry[visit.Place], error) {
	if p.Device == "" {
		return g.places.Begin(ctx, u, event.Origin{ID: p.Visit})
	}
	return g.places.Load(ctx, u, g.journal.Store.DeriveID("device", p.Tenant, p.Client, p.Device))
}

// Visiting reports whether the principal's visit, if it has one, is still going on. The unit then depends on that.
func (g *Gate) Visiting(ctx context.Context, u *journal.Unit, p *identity.Principal) (bool, error) {
	if p.Visit == uuid.Nil {
		return true, nil
	}
	place, err := g.place(ctx, u, p)
	return place.State.Admits(p.Visit, p.Actor), err
}

// arrive gives the user a visit, and returns the one that this ends, if any.
func (g *Gate) arrive(ctx context.Context, u *journal.Unit, user Caller) (ended *visit.Ended, err error) {
	if user.Visit = uuid.New(); user.Device == "" {
		return nil, nil
	}
	place, err := g.place(ctx, u, user.Principal)
	if err != nil {
		return nil, err
	}
	var events []event.Event
	if user.Visit, events = place.State.Arrive(user.Visit, user.Actor); len(events) > 0 {
		ended, _ = events[0].(*visit.Ended)
	}
	g.places.Append(u, place, user.Origin(), events...)
	return ended, nil
}

// Leave ends the caller's visit. From then on its tokens are refused on every node.
func (g *Gate) Leave(ctx context.Context, caller Caller) (*visit.Ended, error) {
	ended := &visit.Ended{ID: caller.Visit, Cause: visit.SignedOut, By: caller.Actor}
	attempt := Attempt{Caller: caller, Operation: "sign out", Need: identity.Need{User: true}}
	return ended, g.Act(ctx, &attempt, func(u *journal.Unit, _ identity.Authority) error {
		place, err := g.place(ctx, u, caller.Principal)
		if err == nil {
			g.places.Append(u, place, caller.Origin(), ended)
		}
		return err
	})
}
