package eventstore_test

import (
	"context"
	"testing"

	"github.com/jackc/pgx/v5"

	"github.com/countersign-engine/countersign/eventstore"
)

func TestOPS02_ANodeThatFreezesWithinAStatementDoesNotKeepTheCheckpoint(t *testing.T) {
	t.Parallel()
	n, seen, frozen := newNode(t), make(chan int64, 10), make(chan struct{})
	n.fill(1)
	must(t, n.CatchUp(t.Context(), reporter(seen)))
	receive(t, seen)
	n.fill(1)
	n.peer().follow(eventstore.Follower{Name: "reporter", Apply: func(_ context.Context, tx pgx.Tx, _ []eventstore.Envelope) error {
		rows, err := tx.Query(context.Background(), "select repeat('x', 1000) from generate_series(1, 100000)")
		close(frozen)
		<-t.Context().Done()
		rows.Close()
		return err
	}})
	receive(t, frozen)
	must(t, n.CatchUp(t.Context(), reporter(seen)))
	equal(t, "the event that the frozen node had", receive(t, seen), 2)
}
