package custody

import (
	"cmp"
	"context"

	"github.com/google/uuid"

	"github.com/countersign-engine/countersign/commands/access"
	"github.com/countersign-engine/countersign/commands/journal"
	"github.com/countersign-engine/countersign/commands/problem"
	"github.com/countersign-engine/countersign/contracts"
	"github.com/countersign-engine/countersign/domain/custody"
	"github.com/countersign-engine/countersign/domain/event"
	"github.com/countersign-engine/countersign/domain/identity"
	"github.com/countersign-engine/countersign/eventstore"
)

type holds = journal.Entry[custody.Holds]

// HoldsOf returns the stream of a tenant's legal holds.
func HoldsOf(store *eventstore.Store, tenant string) uuid.UUID {
	return store.DeriveID("legal holds", tenant)
}

func (s *Service) loadHolds(ctx context.Context, u *journal.Unit, tenant string) (holds, error) {
	return s.holds.Load(ctx, u, HoldsOf(s.Journal.Store, tenant))
}

// HoldsTenant reports whether a legal hold keeps all of a tenant's content.
func (s *Service) HoldsTenant(ctx context.Context, u *journal.Unit, tenant string) (bool, error) {
	inForce, err := s.loadHolds(ctx, u, tenant)
	return inForce.State.Covering(uuid.Nil) != nil, err
}

// Held returns a way to ask whether a legal hold covers content of some origin, for those on which the Service is built.
func Held(j *journal.Journal) func(context.Context, *journal.Unit, event.Origin) (bool, error) {
	repository := NewHolds(j)
	return func(ctx context.Context, u *journal.Unit, origin event.Origin) (bool, error) {
		inForce, err := repository.Load(ctx, u, HoldsOf(j.Store, origin.Tenant))
		return inForce.State.Covering(origin.Subject) != nil, err
	}
}

// operate is Gate.Act for an operator, with the tenant's holds.
func (s *Service) operate(ctx context.Context, caller access.Caller, operation string, decide func(*journal.Unit, holds) error) error {
	attempt := access.Attempt{Caller: caller, Operation: operation, Need: access.ToOperate}
	return s.Gate.Act(ctx, &attempt, func(u *journal.Unit, _ identity.Authority) error {
		inForce, err := s.loadHolds(ctx, u, caller.Tenant)
		if err != nil {
			return err
		}
		return decide(u, inForce)
	})
}

// Place keeps content from erasure and retention, from the moment that it returns. Placing the same hold for the
// same reason again changes nothing.
func (s *Service) Place(ctx context.Context, caller access.Caller, request contracts.LegalHoldRequest) (view contracts.LegalHold, err error) {
	grounds := custody.Grounds{Subject: request.Subject, Reason: request.Reason}
	origin := event.Origin{Tenant: caller.Tenant, Trace: caller.Trace}
	if !request.WholeTenant {
		origin.Subject = s.Gate.Ref(caller.Tenant, request.Subject)
	}
	err = s.operate(ctx, caller, "place legal hold", func(u *journal.Unit, inForce holds) error {
		if err := checkHold(request); err != nil {
			return err
		}
		placed := inForce.State.Find(func(p *custody.Placed) bool { return p.Content == grounds })
		if placed == nil {
			placed = &custody.Placed{ID: uuid.Must(uuid.NewV7()), SubjectRef: origin.Subject, At: u.Now, By: caller.Actor, Content: grounds}
			s.holds.Append(u, inForce, origin, placed)
		}
		view = holdView(placed)
		return nil
	})
	return view, err
}

func checkHold(r contracts.LegalHoldRequest) error {
	if (r.Subject != "") == r.WholeTenant {
		return contracts.InvalidArgument("subject", "give either subject or wholeTenant")
	}
	return cmp.Or(problem.Name("subject", r.Subject), problem.Required("reason", r.Reason), problem.Longest("reason", r.Reason, contracts.MaxNoteLength))
}

// Lift ends a legal hold.
func (s *Service) Lift(ctx context.Context, caller access.Caller, id uuid.UUID) error {
	return s.operate(ctx, caller, "lift legal hold", func(u *journal.Unit, inForce holds) error {
		placed := inForce.State.Find(func(p *custody.Placed) bool { return p.ID == id })
		if placed == nil {
			return identity.ErrNotYours
		}
		s.holds.Append(u, inForce, event.Origin{Tenant: caller.Tenant, Trace: caller.Trace, Subject: placed.SubjectRef}, &custody.Lifted{ID: id, By: caller.Actor})
		return nil
	})
}

// Holds lists those in force in the caller's tenant.
func (s *Service) Holds(ctx context.Context, caller access.Caller) (list contracts.LegalHoldList, err error) {
	err = s.operate(ctx, caller, "list legal holds", func(_ *journal.Unit, inForce holds) error {
		list.Items = nil
		for _, placed := range inForce.State {
			list.Items = append(list.Items, holdView(placed))
		}
		return nil
	})
	return list, err
}

func holdView(p *custody.Placed) contracts.LegalHold {
	return contracts.LegalHold{HoldID: p.ID.String(), PlacedAt: p.At, LegalHoldRequest: contracts.LegalHoldRequest{
		Subject: p.Content.Subject, WholeTenant: p.SubjectRef == uuid.Nil, Reason: p.Content.Reason,
	}}
}
