// Package upkeep lets an admin sign the log, verify it, and rebuild the projections from it.
package upkeep

import (
	"context"

	"github.com/countersign-engine/countersign/commands/access"
	"github.com/countersign-engine/countersign/domain/catalog"
	"github.com/countersign-engine/countersign/domain/identity"
	"github.com/countersign-engine/countersign/eventstore"
	"github.com/countersign-engine/countersign/projections"
)

// Service holds the use cases.
type Service struct {
	Gate  *access.Gate
	Views *projections.Views
	Store *eventstore.Store
}

func (s Service) administer(ctx context.Context, caller access.Caller, operation string) error {
	attempt := access.Attempt{Caller: caller, Operation: operation, Need: identity.Need{Scope: catalog.ScopeAdmin}}
	return s.Gate.Allow(ctx, attempt, nil)
}
