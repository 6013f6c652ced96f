package task

import (
	"context"

	"github.com/google/uuid"

	"github.com/countersign-engine/countersign/commands/access"
	"github.com/countersign-engine/countersign/commands/conversation"
	"github.com/countersign-engine/countersign/commands/journal"
	"github.com/countersign-engine/countersign/contracts"
	"github.com/countersign-engine/countersign/domain/identity"
	"github.com/countersign-engine/countersign/domain/snapshot"
	"github.com/countersign-engine/countersign/projections"
)

// Result returns the caller's own snapshot, unless it has expired.
func (s *Service) Result(ctx context.Context, caller access.Caller, id uuid.UUID) (view contracts.Snapshot, err error) {
	attempt := access.Attempt{Caller: caller, Operation: "read result", Need: conversation.ToTalk}
	err = s.Gate.Act(ctx, &attempt, func(u *journal.Unit, _ identity.Authority) error {
		found, err := s.reachSnapshot(ctx, u, &attempt, id)
		if err != nil {
			return err
		}
		if view = *projections.SnapshotView(found); !found.Fresh(u.Now) {
			return snapshot.ErrExpired
		}
		return nil
	})
	return view, err
}

func (s *Service) reachSnapshot(ctx context.Context, u *journal.Unit, attempt *access.Attempt, id uuid.UUID) (snapshot.Snapshot, error) {
	e, err := s.snapshots.Load(ctx, u, id)
	if err == nil && !e.State.OwnedBy(attempt.Principal) {
		err = attempt.Deny(u, e.State.Origin)
	}
	return e.State, err
}
