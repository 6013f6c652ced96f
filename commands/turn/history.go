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

// recentCommands bounds those that a conversation shows.
const recentCommands = 50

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
		turns []turn.Turn
		bytes int
	)
	ids, newest := c.State.TurnsBefore(before, size)
	for e, err := range s.turns.Each(ctx, ids) {
		if err != nil {
			return list, err
		}
		if turns, bytes = append(turns, e.State), bytes+e.Size; bytes >= projections.PageBytes {
			break
		}
	}
	if oldest := newest + 1 - len(turns); len(turns) > 0 && oldest > 1 {
		list.NextCursor = strconv.Itoa(oldest)
	}
	list.Items, err = s.views(ctx, caller, turns...)
	return list, err
}
