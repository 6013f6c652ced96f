package eventstore_test

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/google/uuid"
	"github.com/jackc/pgx/v5"

	"github.com/countersign-engine/countersign/adapters/localpg/pgtest"
	"github.com/countersign-engine/countersign/eventstore"
)

const giveUp = 30 * time.Second

func TestMain(m *testing.M) { os.Exit(pgtest.Main(m)) }

// node is a store with the means to open another on the same log.
type node struct {
	*eventstore.Store
	t      *testing.T
	config eventstore.Config
}

func emptyDatabase(t *testing.T) eventstore.Config {
	t.Helper()
	return eventstore.Config{URL: pgtest.Database(t), KeyRing: filepath.Join(t.TempDir(), "ring.json")}
}

func open(t *testing.T, config eventstore.Config) node {
	t.Helper()
	store, err := eventstore.Open(t.Context(), config)
	must(t, err)
	t.Cleanup(store.Close)
	return node{store, t, config}
}

func newNode(t *testing.T) node {
	t.Helper()
	return open(t, emptyDatabase(t))
}

func (n node) peer() node {
	n.t.Helper()
	return open(n.t, n.config)
}

func event(stream uuid.UUID, version int) eventstore.Event {
	return eventstore.Event{Envelope: eventstore.Envelope{
		Stream: stream, Version: version, Type: "noted", Schema: 1, At: time.Now(), Tenant: "clinic", Meta: []byte("{}"),
	}}
}

// secret is the first event of a new stream, with content about the subject.
func secret(subject uuid.UUID, content string) eventstore.Event {
	e := event(uuid.New(), 1)
	e.Subject, e.Content = subject, []byte(content)
	return e
}

// change is an append of the events in the node's present epoch.
func (n node) change(events ...eventstore.Event) eventstore.Append {
	return eventstore.Append{Epoch: n.Epoch(), Events: events}
}

// fresh is an append that starts a new stream.
func (n node) fresh() eventstore.Append { return n.change(event(uuid.New(), 1)) }

func (n node) try(a eventstore.Append) error { return n.Append(n.t.Context(), a) }

func (n node) write(events ...eventstore.Event) {
	n.t.Helper()
	must(n.t, n.try(n.change(events...)))
}

// fill appends a new stream of that many events.
func (n node) fill(count int) uuid.UUID {
	n.t.Helper()
	stream, events := uuid.New(), make([]eventstore.Event, count)
	for i := range events {
		events[i] = event(stream, i+1)
	}
	n.write(events...)
	return stream
}

// begin appends in the background.
func (n node) begin(a eventstore.Append) <-chan error {
	done := make(chan error, 1)
	go func() { done <- n.try(a) }()
	return done
}

func (n node) query(q eventstore.Query) (events []eventstore.Event) {
	n.t.Helper()
	for e, err := range n.Read(n.t.Context(), q) {
		must(n.t, err)
		events = append(events, e)
	}
	return events
}

func (n node) read(streams ...uuid.UUID) []eventstore.Event {
	n.t.Helper()
	return n.query(eventstore.Query{Streams: streams, Content: true})
}

func (n node) readError(stream uuid.UUID) (err error) {
	for _, err = range n.Read(n.t.Context(), eventstore.Query{Streams: []uuid.UUID{stream}, Content: true}) {
		if err != nil {
			break
		}
	}
	return err
}

// wantLength also proves that the chain holds and the positions have no gap.
func (n node) wantLength(want int64) {
	n.t.Helper()
	head, err := n.Verify(n.t.Context())
	must(n.t, err)
	equal(n.t, "the log's length", head.Position, want)
}

func (n node) exec(statement string, arguments ...any) {
	n.t.Helper()
	_, err := n.Pool().Exec(n.t.Context(), statement, arguments...)
	must(n.t, err)
}

func value[T any](n node, statement string, arguments ...any) (v T) {
	n.t.Helper()
	must(n.t, n.Pool().QueryRow(n.t.Context(), statement, arguments...).Scan(&v))
	return v
}

func connect(t *testing.T, url string) *pgx.Conn {
	t.Helper()
	conn, err := pgx.Connect(t.Context(), url)
	must(t, err)
	t.Cleanup(func() { _ = conn.Close(context.Background()) })
	return conn
}

func execute(t *testing.T, conn *pgx.Conn, statement string) {
	t.Helper()
	_, err := conn.Exec(t.Context(), statement)
	must(t, err)
}

// dump lists every row of every table. Each names its version, so even an update that changes no value shows.
func (n node) dump() (rows []string) {
	n.t.Helper()
	for _, table := range value[[]string](n, `
		select array(select format('%I.%I', schemaname, relname) from pg_stat_user_tables order by 1)`) {
		rows = append(rows, table)
		rows = append(rows, value[[]string](n,
			"select array(select concat_ws(' ', tableoid, ctid, xmin, t) from "+table+" t order by 1)")...)
	}
	return rows
}

// setDefault changes a setting for the connections that are made from now on.
func (n node) setDefault(setting string) {
	n.t.Helper()
	n.exec("alter database " + value[string](n, "select current_database()") + " set " + setting)
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func equal[T comparable](t *testing.T, what string, got, want T) {
	t.Helper()
	if got != want {
		t.Fatalf("%s: got %v, want %v", what, got, want)
	}
}

// wantStale with no streams expects an ended epoch.
func wantStale(t *testing.T, err error, streams ...uuid.UUID) {
	t.Helper()
	if stale, ok := errors.AsType[*eventstore.StaleError](err); !ok || !slices.Equal(stale.Streams, streams) {
		t.Fatalf("got %v, want stale streams %v", err, streams)
	}
}

func wantIs(t *testing.T, err, want error) {
	t.Helper()
	if !errors.Is(err, want) {
		t.Fatalf("got %v, want %v", err, want)
	}
}

// wantRefused expects an error that says why, and that no caller would take as a reason to try again.
func wantRefused(t *testing.T, err error, reason string) {
	t.Helper()
	if err == nil || !strings.Contains(err.Error(), reason) || errors.Is(err, eventstore.ErrUnavailable) {
		t.Fatalf("got %v, want a refusal that says %q", err, reason)
	}
}

func receive[T any](t *testing.T, from <-chan T) (v T) {
	t.Helper()
	select {
	case v = <-from:
	case <-time.After(giveUp):
		t.Fatal("timed out waiting for a signal")
	}
	return v
}

// await polls for a state that sends no signal, such as a backend waiting for a lock.
func await(t *testing.T, what string, reached func() bool) {
	t.Helper()
	for deadline := time.Now().Add(giveUp); !reached(); time.Sleep(2 * time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatal("timed out waiting for", what)
		}
	}
}
