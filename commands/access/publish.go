package access

import (
	"context"

	"github.com/google/uuid"

	"github.com/countersign-engine/countersign/commands/journal"
	"github.com/countersign-engine/countersign/contracts"
	"github.com/countersign-engine/countersign/domain/catalog"
	"github.com/countersign-engine/countersign/domain/event"
	"github.com/countersign-engine/countersign/domain/identity"
	"github.com/countersign-engine/countersign/domain/publication"
)

// Publish puts a catalog in force on every node. Publishing the one in force changes nothing.
func (g *Gate) Publish(ctx context.Context, caller Caller, request contracts.CatalogRequest) (version contracts.CatalogVersion, err error) {
	attempt := Attempt{Caller: caller, Operation: "publish", Need: identity.Need{Scope: catalog.ScopeAdmin}}
	err = g.Act(ctx, &attempt, func(u *journal.Unit, _ identity.Authority) error {
		parsed, err := catalog.Parse([]byte(request.Source), g.env)
		if err != nil {
			return contracts.InvalidArgument("source", err.Error())
		}
		history, err := g.catalogs.Load(ctx, u, g.catalogStream)
		if err == nil {
			version, err = g.publish(ctx, u, history, parsed, caller)
		}
		return err
	})
	return version, err
}

// Adopt publishes a starting node's own catalog if it is new, or if the node's file has been edited since it
// last started. So a plain restart cannot undo a later change. It returns the version in force.
func (g *Gate) Adopt(ctx context.Context, own *catalog.Catalog, edited bool) (version contracts.CatalogVersion, err error) {
	err = g.journal.Do(ctx, func(u *journal.Unit) error {
		history, err := g.catalogs.Load(ctx, u, g.catalogStream)
		version = contracts.CatalogVersion{Version: history.Version, Digest: history.State.InForce()}
		if err == nil && (edited || !history.State.Has(own.Digest)) {
			version, err = g.publish(ctx, u, history, own, Caller{Principal: new(identity.Principal), Trace: uuid.Must(uuid.NewV7())})
		}
		return err
	})
	return version, err
}

func (g *Gate) publish(ctx context.Context, u *journal.Unit, history journal.Entry[publication.History], next *catalog.Catalog, by Caller) (version contracts.CatalogVersion, err error) {
	version = contracts.CatalogVersion{Version: history.Version, Digest: next.Digest, Warnings: next.Warnings}
	if history.State.InForce() == next.Digest {
		return version, nil
	}
	previous := new(publication.Published)
	if history.Version > 0 {
		if previous, err = g.published(ctx, history.Version); err != nil {
			return version, err
		}
	}
	// It describes every tenant, so it belongs to none of them.
	version.Version = len(g.catalogs.Append(u, history, event.Origin{Trace: by.Trace}, &publication.Published{
		Digest: next.Digest, Tenant: by.Tenant, By: by.Actor,
		Content: publication.Document{Catalog: next.Published, Keys: previous.Content.Keys.With(next)},
	}))
	return version, nil
}
