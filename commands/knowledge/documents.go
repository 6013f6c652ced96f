package knowledge

import (
	"context"
	"errors"

	"github.com/google/uuid"

	"github.com/countersign-engine/countersign/commands/access"
	"github.com/countersign-engine/countersign/commands/journal"
	"github.com/countersign-engine/countersign/commands/limit"
	"github.com/countersign-engine/countersign/contracts"
	"github.com/countersign-engine/countersign/domain/document"
	"github.com/countersign-engine/countersign/domain/event"
	"github.com/countersign-engine/countersign/domain/identity"
	"github.com/countersign-engine/countersign/eventstore"
	"github.com/countersign-engine/countersign/projections/index"
)

type entry = journal.Entry[document.Document]

// Put adds a document or replaces it. Putting the same text again changes nothing.
func (s *Service) Put(ctx context.Context, caller access.Caller, name string, request contracts.DocumentRequest) (contracts.Document, error) {
	content, invalid := document.New(name, request.Text)
	e, err := s.change(ctx, caller, "put document", name, func(u *journal.Unit, was document.Document) (event.Event, error) {
		if fault, ok := errors.AsType[*document.Fault](invalid); ok {
			return nil, contracts.InvalidArgument(fault.Field, fault.Reason)
		}
		if was.Content == content {
			return nil, nil
		}
		return &document.Put{At: u.Now, By: caller.Actor, Content: content}, nil
	})
	return view(e.Version, e.State), err
}

// Delete withdraws a document.
func (s *Service) Delete(ctx context.Context, caller access.Caller, name string) error {
	_, err := s.change(ctx, caller, "delete document", name, func(_ *journal.Unit, was document.Document) (event.Event, error) {
		if !was.Exists() {
			return nil, identity.ErrNotYours
		}
		return &document.Deleted{By: caller.Actor}, nil
	})
	return err
}

// change commits the event that decide gives, if any, and then indexes it, so that no search has to. A tenant's
// changes share a stream, so they take turns and do not race.
func (s *Service) change(ctx context.Context, caller access.Caller, operation, name string, decide func(*journal.Unit, document.Document) (event.Event, error)) (e entry, err error) {
	leave, err := s.lanes.Wait(ctx, limit.Lane{Work: "change", Tenant: caller.Tenant, Size: 1})
	if err != nil {
		return e, err
	}
	attempt := access.Attempt{Caller: caller, Operation: operation, Need: toKeepDocuments}
	err = s.Gate.Act(ctx, &attempt, func(u *journal.Unit, _ identity.Authority) (err error) {
		if e, err = s.documents.Load(ctx, u, s.documentID(caller.Tenant, name)); err != nil {
			return err
		}
		happened, err := decide(u, e.State)
		if happened != nil {
			e, err = s.record(ctx, u, caller, e, happened)
		}
		return err
	})
	if leave(); err == nil {
		_, err = s.current(ctx, caller.Tenant)
	}
	return e, err
}

// record also destroys the document's earlier texts, unless they are under a legal hold.
func (s *Service) record(ctx context.Context, u *journal.Unit, caller access.Caller, e entry, happened event.Event) (entry, error) {
	library, err := s.libraries.Load(ctx, u, s.library(caller.Tenant))
	if err != nil {
		return e, err
	}
	held, err := s.Held(ctx, u, caller.Tenant)
	if err != nil {
		return e, err
	}
	if e.Version > 0 && !held {
		u.Change(eventstore.Shred(e.Stream, e.Version))
	}
	origin := event.Origin{Tenant: caller.Tenant, Trace: caller.Trace, Subject: library.Stream}
	s.libraries.Append(u, library, origin, &document.Changed{Document: e.Stream})
	return s.documents.Extend(u, e, origin, happened), nil
}

func view(version int, d document.Document) contracts.Document {
	return contracts.Document{Name: d.Name, Version: version, Bytes: len(d.Text), UpdatedAt: d.At}
}

// admit refuses a caller without the scope, and then one whose request is invalid.
func (s *Service) admit(ctx context.Context, caller access.Caller, operation string, invalid error) error {
	attempt := access.Attempt{Caller: caller, Operation: operation, Need: toKeepDocuments}
	return s.Gate.Allow(ctx, attempt, invalid)
}

// latest gives documents as the log now has them. It stops early once their text comes to the bytes.
func (s *Service) latest(ctx context.Context, ids []uuid.UUID, bytes int) (revisions []index.Revision, err error) {
	err = s.Journal.Do(ctx, func(u *journal.Unit) error {
		revisions = nil
		for size := 0; len(revisions) < len(ids) && size < bytes; {
			e, err := s.documents.Load(ctx, u, ids[len(revisions)])
			if err != nil {
				return err
			}
			revisions, size = append(revisions, index.Revision{ID: e.Stream, Version: e.Version, Document: e.State}), size+len(e.State.Text)
		}
		return nil
	})
	return revisions, err
}
