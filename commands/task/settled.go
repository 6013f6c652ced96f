package task

import (
	"context"

	"github.com/google/uuid"
)

// Unsettled returns those of the boards that still have a choice to follow up or a hold to give back.
func (s *Service) Unsettled(ctx context.Context, boards []uuid.UUID) (unsettled []uuid.UUID, err error) {
	for e, err := range s.boards.Each(ctx, boards) {
		if err != nil {
			return nil, err
		}
		if !e.State.Settled() {
			unsettled = append(unsettled, e.Stream)
		}
	}
	return unsettled, nil
}
