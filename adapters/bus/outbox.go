package bus

import (
	"cmp"
	"context"
	"errors"
	"slices"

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

// outbox subscribes to the log. Each message stands for a batch of events, and its acknowledgement moves the checkpoint.
func (b *Bus) outbox() *subscriber {
	return &subscriber{feed: func(ctx context.Context, out chan<- *message.Message) {
		var last contracts.Fact
		b.store.Follow(ctx, eventstore.Follower{
			Name: Follower,
			Rewind: func(ctx context.Context, checkpoint int64) (_ int64, err error) {
				last, err = b.lastFact(ctx, checkpoint)
				return min(last.Position, checkpoint), err
			},
			Apply: func(ctx context.Context, _ pgx.Tx, batch []eventstore.Envelope) error {
				// A node can die between publishing and moving the checkpoint.
				published := slices.IndexFunc(batch, func(e eventstore.Envelope) bool {
					return e.Position == last.Position && projections.Fact(b.installation, &e).ID == last.ID
				})
				m := message.NewMessage("", nil)
				m.SetContext(context.WithValue(ctx, batchKey{}, batch[published+1:]))
				return deliver(ctx, out, m)
			},
		})
	}}
}

// lastFact finds how far the stream has got, which is short of the checkpoint if NATS has lost data. A stream
// whose facts have expired or been purged has lost nothing.
func (b *Bus) lastFact(ctx context.Context, checkpoint int64) (last contracts.Fact, err error) {
	ctx, cancel := context.WithTimeout(ctx, requestTimeout)
	defer cancel()
	stream, err := b.jetstream.Stream(ctx, b.stream("FACTS"))
	if errors.Is(err, jetstream.ErrStreamNotFound) {
		_, err = b.provide(ctx)
		return last, err
	}
	if err != nil || stream.CachedInfo().State.LastSeq == 0 {
		return last, err
	}
	stored, err := stream.GetMsg(ctx, stream.CachedInfo().State.LastSeq)
	if errors.Is(err, jetstream.ErrMsgNotFound) || err == nil && (json.Unmarshal(stored.Data, &last) != nil || last.ID == "") {
		return contracts.Fact{Position: checkpoint}, nil
	}
	return last, err
}

func (b *Bus) facts(m *message.Message) ([]*message.Message, error) {
	batch := m.Context().Value(batchKey{}).([]eventstore.Envelope)
	facts := make([]*message.Message, len(batch))
	for i := range batch {
		fact := projections.Fact(b.installation, &batch[i])
		payload, err := json.Marshal(&fact)
		if err != nil {
			return nil, err
		}
		facts[i] = message.NewMessage(fact.ID, payload)
		facts[i].Metadata.Set(subtopic, "."+cmp.Or(fact.Tenant, noTenant)+"."+fact.Type)
	}
	return facts, nil
}
