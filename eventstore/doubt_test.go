package eventstore_test

import (
	"testing"

	"github.com/google/uuid"

	"github.com/countersign-engine/countersign/eventstore"
)

// sendUnanswered returns once the database has committed an append whose reply the proxy lost.
func (n node) sendUnanswered(far node, p *proxy, a eventstore.Append) <-chan error {
	n.t.Helper()
	p.mute()
	done := far.begin(a)
	await(n.t, "the commit", func() bool { return len(n.read(a.Events[0].Stream)) > 0 })
	return done
}

// sendUncommitted returns once the database has dropped an append, without the node's knowing.
func (n node) sendUncommitted(far node, p *proxy, a eventstore.Append) <-chan error {
	n.t.Helper()
	openGate := n.shutGate()
	p.mute()
	done := far.begin(a)
	n.awaitBlocked(1)
	n.exec(`select pg_terminate_backend(pid) from pg_stat_activity
		where datname = current_database() and wait_event_type = 'Lock'`)
	n.awaitBlocked(0)
	openGate()
	return done
}

func TestAppendWhoseReplyWasLostIsCommittedOnce(t *testing.T) {
	t.Parallel()
	n, key := newNode(t), uuid.New()
	far, p := n.behindProxy()
	a := far.taking(key)
	done := n.sendUnanswered(far, p, a)
	n.write(event(a.Events[0].Stream, 2))
	p.cut()
	must(t, receive(t, done))
	n.wantLength(3)

	// What was acknowledged this way is missed like anything else, should a restore lose it.
	n.exec("delete from countersign.events where position > 1")
	wantStale(t, far.try(far.fresh()))
}

func TestAppendThatCommitsAfterItsConnectionIsLostIsRecognised(t *testing.T) {
	t.Parallel()
	n := newNode(t)
	far, p := n.behindProxy()
	openGate := n.shutGate()
	done := far.begin(far.fresh())
	n.awaitBlocked(1)
	p.cut()
	// A look-up would find nothing now. The second copy waits behind the first.
	n.awaitBlocked(2)
	openGate()
	must(t, receive(t, done))
	n.wantLength(2)
}

func TestAppendThatWasLostIsSentAgain(t *testing.T) {
	t.Parallel()
	n := newNode(t)
	far, p := n.behindProxy()
	done := n.sendUncommitted(far, p, far.fresh())
	p.cut()
	must(t, receive(t, done))
	n.wantLength(2)
}

func TestRivalsEventIsNotTakenForALostCommit(t *testing.T) {
	t.Parallel()
	n, e := newNode(t), event(uuid.New(), 1)
	far, p := n.behindProxy()
	done := n.sendUncommitted(far, p, far.change(e))
	n.write(e)
	p.cut()
	wantStale(t, receive(t, done), e.Stream)
	n.wantLength(2)
}

func TestHeldKeyDoesNotSettleALostAppend(t *testing.T) {
	t.Parallel()
	n, key := newNode(t), uuid.New()
	far, p := n.behindProxy()
	done := n.sendUncommitted(far, p, far.taking(key))
	n.hold(key)
	p.cut()
	wantIs(t, receive(t, done), eventstore.ErrUnavailable)
}

func TestLostReplyIsSettledAcrossAnEpoch(t *testing.T) {
	t.Parallel()
	n := newNode(t)
	far, p := n.behindProxy()
	done := n.sendUnanswered(far, p, far.fresh())
	must(t, n.Restored(t.Context()))
	p.cut()
	must(t, receive(t, done))
	equal(t, "the position before the epoch", far.Epoch().After, 2)

	done = n.sendUncommitted(far, p, far.fresh())
	must(t, n.Restored(t.Context()))
	p.cut()
	wantStale(t, receive(t, done))
	n.wantLength(2)
}
