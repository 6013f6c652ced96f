package access

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	"github.com/golang-jwt/jwt/v5"

	"github.com/countersign-engine/countersign/commands/problem"
	"github.com/countersign-engine/countersign/contracts"
	"github.com/countersign-engine/countersign/domain/catalog"
	"github.com/countersign-engine/countersign/domain/identity"
)

var errIssuerDown = contracts.NewProblem(contracts.CodeUnavailable, "the token cannot be checked now, because its issuer's keys cannot be had; try again")

// Issuers is the port to OpenID Connect issuers.
type Issuers interface {
	// Verify checks a token's signature, issuer, audience and times, and returns its claims exactly as they were
	// signed. Any error but identity.ErrUnauthenticated means that it cannot tell.
	Verify(ctx context.Context, issuer *catalog.OIDC, egress *catalog.Egress, token string) (claims jsontext.Value, err error)
}

// federate finds whom an issuer's token stands for. The answer is never cached, so it outlives no key and no catalog.
func (g *Gate) federate(ctx context.Context, inForce *catalog.Catalog, token string) (*identity.Principal, error) {
	// What is not yet verified only picks among the catalog's issuers.
	var stated jwt.RegisteredClaims
	if _, _, err := tokenParser.ParseUnverified(token, &stated); err != nil {
		return nil, identity.ErrUnauthenticated
	}
	client, ok := inForce.ClientByAudience(stated.Issuer, stated.Audience)
	if !ok {
		return nil, identity.ErrUnauthenticated
	}
	signed, err := g.issuers.Verify(ctx, client.OIDC, &inForce.Egress, token)
	if errors.Is(err, identity.ErrUnauthenticated) {
		return nil, err
	} else if err != nil {
		return nil, fmt.Errorf("%w: %w", errIssuerDown, err)
	}
	p, err := claimedUser(client, signed)
	if err != nil {
		return nil, err
	}
	// One token has many spellings and can have many signatures, so its visit rests on its claims alone.
	p.Visit = g.journal.Store.DeriveID("visit", string(signed))
	// A token that does not say when it was issued counts as older than any erasure.
	p.Issued = cmp.Or(stated.IssuedAt, jwt.NewNumericDate(time.Unix(0, 0))).Time
	return g.user(p), nil
}

// claimedUser reads a principal from verified claims. It has no device, since nothing says when it arrived at one.
func claimedUser(client *catalog.Client, signed jsontext.Value) (none identity.Principal, err error) {
	var claims claimSet
	// A token with events reports something about a user, such as a logout, and is no credential.
	if json.Unmarshal(signed, &claims) != nil || claims["events"] != nil {
		return none, identity.ErrUnauthenticated
	}
	user, badUser := claims.name(client.OIDC.UserClaim, "")
	subject, badSubject := claims.name(client.OIDC.SubjectClaim, user)
	attributes, badAttributes := claims.attributes(client.OIDC.AttributeClaims)
	if err := cmp.Or(badUser, badSubject, badAttributes); err != nil {
		return none, err
	}
	return identity.Principal{
		Tenant: client.Tenant, Actor: identity.Actor{Client: client.ID}, Person: identity.Person{User: user, Subject: subject},
		Scopes:     slices.DeleteFunc(slices.Clone(defaultScopes), func(scope catalog.Scope) bool { return !slices.Contains(client.Scopes, scope) }),
		Attributes: attributes, Secret: new(client.OIDC.Digest),
	}, nil
}

type claimSet map[string]jsontext.Value

// name holds a claim to the rules for a minted token's user. Only a claim that is absent gets the fallback.
func (c claimSet) name(claim, fallback string) (string, error) {
	name := fallback
	if value, present := c[claim]; present && claim != "" && json.Unmarshal(value, &name) != nil {
		name = ""
	}
	if name == "" || problem.Name(claim, name) != nil {
		return "", fmt.Errorf("%w: the claim %s must be text that names somebody", identity.ErrUnauthenticated, claim)
	}
	return name, nil
}

func (c claimSet) attributes(names []string) (attributes jsontext.Value, err error) {
	picked := claimSet{}
	for _, name := range names {
		if value, present := c[name]; present {
			picked[name] = value
		}
	}
	if len(picked) == 0 {
		return nil, nil
	}
	if attributes, err = json.Marshal(picked); err == nil {
		attributes, err = canonicalAttributes(attributes)
	}
	if err != nil {
		return nil, fmt.Errorf("%w: the claims that become attributes are over 4 KiB, or cannot be read", identity.ErrUnauthenticated)
	}
	return attributes, nil
}
