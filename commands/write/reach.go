package write

import (
	"cmp"
	"context"

	"github.com/countersign-engine/countersign/commands/access"
	"github.com/countersign-engine/countersign/commands/journal"
	"github.com/countersign-engine/countersign/contracts"
	"github.com/countersign-engine/countersign/domain/command"
	"github.com/countersign-engine/countersign/domain/identity"
)

// reach loads the attempt's command if allowed says that the caller may have it, and moves the attempt into
// the command's trace. Otherwise it answers as for a made-up id, and tells the command's own tenant.
func (l *ledger) reach(ctx context.Context, u *journal.Unit, attempt *access.Attempt, allowed func(command.Command) bool) (entry, error) {
	e, err := l.load(ctx, u, attempt.Command)
	c := e.State
	switch {
	case err != nil:
		return entry{}, err
	case c.State == command.None || c.Tenant != attempt.Tenant || !allowed(c):
		return entry{}, attempt.Deny(u, c.Origin)
	}
	attempt.Trace = c.Trace
	return e, nil
}

func ownedBy(caller access.Caller) func(command.Command) bool {
	return func(c command.Command) bool { return c.OwnedBy(caller.Principal) }
}

func anyInTenant(command.Command) bool { return true }

// act applies intents to a command that the caller can reach. If invalid is not nil, that is the refusal
// for a caller who gets so far.
func (l *ledger) act(ctx context.Context, attempt access.Attempt, allowed func(command.Command) bool, invalid error, intents ...command.Intent) (contracts.Command, error) {
	var c command.Command
	err := l.Gate.Act(ctx, &attempt, func(u *journal.Unit, _ identity.Authority) error {
		e, err := l.reach(ctx, u, &attempt, allowed)
		if err = cmp.Or(err, invalid); err == nil {
			c, err = l.decide(ctx, u, e, intents...)
		}
		return err
	})
	if err != nil {
		return contracts.Command{}, err
	}
	return l.view(ctx, c, attempt.Principal)
}
