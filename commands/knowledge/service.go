// Package knowledge keeps what agents know besides their catalog: their skills, and each tenant's documents.
package knowledge

import (
	"context"
	"net/http"
	"time"

	"github.com/google/uuid"

	"github.com/countersign-engine/countersign/commands/access"
	"github.com/countersign-engine/countersign/commands/journal"
	"github.com/countersign-engine/countersign/commands/limit"
	"github.com/countersign-engine/countersign/commands/problem"
	"github.com/countersign-engine/countersign/contracts"
	"github.com/countersign-engine/countersign/domain/catalog"
	"github.com/countersign-engine/countersign/domain/document"
	"github.com/countersign-engine/countersign/domain/event"
	"github.com/countersign-engine/countersign/domain/identity"
	"github.com/countersign-engine/countersign/projections/index"
)

// Meter is told outcomes, each from a short fixed list.
type Meter interface {
	SkillsReloaded(outcome string)
	Retrieved(outcome string, passages int, took time.Duration)
}

// Config is what the package needs from its node.
type Config struct {
	Journal *journal.Journal
	Gate    *access.Gate
	Index   *index.Index
	Meter   Meter
	// Held reports whether a legal hold keeps all of the tenant's content.
	Held func(ctx context.Context, u *journal.Unit, tenant string) (bool, error)
}

// Service holds the use cases.
type Service struct {
	Config
	documents *journal.Repository[document.Document]
	// libraries have no state but their version.
	libraries *journal.Repository[struct{}]
	lanes     limit.Limiter
}

// NewService returns a service with empty caches.
func NewService(config Config) *Service {
	return &Service{
		Config: config,
		documents: journal.NewRepository(config.Journal, journal.Kind[document.Document]{
			Codec: document.Events, Evolve: document.Document.Evolve, LastOnly: true,
			// The cache does not weigh such an entry by its text.
			Done: func(d document.Document) bool { return len(d.Text) > cachedText },
		}),
		libraries: journal.NewRepository(config.Journal, journal.Kind[struct{}]{
			Codec: document.LibraryEvents, Evolve: func(none struct{}, _ ...event.Event) struct{} { return none }, Bare: true, LastOnly: true,
		}),
	}
}

const cachedText = 1 << 10

var toKeepDocuments = identity.Need{Scope: catalog.ScopeDocuments}

// library is the stream of a tenant's changes. It is also the subject that seals the tenant's documents, which is no person's.
func (s *Service) library(tenant string) uuid.UUID {
	return s.Journal.Store.DeriveID("library", tenant)
}

func (s *Service) documentID(tenant, name string) uuid.UUID {
	return s.Journal.Store.DeriveID("document", tenant, document.Named(name))
}

// ReloadSkills replaces every tenant's skills, or none.
func (s *Service) ReloadSkills(ctx context.Context, caller access.Caller, request contracts.SkillsRequest) (contracts.SkillsVersion, error) {
	version, err := s.Gate.PublishSkills(ctx, caller, request)
	s.Meter.SkillsReloaded(reloadOutcome(err))
	return version, err
}

func reloadOutcome(err error) string {
	if err == nil {
		return "accepted"
	}
	switch problem.Of(err).Status {
	case http.StatusUnprocessableEntity:
		return "invalid"
	case http.StatusUnauthorized, http.StatusForbidden:
		return "denied"
	}
	return "failed"
}
