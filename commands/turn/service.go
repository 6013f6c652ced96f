// Package turn answers a user's input with a stream of frames. The model fills criteria, reads and words answers;
// code decides every choice and confirmation.
package turn

import (
	"context"
	"log/slog"

	"github.com/google/uuid"

	"github.com/countersign-engine/countersign/commands/access"
	"github.com/countersign-engine/countersign/commands/conversation"
	"github.com/countersign-engine/countersign/commands/gateway"
	"github.com/countersign-engine/countersign/commands/journal"
	"github.com/countersign-engine/countersign/commands/limit"
	"github.com/countersign-engine/countersign/commands/task"
	"github.com/countersign-engine/countersign/commands/write"
	"github.com/countersign-engine/countersign/domain/turn"
	"github.com/countersign-engine/countersign/projections"
)

// Signals carries an id to every node. It may lose any, since polling stands behind it.
type Signals interface {
	// Want leads to Service.Wanted.
	Want(turn uuid.UUID)
	// Move leads to Service.Moved.
	Move(turn uuid.UUID)
}

// Config is what the package needs from its node.
type Config struct {
	Journal       *journal.Journal
	Gate          *access.Gate
	Views         *projections.Views
	Limiter       *limit.Limiter
	Conversations *conversation.Service
	Tasks         *task.Service
	Writes        *write.Service
	Models        *gateway.Gateway
	Signals       Signals
	Logger        *slog.Logger
}

// Service holds the use cases.
type Service struct {
	Config
	turns *journal.Repository[turn.Turn]
	*roster
}

type entry = journal.Entry[turn.Turn]

// NewService returns a service that runs no turn yet.
func NewService(config Config) *Service {
	return &Service{Config: config, roster: newRoster(), turns: journal.NewRepository(config.Journal, journal.Kind[turn.Turn]{
		Prefix: turn.Kind + ".", Codec: turn.Events, New: turn.New, Evolve: turn.Turn.Evolve,
		// A turn's own run keeps it, and a thousand of them would crowd any cache.
		Done: func(turn.Turn) bool { return true },
	})}
}

// reach loads the caller's own turn.
func (s *Service) reach(ctx context.Context, u *journal.Unit, attempt *access.Attempt, id uuid.UUID) (entry, error) {
	e, err := s.turns.Load(ctx, u, id)
	if err == nil && !e.State.OwnedBy(attempt.Principal) {
		return entry{}, attempt.Deny(u, e.State.Origin)
	}
	return e, err
}
