// Package task alone owns search → choose → hold → prepare → release. Turns use it, and so do backends that run
// their own model loop. It knows of no model.
package task

import (
	"context"

	"github.com/google/uuid"

	"github.com/countersign-engine/countersign/commands/access"
	"github.com/countersign-engine/countersign/commands/conversation"
	"github.com/countersign-engine/countersign/commands/journal"
	"github.com/countersign-engine/countersign/commands/read"
	"github.com/countersign-engine/countersign/commands/write"
	"github.com/countersign-engine/countersign/domain/snapshot"
	"github.com/countersign-engine/countersign/domain/task"
	"github.com/countersign-engine/countersign/projections"
)

// Config is what the package needs from its node.
type Config struct {
	Journal       *journal.Journal
	Gate          *access.Gate
	Views         *projections.Views
	Conversations *conversation.Service
	Reads         read.Service
	Writes        *write.Service
}

// Service holds the use cases.
type Service struct {
	Config
	boards    *journal.Repository[task.Board]
	snapshots *journal.Repository[snapshot.Snapshot]
}

// NewService returns a service with empty caches.
func NewService(config Config) *Service {
	return &Service{
		Config: config,
		boards: journal.NewRepository(config.Journal, journal.Kind[task.Board]{Codec: task.Events, New: task.New, Evolve: task.Board.Evolve}),
		snapshots: journal.NewRepository(config.Journal, journal.Kind[snapshot.Snapshot]{
			Prefix: snapshot.Kind + ".", Codec: snapshot.Events, New: snapshot.New, Evolve: snapshot.Snapshot.Evolve,
			Done: func(s snapshot.Snapshot) bool { return s.Taken == nil },
		}),
	}
}

// Resume makes a paused task the active one again.
func (s *Service) Resume(ctx context.Context, caller access.Caller, id uuid.UUID, name string) (Scene, error) {
	return s.act(ctx, caller, "resume", id, func(u *journal.Unit, _ *access.Attempt, scene Scene) error {
		return s.record(ctx, s.desk(u, scene), caller.Origin(), scene.Board.TurnTo(name)...)
	})
}
