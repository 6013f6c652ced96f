package access

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strconv"

	"github.com/google/uuid"
	"github.com/rogpeppe/go-internal/diff"

	"github.com/countersign-engine/countersign/commands/journal"
	"github.com/countersign-engine/countersign/contracts"
	"github.com/countersign-engine/countersign/domain/catalog"
	"github.com/countersign-engine/countersign/domain/event"
	"github.com/countersign-engine/countersign/domain/identity"
	"github.com/countersign-engine/countersign/domain/publication"
	"github.com/countersign-engine/countersign/eventstore"
	"github.com/countersign-engine/countersign/eventstore/cache"
	"github.com/countersign-engine/countersign/projections"
)

// latestVersion admits an admin, and returns the version in force. Versions never change, so they are read afterwards.
func (g *Gate) latestVersion(ctx context.Context, caller Caller, operation string) (inForce *catalog.Catalog, version int, err error) {
	err = g.Act(ctx, &Attempt{Caller: caller, Operation: operation, Need: toPublish}, func(_ *journal.Unit, authority identity.Authority) error {
		inForce, version = authority.Catalog, authority.CatalogVersion
		return nil
	})
	return inForce, version, err
}

// Versions returns a page of the catalog's history, newest first.
func (g *Gate) Versions(ctx context.Context, caller Caller, page contracts.Page) (list contracts.PublicationList, err error) {
	_, latest, err := g.latestVersion(ctx, caller, "list catalogs")
	size, badSize := projections.PageSize(page)
	if err := cmp.Or(err, badSize); err != nil {
		return list, err
	}
	newest, err := strconv.Atoi(cmp.Or(page.Cursor, strconv.Itoa(latest)))
	if err != nil || newest < 1 || newest > latest {
		return list, projections.ErrCursor
	}
	after := max(0, newest-size)
	if after > 0 {
		list.NextCursor = strconv.Itoa(after)
	}
	list.Items, err = g.publications(ctx, after, newest)
	slices.Reverse(list.Items)
	return list, err
}

func (g *Gate) publications(ctx context.Context, after, last int) (all []contracts.Publication, err error) {
	for stored, err := range g.journal.Store.Read(ctx, eventstore.Query{Streams: []uuid.UUID{g.catalogStream}, AfterVersion: after, Limit: last - after}) {
		if err != nil {
			return nil, err
		}
		e, err := publication.Events.Decode(event.Name{Type: stored.Type, Schema: stored.Schema}, stored.Meta, nil)
		if err != nil {
			return nil, err
		}
		p := e.(*publication.Published)
		all = append(all, contracts.Publication{Version: stored.Version, Digest: p.Catalog, At: stored.At.UTC(), Tenant: p.Tenant, Client: p.By.Client})
	}
	return all, nil
}

// Version returns one version as text, with what it changed.
func (g *Gate) Version(ctx context.Context, caller Caller, version int) (text contracts.CatalogText, err error) {
	_, latest, err := g.latestVersion(ctx, caller, "read catalog")
	if err != nil || version < 1 || version > latest {
		return text, cmp.Or(err, error(contracts.NewProblem(contracts.CodeNotFound, fmt.Sprintf("the catalog's versions run from 1 to %d", latest))))
	}
	found, err := g.publications(ctx, version-1, version)
	if err != nil || len(found) == 0 {
		return text, cmp.Or(err, eventstore.ErrUnavailable)
	}
	text.Publication = found[0]
	if text.Source, err = g.readable(ctx, version); err == nil && version > 1 {
		text.Changes, err = g.changesFrom(ctx, version-1, text.Source)
	}
	return text, err
}

// Check says what Publish would make of a catalog.
func (g *Gate) Check(ctx context.Context, caller Caller, request contracts.CatalogCheckRequest) (check contracts.CatalogCheck, err error) {
	inForce, latest, err := g.latestVersion(ctx, caller, "check catalog")
	if check.Against = cmp.Or(request.Against, latest); err != nil || check.Against < 1 || check.Against > latest {
		return check, cmp.Or(err, error(contracts.InvalidArgument("against", fmt.Sprintf("must be a version from 1 to %d", latest))))
	}
	parsed, mistake := g.draft(request.Source, inForce)
	if mistake != nil {
		check.Fault = faultOf(mistake)
		return check, nil
	}
	check.Warnings = parsed.Warnings
	check.Changes, err = g.changesFrom(ctx, check.Against, g.text(parsed.Published))
	return check, err
}

func faultOf(mistake error) *contracts.CatalogFault {
	fault := &contracts.CatalogFault{Message: mistake.Error()}
	if placed, ok := errors.AsType[*catalog.Error](mistake); ok {
		fault.Line = placed.Line
	}
	return fault
}

// draft compiles a catalog that is to replace the one in force.
func (g *Gate) draft(source string, inForce *catalog.Catalog) (*catalog.Catalog, error) {
	parsed, err := catalog.Parse([]byte(source), g.env)
	if err != nil {
		return nil, err
	}
	if err := parsed.CheckSkills(inForce.Skills); err != nil {
		return nil, fmt.Errorf("%w; reload the skills first", err)
	}
	return parsed, nil
}

// checkBase refuses a draft that would undo a change its author has not seen. Sending one twice is no such thing.
func checkBase(basedOn string, draft *catalog.Catalog, authority identity.Authority) error {
	if inForce := authority.Catalog.Digest; basedOn == "" || basedOn == inForce || draft.Digest == inForce {
		return nil
	}
	return contracts.NewProblem(contracts.CodeCatalogChanged,
		fmt.Sprintf("this text was not based on version %d, which is now in force, so it was not published", authority.CatalogVersion))
}

func (g *Gate) readable(ctx context.Context, version int) (string, error) {
	published, err := g.published(ctx, version)
	if err != nil {
		return "", err
	}
	return g.text(published.Content.Catalog), nil
}

// text remembers its answers, since editing a catalog writes out the same few versions again and again.
func (g *Gate) text(published []byte) string {
	return g.texts.Obtain(string(published), func() string { return catalog.Readable(published) })
}

func newTexts() cache.Cache[string, string] {
	return cache.New(cache.Options[string, string]{Size: 8 * catalog.MaxSize, Weigh: func(published, text string) int { return len(published) + len(text) }})
}

func (g *Gate) changesFrom(ctx context.Context, version int, text string) (string, error) {
	before, err := g.readable(ctx, version)
	return string(diff.Diff("before", []byte(before), "after", []byte(text))), err
}
