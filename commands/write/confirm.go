package write

import (
	"cmp"
	"context"

	"github.com/google/uuid"

	"github.com/countersign-engine/countersign/commands/access"
	"github.com/countersign-engine/countersign/commands/journal"
	"github.com/countersign-engine/countersign/commands/problem"
	"github.com/countersign-engine/countersign/contracts"
	"github.com/countersign-engine/countersign/domain/command"
	"github.com/countersign-engine/countersign/domain/identity"
	"github.com/countersign-engine/countersign/projections"
)

// Confirm consents to the caller's own prepared command, and waits for its outcome.
func (s *Service) Confirm(ctx context.Context, caller access.Caller, id uuid.UUID, request contracts.ConfirmRequest, terms Terms) (contracts.Command, error) {
	invalid := cmp.Or(problem.Key(terms.Key), problem.Required("digest", request.Digest))
	key := s.digest(shortDigest, "confirm key", string(id[:]), terms.Key)
	inConversation := func(c command.Command) bool {
		return c.OwnedBy(caller.Principal) && (request.ConversationID == "" || request.ConversationID == c.Preparation.Content.Conversation)
	}
	attempt := access.Attempt{Caller: caller, Operation: "confirm", Need: command.ToWrite, Command: id}
	c, err := s.run(ctx, &attempt, id, terms.Wait, func(u *journal.Unit, authority identity.Authority, start *launch) (command.Command, error) {
		e, err := s.reach(ctx, u, &attempt, inConversation)
		if err = cmp.Or(err, invalid); err != nil {
			return e.State, err
		}
		if e.State.Preparation.Visit != caller.Visit {
			if c, err := s.rejectIfLeftBehind(ctx, u, e); err != nil || c.State != e.State.State {
				return c, cmp.Or[error](err, &command.NotPendingError{State: c.State})
			}
		}
		confirm := command.Confirm{Key: key, Digest: request.Digest, Channel: caller.Channel, Words: caller.Words, By: caller.Principal, Authority: authority}
		tool, known := authority.Catalog.Tool(caller.Tenant, e.State.Preparation.Tool)
		if !known || e.State.State != command.Prepared {
			return s.decide(ctx, u, e, confirm)
		}
		if err := start.crowded(tool); err != nil {
			return e.State, err
		}
		return s.decide(ctx, u, e, start.claiming(authority, tool, confirm)...)
	})
	if err != nil {
		return contracts.Command{}, err
	}
	return projections.CommandView(c, caller.Principal), nil
}
