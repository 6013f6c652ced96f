// Package vault keeps the installation's keys: the providers' stored keys, and the key ring that wraps them.
package vault

import (
	"context"
	"log/slog"
	"sync"

	"github.com/google/uuid"

	"github.com/countersign-engine/countersign/commands/access"
	"github.com/countersign-engine/countersign/commands/journal"
	"github.com/countersign-engine/countersign/domain/catalog"
	"github.com/countersign-engine/countersign/domain/custody"
	"github.com/countersign-engine/countersign/domain/identity"
	"github.com/countersign-engine/countersign/eventstore"
)

// Service holds the use cases.
type Service struct {
	journal *journal.Journal
	store   *eventstore.Store
	gate    *access.Gate
	logger  *slog.Logger
	secrets *journal.Repository[custody.Secrets]
	// alarms holds a *rate.Sometimes for each stored key that has failed to open.
	alarms sync.Map
}

// NewService returns a service that has raised no alarm yet.
func NewService(j *journal.Journal, gate *access.Gate, logger *slog.Logger) *Service {
	return &Service{journal: j, store: j.Store, gate: gate, logger: logger, secrets: journal.NewRepository(j, journal.Kind[custody.Secrets]{
		Codec: custody.SecretEvents, Evolve: custody.Secrets.Evolve, Bare: true,
	})}
}

func (s *Service) act(ctx context.Context, caller access.Caller, operation string, decide func(*journal.Unit, identity.Authority) error) error {
	return s.gate.Act(ctx, &access.Attempt{Caller: caller, Operation: operation, Need: identity.Need{Scope: catalog.ScopeAdmin}}, decide)
}

func (s *Service) idOf(secret custody.Secret) uuid.UUID {
	return s.store.DeriveID("secret", secret.Tenant, secret.Name)
}
