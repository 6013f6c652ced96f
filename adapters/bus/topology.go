package bus

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/nats-io/nats.go/jetstream"
)

const (
	workers       = "workers"
	factRetention = 7 * 24 * time.Hour
	// ackWait is how long a frozen node can keep a hint. A live one answers at once, and a repeat does no harm.
	ackWait = time.Second
)

// names keeps one installation's streams and subjects apart from another's on the same server.
type names struct{ installation string }

func (n names) stream(role string) string  { return "COUNTERSIGN_" + role + "_" + n.installation }
func (n names) subject(rest string) string { return "countersign." + n.installation + "." + rest }

func (b *Bus) streams() []jetstream.StreamConfig {
	streams := []jetstream.StreamConfig{{
		Name: b.stream("WORK"), Subjects: []string{b.subject("work")}, Retention: jetstream.WorkQueuePolicy,
		MaxAge: time.Hour, MaxMsgs: 1_000_000, Replicas: b.replicas(),
	}}
	if !b.PublishesFacts() {
		return streams
	}
	return append(streams, jetstream.StreamConfig{
		Name: b.stream("FACTS"), Subjects: []string{b.subject("facts.>")}, MaxAge: factRetention,
		// The outbox resumes from the stream's last fact, so the window only has to cover a publish in flight.
		Duplicates: 2 * requestTimeout, Replicas: b.replicas(),
	})
}

// PublishesFacts is false for the embedded server, which no consumer can reach. Facts then wait in the log,
// and an outside server that takes its place is sent them all.
func (b *Bus) PublishesFacts() bool { return b.connection.embedded == nil }

func (b *Bus) replicas() int {
	if conn := b.connection.nats; conn.ConnectedClusterName() != "" && len(conn.Servers()) >= 3 {
		return 3
	}
	return 1
}

// provide creates what is missing, as after NATS has lost its data. It leaves alone a stream that exists,
// since an operator may have tuned it.
func (b *Bus) provide(ctx context.Context) (jetstream.Consumer, error) {
	ctx, cancel := context.WithTimeout(ctx, 2*requestTimeout)
	defer cancel()
	for _, config := range b.streams() {
		if err := b.provideStream(ctx, config); err != nil {
			return nil, err
		}
	}
	return b.jetstream.CreateOrUpdateConsumer(ctx, b.stream("WORK"), jetstream.ConsumerConfig{Durable: workers, AckWait: ackWait})
}

// provideHandOvers may fail: in a cluster one server has this stream, and nodes do without it while that is down.
// A hand-over is of use only to the process that made it, and only now. So it is kept in memory, and delivered
// by republishing, which leaves no consumer behind when the node goes.
func (b *Bus) provideHandOvers(ctx context.Context) {
	bounded, cancel := context.WithTimeout(ctx, 2*requestTimeout)
	defer cancel()
	err := b.provideStream(bounded, jetstream.StreamConfig{
		Name: b.stream("HANDOVER"), Subjects: []string{b.subject("handover.>")}, Storage: jetstream.MemoryStorage,
		MaxMsgs: 1024, NoAck: true, RePublish: &jetstream.RePublish{Source: b.subject("handover.>"), Destination: b.subject("node.>")},
	})
	if err != nil && ctx.Err() == nil {
		b.logger.Warn("claimed writes go without their message for now", "error", err)
	}
}

func (b *Bus) provideStream(ctx context.Context, config jetstream.StreamConfig) error {
	_, err := b.jetstream.Stream(ctx, config.Name)
	if errors.Is(err, jetstream.ErrStreamNotFound) {
		_, err = b.jetstream.CreateStream(ctx, config)
	}
	if err != nil && !errors.Is(err, jetstream.ErrStreamNameAlreadyInUse) {
		return fmt.Errorf("cannot set up the JetStream stream %s: %w", config.Name, err)
	}
	return nil
}
