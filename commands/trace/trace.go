// Package trace lets analysts read a tenant's history. It reads only the log, and calls nothing outside.
package trace

import (
	"context"

	"github.com/google/uuid"

	"github.com/countersign-engine/countersign/commands/access"
	"github.com/countersign-engine/countersign/commands/journal"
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
			noteReveal(u, caller, id)
		}
		return nil
	})
	if err != nil {
		return contracts.Trace{}, err
	}
	return trace, nil
}

func noteReveal(u *journal.Unit, caller access.Caller, trace uuid.UUID) {
	origin := caller.Origin()
	origin.Trace = trace
	u.Note(origin, &audit.Revealed{By: caller.Actor, Content: caller.Person})
}
