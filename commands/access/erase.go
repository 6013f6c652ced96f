package access

import (
	"context"

	"github.com/google/uuid"

	"github.com/countersign-engine/countersign/commands/journal"
	"github.com/countersign-engine/countersign/domain/event"
	"github.com/countersign-engine/countersign/domain/identity"
)

// RecordErasure records a step of an erasure. With the commit, the person's tokens end on every node.
func (g *Gate) RecordErasure(ctx context.Context, u *journal.Unit, by Caller, eventType string, subject uuid.UUID) (*identity.Erasure, error) {
	grants, err := g.loadGrants(ctx, u, by.Tenant)
	if err != nil {
		return nil, err
	}
	step := &identity.Erasure{Type: eventType, SubjectRef: subject, At: grants.State.Next(u.Now), By: by.Actor}
	g.grants.Append(u, grants, event.Origin{Tenant: by.Tenant, Trace: by.Trace, Subject: subject}, step)
	return step, nil
}
