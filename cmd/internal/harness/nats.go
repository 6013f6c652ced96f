package harness

import (
	"context"
	"os"
	"strings"
	"testing"
	"time"

	"github.com/nats-io/nats-server/v2/server"
	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"
)

// NATS is an outside server with JetStream. Its URL stays the same when it is stopped and started.
type NATS struct {
	URL string
	// Conn is the test's own connection, which each start replaces.
	Conn *nats.Conn

	t      testing.TB
	dir    string
	proxy  *Proxy
	server *server.Server
}

// NewNATS starts a server, which is stopped when the test ends.
func NewNATS(t testing.TB) *NATS {
	t.Helper()
	n := &NATS{t: t, dir: t.TempDir(), proxy: NewProxy(t)}
	n.URL = "nats://" + n.proxy.Address
	t.Cleanup(n.Stop)
	n.Start()
	return n
}

// Start starts a stopped server, with whatever data it had.
func (n *NATS) Start() {
	n.t.Helper()
	n.server = Must(server.NewServer(&server.Options{
		Host: "127.0.0.1", Port: server.RANDOM_PORT, JetStream: true, StoreDir: n.dir, NoSigs: true, NoLog: true,
	}))(n.t)
	n.server.Start()
	if !n.server.ReadyForConnections(Patience) {
		n.t.Fatal("NATS did not start")
	}
	n.Conn = Must(nats.Connect("", nats.InProcessServer(n.server), nats.Timeout(Patience)))(n.t)
	n.proxy.leadTo("tcp", n.server.Addr().String())
}

// Stop stops the server without a word to its clients, and keeps its data.
func (n *NATS) Stop() {
	n.proxy.Cut()
	n.Conn.Close()
	n.server.Shutdown()
	n.server.WaitForShutdown()
}

// Wipe stops the server, and removes all its data.
func (n *NATS) Wipe() {
	n.t.Helper()
	n.Stop()
	Check(n.t, os.RemoveAll(n.dir))
}

// Stream waits for the installation's stream with a role such as FACTS, and returns it as it is now.
func (n *NATS) Stream(role string) (stream jetstream.Stream) {
	n.t.Helper()
	js := Must(jetstream.New(n.Conn))(n.t)
	Eventually(n.t, "JetStream has the stream "+role, func() bool {
		ctx, cancel := context.WithTimeout(n.t.Context(), 5*time.Second)
		defer cancel()
		for name := range js.StreamNames(ctx).Name() {
			if strings.HasPrefix(name, "COUNTERSIGN_"+role+"_") {
				stream, _ = js.Stream(ctx, name)
			}
		}
		return stream != nil
	})
	return stream
}

// Messages returns all that a stream holds, in its order. The stream must have dropped none.
func (n *NATS) Messages(role string) (messages []*jetstream.RawStreamMsg) {
	n.t.Helper()
	stream := n.Stream(role)
	for sequence := range stream.CachedInfo().State.LastSeq {
		messages = append(messages, Must(stream.GetMsg(n.t.Context(), sequence+1))(n.t))
	}
	return messages
}
