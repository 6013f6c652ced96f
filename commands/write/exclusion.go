package write

import (
	"context"

	"github.com/go-json-experiment/json/jsontext"
	"github.com/google/uuid"

	"github.com/countersign-engine/countersign/commands/access"
	"github.com/countersign-engine/countersign/commands/journal"
	"github.com/countersign-engine/countersign/contracts"
	"github.com/countersign-engine/countersign/domain/arguments"
	"github.com/countersign-engine/countersign/domain/command"
	"github.com/countersign-engine/countersign/eventstore"
)

// exclusionKey is shared by commands with the same tenant, tool, subject and arguments. It leaves out the
// tool's definition, so that editing the catalog frees nothing.
func (l *ledger) exclusionKey(caller access.Caller, tool string, args jsontext.Value) (uuid.UUID, error) {
	meaning, err := arguments.Meaning(args)
	return l.Journal.Store.DeriveID("exclusion", caller.Tenant, tool, caller.Subject, meaning), err
}

func exclusion(c command.Command) eventstore.Exclusion {
	return eventstore.Exclusion{Key: c.Preparation.Exclusion, Holder: c.ID}
}

// requireAlone makes a confirmation depend on no equivalent command being open. The commit decides that;
// the holder is looked up only to word the refusal.
func (l *ledger) requireAlone(ctx context.Context, u *journal.Unit, c command.Command) error {
	key := c.Preparation.Exclusion
	if u.Contested(key) {
		if holder, err := l.Journal.Store.Holder(ctx, key); err != nil {
			return err
		} else if holder != uuid.Nil && holder != c.ID {
			return l.refuseEquivalent(ctx, c, holder)
		}
	}
	u.Require(key)
	return nil
}

func (l *ledger) refuseEquivalent(ctx context.Context, c command.Command, holder uuid.UUID) error {
	refusal := contracts.NewProblem(contracts.CodeEquivalentCommandOpen, "the same write is running or in doubt; wait until it is settled")
	for first, err := range l.commands.Each(ctx, []uuid.UUID{holder}) {
		if err != nil {
			return err
		}
		if first.State.OwnedBy(c.Principal()) {
			refusal.CommandID = holder.String()
		}
	}
	return refusal
}
