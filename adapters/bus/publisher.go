package bus

import (
	"context"

	"github.com/ThreeDotsLabs/watermill/message"
	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"
)

// The keys of a message's metadata.
const (
	// subtopic is what a message adds to its topic to make its subject.
	subtopic = "subtopic"
	// follows is the sequence that the stream must end with for the message to be stored.
	follows = "follows"
)

// publisher is Watermill's publisher over JetStream.
type publisher struct{ *Bus }

// Publish stores the messages in order, in one round trip. Each names the sequence that it follows, so the server
// refuses whatever follows a gap, and the last one's acknowledgement stands for all.
//
// They must not name the last message's id instead. Each replica checks that for itself, and one that has restarted
// can have forgotten the id, whereupon it gives up the stream for good.
func (p publisher) Publish(topic string, messages ...*message.Message) error {
	out := &nats.Msg{Header: nats.Header{}}
	for i, m := range messages {
		out.Subject, out.Data = topic+m.Metadata[subtopic], m.Payload
		if m.UUID != "" {
			out.Header.Set(jetstream.MsgIDHeader, m.UUID)
		}
		if sequence := m.Metadata[follows]; sequence != "" {
			out.Header.Set(jetstream.ExpectedLastSeqHeader, sequence)
		}
		if i == len(messages)-1 {
			return p.acknowledged(m.Context(), out)
		}
		if err := p.connection.nats.PublishMsg(out); err != nil {
			return err
		}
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
