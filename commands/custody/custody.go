// Package custody decides how long people's content is kept: it erases on request, blanks what is past its term,
// and stops both under a legal hold.
package custody

import (
	"log/slog"

	"github.com/countersign-engine/countersign/commands/access"
	"github.com/countersign-engine/countersign/commands/journal"
	"github.com/countersign-engine/countersign/commands/task"
	"github.com/countersign-engine/countersign/commands/turn"
	"github.com/countersign-engine/countersign/commands/write"
	"github.com/countersign-engine/countersign/domain/custody"
	"github.com/countersign-engine/countersign/projections"
)

// Config is what the package needs from its node.
type Config struct {
	Journal *journal.Journal
	Gate    *access.Gate
	Views   *projections.Views
	Writes  *write.Service
	Tasks   *task.Service
	Turns   *turn.Service
	Logger  *slog.Logger
}

// Service holds the use cases.
type Service struct {
	Config
	holds *journal.Repository[custody.Holds]
}

// NewService returns a service with an empty cache.
func NewService(config Config) *Service {
	return &Service{Config: config, holds: NewHolds(config.Journal)}
}

// NewHolds returns a repository of tenants' legal holds.
func NewHolds(j *journal.Journal) *journal.Repository[custody.Holds] {
	return journal.NewRepository(j, journal.Kind[custody.Holds]{
		// Nothing takes the content of a hold while it is in force.
		Codec: custody.HoldEvents, Evolve: custody.Holds.Evolve, Lasting: true,
	})
}
