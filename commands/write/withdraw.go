package write

import (
	"context"

	"github.com/google/uuid"

	"github.com/countersign-engine/countersign/commands/journal"
	"github.com/countersign-engine/countersign/domain/command"
	"github.com/countersign-engine/countersign/domain/identity"
)

// Withdraw rejects a command whose subject is being erased, if it is still prepared. The caller has authorised that.
func (s *Service) Withdraw(ctx context.Context, id uuid.UUID, by *identity.Principal) error {
	return s.Journal.Do(ctx, func(u *journal.Unit) error {
		c, err := s.apply(ctx, u, id)
		if err == nil && c.State == command.Prepared {
			_, err = s.apply(ctx, u, id, command.Reject{Channel: "erasure", By: by})
		}
		return err
	})
}
