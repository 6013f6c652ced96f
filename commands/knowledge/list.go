package knowledge

import (
	"context"
	"math"
	"slices"

	"github.com/google/uuid"

	"github.com/countersign-engine/countersign/commands/access"
	"github.com/countersign-engine/countersign/contracts"
	"github.com/countersign-engine/countersign/domain/document"
	"github.com/countersign-engine/countersign/domain/event"
	"github.com/countersign-engine/countersign/eventstore"
	"github.com/countersign-engine/countersign/projections"
	"github.com/countersign-engine/countersign/projections/index"
)

// listedAtOnce is how many of the largest documents come to a page's bytes. A name is sealed with its text, so a list reads both.
const listedAtOnce = projections.PageBytes / document.MaxSize

// List gives a page of the tenant's documents, in the order of their ids, which changes do not disturb.
func (s *Service) List(ctx context.Context, caller access.Caller, page contracts.Page) (list contracts.DocumentList, err error) {
	size, invalid := projections.PageSize(page)
	var after uuid.UUID
	if page.Cursor != "" && after.UnmarshalText([]byte(page.Cursor)) != nil {
		invalid = projections.ErrCursor
	}
	if err := s.admit(ctx, caller, "list documents", invalid); err != nil {
		return list, err
	}
	listed, err := consult(ctx, s, caller.Tenant, func(b index.Build) ([]index.Listed, error) { return s.Index.List(ctx, b, after, size+1) })
	if err != nil {
		return list, err
	}
	var read int
	if list.Items, read, err = s.describe(ctx, listed[:min(size, len(listed))]); err == nil && read < len(listed) {
		list.NextCursor = listed[read-1].ID.String()
	}
	return list, err
}

// describe stops early once it has read a page's bytes, and says how far it came.
func (s *Service) describe(ctx context.Context, listed []index.Listed) (views []contracts.Document, read int, err error) {
	bytes := 0
	for chunk := range slices.Chunk(listed, listedAtOnce) {
		latest, err := s.readSince(ctx, chunk)
		if err != nil {
			return nil, 0, err
		}
		for _, d := range chunk {
			if r := latest[d.ID]; r.Exists() {
				views, bytes = append(views, view(r.Version, r.Document)), bytes+len(r.Text)
			}
			if read++; bytes >= projections.PageBytes {
				return views, read, nil
			}
		}
	}
	return views, read, nil
}

// readSince goes on past the versions in the index, since a document may have changed meanwhile.
func (s *Service) readSince(ctx context.Context, listed []index.Listed) (map[uuid.UUID]index.Revision, error) {
	query, latest := eventstore.Query{Content: true}, map[uuid.UUID]index.Revision{}
	for _, d := range listed {
		query.Streams, query.Spans = append(query.Streams, d.ID), append(query.Spans, eventstore.Span{First: d.Version, Last: math.MaxInt32})
	}
	for stored, err := range s.Journal.Store.Read(ctx, query) {
		if err != nil {
			return nil, err
		}
		happened, err := document.Events.Decode(event.Name{Type: stored.Type, Schema: stored.Schema}, stored.Meta, stored.Content)
		if err != nil {
			return nil, err
		}
		latest[stored.Stream] = index.Revision{ID: stored.Stream, Version: stored.Version, Document: document.Document{}.Evolve(happened)}
	}
	return latest, nil
}
