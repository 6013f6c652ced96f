package node

import (
	"context"
	"fmt"

	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"
)

// requireJetStream asks before the database is touched. The bus would find out only afterwards, since its
// streams are named by a key that the database holds.
func requireJetStream(ctx context.Context, url string) error {
	conn, err := nats.Connect(url, nats.Name("countersign"), nats.NoReconnect())
	if err != nil {
		return fmt.Errorf("cannot reach NATS: %w", err)
	}
	defer conn.Close()
	streams, err := jetstream.New(conn)
	if err == nil {
		_, err = streams.AccountInfo(ctx)
	}
	if err != nil {
		return fmt.Errorf("the NATS server offers no JetStream (%w); start it with --jetstream, and enable that for this account", err)
	}
	return nil
}
