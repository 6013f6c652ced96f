package eventstore_test

import (
	"testing"

	"github.com/google/uuid"

	"github.com/countersign-engine/countersign/adapters/localpg/pgtest"
)

func TestEpochOutlastsItsNodes(t *testing.T) {
	t.Parallel()
	n := newNode(t)
	epoch := n.Epoch()
	n.fill(2)
	equal(t, "where a later node's epoch starts", n.peer().Epoch().After, 0)
	n.fill(1)
	equal(t, "the epoch", n.Epoch(), epoch)
}

func TestRestoredEndsTheEpochOnEveryNode(t *testing.T) {
	t.Parallel()
	n := newNode(t)
	writer, reader, decided := n.peer(), n.peer(), n.fresh()
	n.fill(2)
	must(t, n.Restored(t.Context()))

	wantStale(t, n.try(decided))
	wantStale(t, writer.try(writer.fresh()))
	wantStale(t, reader.try(reader.change()))
	for _, each := range []node{n, writer, reader} {
		equal(t, "the position before the epoch", each.Epoch().After, 2)
		each.fill(1)
	}
	equal(t, "epochs", value[int](n, "select count(*) from countersign.epochs"), 2)
	n.wantLength(5)
}

func TestEndedEpochDoesNotShareABatchWithTheNext(t *testing.T) {
	t.Parallel()
	n := newNode(t)
	old := n.fresh()
	must(t, n.Restored(t.Context()))
	results := n.together(n.fresh(), old)
	must(t, results[0])
	wantStale(t, results[1])
}

func TestLostTailEndsTheEpochAndItsKeys(t *testing.T) {
	t.Parallel()
	n, subject := newNode(t), uuid.New()
	n.fill(1)
	n.write(secret(subject, "lost"))
	n.exec("delete from countersign.events where position > 1; delete from countersign.keys")

	e := secret(subject, "kept")
	wantStale(t, n.try(n.change(e)))
	equal(t, "the position before the epoch", n.Epoch().After, 1)
	n.write(e)
	equal(t, "content", string(n.read(e.Stream)[0].Content), "kept")
}

func TestCopiedDatabaseStartsAnEpoch(t *testing.T) {
	t.Parallel()
	n, e := newNode(t), secret(uuid.New(), "carried over")
	n.write(e)
	source := value[string](n, "select current_database()")
	n.Close()

	config := n.config
	config.URL = pgtest.Database(t)
	target := connect(t, config.URL)
	name := target.Config().Database
	must(t, target.Close(t.Context()))
	admin := connect(t, n.config.URL)
	execute(t, admin, "drop database "+name)
	execute(t, admin, "create database "+name+" template "+source)

	copied := open(t, config)
	equal(t, "the position before the epoch", copied.Epoch().After, 1)
	equal(t, "content", string(copied.read(e.Stream)[0].Content), "carried over")
	copied.fill(1)
	copied.wantLength(2)
}
