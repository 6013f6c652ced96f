// Package gateway stands between a turn and the model providers. It routes each call by its workspace, reserves
// budget before it and settles after it, and deals with providers' faults.
package gateway

import (
	"context"
	"time"

	"github.com/google/uuid"

	"github.com/countersign-engine/countersign/commands/access"
	"github.com/countersign-engine/countersign/commands/journal"
	"github.com/countersign-engine/countersign/commands/limit"
	"github.com/countersign-engine/countersign/domain/catalog"
	"github.com/countersign-engine/countersign/domain/model"
	"github.com/countersign-engine/countersign/domain/usage"
	"github.com/countersign-engine/countersign/projections"
)

// Client is the port to one provider. It asks once, calls onText with each piece of the answer as it comes,
// and stops the provider when ctx ends. Its error is a *model.Error, or else ctx's.
type Client interface {
	Complete(ctx context.Context, request model.Request, onText func(string)) (model.Reply, error)
}

// Observer is told what the log does not show.
type Observer interface {
	// Admitted is told how long the decision to start a turn that asks a model took. The code is empty unless it was refused.
	Admitted(target catalog.Target, code string, took time.Duration)
	// ClientUsed is told of each look into the cache of clients, and how many that holds.
	ClientUsed(built bool, cached int)
	// CircuitMoved is told each new state of a circuit: closed, half-open or open.
	CircuitMoved(target catalog.Target, state string)
}

// Config is what the package needs from its node.
type Config struct {
	Journal *journal.Journal
	Gate    *access.Gate
	Views   *projections.Views
	Limiter *limit.Limiter
	// Key returns the key with which a provider is called now.
	Key func(context.Context, *catalog.Provider) (string, error)
	// Connect builds a client, and must not wait for anything.
	Connect  func(*catalog.Provider, *catalog.Egress) Client
	Observer Observer
}

// Gateway is one node's way to all providers.
type Gateway struct {
	Config
	attempts *journal.Repository[usage.Attempt]
	lines    lines
	open     leases
}

type attempt = journal.Entry[usage.Attempt]

// New returns a gateway that has no client yet.
func New(config Config) *Gateway {
	attempts := journal.NewRepository(config.Journal, journal.Kind[usage.Attempt]{
		Prefix: usage.Kind + ".", Codec: usage.Events, New: usage.New, Evolve: usage.Attempt.Evolve, Bare: true,
		// An attempt's own session keeps it.
		Done: func(usage.Attempt) bool { return true },
	})
	return &Gateway{Config: config, attempts: attempts, lines: newLines(), open: leases{renewed: map[uuid.UUID]time.Time{}}}
}
