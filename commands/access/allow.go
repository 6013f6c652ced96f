package access

import (
	"context"

	"github.com/countersign-engine/countersign/commands/journal"
	"github.com/countersign-engine/countersign/domain/identity"
)

// Allow is Act with nothing to decide. If the caller is allowed and invalid is not nil, that is the refusal.
func (g *Gate) Allow(ctx context.Context, attempt Attempt, invalid error) error {
	return g.Act(ctx, &attempt, func(*journal.Unit, identity.Authority) error { return invalid })
}
