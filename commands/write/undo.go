package write

import (
	"cmp"
	"context"

	"github.com/google/uuid"

	"github.com/countersign-engine/countersign/commands/access"
	"github.com/countersign-engine/countersign/commands/journal"
	"github.com/countersign-engine/countersign/commands/problem"
	"github.com/countersign-engine/countersign/contracts"
	"github.com/countersign-engine/countersign/domain/catalog"
	"github.com/countersign-engine/countersign/domain/command"
	"github.com/countersign-engine/countersign/domain/event"
	"github.com/countersign-engine/countersign/domain/identity"
	"github.com/countersign-engine/countersign/projections"
)

// Undo prepares the command that reverses the caller's own success, and returns that command. It takes the same
// path as any other. While one undo may yet take effect, or has, every request gets that one, whatever its key.
func (s *Service) Undo(ctx context.Context, caller access.Caller, id uuid.UUID, terms Terms) (contracts.Command, error) {
	undoID := s.Journal.Store.DeriveID("undo", string(id[:]), terms.Key)
	attempt := access.Attempt{Caller: caller, Operation: "undo", Need: command.ToWrite, Command: id}
	c, err := s.run(ctx, &attempt, undoID, terms.Wait, func(u *journal.Unit, authority identity.Authority, start *launch) (none command.Command, err error) {
		original, err := s.reach(ctx, u, &attempt, ownedBy(caller))
		if err = cmp.Or(err, problem.Key(terms.Key)); err != nil {
			return none, err
		}
		e, err := s.begin(ctx, u, event.Origin{ID: undoID, Tenant: caller.Tenant, Trace: original.State.Trace, Subject: caller.SubjectRef})
		if err != nil {
			return none, err
		}
		if e.State.State != command.None {
			return s.decide(ctx, u, e)
		}
		return s.reverse(ctx, u, caller, authority.Catalog, original.State, undoID, func(p proposal) (command.Command, error) {
			return s.prepare(ctx, u, e, authority, p, start)
		})
	})
	if err != nil {
		return contracts.Command{}, err
	}
	return projections.CommandView(c, caller.Principal), nil
}

// reverse has place make the undo, and links the original to it, unless an earlier one stands.
func (s *Service) reverse(ctx context.Context, u *journal.Unit, caller access.Caller, inForce *catalog.Catalog, original command.Command,
	id uuid.UUID, place func(proposal) (command.Command, error),
) (command.Command, error) {
	// If the earlier one has this very id, begin supposed wrongly, and the commit will say so.
	if earlier, err := s.earlierUndo(ctx, u, original); err != nil || !earlier.State.Void() || earlier.ID == id {
		return earlier, err
	}
	p, err := s.proposeUndo(caller, id, original, inForce)
	if err != nil {
		return command.Command{}, err
	}
	undo, err := place(p)
	if err == nil {
		_, err = s.apply(ctx, u, original.ID, command.LinkUndo{Undo: id})
	}
	return undo, err
}

func (s *Service) earlierUndo(ctx context.Context, u *journal.Unit, original command.Command) (command.Command, error) {
	id := cmp.Or(original.UndoneBy, original.Undo)
	if id == uuid.Nil {
		return command.New(event.Origin{}), nil
	}
	return s.apply(ctx, u, id)
}

func (s *Service) proposeUndo(caller access.Caller, id uuid.UUID, original command.Command, inForce *catalog.Catalog) (none proposal, err error) {
	if original.State != command.Succeeded {
		return none, &command.NotPendingError{State: original.State}
	}
	if original.Erased() {
		return none, command.ErrErased
	}
	tool, ok := inForce.Tool(original.Tenant, original.Preparation.Tool)
	if !ok || tool.Undo == nil {
		return none, contracts.InvalidArgument("id", "this command's tool has no undo")
	}
	args, err := tool.Undo.Arguments(original.Inputs(), original.Outcome.Content.Result)
	if err != nil {
		return none, contracts.InvalidArgument("id", "this command's result lacks what its undo needs")
	}
	return proposal{
		Caller: caller, id: id, undoes: original.ID, tool: tool.Undo.Tool.Name, conversation: original.Preparation.Content.Conversation,
		arguments: args, digest: s.digest(shortDigest, "undo", string(id[:]), string(args)),
	}, nil
}

// requireNotUndone makes an undo's confirmation depend on no other undo having succeeded. One that was thought
// to have failed can turn out to have, after the next was prepared.
func (l *ledger) requireNotUndone(ctx context.Context, u *journal.Unit, c command.Command) error {
	if c.Preparation.Undoes == uuid.Nil {
		return nil
	}
	original, err := l.load(ctx, u, c.Preparation.Undoes)
	if err != nil || !original.State.Undone() {
		return err
	}
	return l.refuseEquivalent(ctx, c, original.State.UndoneBy)
}

// followUndo keeps an undo's original in step, in the commit by which the undo gains or loses its success.
func (l *ledger) followUndo(ctx context.Context, u *journal.Unit, before, after command.Command) error {
	succeeded := after.State == command.Succeeded
	if succeeded == (before.State == command.Succeeded) || after.Preparation.Undoes == uuid.Nil {
		return nil
	}
	_, err := l.apply(ctx, u, after.Preparation.Undoes, command.FollowUndo{Undo: after.ID, Succeeded: succeeded})
	return err
}
