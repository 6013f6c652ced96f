package access

import (
	"context"
	"errors"
	"fmt"

	"github.com/google/uuid"

	"github.com/countersign-engine/countersign/commands/journal"
	"github.com/countersign-engine/countersign/commands/problem"
	"github.com/countersign-engine/countersign/domain/catalog"
	"github.com/countersign-engine/countersign/domain/event"
	"github.com/countersign-engine/countersign/domain/publication"
	"github.com/countersign-engine/countersign/eventstore"
)

// compiled is what came of compiling one version on this node.
type compiled struct {
	version int
	digests publication.Digests
	catalog *catalog.Catalog
	err     error
}

// is needs the digest too, because a restore can give a version's number to another catalog.
func (c *compiled) is(history publication.History) bool {
	return c != nil && c.version == len(history) && c.digests == history.InForce()
}

// Catalog returns the catalog in force with its version, and makes the unit depend on its staying so.
func (g *Gate) Catalog(ctx context.Context, u *journal.Unit) (*catalog.Catalog, int, error) {
	history, err := g.catalogs.Load(ctx, u, g.catalogStream)
	if err != nil {
		return nil, 0, err
	}
	known := g.compiled.Load()
	if !known.is(history.State) {
		if known, err = g.compile(ctx, history); err != nil {
			return nil, 0, err
		}
	}
	return known.catalog, history.Version, known.err
}

// AllowsOrigin reports whether the catalog lists a web origin. While the log is away it goes by the catalog that
// this node has, so that a page can still read the 503.
func (g *Gate) AllowsOrigin(ctx context.Context, origin string) (allowed bool) {
	_ = g.journal.Do(ctx, func(u *journal.Unit) error {
		inForce, _, err := g.Catalog(ctx, u)
		allowed = err == nil && inForce.AllowsOrigin(origin)
		return err
	})
	return allowed
}

// Ready reports whether the log answers and this node can use the catalog in force.
func (g *Gate) Ready(ctx context.Context) error {
	_, err := g.InForce(ctx)
	return err
}

// InForce returns the catalog in force, for work that commits nothing on the strength of it.
func (g *Gate) InForce(ctx context.Context) (inForce *catalog.Catalog, err error) {
	err = g.journal.Do(ctx, func(u *journal.Unit) (err error) {
		inForce, _, err = g.Catalog(ctx, u)
		return err
	})
	return inForce, err
}

func (g *Gate) compile(ctx context.Context, history journal.Entry[publication.History]) (*compiled, error) {
	g.compiling.Lock()
	defer g.compiling.Unlock()
	if known := g.compiled.Load(); known.is(history.State) {
		return known, nil
	}
	published, err := g.published(ctx, history.Version)
	if err != nil {
		return nil, err
	}
	fresh := &compiled{version: history.Version, digests: published.Digests}
	if fresh.catalog, err = catalog.Parse(published.Content.Catalog, g.env); err == nil {
		fresh.catalog.Skills = published.Content.Skills
		err = fresh.catalog.Recall(published.Content.Keys)
	}
	// Only a variable that differs between nodes can bring this about. The cause is left out, since it names a file.
	if err == nil && fresh.catalog.CheckSkills(fresh.catalog.Skills) != nil {
		err = errors.New("with this node's variables, an agent lists a skill that is missing")
	}
	if err != nil {
		fresh.err = fmt.Errorf("%w (version %d): %s", problem.ErrUnusableCatalog, history.Version, withoutLine(err))
	}
	g.compiled.Store(fresh)
	return fresh, nil
}

// withoutLine drops the line, which means nothing in the published form.
func withoutLine(err error) string {
	if fault, ok := errors.AsType[*catalog.Error](err); ok {
		return fault.Path + ": " + fault.Reason
	}
	return err.Error()
}

func (g *Gate) published(ctx context.Context, version int) (*publication.Published, error) {
	query := eventstore.Query{Streams: []uuid.UUID{g.catalogStream}, AfterVersion: version - 1, Limit: 1, Content: true}
	for stored, err := range g.journal.Store.Read(ctx, query) {
		if err != nil {
			return nil, err
		}
		e, err := publication.Events.Decode(event.Name{Type: stored.Type, Schema: stored.Schema}, stored.Meta, stored.Content)
		if err != nil {
			return nil, err
		}
		return e.(*publication.Published), nil
	}
	return nil, fmt.Errorf("%w: the log has no version %d", problem.ErrUnusableCatalog, version)
}
