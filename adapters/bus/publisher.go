package bus

import (
	"context"

	"github.com/ThreeDotsLabs/watermill/message"
	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"
)

// subtopic is the metadata key of what a message adds to its topic to make its subject.
const subtopic = "subtopic"

// publisher is Watermill's publisher over JetStream.
type publisher struct{ *Bus }

// Publish stores the messages in order, in one round trip. Each names the one before it, so the server refuses
// whatever follows a gap, and the last one's acknowledgement stands for all.
func (p publisher) Publish(topic string, messages ...*message.Message) error {
	out := &nats.Msg{Header: nats.Header{}}
	for i, m := range messages {
		out.Subject, out.Data = topic+m.Metadata[subtopic], m.Payload
		if m.UUID != "" {
			out.Header.Set(jetstream.MsgIDHeader, m.UUID)
		}
		if i == len(messages)-1 {
			return p.acknowledged(m.Context(), out)
		}
		if err := p.connection.nats.PublishMsg(out); err != nil {
			return err
		}
		out.Header.Set(jetstream.ExpectedLastMsgIDHeader, m.UUID)
	}
	return nil
}

func (p publisher) acknowledged(ctx context.Context, out *nats.Msg) error {
	ctx, cancel := context.WithTimeout(ctx, requestTimeout)
	defer cancel()
	_, err := p.jetstream.PublishMsg(ctx, out, jetstream.WithRetryAttempts(0))
	return err
}

// Close leaves the connection to its owner.
func (publisher) Close() error { return nil }
