package eventstore_test

import (
	"context"
	"testing"

	"github.com/jackc/pgx/v5"

	"github.com/countersign-engine/countersign/eventstore"
)

// follow runs the follower until the test ends.
func (n node) follow(f eventstore.Follower) {
	stopped := make(chan struct{})
	go func() {
		defer close(stopped)
		n.Follow(n.t.Context(), f)
	}()
	n.t.Cleanup(func() { receive(n.t, stopped) })
}

// reporter sends each position it is given.
func reporter(seen chan<- int64) eventstore.Follower {
	return eventstore.Follower{Name: "reporter", Apply: func(_ context.Context, _ pgx.Tx, batch []eventstore.Envelope) error {
		for _, e := range batch {
			seen <- e.Position
		}
		return nil
	}}
}

func TestFollowSeesOldOwnAndForeignEvents(t *testing.T) {
	t.Parallel()
	n, seen := newNode(t), make(chan int64, 10)
	n.fill(1)
	n.follow(reporter(seen))
	equal(t, "the earlier event", receive(t, seen), 1)
	n.fill(1)
	equal(t, "this node's event", receive(t, seen), 2)
	n.peer().fill(1)
	equal(t, "another node's event", receive(t, seen), 3)
}
