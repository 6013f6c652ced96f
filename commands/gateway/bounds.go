package gateway

import (
	"time"

	"github.com/google/uuid"

	"github.com/countersign-engine/countersign/commands/journal"
	"github.com/countersign-engine/countersign/commands/sabotage"
	"github.com/countersign-engine/countersign/contracts"
	"github.com/countersign-engine/countersign/domain/catalog"
	"github.com/countersign-engine/countersign/domain/usage"
	"github.com/countersign-engine/countersign/eventstore"
)

// budgetRetry is short even for a month's budget, since other calls may give back what they reserved.
const budgetRetry = time.Minute

// bound is a charge, and how its refusal is worded.
type bound struct {
	eventstore.Charge
	code   contracts.Code
	detail string
	// retry is 0 for a rate, where the excess says how long to wait.
	retry time.Duration
}

// charge refuses if the attempt before this one found one of the bounds in the way.
func charge(u *journal.Unit, bounds []bound) error {
	charges := make([]eventstore.Charge, len(bounds))
	for i, b := range bounds {
		if over := u.Overdrawn(); over != nil && over.Key == b.Key {
			refusal := contracts.NewProblem(b.code, b.detail)
			if refusal.RetryAfter = b.retry; b.retry == 0 {
				refusal.RetryAfter = time.Duration(over.By)
			}
			return refusal
		}
		if charges[i] = b.Charge; sabotage.Off(sabotage.Budget) {
			charges[i].Limit = 0
		}
	}
	u.Charge(charges...)
	return nil
}

// Meters names the counters of what a tenant has spent and reserved in a period, such as 2027-01 or 2027-01-04.
// They are kept even with no budget, so that one set later counts what went before.
func Meters(store *eventstore.Store, tenant, period string) (tokens, cost uuid.UUID) {
	return store.DeriveID("tokens", tenant, period), store.DeriveID("cost", tenant, period)
}

func monthOf(day string) string { return day[:len("2006-01")] }

func (g *Gateway) callsIn(tenant, workspace string) uuid.UUID {
	return g.Journal.Store.DeriveID("model calls", tenant, workspace)
}

func (s *Session) budgets(tenant *catalog.Tenant, reserved *usage.Reserved) []bound {
	bounds := []bound{{
		eventstore.Charge{Key: s.gateway.callsIn(tenant.Name, reserved.Workspace), Amount: 1, Limit: int64(s.workspace.Concurrency)},
		contracts.CodeRateLimited, "the workspace has too many model calls in flight", time.Second,
	}}
	add := func(name, period string, allowed catalog.Allowance) {
		tokens, cost := Meters(s.gateway.Journal.Store, tenant.Name, period)
		for _, c := range []eventstore.Charge{
			{Key: tokens, Amount: int64(reserved.Most.Total()), Limit: allowed.Tokens},
			{Key: cost, Amount: int64(reserved.Cost(reserved.Most)), Limit: int64(allowed.Cost)},
		} {
			bounds = append(bounds, bound{c, contracts.CodeBudgetExceeded, "what is left of the tenant's budget for the " + name + " does not cover this", budgetRetry})
		}
	}
	add("day", reserved.Day, tenant.Day)
	add("month", monthOf(reserved.Day), tenant.Month)
	return bounds
}

// difference undoes a reservation, and charges what was used. It has no limit, since that has been spent.
func (g *Gateway) difference(a usage.Attempt, called *usage.Called) []eventstore.Charge {
	charges := []eventstore.Charge{{Key: g.callsIn(a.Tenant, called.Workspace), Amount: -1}}
	for _, period := range []string{called.Day, monthOf(called.Day)} {
		tokens, cost := Meters(g.Journal.Store, a.Tenant, period)
		charges = append(charges,
			eventstore.Charge{Key: tokens, Amount: int64(called.Usage.Total() - a.Open.Most.Total())},
			eventstore.Charge{Key: cost, Amount: int64(called.Cost - a.Open.Cost(a.Open.Most))})
	}
	return charges
}

// rates keep, for each holder, the time by which the steady rate would have let all its turns start. A turn is
// refused if that would be more than a burst ahead of now. The rate is part of the key, so a new one starts afresh.
func (s *Session) rates(tenant *catalog.Tenant, now time.Time) (bounds []bound) {
	add := func(kind, holder string, rate catalog.Rate) {
		if rate.PerMinute == 0 {
			return
		}
		interval := time.Minute / time.Duration(rate.PerMinute)
		bounds = append(bounds, bound{Charge: eventstore.Charge{
			Key:    s.gateway.Journal.Store.DeriveID("rate", tenant.Name, kind, holder, interval.String()),
			Amount: int64(interval), Floor: now.UnixNano(), Limit: now.Add(interval * time.Duration(rate.Burst)).UnixNano(),
		}, code: contracts.CodeRateLimited, detail: "the " + kind + " is starting turns too fast"})
	}
	add("user", s.caller.UserRef.String(), tenant.UserRate)
	add("workspace", s.workspace.Name, s.workspace.Rate)
	add("tenant", "", tenant.Rate)
	return bounds
}
