package bus

import (
	"context"
	"errors"
	"slices"
	"time"

	"github.com/ThreeDotsLabs/watermill/message"
	"github.com/google/uuid"
	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"
)

const (
	signalBuffer = 8192
	fetchSize    = 256
	retryPause   = 500 * time.Millisecond
	// maxDeliveries bounds how many nodes in turn hear of a command that none has a free worker for.
	maxDeliveries = 3
)

var errNotHandled = errors.New("the message was not handled")

// subscriber is Watermill's subscriber over a feed, which sends messages until its context ends.
// It serves one subscription.
type subscriber struct {
	feed func(ctx context.Context, out chan<- *message.Message)
	stop context.CancelFunc
}

// Subscribe implements message.Subscriber.
func (s *subscriber) Subscribe(ctx context.Context, _ string) (<-chan *message.Message, error) {
	ctx, s.stop = context.WithCancel(ctx)
	out := make(chan *message.Message)
	go func() {
		defer close(out)
		s.feed(ctx, out)
	}()
	return out, nil
}

// Close implements message.Subscriber.
func (s *subscriber) Close() error {
	s.stop()
	return nil
}

// deliver returns nil once the message has been handled.
func deliver(ctx context.Context, out chan<- *message.Message, m *message.Message) error {
	select {
	case out <- m:
	case <-ctx.Done():
		return ctx.Err()
	}
	select {
	case <-m.Acked():
		return nil
	case <-m.Nacked():
		return errNotHandled
	case <-ctx.Done():
		return ctx.Err()
	}
}

// signals subscribes to messages that need no acknowledgement, and passes on each id in them by itself.
func (b *Bus) signals(subject string) (*subscriber, error) {
	inbox := make(chan *nats.Msg, signalBuffer)
	subscription, err := b.connection.nats.ChanSubscribe(subject, inbox)
	return &subscriber{feed: func(ctx context.Context, out chan<- *message.Message) {
		defer func() { _ = subscription.Unsubscribe() }()
		for ctx.Err() == nil {
			select {
			case signal := <-inbox:
				for id := range slices.Chunk(signal.Data, len(uuid.Nil)) {
					select {
					case out <- message.NewMessage("", id):
					case <-ctx.Done():
					}
				}
			case <-ctx.Done():
			}
		}
	}}, err
}

// work subscribes to the queue that all nodes share, and sets JetStream up again whenever that fails.
func (b *Bus) work() *subscriber {
	return &subscriber{feed: func(ctx context.Context, out chan<- *message.Message) {
		for ctx.Err() == nil {
			consumer, err := b.provide(ctx)
			if err == nil {
				go b.provideHandOvers(ctx)
			}
			for err == nil && ctx.Err() == nil {
				err = fetch(ctx, consumer, out)
			}
			select {
			case <-time.After(retryPause):
			case <-ctx.Done():
			}
		}
	}}
}

// fetch passes on to the next node a hint that this one cannot start on, or a busy node could keep every hint
// from an idle one. In the end it acknowledges any message. If the command is real, the sweep offers it again.
func fetch(ctx context.Context, consumer jetstream.Consumer, out chan<- *message.Message) error {
	fetching, cancel := context.WithTimeout(ctx, requestTimeout)
	defer cancel()
	batch, err := consumer.Fetch(fetchSize, jetstream.FetchContext(fetching))
	if err != nil {
		return err
	}
	for hint := range batch.Messages() {
		err := deliver(ctx, out, message.NewMessage("", hint.Data()))
		if errors.Is(err, context.Canceled) || err != nil && !lastDelivery(hint) {
			_ = hint.Nak()
		} else {
			_ = hint.Ack()
		}
	}
	return batch.Error()
}

func lastDelivery(hint jetstream.Msg) bool {
	metadata, err := hint.Metadata()
	return err != nil || metadata.NumDelivered >= maxDeliveries
}
