package write

import (
	"context"

	"github.com/countersign-engine/countersign/commands/journal"
	"github.com/countersign-engine/countersign/domain/command"
	"github.com/countersign-engine/countersign/domain/visit"
)

// RejectLeftBehind rejects the commands that an ended visit prepared and did not confirm.
func (s *Service) RejectLeftBehind(ctx context.Context, tenant string, ended *visit.Ended) error {
	prepared, err := s.Views.PreparedBy(ctx, tenant, ended.By)
	for i := 0; i < len(prepared) && err == nil; i++ {
		err = s.Journal.Do(ctx, func(u *journal.Unit) error {
			e, err := s.load(ctx, u, prepared[i])
			if err == nil {
				_, err = s.rejectIfLeftBehind(ctx, u, e)
			}
			return err
		})
	}
	return err
}

// rejectIfLeftBehind ends a prepared command whose visit is over, and returns the command as it then stands.
// It records nothing unless the state changes.
func (s *Service) rejectIfLeftBehind(ctx context.Context, u *journal.Unit, e entry) (command.Command, error) {
	if e.State.State != command.Prepared || !u.Now.Before(e.State.ExpiresAt()) {
		return e.State, nil
	}
	visitor := e.State.Principal()
	if visiting, err := s.Gate.Visiting(ctx, u, visitor); visiting || err != nil {
		return e.State, err
	}
	return s.decide(ctx, u, e, command.Reject{Reason: "The visit ended.", Channel: "visit", By: visitor})
}
