package access

import (
	"context"
	"time"

	"github.com/countersign-engine/countersign/commands/journal"
	"github.com/countersign-engine/countersign/domain/identity"
)

const cachedTokenBytes = 8 << 20

// session is a token whose signature has been checked.
type session struct {
	principal *identity.Principal
	expires   time.Time
}

// Authenticate finds whom a client's secret or a user's token stands for. The answer may rest on an older
// catalog; Act checks it against the one in force.
func (g *Gate) Authenticate(ctx context.Context, credential string) (p *identity.Principal, err error) {
	if credential == "" {
		return nil, identity.ErrUnauthenticated
	}
	if known, ok := g.tokens.GetIfPresent(credential); ok {
		if !time.Now().Before(known.expires) {
			return nil, identity.ErrUnauthenticated
		}
		return known.principal, nil
	}
	identify := func(u *journal.Unit) (err error) {
		p, err = g.identify(ctx, u, credential)
		return err
	}
	if g.journal.Glance(identify) == nil && p.IsUser() {
		return p, nil
	}
	// A catalog that this node has not seen yet may know the credential, or give a client more scopes.
	err = g.journal.Do(ctx, identify)
	return p, err
}

func (g *Gate) identify(ctx context.Context, u *journal.Unit, credential string) (*identity.Principal, error) {
	inForce, _, err := g.Catalog(ctx, u)
	if err != nil {
		return nil, err
	}
	if client, ok := inForce.ClientBySecret(credential); ok {
		secret := client.SecretDigest
		return &identity.Principal{Tenant: client.Tenant, Actor: identity.Actor{Client: client.ID}, Scopes: client.Scopes, Secret: &secret}, nil
	}
	verified, err := g.verify(inForce, credential)
	if err != nil {
		return nil, err
	}
	g.tokens.Set(credential, verified)
	return verified.principal, nil
}
