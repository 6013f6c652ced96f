// Package trace lets analysts read a tenant's history. It reads only the log, and calls nothing outside.
package trace

import (
	"cmp"
	"context"

	"github.com/google/uuid"

	"github.com/countersign-engine/countersign/commands/access"
	"github.com/countersign-engine/countersign/commands/journal"
	"github.com/countersign-engine/countersign/commands/problem"
	"github.com/countersign-engine/countersign/contracts"
	"github.com/countersign-engine/countersign/domain/audit"
	"github.com/countersign-engine/countersign/domain/catalog"
	"github.com/countersign-engine/countersign/domain/identity"
	"github.com/countersign-engine/countersign/eventstore"
	"github.com/countersign-engine/countersign/projections"
)

var (
	toRead   = identity.Need{Scope: catalog.ScopeTraces}
	toReveal = identity.Need{Scope: catalog.ScopeTracesContent}
)

// Service answers queries about traces.
type Service struct {
	Gate  *access.Gate
	Views *projections.Views
	Store *eventstore.Store
}

// Read returns a page of a trace. Content is included if the caller may see it, and only once that read
// is itself recorded in the trace.
func (s Service) Read(ctx context.Context, caller access.Caller, id uuid.UUID, cursor string) (trace contracts.Trace, err error) {
	attempt := access.Attempt{Caller: caller, Operation: "read trace", Need: toRead}
	err = s.Gate.Act(ctx, &attempt, func(u *journal.Unit, authority identity.Authority) (err error) {
		reveal := authority.Authorize(caller.Principal, toReveal) == nil
		trace, err = s.Views.Trace(ctx, projections.TraceQuery{Tenant: caller.Tenant, Trace: id, Cursor: cursor, Content: reveal})
		switch {
		case err != nil || len(trace.Steps) == 0 && (cursor != "" || trace.NextCursor != ""):
			return err
		case len(trace.Steps) == 0:
			return identity.ErrNotYours
		case reveal:
			origin := caller.Origin()
			origin.Trace = id
			u.Note(origin, &audit.Revealed{By: caller.Actor, Content: caller.Person})
		}
		return nil
	})
	if err != nil {
		return contracts.Trace{}, err
	}
	return trace, nil
}

// List returns a page of the tenant's traces, newest first.
func (s Service) List(ctx context.Context, caller access.Caller, filter contracts.TraceFilter, page contracts.Page) (list contracts.TraceList, err error) {
	selected := projections.TraceFilter{Tenant: caller.Tenant, Device: filter.DeviceID, From: filter.From, To: filter.To}
	if filter.Subject != "" {
		selected.Subject = s.Gate.Ref(caller.Tenant, filter.Subject)
	}
	attempt := access.Attempt{Caller: caller, Operation: "list traces", Need: toRead}
	err = s.Gate.Act(ctx, &attempt, func(*journal.Unit, identity.Authority) (err error) {
		if err := cmp.Or(problem.Name("subject", filter.Subject), problem.Name("deviceId", filter.DeviceID)); err != nil {
			return err
		}
		list, err = s.Views.Traces(ctx, selected, page)
		return err
	})
	return list, err
}
