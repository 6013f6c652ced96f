package knowledge

import (
	"context"
	"errors"
	"math"

	"github.com/google/uuid"

	"github.com/countersign-engine/countersign/commands/access"
	"github.com/countersign-engine/countersign/commands/limit"
	"github.com/countersign-engine/countersign/contracts"
	"github.com/countersign-engine/countersign/domain/document"
	"github.com/countersign-engine/countersign/domain/event"
	"github.com/countersign-engine/countersign/eventstore"
	"github.com/countersign-engine/countersign/projections/index"
)

// One step of indexing takes this many changes, or fewer if their text comes to stepBytes.
const (
	stepChanges = 100
	stepBytes   = 128 << 10
)

// current returns the tenant's live build once it has seen every change acknowledged before the call, on any node.
func (s *Service) current(ctx context.Context, tenant string) (index.Build, error) {
	for wanted := math.MaxInt; ; {
		changes, err := s.Journal.Store.Version(ctx, s.library(tenant))
		if err != nil {
			return index.Build{}, err
		}
		// Later changes need not be waited for, and those that a restore has lost never come.
		wanted = min(wanted, changes)
		b, err := s.Index.Live(ctx, tenant)
		if err != nil || b.Changes >= wanted {
			return b, err
		}
		if err := s.advanceLive(ctx, tenant); err != nil && !errors.Is(err, index.ErrOvertaken) {
			return b, err
		}
	}
}

// advanceLive lets one caller at a time do the work, which any others on this node would only repeat.
func (s *Service) advanceLive(ctx context.Context, tenant string) error {
	leave, err := s.lanes.Wait(ctx, limit.Lane{Work: "index", Tenant: tenant, Size: 1})
	if err != nil {
		return err
	}
	defer leave()
	b, err := s.Index.Live(ctx, tenant)
	if err == nil {
		_, err = s.advance(ctx, b)
	}
	return err
}

// advance takes one step, and returns the build as it was if there is none to take.
func (s *Service) advance(ctx context.Context, b index.Build) (index.Build, error) {
	var ids []uuid.UUID
	query := eventstore.Query{Streams: []uuid.UUID{s.library(b.Tenant)}, AfterVersion: b.Changes, Limit: stepChanges}
	for stored, err := range s.Journal.Store.Read(ctx, query) {
		if err != nil {
			return b, err
		}
		changed, err := document.LibraryEvents.Decode(event.Name{Type: stored.Type, Schema: stored.Schema}, stored.Meta, nil)
		if err != nil {
			return b, err
		}
		ids = append(ids, changed.(*document.Changed).Document)
	}
	revisions, err := s.latest(ctx, ids, stepBytes)
	if err != nil || len(revisions) == 0 {
		return b, err
	}
	return s.Index.Advance(ctx, b, revisions)
}

// consult reads the current build, and the next one if a rebuild takes that away meanwhile.
func consult[T any](ctx context.Context, s *Service, tenant string, read func(index.Build) (T, error)) (found T, err error) {
	for {
		b, err := s.current(ctx, tenant)
		if err == nil {
			found, err = read(b)
		}
		if !errors.Is(err, index.ErrOvertaken) {
			return found, err
		}
	}
}

// Rebuild fills a new index from the log, and then puts it in place of the tenant's old one, which serves until then.
func (s *Service) Rebuild(ctx context.Context, caller access.Caller) (contracts.Index, error) {
	if err := s.admit(ctx, caller, "rebuild index", nil); err != nil {
		return contracts.Index{}, err
	}
	leave, free := s.lanes.Try(limit.Lane{Work: "rebuild", Tenant: caller.Tenant, Size: 1})
	if !free {
		return contracts.Index{}, limit.ErrBusy
	}
	defer leave()
	// A build is overtaken only by a later one, which has then done the work.
	if err := s.replaceBuild(ctx, caller.Tenant); err != nil && !errors.Is(err, index.ErrOvertaken) {
		return contracts.Index{}, err
	}
	b, err := s.current(ctx, caller.Tenant)
	if err == nil {
		err = s.Index.Sweep(ctx, caller.Tenant)
	}
	return contracts.Index{Documents: b.Documents, Passages: b.Passages, BuiltAt: b.BuiltAt.UTC()}, err
}

func (s *Service) replaceBuild(ctx context.Context, tenant string) error {
	changes, err := s.Journal.Store.Version(ctx, s.library(tenant))
	if err != nil {
		return err
	}
	b, err := s.Index.Begin(ctx, tenant)
	for before := -1; err == nil && before < b.Changes && b.Changes < changes; {
		before = b.Changes
		b, err = s.advance(ctx, b)
	}
	if err != nil {
		return err
	}
	return s.Index.Promote(ctx, b)
}
