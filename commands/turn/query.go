package turn

import (
	"context"
	"time"

	"github.com/google/uuid"

	"github.com/countersign-engine/countersign/commands/access"
	"github.com/countersign-engine/countersign/commands/conversation"
	"github.com/countersign-engine/countersign/commands/journal"
	"github.com/countersign-engine/countersign/contracts"
	"github.com/countersign-engine/countersign/domain/identity"
	"github.com/countersign-engine/countersign/domain/turn"
	"github.com/countersign-engine/countersign/projections"
)

const eventsURLLife = 15 * time.Minute

// Get returns the caller's own turn. Polling a running turn keeps it from being abandoned.
func (s *Service) Get(ctx context.Context, caller access.Caller, id uuid.UUID) (contracts.Turn, error) {
	return s.act(ctx, caller, "read turn", id, func(_ *journal.Unit, e entry) (entry, error) { return e, nil })
}

// Cancel ends the caller's own turn, on whichever node it runs. A write that the turn has started is not aborted.
// Cancelling a turn that has ended changes nothing.
func (s *Service) Cancel(ctx context.Context, caller access.Caller, id uuid.UUID) (contracts.Turn, error) {
	return s.act(ctx, caller, "cancel turn", id, func(u *journal.Unit, e entry) (entry, error) {
		return s.cutShort(ctx, u, e, turn.TypeCancelled, turn.CodeRequested)
	})
}

func (s *Service) act(ctx context.Context, caller access.Caller, operation string, id uuid.UUID, decide func(*journal.Unit, entry) (entry, error)) (contracts.Turn, error) {
	var e entry
	attempt := access.Attempt{Caller: caller, Operation: operation, Need: conversation.ToTalk}
	err := s.Gate.Act(ctx, &attempt, func(u *journal.Unit, _ identity.Authority) (err error) {
		if e, err = s.reach(ctx, u, &attempt, id); err == nil {
			e, err = decide(u, e)
		}
		return err
	})
	if err != nil {
		return contracts.Turn{}, err
	}
	return s.view(ctx, caller, e.State)
}

func (s *Service) view(ctx context.Context, caller access.Caller, t turn.Turn) (view contracts.Turn, err error) {
	if t.State == turn.Running {
		s.watch(t.ID)
	}
	watcher := *caller.Principal
	watcher.Attributes = nil
	ticket, err := s.Gate.Issue(access.ToWatch, access.Pass{Principal: &watcher, Turn: t.ID, Expires: time.Now().Add(eventsURLLife)})
	if err != nil {
		return view, err
	}
	view = projections.TurnView(t)
	view.EventsURL = "/v2/turns/" + view.TurnID + "/events?ticket=" + ticket
	named, _ := t.Commands()
	view.Commands, err = s.Writes.ViewsOf(ctx, caller.Principal, named)
	return view, err
}
