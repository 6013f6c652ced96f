package access

import (
	"context"
	"slices"

	"github.com/google/uuid"

	"github.com/countersign-engine/countersign/commands/journal"
	"github.com/countersign-engine/countersign/commands/problem"
	"github.com/countersign-engine/countersign/contracts"
	"github.com/countersign-engine/countersign/domain/catalog"
	"github.com/countersign-engine/countersign/domain/event"
	"github.com/countersign-engine/countersign/domain/identity"
	"github.com/countersign-engine/countersign/eventstore"
)

// ToOperate is what an operator's acts need.
var ToOperate = identity.Need{Scope: catalog.ScopeOperate}

// NewGrants returns a repository of tenants' grants.
func NewGrants(j *journal.Journal) *journal.Repository[identity.Grants] {
	return journal.NewRepository(j, journal.Kind[identity.Grants]{Codec: identity.GrantEvents, Evolve: identity.Grants.Evolve, Lasting: true})
}

// GrantsOf returns the stream of a tenant's grants.
func GrantsOf(store *eventstore.Store, tenant string) uuid.UUID {
	return store.DeriveID("grants", tenant)
}

func (g *Gate) loadGrants(ctx context.Context, u *journal.Unit, tenant string) (journal.Entry[identity.Grants], error) {
	return g.grants.Load(ctx, u, GrantsOf(g.journal.Store, tenant))
}

// Revoke withdraws access on every node from the moment that it returns. Revoking the same again changes nothing.
func (g *Gate) Revoke(ctx context.Context, caller Caller, request contracts.RevocationRequest) (view contracts.Revocation, err error) {
	attempt := Attempt{Caller: caller, Operation: "revoke", Need: ToOperate}
	err = g.Act(ctx, &attempt, func(u *journal.Unit, authority identity.Authority) error {
		target, err := g.target(authority.Catalog, caller.Tenant, request)
		if err != nil {
			return err
		}
		grants, err := g.loadGrants(ctx, u, caller.Tenant)
		if err != nil {
			return err
		}
		revoked := grants.State.Revocation(target)
		if revoked == nil {
			revoked = &identity.Revoked{ID: uuid.Must(uuid.NewV7()), Target: target, By: caller.Actor, Content: identity.Person{User: request.User}}
			g.grants.Append(u, grants, event.Origin{Tenant: caller.Tenant, Trace: caller.Trace, Subject: target.UserRef}, revoked)
		}
		view = revocationView(revoked)
		return nil
	})
	return view, err
}

// target refuses names that the catalog lacks, since a mistyped revocation would protect nothing.
func (g *Gate) target(inForce *catalog.Catalog, tenant string, r contracts.RevocationRequest) (identity.Target, error) {
	target := identity.Target{Client: r.Client, Tool: r.Tool}
	_, knownClient := inForce.Client(tenant, r.Client)
	_, knownTool := inForce.Tool(tenant, r.Tool)
	switch {
	case (r.User == "") == (r.Client == ""):
		return target, contracts.InvalidArgument("user", "give either user or client")
	case r.Client != "" && !knownClient, r.Tool != "" && !knownTool:
		return target, identity.ErrNotYours
	case r.User != "":
		target.UserRef = g.Ref(tenant, r.User)
	}
	return target, problem.Name("user", r.User)
}

// Reinstate lifts a revocation.
func (g *Gate) Reinstate(ctx context.Context, caller Caller, id uuid.UUID) error {
	return g.Act(ctx, &Attempt{Caller: caller, Operation: "reinstate", Need: ToOperate}, func(u *journal.Unit, _ identity.Authority) error {
		grants, err := g.loadGrants(ctx, u, caller.Tenant)
		if err != nil {
			return err
		}
		inForce := grants.State.Revocations()
		i := slices.IndexFunc(inForce, func(r *identity.Revoked) bool { return r.ID == id })
		if i < 0 {
			return identity.ErrNotYours
		}
		g.grants.Append(u, grants, caller.Origin(), &identity.Reinstated{ID: id, Target: inForce[i].Target, By: caller.Actor})
		return nil
	})
}

// Revocations lists those in force in the caller's tenant.
func (g *Gate) Revocations(ctx context.Context, caller Caller) (list contracts.RevocationList, err error) {
	attempt := Attempt{Caller: caller, Operation: "list revocations", Need: ToOperate}
	err = g.Act(ctx, &attempt, func(_ *journal.Unit, authority identity.Authority) error {
		list.Items = nil
		for _, revoked := range authority.Grants.Revocations() {
			list.Items = append(list.Items, revocationView(revoked))
		}
		return nil
	})
	return list, err
}

func revocationView(r *identity.Revoked) contracts.Revocation {
	return contracts.Revocation{
		RevocationID:      r.ID.String(),
		RevocationRequest: contracts.RevocationRequest{User: r.Content.User, Client: r.Target.Client, Tool: r.Target.Tool},
	}
}
