package write

import (
	"context"
	"slices"

	"github.com/google/uuid"

	"github.com/countersign-engine/countersign/commands/journal"
	"github.com/countersign-engine/countersign/commands/sabotage"
	"github.com/countersign-engine/countersign/contracts"
	"github.com/countersign-engine/countersign/domain/arguments"
	"github.com/countersign-engine/countersign/domain/catalog"
	"github.com/countersign-engine/countersign/domain/command"
)

// exclusionKeys are what a command holds against its equivalents. The first, for the same subject and arguments,
// is held whatever the catalog says, and no key covers the tool's definition. So an edit frees nothing.
func (l *ledger) exclusionKeys(tool *catalog.Tool, in catalog.Inputs) ([]uuid.UUID, error) {
	meaning, err := arguments.Meaning(in.Arguments)
	keys := []uuid.UUID{l.Journal.Store.DeriveID("exclusion", tool.Tenant, tool.Name, in.Subject, meaning)}
	if err != nil || tool.Exclusive.Key == nil {
		return keys, err
	}
	declared, err := l.declaredKey(tool, tool.Exclusive.Key, in)
	if err != nil {
		return nil, contracts.InvalidArgument("arguments", "the tool's exclusive.key cannot be worked out; it may need an argument or attribute that is missing")
	}
	return append(keys, declared), nil
}

func (l *ledger) declaredKey(tool *catalog.Tool, key catalog.Key, in catalog.Inputs) (uuid.UUID, error) {
	parts, err := key.Parts(in)
	return l.Journal.Store.DeriveID("exclusive key", append([]string{tool.Tenant, tool.Name}, parts...)...), err
}

// requireAlone makes a confirmation depend on no equivalent command being open, under any key that its tool has
// ever had. The commit decides that; a holder is looked up only to word the refusal.
func (l *ledger) requireAlone(ctx context.Context, u *journal.Unit, c command.Command) error {
	inForce, _, err := l.Gate.Catalog(ctx, u)
	if err != nil {
		return err
	}
	keys := slices.Clip(c.Preparation.Exclusions)
	tool, ok := inForce.Tool(c.Tenant, c.Preparation.Tool)
	if !ok {
		// A newer catalog has come since the confirmation was decided.
		return command.ErrPolicyChanged
	}
	for _, retired := range tool.Exclusive.Retired {
		// A key that fails on these arguments is one that no command with them could have taken.
		if key, err := l.declaredKey(tool, retired, c.Inputs()); err == nil {
			keys = append(keys, key)
		}
	}
	if holder := u.Taker(keys); holder != uuid.Nil {
		return l.refuseEquivalent(ctx, c, holder)
	}
	if i := slices.IndexFunc(keys, u.Contested); i >= 0 {
		if holder, err := l.Journal.Store.Holder(ctx, keys[i]); err != nil {
			return err
		} else if holder != uuid.Nil && holder != c.ID {
			return l.refuseEquivalent(ctx, c, holder)
		}
	}
	if !sabotage.Off(sabotage.Exclusion) {
		u.Require(keys...)
	}
	return nil
}

func (l *ledger) refuseEquivalent(ctx context.Context, c command.Command, holder uuid.UUID) error {
	refusal := contracts.NewProblem(contracts.CodeEquivalentCommandOpen, "the same write is running, in doubt or already done")
	for first, err := range l.commands.Each(ctx, []uuid.UUID{holder}) {
		if err != nil {
			return err
		}
		if first.State.OwnedBy(c.Principal()) {
			refusal.CommandID, refusal.State = holder.String(), contracts.State(first.State.State)
		}
	}
	return refusal
}
