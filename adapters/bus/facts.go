package bus

import (
	"context"
	"fmt"

	"github.com/go-json-experiment/json"
	"github.com/nats-io/nats.go/jetstream"

	"github.com/countersign-engine/countersign/contracts"
)

// ReadFacts gives take, in order, all that an installation's stream of facts holds.
func (c *Connection) ReadFacts(ctx context.Context, installation string, take func(contracts.Fact) error) error {
	streams, err := jetstream.New(c.nats)
	if err != nil {
		return err
	}
	name := names{installation}.stream("FACTS")
	stream, err := streams.Stream(ctx, name)
	if err != nil {
		return fmt.Errorf("cannot read the stream %s: %w", name, err)
	}
	if stream.CachedInfo().State.Msgs == 0 {
		return nil
	}
	consumer, err := stream.OrderedConsumer(ctx, jetstream.OrderedConsumerConfig{})
	if err != nil {
		return err
	}
	messages, err := consumer.Messages()
	if err != nil {
		return err
	}
	defer messages.Stop()
	for more := true; more && err == nil; {
		more, err = nextFact(ctx, messages, take)
	}
	return err
}

func nextFact(ctx context.Context, messages jetstream.MessagesContext, take func(contracts.Fact) error) (more bool, err error) {
	ctx, cancel := context.WithTimeout(ctx, startTimeout)
	defer cancel()
	m, err := messages.Next(jetstream.NextContext(ctx))
	if err != nil {
		return false, fmt.Errorf("the facts stopped coming: %w", err)
	}
	place, err := m.Metadata()
	if err != nil {
		return false, err
	}
	var fact contracts.Fact
	if err = json.Unmarshal(m.Data(), &fact); err == nil {
		err = take(fact)
	}
	if err != nil {
		return false, fmt.Errorf("message %d of the facts: %w", place.Sequence.Stream, err)
	}
	return place.NumPending > 0, nil
}
