package access

import (
	"context"

	"github.com/countersign-engine/countersign/commands/journal"
	"github.com/countersign-engine/countersign/domain/identity"
)

// Presume returns the authority that this node has cached, and whether the principal is in good standing by it.
// Either may be out of date, so it permits nothing: only Act does.
func (g *Gate) Presume(ctx context.Context, p *identity.Principal) (authority identity.Authority, ok bool) {
	err := g.journal.Glance(func(u *journal.Unit) (err error) {
		authority, err = g.admit(ctx, u, p, identity.Need{})
		return err
	})
	return authority, err == nil
}
