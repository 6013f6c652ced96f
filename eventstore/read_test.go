package eventstore_test

import (
	"math"
	"reflect"
	"slices"
	"testing"
	"time"

	"github.com/google/uuid"

	"github.com/countersign-engine/countersign/eventstore"
)

func TestAnotherNodeReadsWhatWasAppended(t *testing.T) {
	t.Parallel()
	n, stream := newNode(t), uuid.New()
	want := []eventstore.Event{event(stream, 1), event(stream, 2)}
	want[0].Trace, want[0].Subject, want[0].Schema = uuid.New(), uuid.New(), 7
	want[0].Meta, want[0].Content = []byte("\x00\xff"), []byte("王\x00\xff")
	want[1].Type, want[1].Tenant = `odd, "type"`, ""
	n.write(want...)

	got := n.peer().read(stream)
	equal(t, "events", len(got), len(want))
	for i := range want {
		want[i].Position, want[i].At = int64(i+1), want[i].At.Truncate(time.Microsecond).UTC()
		if got[i].At = got[i].At.UTC(); !reflect.DeepEqual(got[i], want[i]) {
			t.Errorf("got %+v, want %+v", got[i], want[i])
		}
	}
	n.wantLength(2)
}

func TestQuerySelectsAndOrders(t *testing.T) {
	t.Parallel()
	n, a, b := newNode(t), uuid.New(), uuid.New()
	n.write(event(a, 1), event(b, 1), event(a, 2), event(uuid.New(), 1), event(b, 2))
	both := []uuid.UUID{b, a}
	for name, c := range map[string]struct {
		query eventstore.Query
		want  []int64
	}{
		"log order":      {eventstore.Query{Streams: both}, []int64{1, 2, 3, 5}},
		"by stream":      {eventstore.Query{Streams: both, ByStream: true}, []int64{2, 5, 1, 3}},
		"after version":  {eventstore.Query{Streams: both, AfterVersion: 1}, []int64{3, 5}},
		"after position": {eventstore.Query{Streams: both, AfterPosition: 1, Limit: 2}, []int64{2, 3}},
		"past any event": {eventstore.Query{Streams: both, AfterVersion: math.MaxInt}, nil},
		"unknown stream": {eventstore.Query{Streams: []uuid.UUID{uuid.New()}}, nil},
		"no stream":      {eventstore.Query{}, nil},
	} {
		var got []int64
		for _, e := range n.query(c.query) {
			got = append(got, e.Position)
		}
		if !slices.Equal(got, c.want) {
			t.Errorf("%s: got positions %v, want %v", name, got, c.want)
		}
	}
}

func TestLeavingAReadReturnsItsConnection(t *testing.T) {
	t.Parallel()
	n := newNode(t)
	for range n.Read(t.Context(), eventstore.Query{Streams: []uuid.UUID{n.fill(3)}}) {
		break
	}
	equal(t, "connections in use", n.Pool().Stat().AcquiredConns(), 0)
}

func TestAPanicWhileReadingCostsNoConnection(t *testing.T) {
	t.Parallel()
	n := newNode(t)
	stream := n.fill(3)
	func() {
		defer func() { equal(t, "the panic", recover(), any("in the loop")) }()
		for range n.Read(t.Context(), eventstore.Query{Streams: []uuid.UUID{stream}}) {
			panic("in the loop")
		}
	}()
	equal(t, "connections in use", n.Pool().Stat().AcquiredConns(), 0)
}
