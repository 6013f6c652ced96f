package turn

import (
	"cmp"
	"context"
	"math"
	"slices"
	"strconv"
	"time"

	"github.com/google/uuid"

	"github.com/countersign-engine/countersign/commands/access"
	"github.com/countersign-engine/countersign/commands/conversation"
	"github.com/countersign-engine/countersign/commands/journal"
	"github.com/countersign-engine/countersign/commands/task"
	"github.com/countersign-engine/countersign/contracts"
	"github.com/countersign-engine/countersign/domain/identity"
	"github.com/countersign-engine/countersign/domain/turn"
	"github.com/countersign-engine/countersign/projections"
)

const (
	eventsURLLife = 15 * time.Minute
	// recentCommands bounds those that a conversation shows.
	recentCommands = 50
)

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

// Recover returns all that a terminal needs in order to go on with the caller's own conversation.
func (s *Service) Recover(ctx context.Context, caller access.Caller, id uuid.UUID) (view contracts.Conversation, err error) {
	var (
		scene task.Scene
		now   time.Time
	)
	attempt := access.Attempt{Caller: caller, Operation: "read conversation", Need: conversation.ToTalk}
	err = s.Gate.Act(ctx, &attempt, func(u *journal.Unit, authority identity.Authority) (err error) {
		now = u.Now
		scene, err = s.Tasks.Enter(ctx, u, &attempt, authority, id)
		return err
	})
	if err != nil {
		return view, err
	}
	view = projections.ConversationView(scene.Conversation.State)
	for _, t := range slices.Backward(scene.Board.Tasks) {
		view.Tasks = append(view.Tasks, *projections.TaskView(scene.Board, t))
	}
	if scene.Snapshot.Fresh(now) {
		view.Snapshot = projections.SnapshotView(scene.Snapshot)
	}
	commands := scene.Board.Commands
	if view.Commands, err = s.Writes.ViewsOf(ctx, caller.Principal, commands.After(max(0, commands.Len()-recentCommands))); err != nil {
		return view, err
	}
	latest, err := s.page(ctx, caller, scene.Conversation, math.MaxInt, 1)
	if len(latest.Items) > 0 {
		view.LatestTurn = &latest.Items[0]
	}
	return view, err
}

// History returns a page of the turns of the caller's own conversation, newest first.
func (s *Service) History(ctx context.Context, caller access.Caller, id uuid.UUID, page contracts.Page) (contracts.TurnList, error) {
	var c conversation.Entry
	size, invalid := projections.PageSize(page)
	before, err := strconv.Atoi(cmp.Or(page.Cursor, strconv.Itoa(math.MaxInt)))
	if err != nil || before < 1 {
		invalid = projections.ErrCursor
	}
	attempt := access.Attempt{Caller: caller, Operation: "read conversation", Need: conversation.ToTalk}
	err = s.Gate.Act(ctx, &attempt, func(u *journal.Unit, _ identity.Authority) (err error) {
		c, err = s.Conversations.Reach(ctx, u, &attempt, id)
		return cmp.Or(err, invalid)
	})
	if err != nil {
		return contracts.TurnList{}, err
	}
	return s.page(ctx, caller, c, before, size)
}

// page returns turns whose number is below before.
func (s *Service) page(ctx context.Context, caller access.Caller, c conversation.Entry, before, size int) (list contracts.TurnList, err error) {
	var (
		ids   []uuid.UUID
		turns []turn.Turn
		bytes int
	)
	for number, id := range c.State.Turns() {
		if len(ids) == 0 && number < before {
			before = number + 1
		}
		if number < before && len(ids) < size {
			ids = append(ids, id)
		}
	}
	for e, err := range s.turns.Each(ctx, ids) {
		if err != nil {
			return list, err
		}
		if turns, bytes = append(turns, e.State), bytes+e.Size; bytes >= projections.PageBytes {
			break
		}
	}
	if oldest := before - len(turns); len(turns) > 0 && oldest > 1 {
		list.NextCursor = strconv.Itoa(oldest)
	}
	for _, t := range turns {
		view, err := s.view(ctx, caller, t)
		if err != nil {
			return list, err
		}
		list.Items = append(list.Items, view)
	}
	return list, nil
}
