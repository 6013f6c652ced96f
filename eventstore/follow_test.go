package eventstore_test

import (
	"context"
	"errors"
	"sync/atomic"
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

// overBatch is more events than a follower is given at once.
const overBatch = 4100

// copier copies each envelope's position and metadata to a table that takes each position once.
func (n node) copier() eventstore.Follower {
	n.exec("create table copies (position bigint primary key, meta bytea)")
	return eventstore.Follower{Name: "copier", Apply: func(ctx context.Context, tx pgx.Tx, batch []eventstore.Envelope) error {
		_, err := tx.CopyFrom(ctx, pgx.Identifier{"copies"}, []string{"position", "meta"},
			pgx.CopyFromSlice(len(batch), func(i int) ([]any, error) { return []any{batch[i].Position, batch[i].Meta}, nil }))
		return err
	}}
}

func (n node) wantCopies(count int, lag int64) {
	n.t.Helper()
	equal(n.t, "copies", value[int](n, "select count(*) from copies join countersign.events using (position, meta)"), count)
	got, err := n.Lag(n.t.Context(), "copier")
	must(n.t, err)
	equal(n.t, "lag", got, lag)
}

func TestCatchUpClosesTheLagOfOneFollower(t *testing.T) {
	t.Parallel()
	n := newNode(t)
	f, last := n.copier(), n.fresh()
	n.wantCopies(0, 0)
	n.fill(overBatch - 1)
	last.Events[0].Meta = []byte("[]")
	must(t, n.try(last))
	must(t, n.CatchUp(t.Context(), reporter(make(chan int64, overBatch))))
	n.wantCopies(0, overBatch)
	must(t, n.CatchUp(t.Context(), f))
	n.wantCopies(overBatch, 0)
	n.fill(2)
	n.wantCopies(overBatch, 2)
}

func TestFollowersWritesAndCheckpointAreCommittedTogether(t *testing.T) {
	t.Parallel()
	n := newNode(t)
	f, errBroken := n.copier(), errors.New("broken")
	n.fill(3)
	failing := f
	failing.Apply = func(ctx context.Context, tx pgx.Tx, batch []eventstore.Envelope) error {
		return errors.Join(f.Apply(ctx, tx, batch), errBroken)
	}
	wantIs(t, n.CatchUp(t.Context(), failing), errBroken)
	n.wantCopies(0, 3)

	n.exec("alter table countersign.checkpoints add constraint stuck check (position = 0)")
	equal(t, "the checkpoint failed", n.CatchUp(t.Context(), f) != nil, true)
	n.wantCopies(0, 3)

	n.exec("alter table countersign.checkpoints drop constraint stuck")
	must(t, n.CatchUp(t.Context(), f))
	n.wantCopies(3, 0)
}

func TestTwoNodesTakeTurnsOnAFollower(t *testing.T) {
	t.Parallel()
	n := newNode(t)
	f, peer, done := n.copier(), n.peer(), make(chan error, 2)
	// The first round creates the checkpoint, and the second finds it.
	for round := 1; round <= 2; round++ {
		n.fill(3)
		brake := connect(t, n.config.URL)
		execute(t, brake, "begin; lock table copies")
		for i, each := range []node{n, peer} {
			go func() { done <- each.CatchUp(t.Context(), f) }()
			n.awaitBlocked(i + 1)
		}
		execute(t, brake, "rollback")
		must(t, errors.Join(receive(t, done), receive(t, done)))
		n.wantCopies(3*round, 0)
	}
}

func TestRewindReplaysALostTail(t *testing.T) {
	t.Parallel()
	n := newNode(t)
	f := n.copier()
	n.fill(overBatch)
	must(t, n.CatchUp(t.Context(), f))
	n.exec("delete from copies where position > 10")
	rewound := false
	f.Rewind = func(_ context.Context, checkpoint int64) (int64, error) {
		if !rewound {
			checkpoint, rewound = 10, true
		}
		return checkpoint, nil
	}
	must(t, n.CatchUp(t.Context(), f))
	n.wantCopies(overBatch, 0)
}

func TestRewindCanNeitherSkipEventsNorLoop(t *testing.T) {
	t.Parallel()
	n := newNode(t)
	f := n.copier()
	n.fill(overBatch)
	f.Rewind = func(_ context.Context, checkpoint int64) (int64, error) { return checkpoint + 2, nil }
	must(t, n.CatchUp(t.Context(), f))
	n.wantCopies(overBatch, 0)

	steps := 0
	f.Apply = func(context.Context, pgx.Tx, []eventstore.Envelope) error { return nil }
	f.Rewind = func(context.Context, int64) (int64, error) {
		if steps++; steps > 3 {
			return 0, errors.New("the test gave up")
		}
		return 0, nil
	}
	equal(t, "it failed", n.CatchUp(t.Context(), f) != nil, true)
	equal(t, "steps", steps, 2)
}

func TestFollowLogsAnErrorAndOutlastsIt(t *testing.T) {
	t.Parallel()
	n, logged := watchedNode(t)
	var mended atomic.Bool
	seen := make(chan int64, 1)
	f := reporter(seen)
	f.Rewind = func(_ context.Context, checkpoint int64) (int64, error) {
		if !mended.Load() {
			return 0, errors.New("the target is down")
		}
		return checkpoint, nil
	}
	n.fill(1)
	n.follow(f)
	receive(t, logged)
	mended.Store(true)
	equal(t, "the position", receive(t, seen), 1)
}
