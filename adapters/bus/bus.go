package bus

import (
	"context"
	"crypto/rand"
	"errors"
	"log/slog"
	"time"

	"github.com/ThreeDotsLabs/watermill/message"
	"github.com/go-json-experiment/json"
	"github.com/google/uuid"
	"github.com/nats-io/nats.go/jetstream"

	"github.com/countersign-engine/countersign/commands/write"
	"github.com/countersign-engine/countersign/eventstore"
)

const requestTimeout = 2 * time.Second

// Bus implements write.Broker, and publishes the log's facts.
type Bus struct {
	names
	connection *Connection
	jetstream  jetstream.JetStream
	store      *eventstore.Store
	logger     *slog.Logger
	// node addresses this process, and handOvers is the subject that leads there.
	node, handOvers string
	// handedOver is when the first hand-over left since one last came back, and timedOut when an offer last got no answer.
	handedOver, timedOut moment
	gathered             gathered
}

// Open makes sure that the installation's streams exist.
func Open(ctx context.Context, connection *Connection, store *eventstore.Store, logger *slog.Logger) (_ *Bus, err error) {
	b := &Bus{names: names{store.Installation()}, connection: connection, store: store, logger: logger, node: rand.Text()}
	b.handOvers = b.subject("handover." + b.node)
	if b.jetstream, err = jetstream.New(connection.nats); err != nil {
		return nil, err
	}
	if _, err = b.provide(ctx); err == nil {
		b.provideHandOvers(ctx)
	}
	return b, err
}

// Offer implements write.Broker. The message has no id, since the sweep's repeats must get through.
func (b *Bus) Offer(ctx context.Context, hint write.Hint) error {
	if age, set := b.timedOut.age(); set && age < offerPause {
		return errSilent
	}
	payload, err := json.Marshal(hint)
	if err != nil {
		return err
	}
	offer := message.NewMessage("", payload)
	offer.SetContext(ctx)
	if err = (publisher{b}).Publish(b.subject("work"), offer); errors.Is(err, context.DeadlineExceeded) {
		b.timedOut.set()
	}
	return err
}

// The subjects that every node hears.
const (
	concluded = "concluded"
	wanted    = "turn.wanted"
	moved     = "turn.moved"
)

// Announce implements write.Broker.
func (b *Bus) Announce(command uuid.UUID) { b.broadcast(concluded, command) }

// Want implements turn.Signals.
func (b *Bus) Want(turn uuid.UUID) { b.broadcast(wanted, turn) }

// Move implements turn.Signals.
func (b *Bus) Move(turn uuid.UUID) { b.broadcast(moved, turn) }

func (b *Bus) broadcast(subject string, id uuid.UUID) {
	_ = b.connection.nats.Publish(b.subject(subject), id[:]) // Whoever waits also polls.
}
