// Package write takes a command from prepare through confirm to its known outcome. It knows of no model.
package write

import (
	"context"
	"log/slog"

	"github.com/google/uuid"

	"github.com/countersign-engine/countersign/commands/access"
	"github.com/countersign-engine/countersign/commands/conversation"
	"github.com/countersign-engine/countersign/commands/journal"
	"github.com/countersign-engine/countersign/commands/limit"
	"github.com/countersign-engine/countersign/domain/command"
	"github.com/countersign-engine/countersign/domain/event"
	"github.com/countersign-engine/countersign/domain/toolcall"
	"github.com/countersign-engine/countersign/projections"
)

// Hint says that a command may be ready for a worker. It permits nothing: only a claim in the log does.
type Hint struct {
	Command uuid.UUID `json:"commandId"`
	Tenant  string    `json:"tenant"`
	Tool    string    `json:"tool"`
}

func hintOf(c command.Command) Hint {
	return Hint{Command: c.ID, Tenant: c.Tenant, Tool: c.Preparation.Tool}
}

// Broker carries ids between nodes. It may lose, repeat or reorder them.
type Broker interface {
	// Offer leads some node to call Worker.Take.
	Offer(ctx context.Context, hint Hint) error
	// HandOver leads this node to call Worker.Execute.
	HandOver(claim uuid.UUID) error
	// Announce leads other nodes to call Service.Wake.
	Announce(command uuid.UUID)
}

// Asker is the port to the reads that go with a write: its check and its status call.
type Asker interface {
	Check(ctx context.Context, request toolcall.Request) toolcall.Report
	Ask(ctx context.Context, request toolcall.Request) toolcall.Report
}

// Config is what the package needs from its node.
type Config struct {
	Journal       *journal.Journal
	Gate          *access.Gate
	Conversations *conversation.Service
	Views         *projections.Views
	Limiter       *limit.Limiter
	Broker        Broker
	Asker         Asker
	Logger        *slog.Logger
	// Held reports whether a legal hold covers content of that origin. The unit commits only if the answer still stands.
	Held func(context.Context, *journal.Unit, event.Origin) (bool, error)
}

// Service holds the use cases.
type Service struct {
	*ledger
	worker *Worker
}

// NewService returns the use cases whose writes the worker sends.
func NewService(worker *Worker) *Service { return &Service{worker.ledger, worker} }
