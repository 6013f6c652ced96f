package eventstore_test

import (
	"context"
	"fmt"
	"reflect"
	"testing"
	"time"

	"github.com/google/uuid"
	"github.com/jackc/pgx/v5"

	"github.com/countersign-engine/countersign/eventstore"
)

// given returns all that a new follower on the node is given.
func (n node) given() (all []eventstore.Envelope) {
	n.t.Helper()
	must(n.t, n.CatchUp(n.t.Context(), eventstore.Follower{Name: uuid.NewString(), Apply: func(_ context.Context, _ pgx.Tx, batch []eventstore.Envelope) error {
		all = append(all, batch...)
		return nil
	}}))
	return all
}

func TestAFollowerIsGivenTheSameOnTheNodeThatWroteAsOnAnother(t *testing.T) {
	t.Parallel()
	n := newNode(t)
	peer, reader := n.peer(), n.peer()
	length := 0
	for i, writer := range []node{n, n, peer, n, n, peer} {
		e := secret(uuid.New(), "content")
		e.At, e.Trace, e.Meta = time.Unix(1_800_000_000, 123_456_789).In(time.FixedZone("east", 8*3600)), uuid.New(), fmt.Appendf(nil, "[%d]", i)
		writer.write(e, event(e.Stream, 2))
		length += 2
		own, stored := n.given(), reader.given()
		if len(stored) != length || !reflect.DeepEqual(own, stored) {
			t.Fatalf("after commit %d the writer's follower got\n%v\nand another node's\n%v", i, own, stored)
		}
	}
	n.wantLength(int64(length))
}

func TestAFollowerIsNotGivenEventsThatARestoreHasLost(t *testing.T) {
	t.Parallel()
	n := newNode(t)
	n.fill(2)
	n.exec("delete from countersign.events")
	kept := n.peer().fill(3)
	given := n.given()
	equal(t, "events", len(given), 3)
	for _, e := range given {
		equal(t, "the stream", e.Stream, kept)
	}
}

func TestLostEventsDoNotJoinTheNextCommitThoughTheirPositionsDo(t *testing.T) {
	t.Parallel()
	n := newNode(t)
	n.fill(2)
	n.exec("delete from countersign.events")
	peer := n.peer()
	peer.fill(2)
	n.fill(1)
	if own, stored := n.given(), peer.peer().given(); len(stored) != 3 || !reflect.DeepEqual(own, stored) {
		t.Fatalf("the writer's follower got\n%v\nand another node's\n%v", own, stored)
	}
}

func TestAFollowerMissesNothingOfMoreThanANodeRemembers(t *testing.T) {
	t.Parallel()
	n := newNode(t)
	f := n.copier()
	const commits = 200
	for i := range commits {
		e := event(uuid.New(), 1)
		e.Meta = fmt.Appendf(nil, "%60000d", i)
		if n.write(e); i%90 == 0 {
			must(t, n.CatchUp(t.Context(), f))
		}
	}
	must(t, n.CatchUp(t.Context(), f))
	n.wantCopies(commits, 0)
}
