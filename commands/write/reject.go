package write

import (
	"context"

	"github.com/google/uuid"

	"github.com/countersign-engine/countersign/commands/access"
	"github.com/countersign-engine/countersign/commands/problem"
	"github.com/countersign-engine/countersign/contracts"
	"github.com/countersign-engine/countersign/domain/command"
)

// Reject declines the caller's own prepared command.
func (s *Service) Reject(ctx context.Context, caller access.Caller, id uuid.UUID, request contracts.RejectRequest) (contracts.Command, error) {
	attempt := access.Attempt{Caller: caller, Operation: "reject", Need: command.ToWrite, Command: id}
	invalid := problem.Longest("reason", request.Reason, contracts.MaxNoteLength)
	return s.act(ctx, attempt, ownedBy(caller), invalid, command.Reject{Reason: request.Reason, Channel: caller.Channel, By: caller.Principal})
}
