package node

import (
	"context"
	"log/slog"

	"github.com/countersign-engine/countersign/commands/journal"
	"github.com/countersign-engine/countersign/commands/reapply"
	"github.com/countersign-engine/countersign/contracts"
	"github.com/countersign-engine/countersign/eventstore"
)

// Facts gives take each fact that it has, in order. It may also have some of other installations.
type Facts func(installation string, take func(contracts.Fact) error) error

// Reapply brings back from the facts what a restore has lost. It runs no node, so nothing is served, sent or
// blanked before that is done.
func (s Storage) Reapply(ctx context.Context, facts Facts, logger *slog.Logger) (none reapply.Report, err error) {
	var undo closers
	defer undo.run()
	store, err := s.openRestored(ctx, &undo, logger)
	if err != nil {
		return none, err
	}
	run, err := reapply.Begin(ctx, &journal.Journal{Store: store, Observe: func([]eventstore.Event) {}})
	if err == nil {
		err = facts(store.Installation(), func(fact contracts.Fact) error { return run.Take(ctx, fact) })
	}
	if err != nil {
		return none, err
	}
	return run.Finish(ctx)
}
