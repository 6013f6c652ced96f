package turn

import (
	"context"

	"github.com/google/uuid"

	"github.com/countersign-engine/countersign/domain/turn"
)

// End cancels a turn whose user's access has ended, on whichever node it runs. The caller has authorised that.
func (s *Service) End(ctx context.Context, id uuid.UUID) error {
	return s.interrupt(ctx, id, haltAccessEnded, func(turn.Turn) bool { return true })
}
