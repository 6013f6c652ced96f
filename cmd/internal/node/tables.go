package node

import (
	"context"
	"log/slog"

	"github.com/countersign-engine/countersign/adapters/metrics"
	"github.com/countersign-engine/countersign/adapters/nonce"
	"github.com/countersign-engine/countersign/eventstore"
	"github.com/countersign-engine/countersign/projections"
	"github.com/countersign-engine/countersign/projections/index"
)

// tables are all that the database holds beside the log. Opening them migrates them.
type tables struct {
	views     *projections.Views
	nonces    *nonce.Table
	documents *index.Index
}

// parts must name all that openTables migrates, so that none is migrated before a later format of another is found.
var parts = []eventstore.Part{projections.Part, nonce.Part, index.Part}

func openTables(ctx context.Context, store *eventstore.Store, meter *metrics.Metrics, logger *slog.Logger) (t tables, err error) {
	if t.views, err = projections.Open(ctx, store, meter.Entered); err != nil {
		return t, err
	}
	if t.nonces, err = nonce.Open(ctx, store, logger); err != nil {
		return t, err
	}
	t.documents, err = index.Open(ctx, store)
	return t, err
}

// Migrate does to the database what a starting node would, for a role that may change its schema.
func (s Storage) Migrate(ctx context.Context, logger *slog.Logger) error {
	var undo closers
	defer undo.run()
	store, err := s.open(ctx, &undo, logger)
	if err == nil {
		_, err = openTables(ctx, store, metrics.New(), logger)
	}
	return err
}
