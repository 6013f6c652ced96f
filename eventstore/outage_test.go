package eventstore_test

import (
	"context"
	"errors"
	"log/slog"
	"path/filepath"
	"testing"

	"github.com/google/uuid"
	"github.com/jackc/pgx/v5/pgproto3"

	"github.com/countersign-engine/countersign/adapters/localpg"
	"github.com/countersign-engine/countersign/adapters/localpg/pgtest"
	"github.com/countersign-engine/countersign/eventstore"
)

func TestStoreFailsDuringAnOutageAndRecovers(t *testing.T) {
	t.Parallel()
	folder := pgtest.Dir(t)
	start := func() *localpg.Server {
		server, err := localpg.Start(t.Context(), folder)
		must(t, err)
		t.Cleanup(func() { must(t, server.Stop()) })
		return server
	}
	server := start()
	n := open(t, eventstore.Config{URL: server.URL(), KeyRing: filepath.Join(t.TempDir(), "ring.json")})
	stream, epoch := n.fill(1), n.Epoch()
	must(t, server.Stop())

	// This one may meet the dead connection, and so be in doubt until its patience ends.
	wantIs(t, receive(t, n.begin(n.fresh())), eventstore.ErrUnavailable)
	_, holderErr := n.Holder(t.Context(), stream)
	_, lagErr := n.Lag(t.Context(), "any")
	_, verifyErr := n.Verify(t.Context())
	for _, err := range []error{
		n.try(n.fresh()), n.try(n.change()), n.try(n.change(secret(uuid.New(), diagnosis))),
		n.readError(stream), n.Restored(t.Context()), holderErr, lagErr, verifyErr,
	} {
		wantIs(t, err, eventstore.ErrUnavailable)
		equal(t, "it waited for a deadline", errors.Is(err, context.DeadlineExceeded), false)
	}

	start()
	n.write(event(stream, 2))
	equal(t, "the epoch after a restart", n.Epoch(), epoch)
	n.wantLength(2)
}

func TestSilentConnectionIsGivenUpAndReplaced(t *testing.T) {
	t.Parallel()
	far, p := newNode(t).behindProxy()
	defer p.cut()
	p.mute()
	appended, asked := far.begin(far.fresh()), make(chan error, 1)
	go func() {
		_, err := far.Holder(t.Context(), uuid.New())
		asked <- err
	}()
	wantIs(t, receive(t, appended), eventstore.ErrUnavailable)
	wantIs(t, receive(t, asked), eventstore.ErrUnavailable)
	far.fill(1)
}

// stall takes the log's lock as a client does that froze before it sent Sync.
func (n node) stall() {
	n.t.Helper()
	client := connect(n.t, n.config.URL).PgConn().Frontend()
	client.Send(&pgproto3.Parse{Query: "select pg_advisory_xact_lock(countersign.lock_key())"})
	client.Send(&pgproto3.Bind{})
	client.Send(&pgproto3.Execute{})
	must(n.t, client.Flush())
	await(n.t, "the lock to be taken", n.locked)
}

func (n node) locked() bool {
	return value[bool](n, `select exists (
		select from pg_locks l join pg_database d on d.oid = l.database
		where d.datname = current_database() and l.locktype = 'advisory' and l.granted
			and l.objid::bigint = countersign.lock_key())`)
}

func TestLockHolderThatWaitsOnItsClientIsEnded(t *testing.T) {
	t.Parallel()
	n, bystander := newNode(t), newNode(t)
	bystander.stall()
	n.stall()
	n.fill(1)
	equal(t, "another database's holder was spared", bystander.locked(), true)
	bystander.peer().fill(1)
}

// warnings signals each line of a log.
type warnings chan struct{}

func (w warnings) Write(line []byte) (int, error) {
	select {
	case w <- struct{}{}:
	default:
	}
	return len(line), nil
}

// watchedNode signals when it has logged something.
func watchedNode(t *testing.T) (node, <-chan struct{}) {
	t.Helper()
	config, logged := emptyDatabase(t), make(warnings, 1)
	config.Logger = slog.New(slog.NewTextHandler(logged, nil))
	return open(t, config), logged
}

func TestLockHolderThatIsBusyIsLeftAlone(t *testing.T) {
	t.Parallel()
	n, logged := watchedNode(t)
	brake, holder, finished := connect(t, n.config.URL), connect(t, n.config.URL), make(chan error, 1)
	execute(t, brake, "select pg_advisory_lock(1)")
	go func() {
		_, err := holder.Exec(t.Context(), "select pg_advisory_xact_lock(countersign.lock_key()); select pg_advisory_xact_lock(1)")
		finished <- err
	}()
	n.awaitBlocked(1)
	done := n.begin(n.fresh())
	receive(t, logged)
	execute(t, brake, "select pg_advisory_unlock(1)")
	must(t, receive(t, finished))
	must(t, receive(t, done))
}
