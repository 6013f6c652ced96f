package access

import (
	"cmp"
	"context"
	"fmt"

	"github.com/google/uuid"

	"github.com/countersign-engine/countersign/commands/journal"
	"github.com/countersign-engine/countersign/contracts"
	"github.com/countersign-engine/countersign/domain/catalog"
	"github.com/countersign-engine/countersign/domain/event"
	"github.com/countersign-engine/countersign/domain/identity"
	"github.com/countersign-engine/countersign/domain/publication"
	"github.com/countersign-engine/countersign/domain/skill"
)

var toPublish = identity.Need{Scope: catalog.ScopeAdmin}

// Publish puts a catalog in force on every node, with the skills in force. Publishing the one in force changes nothing.
func (g *Gate) Publish(ctx context.Context, caller Caller, request contracts.CatalogRequest) (version contracts.CatalogVersion, err error) {
	attempt := Attempt{Caller: caller, Operation: "publish", Need: toPublish}
	err = g.Act(ctx, &attempt, func(u *journal.Unit, authority identity.Authority) error {
		parsed, err := g.draft(request.Source, authority.Catalog)
		if err != nil {
			return contracts.InvalidArgument("source", err.Error())
		}
		if err := checkBase(request.BasedOn, parsed, authority); err != nil {
			return err
		}
		version = contracts.CatalogVersion{Digest: parsed.Digest, Warnings: parsed.Warnings}
		version.Version, err = g.publish(ctx, u, parsed, authority.Catalog.Skills, caller)
		return err
	})
	return version, err
}

// PublishSkills puts skills in force on every node, with the catalog in force. Publishing those in force changes nothing.
func (g *Gate) PublishSkills(ctx context.Context, caller Caller, request contracts.SkillsRequest) (version contracts.SkillsVersion, err error) {
	attempt := Attempt{Caller: caller, Operation: "reload skills", Need: toPublish}
	err = g.Act(ctx, &attempt, func(u *journal.Unit, authority identity.Authority) error {
		skills, err := skill.NewSet(request.Files)
		if err = cmp.Or(err, authority.Catalog.CheckSkills(skills)); err != nil {
			return contracts.InvalidArgument("files", err.Error())
		}
		version = contracts.SkillsVersion{Digest: skills.Digest(), Skills: len(skills)}
		version.CatalogVersion, err = g.publish(ctx, u, authority.Catalog, skills, caller)
		return err
	})
	return version, err
}

// CountSkills counts the skills in force.
func (g *Gate) CountSkills(ctx context.Context) (count int64, err error) {
	err = g.journal.Do(ctx, func(u *journal.Unit) error {
		inForce, _, err := g.Catalog(ctx, u)
		if err == nil {
			count = int64(len(inForce.Skills))
		}
		return err
	})
	return count, err
}

// Files are a starting node's own, and whether each has been edited since the node last started.
type Files struct {
	Catalog *catalog.Catalog
	// Skills is nil if the node has no skills folder.
	Skills                      skill.Set
	CatalogEdited, SkillsEdited bool
}

// Adopt publishes a starting node's own catalog, and likewise its skills, if new or edited. So a plain restart
// cannot undo a later change. It returns what is then in force, and its version.
func (g *Gate) Adopt(ctx context.Context, own Files) (inForce publication.Digests, version int, err error) {
	err = g.journal.Do(ctx, func(u *journal.Unit) error {
		next, skills, err := g.adopted(ctx, u, own)
		if err != nil {
			return err
		}
		if err := next.CheckSkills(skills); err != nil {
			return fmt.Errorf("%w; add it to the skills folder", err)
		}
		inForce = publication.Digests{Catalog: next.Digest, Skills: skills.Digest()}
		version, err = g.publish(ctx, u, next, skills, Caller{Principal: new(identity.Principal), Trace: uuid.Must(uuid.NewV7())})
		return err
	})
	return inForce, version, err
}

// adopted compiles the catalog in force only if that stays, so that an edit can replace one that no node can use.
func (g *Gate) adopted(ctx context.Context, u *journal.Unit, own Files) (next *catalog.Catalog, skills skill.Set, err error) {
	history, err := g.catalogs.Load(ctx, u, g.catalogStream)
	if err != nil || history.Version == 0 {
		return own.Catalog, own.Skills, err
	}
	if next = own.Catalog; !own.CatalogEdited && history.State.HasCatalog(next.Digest) {
		if next, _, err = g.Catalog(ctx, u); err != nil {
			return nil, nil, err
		}
	}
	if own.Skills != nil && (own.SkillsEdited || !history.State.HasSkills(own.Skills.Digest())) {
		return next, own.Skills, nil
	}
	latest, err := g.published(ctx, history.Version)
	if err != nil {
		return nil, nil, err
	}
	return next, latest.Content.Skills, nil
}

// publish makes one version of a catalog and its skills, so no node can see an agent without a skill that it lists.
func (g *Gate) publish(ctx context.Context, u *journal.Unit, next *catalog.Catalog, skills skill.Set, by Caller) (version int, err error) {
	digests := publication.Digests{Catalog: next.Digest, Skills: skills.Digest()}
	history, err := g.catalogs.Load(ctx, u, g.catalogStream)
	if err != nil || history.State.InForce() == digests {
		return history.Version, err
	}
	previous := new(publication.Published)
	if history.Version > 0 {
		if previous, err = g.published(ctx, history.Version); err != nil {
			return 0, err
		}
	}
	// It describes every tenant, so it belongs to none of them.
	return len(g.catalogs.Append(u, history, event.Origin{Trace: by.Trace}, &publication.Published{
		Digests: digests, Tenant: by.Tenant, By: by.Actor,
		Content: publication.Document{Catalog: next.Published, Skills: skills, Keys: previous.Content.Keys.With(next)},
	})), nil
}
