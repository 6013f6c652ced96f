package write

import (
	"cmp"
	"context"

	"github.com/google/uuid"

	"github.com/countersign-engine/countersign/commands/access"
	"github.com/countersign-engine/countersign/commands/problem"
	"github.com/countersign-engine/countersign/contracts"
	"github.com/countersign-engine/countersign/domain/command"
)

// Resolve settles a command in doubt on an operator's evidence.
func (s *Service) Resolve(ctx context.Context, caller access.Caller, id uuid.UUID, request contracts.ResolveRequest) (contracts.Command, error) {
	invalid := cmp.Or(problem.Required("evidence", request.Evidence), problem.Longest("evidence", request.Evidence, contracts.MaxNoteLength))
	if request.State != contracts.StateSucceeded && request.State != contracts.StateFailed {
		invalid = contracts.InvalidArgument("state", "must be SUCCEEDED or FAILED")
	}
	attempt := access.Attempt{Caller: caller, Operation: "resolve", Need: access.ToOperate, Command: id}
	finding := command.Resolve{Succeeded: request.State == contracts.StateSucceeded, Evidence: request.Evidence, By: caller.Principal}
	return s.act(ctx, attempt, anyInTenant, invalid, finding)
}
