package access

import (
	"cmp"
	"context"
	"slices"
	"time"

	"github.com/google/uuid"

	"github.com/countersign-engine/countersign/commands/journal"
	"github.com/countersign-engine/countersign/domain/catalog"
	"github.com/countersign-engine/countersign/domain/event"
	"github.com/countersign-engine/countersign/domain/identity"
	"github.com/countersign-engine/countersign/domain/visit"
)

// BrowsingLife is how long a browser stays signed in at most.
const BrowsingLife = 8 * time.Hour

// Browsing is one sign-in of a browser. Its pass holds the credential, which is authenticated again on each
// request, so it never outlives that.
type Browsing struct {
	*identity.Principal
	ID uuid.UUID
}

// Browse returns the pass of a new sign-in. Nothing is checked until it is resumed.
func (g *Gate) Browse(credential string) (string, error) {
	return g.Issue(toBrowse, Pass{Credential: credential, Browsing: uuid.New(), Expires: time.Now().Add(BrowsingLife)})
}

// Resume finds whom a browser's pass stands for. It must still go through Scopes.
func (g *Gate) Resume(ctx context.Context, text string) (Browsing, error) {
	pass, err := g.Redeem(toBrowse, text)
	if err != nil {
		return Browsing{}, err
	}
	p, err := g.Authenticate(ctx, pass.Credential)
	return Browsing{Principal: p, ID: pass.Browsing}, err
}

// Scopes returns those that count for a browser now, or the reason that it is no longer signed in.
func (g *Gate) Scopes(ctx context.Context, caller Caller, b Browsing) (scopes []catalog.Scope, err error) {
	err = g.Act(ctx, &Attempt{Caller: caller, Operation: "browse"}, func(u *journal.Unit, authority identity.Authority) error {
		place, err := g.places.Begin(ctx, u, event.Origin{ID: b.ID})
		if err != nil || !place.State.Admits(b.ID, identity.Actor{}) {
			return cmp.Or(err, identity.ErrUnauthenticated)
		}
		scopes = slices.DeleteFunc(slices.Clone(catalog.Scopes), func(scope catalog.Scope) bool {
			return authority.Authorize(b.Principal, identity.Need{Scope: scope}) != nil
		})
		return nil
	})
	return scopes, err
}

// EndBrowsing makes every copy of a browser's pass worthless, on every node. Its credential stays good.
func (g *Gate) EndBrowsing(ctx context.Context, caller Caller, b Browsing) error {
	return g.Act(ctx, &Attempt{Caller: caller, Operation: "sign out"}, func(u *journal.Unit, _ identity.Authority) error {
		place, err := g.places.Begin(ctx, u, event.Origin{ID: b.ID})
		if err == nil {
			g.places.Append(u, place, caller.Origin(), &visit.Ended{ID: b.ID, Cause: visit.SignedOut, By: caller.Actor})
		}
		return err
	})
}

// FormToken is what a signed-in browser's own pages send back, and no other site can know.
func (g *Gate) FormToken(b Browsing) string {
	return g.journal.Store.DeriveID("form token", string(b.ID[:])).String()
}
