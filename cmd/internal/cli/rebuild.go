package cli

import (
	"context"
	"errors"
	"os"
	"time"

	"github.com/countersign-engine/countersign/cmd/internal/display"
	"github.com/countersign-engine/countersign/contracts"
)

const (
	rebuildPoll  = 200 * time.Millisecond
	rebuildPrint = 2 * time.Second
)

type rebuildCommand struct {
	serverFlags
}

func (c *rebuildCommand) Run(ctx context.Context) error {
	var printed time.Time
	r, err := c.client().StartRebuild(ctx)
	for ; err == nil && r.State.Running(); r, err = c.client().Rebuild(ctx) {
		if time.Since(printed) >= rebuildPrint {
			printed = time.Now()
			display.Printf(os.Stdout, "%s: %d of %d events replayed, %d rows compared", r.State, r.Position, r.Head, r.Compared)
		}
		time.Sleep(rebuildPoll)
	}
	if err != nil {
		return c.explain(err)
	}
	if r.State != contracts.RebuildDone {
		return errors.New("the rebuild failed, and the tables are no worse for it; a node's log has the cause")
	}
	display.Printf(os.Stdout, "The projections equal the log's %d events. Rows repaired: %d missing, %d extra, %d wrong.", r.Position, r.Missing, r.Extra, r.Wrong)
	return nil
}
