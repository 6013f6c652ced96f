package access

import (
	"context"
	"fmt"
	"time"

	"github.com/google/uuid"

	"github.com/countersign-engine/countersign/contracts"
	"github.com/countersign-engine/countersign/domain/catalog"
	"github.com/countersign-engine/countersign/domain/identity"
)

// Only the holder of a valid signature is told these.
var (
	errUntimely = fmt.Errorf("%w: the signature's time is over 5 minutes from the engine's", identity.ErrUnauthenticated)
	errReplayed = fmt.Errorf("%w: the nonce has been used; sign each attempt anew", identity.ErrUnauthenticated)
)

// Nonces is the port to the nonces that have been used.
type Nonces interface {
	// Spend reports true at most once for an id, across all nodes and restarts, until the id expires.
	Spend(ctx context.Context, id uuid.UUID, expires time.Time) (fresh bool, err error)
}

// AuthenticateSigned finds the client that signed a request. It stores nothing for a signature that is not valid.
func (g *Gate) AuthenticateSigned(ctx context.Context, signature contracts.Signature, message contracts.Message) (*identity.Principal, error) {
	p, err := g.recognise(ctx, func(inForce *catalog.Catalog) (*identity.Principal, error) {
		var secret string
		client, known := inForce.Client(signature.Tenant, signature.Client)
		if known {
			secret = client.SigningSecret
		}
		// The work is done for an unknown client too, so that timing does not tell which ones exist.
		if !signature.Covers(message, secret) || secret == "" {
			return nil, identity.ErrUnauthenticated
		}
		return service(client), nil
	})
	if err != nil {
		return nil, err
	}
	if time.Since(signature.Time).Abs() > contracts.SignatureWindow {
		return nil, errUntimely
	}
	id := g.journal.Store.DeriveID("nonce", p.Tenant, p.Client, signature.Nonce)
	if fresh, err := g.nonces.Spend(ctx, id, signature.Time.Add(contracts.SignatureWindow)); err != nil {
		return nil, err
	} else if !fresh {
		return nil, errReplayed
	}
	return p, nil
}
