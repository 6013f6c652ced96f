package gateway

import (
	"context"
	"fmt"
	"time"

	"github.com/google/uuid"

	"github.com/countersign-engine/countersign/commands/journal"
	"github.com/countersign-engine/countersign/contracts"
	"github.com/countersign-engine/countersign/domain/catalog"
	"github.com/countersign-engine/countersign/domain/model"
	"github.com/countersign-engine/countersign/domain/usage"
)

// reserve sets aside the most that the request can use. It records nothing if it refuses.
func (s *Session) reserve(ctx context.Context, u *journal.Unit, tenant *catalog.Tenant, request model.Request, number int, rates ...bound) (attempt, error) {
	reserved := usage.Reserve(s.terms(tenant, u.Now, number), usage.Most(request), u.Now.Add(lease))
	if s.used.Total()+reserved.Most.Total() > s.workspace.TurnTokens {
		return attempt{}, contracts.NewProblem(contracts.CodeTooLarge, fmt.Sprintf("the turn could use more than its workspace's %d tokens", s.workspace.TurnTokens))
	}
	if err := charge(u, append(s.budgets(tenant, reserved), rates...)); err != nil {
		return attempt{}, err
	}
	origin := s.caller.Origin()
	origin.ID = uuid.Must(uuid.NewV7())
	entry, err := s.gateway.attempts.Begin(ctx, u, origin)
	if err != nil {
		return entry, err
	}
	u.Then(func() { s.gateway.open.add(origin.ID, u.Now) })
	return s.gateway.attempts.Extend(u, entry, origin, reserved), nil
}

func (s *Session) terms(tenant *catalog.Tenant, now time.Time, number int) usage.Terms {
	target := s.Target()
	terms := usage.Terms{
		Turn: s.turn, Workspace: s.workspace.Name, Provider: target.Provider.Name, Model: target.Model, Region: target.Provider.Region,
		Day: now.In(tenant.TimeZone).Format(time.DateOnly), Currency: tenant.Currency, Attempt: number, By: s.caller.Actor,
	}
	if terms.Price, _ = target.Provider.Price(target.Model); s.at > 0 {
		terms.FallbackFrom = s.targets[s.at-1].String()
	}
	return terms
}

// settle puts what was used in the place of what was reserved, unless the attempt has been settled already.
func (g *Gateway) settle(ctx context.Context, reserved attempt, outcome usage.Outcome, dialogue usage.Dialogue) error {
	defer g.open.remove(reserved.Stream)
	ctx = context.WithoutCancel(ctx)
	return g.Journal.Do(ctx, func(u *journal.Unit) error {
		entry, err := g.attempts.Resume(ctx, u, reserved)
		if called := entry.State.Settle(outcome, dialogue); err == nil && called != nil {
			u.Charge(g.difference(entry.State, called)...)
			g.attempts.Append(u, entry, entry.State.Origin, called)
		}
		return err
	})
}
