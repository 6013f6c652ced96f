// Package report says what tenants have used, and where they stand against their budgets.
package report

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"time"

	"github.com/countersign-engine/countersign/commands/access"
	"github.com/countersign-engine/countersign/commands/gateway"
	"github.com/countersign-engine/countersign/commands/journal"
	"github.com/countersign-engine/countersign/contracts"
	"github.com/countersign-engine/countersign/domain/catalog"
	"github.com/countersign-engine/countersign/domain/identity"
	"github.com/countersign-engine/countersign/domain/money"
	"github.com/countersign-engine/countersign/eventstore"
	"github.com/countersign-engine/countersign/projections"
)

// Service answers queries about usage.
type Service struct {
	Gate  *access.Gate
	Views *projections.Views
	Store *eventstore.Store
	// Followers name the checkpoints that should keep up with the log.
	Followers []string
}

// Usage covers the caller's tenant, or with the scope admin every tenant.
func (s Service) Usage(ctx context.Context, caller access.Caller, asked contracts.UsageFilter) (report contracts.UsageReport, err error) {
	var (
		filter  contracts.UsageFilter
		inForce *catalog.Catalog
	)
	attempt := access.Attempt{Caller: caller, Operation: "read usage"}
	err = s.Gate.Act(ctx, &attempt, func(u *journal.Unit, authority identity.Authority) (err error) {
		filter, inForce = asked, authority.Catalog
		if filter.Tenant, err = reach(authority, caller, asked.Tenant); err == nil {
			filter, err = complete(filter, u.Now.In(inForce.Tenant(cmp.Or(filter.Tenant, caller.Tenant)).TimeZone))
		}
		return err
	})
	if err != nil {
		return report, err
	}
	zones := map[string]string{}
	for _, client := range inForce.Clients() {
		if filter.Tenant == "" || client.Tenant == filter.Tenant {
			zones[client.Tenant] = inForce.Tenant(client.Tenant).TimeZone.String()
		}
	}
	if report, err = s.Views.Usage(ctx, filter, zones); err != nil {
		return report, err
	}
	if len(zones)+len(report.Models)+len(report.Commands) == 0 {
		return report, contracts.InvalidArgument("tenant", "is not in the catalog, and has no usage on these days")
	}
	for _, name := range slices.Sorted(maps.Keys(zones)) {
		budgets, err := s.budgets(ctx, inForce.Tenant(name))
		if err != nil {
			return report, err
		}
		report.Budgets = append(report.Budgets, budgets...)
	}
	return report, nil
}

// reach returns the tenant to report on, which is empty for all.
func reach(authority identity.Authority, caller access.Caller, asked string) (string, error) {
	lacks := func(scope catalog.Scope) error {
		return authority.Authorize(caller.Principal, identity.Need{Scope: scope})
	}
	switch {
	case lacks(catalog.ScopeAdmin) == nil:
		return asked, nil
	case asked != "" && asked != caller.Tenant:
		return "", identity.ErrNotYours
	case lacks(catalog.ScopeTraces) == nil:
		return caller.Tenant, nil
	}
	return caller.Tenant, lacks(catalog.ScopeOperate)
}

// budgets reads the counters that admission itself goes by.
func (s Service) budgets(ctx context.Context, tenant *catalog.Tenant) ([]contracts.Budget, error) {
	now := time.Now().In(tenant.TimeZone)
	day, month := now.Format(time.DateOnly), now.Format("2006-01")
	dayTokens, dayCost := gateway.Meters(s.Store, tenant.Name, day)
	monthTokens, monthCost := gateway.Meters(s.Store, tenant.Name, month)
	spent, err := s.Store.Counters(ctx, dayTokens, dayCost, monthTokens, monthCost)
	if err != nil {
		return nil, err
	}
	return []contracts.Budget{budget(tenant, day, tenant.Day, spent[0], spent[1]), budget(tenant, month, tenant.Month, spent[2], spent[3])}, nil
}

func budget(tenant *catalog.Tenant, period string, allowed catalog.Allowance, tokens, cost int64) contracts.Budget {
	b := contracts.Budget{
		Tenant: tenant.Name, Period: period, Tokens: tokens, TokenLimit: allowed.Tokens, Cost: money.Amount(cost).String(), Currency: tenant.Currency,
	}
	if allowed.Cost > 0 {
		b.CostLimit = allowed.Cost.String()
	}
	return b
}
