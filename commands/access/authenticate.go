package access

import (
	"context"
	"errors"
	"time"

	"github.com/countersign-engine/countersign/commands/journal"
	"github.com/countersign-engine/countersign/domain/catalog"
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
func (g *Gate) Authenticate(ctx context.Context, credential string) (*identity.Principal, error) {
	if credential == "" {
		return nil, identity.ErrUnauthenticated
	}
	if known, ok := g.tokens.GetIfPresent(credential); ok {
		if !time.Now().Before(known.expires) {
			return nil, identity.ErrUnauthenticated
		}
		return known.principal, nil
	}
	var latest *catalog.Catalog
	p, err := g.recognise(ctx, func(inForce *catalog.Catalog) (*identity.Principal, error) {
		latest = inForce
		return g.identify(inForce, credential)
	})
	if errors.Is(err, identity.ErrUnauthenticated) {
		return g.federate(ctx, latest, credential)
	}
	return p, err
}

// recognise takes this node's cached catalog only for a user's token that it accepts.
func (g *Gate) recognise(ctx context.Context, identify func(*catalog.Catalog) (*identity.Principal, error)) (p *identity.Principal, err error) {
	look := func(u *journal.Unit) error {
		inForce, _, err := g.Catalog(ctx, u)
		if err == nil {
			p, err = identify(inForce)
		}
		return err
	}
	if g.journal.Glance(look) == nil && p.IsUser() {
		return p, nil
	}
	// A catalog that this node has not seen yet may know the credential, or give a client more scopes.
	if err := g.journal.Do(ctx, look); err != nil {
		return nil, err
	}
	return p, nil
}

func (g *Gate) identify(inForce *catalog.Catalog, credential string) (*identity.Principal, error) {
	if client, ok := inForce.ClientBySecret(credential); ok {
		return service(client), nil
	}
	verified, err := g.verify(inForce, credential)
	if err != nil {
		return nil, err
	}
	g.tokens.Set(credential, verified)
	return verified.principal, nil
}

// service is a client acting alone.
func service(client *catalog.Client) *identity.Principal {
	return &identity.Principal{Tenant: client.Tenant, Actor: identity.Actor{Client: client.ID}, Scopes: client.Scopes, Secret: new(client.SecretDigest)}
}
