package eventstore_test

import (
	"errors"
	"strings"
	"testing"

	"github.com/google/uuid"

	"github.com/countersign-engine/countersign/eventstore"
)

func TestWaitingAppendsShareOneCommit(t *testing.T) {
	t.Parallel()
	n := newNode(t)
	grants := n.fill(1)
	appends := make([]eventstore.Append, 20)
	for i := range appends {
		appends[i] = asserting(n.fresh(), grants, 1)
	}
	must(t, errors.Join(n.together(appends...)...))
	equal(t, "commits", n.Commits(), 3)
	equal(t, "transactions", value[int](n, "select count(distinct xmin::text) from countersign.events where position > 2"), 1)
	n.wantLength(22)
}

func TestBatchIsBoundedInBytes(t *testing.T) {
	t.Parallel()
	n, subject := newNode(t), uuid.New()
	appends := make([]eventstore.Append, 12)
	for i := range appends {
		appends[i] = n.change(secret(subject, strings.Repeat("x", 100<<10)))
	}
	must(t, errors.Join(n.together(appends...)...))
	equal(t, "commits", n.Commits(), 3)
}

func TestConflictInABatchFailsOnlyItsOwnAppend(t *testing.T) {
	t.Parallel()
	n, key := newNode(t), uuid.New()
	holder := n.hold(key)
	results := n.together(n.fresh(), n.change(event(uuid.New(), 1), event(holder, 1)), needing(n.fresh(), key), n.fresh())
	must(t, errors.Join(results[0], results[3]))
	wantStale(t, results[1], holder)
	wantHeld(t, results[2], key)
	n.wantLength(4)
}

func TestClaimCannotShareABatchWithItsRevocation(t *testing.T) {
	t.Parallel()
	n := newNode(t)
	grants := n.fill(1)
	results := n.together(n.change(event(grants, 2)), asserting(n.fresh(), grants, 1))
	must(t, results[0])
	wantStale(t, results[1], grants)
	n.wantLength(3)
}

func TestRivalsInOneQueueLeaveNoHalfAppend(t *testing.T) {
	t.Parallel()
	n, contested, other := newNode(t), uuid.New(), uuid.New()
	results := n.together(n.change(event(contested, 1)), n.change(event(other, 1), event(contested, 1)))
	must(t, results[0])
	wantStale(t, results[1], contested)
	equal(t, "the loser's other events", len(n.read(other)), 0)
	n.wantLength(2)
}

func TestClaimThatWaitedForTheLockSeesTheRevocation(t *testing.T) {
	t.Parallel()
	for _, isolation := range []string{"read committed", "repeatable read"} {
		t.Run(isolation, func(t *testing.T) {
			n := newNode(t)
			n.setDefault("default_transaction_isolation = '" + isolation + "'")
			grants, claimer := n.fill(1), n.peer()
			openGate := n.shutGate()
			revocation := n.begin(n.change(event(grants, 2)))
			n.awaitBlocked(1)
			claim := claimer.begin(asserting(claimer.fresh(), grants, 1))
			n.awaitBlocked(2)
			openGate()
			must(t, receive(t, revocation))
			wantStale(t, receive(t, claim), grants)
			n.wantLength(2)
		})
	}
}

func TestNULNeverReachesABatch(t *testing.T) {
	t.Parallel()
	n := newNode(t)
	openGate := n.lineUp(n.fresh(), n.change(secret(uuid.New(), "content may hold \x00")))
	bad := n.fresh()
	bad.Events[0].Tenant = "cli\x00nic"
	wantRefused(t, n.try(bad), "not plain text")
	must(t, errors.Join(openGate()...))
	n.wantLength(3)
}

func TestDataErrorFailsOnlyItsOwnAppend(t *testing.T) {
	t.Parallel()
	n := newNode(t)
	n.exec("alter table countersign.events add check (type <> 'unwelcome')")
	bad := n.change(event(uuid.New(), 1), event(uuid.New(), 1))
	bad.Events[1].Type = "unwelcome"
	results := n.together(n.fresh(), bad, n.fresh())
	must(t, errors.Join(results[0], results[2]))
	wantRefused(t, results[1], "the database refused")
	n.wantLength(3)
}

func TestCloseAnswersQueuedAppendsAndTakesNoMore(t *testing.T) {
	t.Parallel()
	n, closed := newNode(t), make(chan struct{})
	openGate := n.lineUp(n.fresh(), n.fresh())
	go func() {
		defer close(closed)
		n.Close()
	}()
	await(t, "the store to start closing", n.Closing)
	wantIs(t, n.try(n.fresh()), eventstore.ErrUnavailable)
	must(t, errors.Join(openGate()...))
	receive(t, closed)
	n.peer().wantLength(3)
}
