package bus

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"strconv"

	"github.com/ThreeDotsLabs/watermill/message"
	"github.com/go-json-experiment/json"
	"github.com/jackc/pgx/v5"
	"github.com/nats-io/nats.go/jetstream"

	"github.com/countersign-engine/countersign/contracts"
	"github.com/countersign-engine/countersign/eventstore"
	"github.com/countersign-engine/countersign/projections"
)

// Follower is the name of the outbox's checkpoint.
const Follower = "facts"

// noTenant takes a tenant's place in the subject of a fact about the whole installation. No tenant can have this id.
const noTenant = "~"

type batchKey struct{}

// unpublished are the events whose facts come after a sequence of the stream.
type unpublished struct {
	events []eventstore.Envelope
	after  uint64
}

// outbox subscribes to the log. Each message stands for a batch of events, and its acknowledgement moves the checkpoint.
func (b *Bus) outbox() *subscriber {
	return &subscriber{feed: func(ctx context.Context, out chan<- *message.Message) {
		var (
			last     contracts.Fact
			sequence uint64
		)
		b.store.Follow(ctx, eventstore.Follower{
			Name: Follower,
			Rewind: func(ctx context.Context, checkpoint int64) (_ int64, err error) {
				last, sequence, err = b.lastFact(ctx, checkpoint)
				return min(last.Position, checkpoint), err
			},
			Apply: func(ctx context.Context, _ pgx.Tx, batch []eventstore.Envelope) error {
				// A node can die between publishing and moving the checkpoint.
				published := slices.IndexFunc(batch, func(e eventstore.Envelope) bool {
					return e.Position == last.Position && projections.Fact(b.installation, &e).ID == last.ID
				})
				m := message.NewMessage("", nil)
				m.SetContext(context.WithValue(ctx, batchKey{}, unpublished{batch[published+1:], sequence}))
				return deliver(ctx, out, m)
			},
		})
	}}
}

// lastFact finds how far the stream has got, which is short of the checkpoint if NATS has lost data. A stream
// whose facts have expired or been purged has lost nothing.
func (b *Bus) lastFact(ctx context.Context, checkpoint int64) (last contracts.Fact, sequence uint64, err error) {
	ctx, cancel := context.WithTimeout(ctx, requestTimeout)
	defer cancel()
	stream, err := b.jetstream.Stream(ctx, b.stream("FACTS"))
	if errors.Is(err, jetstream.ErrStreamNotFound) {
		_, err = b.provide(ctx)
		return last, 0, err
	}
	if err != nil || stream.CachedInfo().State.LastSeq == 0 {
		return last, 0, err
	}
	sequence = stream.CachedInfo().State.LastSeq
	stored, err := stream.GetMsg(ctx, sequence)
	if errors.Is(err, jetstream.ErrMsgNotFound) || err == nil && (json.Unmarshal(stored.Data, &last) != nil || last.ID == "") {
		return contracts.Fact{Position: checkpoint}, sequence, nil
	}
	return last, sequence, err
}

func (b *Bus) facts(m *message.Message) ([]*message.Message, error) {
	batch := m.Context().Value(batchKey{}).(unpublished)
	facts := make([]*message.Message, len(batch.events))
	for i := range batch.events {
		fact := projections.Fact(b.installation, &batch.events[i])
		payload, err := json.Marshal(&fact)
		if err != nil {
			return nil, err
		}
		facts[i] = message.NewMessage(fact.ID, payload)
		facts[i].Metadata.Set(follows, strconv.FormatUint(batch.after+uint64(i), 10))
		facts[i].Metadata.Set(subtopic, "."+cmp.Or(fact.Tenant, noTenant)+"."+fact.Type)
	}
	return facts, nil
}
