package turn

import (
	"context"
	"maps"
	"slices"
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
	views, err := s.views(ctx, caller, e.State)
	if err != nil {
		return contracts.Turn{}, err
	}
	return views[0], nil
}

// views reads the commands of all the turns at once.
func (s *Service) views(ctx context.Context, caller access.Caller, turns ...turn.Turn) (views []contracts.Turn, err error) {
	ids := map[uuid.UUID]bool{}
	for _, t := range turns {
		named, _ := t.Commands()
		for _, id := range named {
			ids[id] = true
		}
	}
	found, err := s.Writes.ViewsOf(ctx, caller.Principal, slices.Collect(maps.Keys(ids)))
	if err != nil {
		return nil, err
	}
	commands := make(map[string]contracts.Command, len(found))
	for _, c := range found {
		commands[c.CommandID] = c
	}
	for _, t := range turns {
		view, err := s.view(caller, t, commands)
		if err != nil {
			return nil, err
		}
		views = append(views, view)
	}
	return views, nil
}

func (s *Service) view(caller access.Caller, t turn.Turn, commands map[string]contracts.Command) (view contracts.Turn, err error) {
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
	for _, id := range slices.Compact(named) {
		if c, found := commands[id.String()]; found {
			view.Commands = append(view.Commands, c)
		}
	}
	return view, nil
}
