package report

import (
	"context"
	"time"

	"github.com/countersign-engine/countersign/commands/access"
	"github.com/countersign-engine/countersign/commands/journal"
	"github.com/countersign-engine/countersign/commands/problem"
	"github.com/countersign-engine/countersign/contracts"
	"github.com/countersign-engine/countersign/domain/identity"
)

// Backlog does not bring the views up to date first, so it answers while they are stuck.
func (s Service) Backlog(ctx context.Context, caller access.Caller) (backlog contracts.Backlog, err error) {
	attempt := access.Attempt{Caller: caller, Operation: "read backlog", Need: access.ToOperate}
	if err := s.Gate.Allow(ctx, attempt, nil); err != nil {
		return backlog, err
	}
	for _, follower := range s.Followers {
		events, err := s.Store.Lag(ctx, follower)
		if err != nil {
			return backlog, err
		}
		backlog.Followers = append(backlog.Followers, contracts.FollowerLag{Name: follower, Events: max(0, events)})
	}
	if backlog.Commands, err = s.Views.CountUnsettled(ctx, caller.Tenant); err == nil {
		backlog.SecondsBehind, err = s.Views.SecondsBehind(ctx)
	}
	return backlog, err
}

// SecurityEvents returns a page of the tenant's, newest first. An empty type matches all.
func (s Service) SecurityEvents(ctx context.Context, caller access.Caller, eventType string, page contracts.Page) (list contracts.SecurityEventList, err error) {
	attempt := access.Attempt{Caller: caller, Operation: "list security events", Need: access.ToOperate}
	if err := s.Gate.Allow(ctx, attempt, problem.Name("type", eventType)); err != nil {
		return list, err
	}
	return s.Views.SecurityEvents(ctx, caller.Tenant, eventType, page)
}

// Funnel covers the caller's tenant, for those who may see its usage.
func (s Service) Funnel(ctx context.Context, caller access.Caller, from, to string) (funnel contracts.Funnel, err error) {
	var zone *time.Location
	attempt := access.Attempt{Caller: caller, Operation: "read funnel"}
	err = s.Gate.Act(ctx, &attempt, func(u *journal.Unit, authority identity.Authority) (err error) {
		if _, err = reach(authority, caller, caller.Tenant); err == nil {
			zone = authority.Catalog.Tenant(caller.Tenant).TimeZone
			funnel.From, funnel.To, err = days(from, to, u.Now.In(zone))
		}
		return err
	})
	if err != nil {
		return funnel, err
	}
	// days has written both.
	first, _ := time.ParseInLocation(time.DateOnly, funnel.From, zone)
	last, _ := time.ParseInLocation(time.DateOnly, funnel.To, zone)
	funnel.Agents, err = s.Views.Funnel(ctx, caller.Tenant, first, last.AddDate(0, 0, 1))
	return funnel, err
}
