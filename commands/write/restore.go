package write

import (
	"context"
	"time"

	"github.com/google/uuid"
	"golang.org/x/sync/errgroup"

	"github.com/countersign-engine/countersign/commands/journal"
	"github.com/countersign-engine/countersign/domain/command"
	"github.com/countersign-engine/countersign/eventstore"
)

const restoredAtOnce = 64

// recover puts in doubt every command that was open when the epoch began. No other decision about a command
// is made before it has finished, so none of them is sent again and each blocks its equivalents.
func (l *ledger) recover(ctx context.Context, epoch *eventstore.Epoch) error {
	if epoch.After == 0 || epoch.Continues(l.recovered.Load()) {
		return nil
	}
	l.recovering.Lock()
	defer l.recovering.Unlock()
	if epoch.Continues(l.recovered.Load()) {
		return nil
	}
	open, err := l.Views.OpenCommands(ctx, epoch.After)
	if err != nil {
		return err
	}
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(restoredAtOnce)
	for _, id := range open {
		group.Go(func() error { return l.restore(ctx, id) })
	}
	if err = group.Wait(); err == nil {
		l.recovered.Store(epoch)
	}
	return err
}

func (l *ledger) restore(ctx context.Context, id uuid.UUID) error {
	return l.Journal.Do(ctx, func(u *journal.Unit) error {
		e, err := l.commands.Load(ctx, u, id)
		if err != nil || !e.State.State.Open() {
			return err
		}
		inForce, _, err := l.Gate.Catalog(ctx, u)
		if err != nil {
			return err
		}
		var timeout time.Duration
		if tool, ok := inForce.Tool(e.State.Tenant, e.State.Preparation.Tool); ok {
			timeout = tool.Call.Timeout
		}
		_, err = l.append(ctx, u, e, command.Restore(e.State, u.Now, timeout))
		return err
	})
}
