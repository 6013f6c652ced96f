package task

import (
	"context"

	"github.com/google/uuid"

	"github.com/countersign-engine/countersign/commands/access"
	"github.com/countersign-engine/countersign/commands/conversation"
	"github.com/countersign-engine/countersign/commands/journal"
	"github.com/countersign-engine/countersign/commands/write"
	"github.com/countersign-engine/countersign/domain/catalog"
	"github.com/countersign-engine/countersign/domain/event"
	"github.com/countersign-engine/countersign/domain/identity"
	"github.com/countersign-engine/countersign/domain/snapshot"
	"github.com/countersign-engine/countersign/domain/task"
	"github.com/countersign-engine/countersign/domain/wording"
	"github.com/countersign-engine/countersign/projections"
)

// Scene is a caller's own conversation and its tasks, as one decision found them.
type Scene struct {
	Caller       access.Caller
	Conversation conversation.Entry
	// Agent is nil if the catalog no longer has it.
	Agent     *catalog.Agent
	Authority identity.Authority
	Board     task.Board
	Commands  task.Commands
	// Snapshot is the active task's, even if it has expired. It is blank if there is no task.
	Snapshot snapshot.Snapshot
}

// ErrNoAgent refuses to go on with a conversation whose agent has been withdrawn.
var ErrNoAgent = identity.ErrNotYours

// Voice speaks the conversation's latest language.
func (s Scene) Voice() wording.Voice { return s.Agent.Voice(s.Conversation.State.Language) }

// Enter loads the scene within the caller's own decision. Whatever the tasks have left to do is done first.
func (s *Service) Enter(ctx context.Context, u *journal.Unit, attempt *access.Attempt, authority identity.Authority, id uuid.UUID) (Scene, error) {
	e, err := s.Conversations.Reach(ctx, u, attempt, id)
	if err != nil {
		return Scene{}, err
	}
	scene := Scene{Caller: attempt.Caller, Conversation: e, Authority: authority}
	scene.Agent, _ = authority.Catalog.Agent(attempt.Tenant, e.State.Opening.Agent)
	// A conversation in which no list was read out probably has no tasks, and supposing so spares a read.
	if e.State.Heard == 0 {
		if _, err := s.boards.Begin(ctx, u, event.Origin{ID: s.desk(u, scene).Board}); err != nil {
			return scene, err
		}
	}
	return s.refresh(ctx, u, scene)
}

// EnterWithAgent is Enter for what cannot go on once the conversation's agent has been withdrawn.
func (s *Service) EnterWithAgent(ctx context.Context, u *journal.Unit, attempt *access.Attempt, authority identity.Authority, id uuid.UUID) (Scene, error) {
	scene, err := s.Enter(ctx, u, attempt, authority, id)
	if err == nil && scene.Agent == nil {
		return scene, ErrNoAgent
	}
	return scene, err
}

func (s *Service) refresh(ctx context.Context, u *journal.Unit, scene Scene) (_ Scene, err error) {
	scene.Board, scene.Commands, err = s.advance(ctx, s.desk(u, scene))
	if scene.Board = scene.Board.Remembered(); err != nil || len(scene.Board.Tasks) == 0 {
		return scene, err
	}
	e, err := s.snapshots.Load(ctx, u, scene.Board.Active().Result)
	scene.Snapshot = e.State
	return scene, err
}

func (s *Service) desk(u *journal.Unit, scene Scene) write.Desk {
	id := scene.Conversation.Stream
	return write.Desk{Service: s.Writes, Unit: u, Authority: scene.Authority, Board: projections.BoardID(s.Journal.Store, id)}
}

// act is Gate.Act in the caller's own conversation, whose agent must still be there. It returns the scene after decide.
func (s *Service) act(ctx context.Context, caller access.Caller, operation string, id uuid.UUID, decide func(*journal.Unit, *access.Attempt, Scene) error) (scene Scene, err error) {
	attempt := access.Attempt{Caller: caller, Operation: operation, Need: conversation.ToTalk}
	err = s.Gate.Act(ctx, &attempt, func(u *journal.Unit, authority identity.Authority) (err error) {
		if scene, err = s.EnterWithAgent(ctx, u, &attempt, authority, id); err != nil || decide == nil {
			return err
		}
		if err = decide(u, &attempt, scene); err == nil {
			scene, err = s.refresh(ctx, u, scene)
		}
		return err
	})
	return scene, err
}

// Look returns the scene as it now stands.
func (s *Service) Look(ctx context.Context, caller access.Caller, id uuid.UUID) (Scene, error) {
	return s.act(ctx, caller, "read task", id, nil)
}
