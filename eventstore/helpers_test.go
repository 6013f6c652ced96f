package eventstore_test

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"slices"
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

// change is an append of the events in the node's present epoch.
func (n node) change(events ...eventstore.Event) eventstore.Append {
	return eventstore.Append{Epoch: n.Epoch(), Events: events}
}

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
