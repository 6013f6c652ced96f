package access

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/countersign-engine/countersign/commands/journal"
	"github.com/countersign-engine/countersign/commands/problem"
	"github.com/countersign-engine/countersign/contracts"
	"github.com/countersign-engine/countersign/domain/catalog"
	"github.com/countersign-engine/countersign/domain/identity"
	"github.com/countersign-engine/countersign/domain/visit"
)

const (
	defaultTokenSeconds = 15 * 60
	maxTokenSeconds     = 24 * 60 * 60
)

var (
	defaultScopes = []catalog.Scope{catalog.ScopeTurns, catalog.ScopeCommands}
	errMintByUser = fmt.Errorf("%w: only a client's secret or signature can mint a token", identity.ErrForbidden)
)

// Mint makes a token with which a user acts through the calling client. It also returns the visit that this
// ends, if another user was at the device.
func (g *Gate) Mint(ctx context.Context, caller Caller, request contracts.TokenRequest) (token contracts.Token, ended *visit.Ended, err error) {
	attributes, invalid := canonicalAttributes(request.Attributes)
	invalid = cmp.Or(checkTokenRequest(request), invalid)
	err = g.Act(ctx, &Attempt{Caller: caller, Operation: "mint"}, func(u *journal.Unit, authority identity.Authority) error {
		if caller.IsUser() {
			return errMintByUser
		}
		scopes, err := grantScopes(authority, caller, request.Scopes)
		if err = cmp.Or(err, invalid); err != nil {
			return err
		}
		user := g.user(identity.Principal{
			Tenant: caller.Tenant, Person: identity.Person{User: request.User, Subject: cmp.Or(request.Subject, request.User)},
			Actor:  identity.Actor{Client: caller.Client, Device: request.DeviceID, Organisation: request.Organisation, Workspace: request.Workspace},
			Scopes: scopes, Attributes: attributes, Secret: caller.Secret, Issued: authority.Grants.Next(u.Now),
		})
		if ended, err = g.arrive(ctx, u, Caller{Principal: user, Trace: caller.Trace}); err != nil {
			return err
		}
		// A token's expiry is in whole seconds, and rounding down could leave a short one no life at all.
		life := time.Duration(cmp.Or(request.TTLSeconds, defaultTokenSeconds)) * time.Second
		token.ExpiresAt = u.Now.Add(life + time.Second - 1).Truncate(time.Second)
		token.Token, err = g.sign(user, token.ExpiresAt)
		return err
	})
	return token, ended, err
}

func checkTokenRequest(r contracts.TokenRequest) error {
	if r.TTLSeconds < 0 || r.TTLSeconds > maxTokenSeconds {
		return contracts.InvalidArgument("ttlSeconds", fmt.Sprintf("must be from 1 to %d", maxTokenSeconds))
	}
	return cmp.Or(
		problem.Required("user", r.User), problem.Name("user", r.User), problem.Name("subject", r.Subject),
		problem.Name("deviceId", r.DeviceID), problem.Name("organisation", r.Organisation), problem.Name("workspace", r.Workspace))
}

func grantScopes(authority identity.Authority, client Caller, asked []string) ([]catalog.Scope, error) {
	lacks := func(scope catalog.Scope) error {
		return authority.Authorize(client.Principal, identity.Need{Scope: scope})
	}
	if asked == nil {
		return slices.DeleteFunc(slices.Clone(defaultScopes), func(scope catalog.Scope) bool { return lacks(scope) != nil }), nil
	}
	var scopes []catalog.Scope
	for _, name := range asked {
		scope := catalog.Scope(name)
		if !slices.Contains(catalog.Scopes, scope) {
			return nil, contracts.InvalidArgument("scopes", fmt.Sprintf("must each be one of %v", catalog.Scopes))
		}
		if err := lacks(scope); err != nil {
			return nil, err
		}
		if !slices.Contains(scopes, scope) {
			scopes = append(scopes, scope)
		}
	}
	return scopes, nil
}
