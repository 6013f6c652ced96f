// Package bus carries hints for workers and facts for consumers over NATS JetStream. It holds no truth:
// whatever it loses is sent again from the log.
package bus

import (
	"context"
	"errors"
	"fmt"
	neturl "net/url"
	"time"

	"github.com/nats-io/nats-server/v2/server"
	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"
)

const startTimeout = 30 * time.Second

// Connection is a link to NATS, with the server itself if that is embedded.
type Connection struct {
	nats     *nats.Conn
	embedded *server.Server
}

// Server says how to reach an outside server. All but its URL are paths of files, and optional.
type Server struct{ URL, Credentials, CA, Certificate, Key string }

func (s Server) secure() (options []nats.Option) {
	if s.Credentials != "" {
		options = append(options, nats.UserCredentials(s.Credentials))
	}
	if s.CA != "" {
		options = append(options, nats.RootCAs(s.CA))
	}
	if s.Certificate != "" {
		options = append(options, nats.ClientCert(s.Certificate, s.Key))
	}
	return options
}

// Dial connects to an outside server, and keeps reconnecting for as long as the node runs.
func Dial(ctx context.Context, to Server) (*Connection, error) {
	// With no buffer, a publish fails at once while the server is away, and its sender does without it.
	conn, err := nats.Connect(to.URL, append(to.secure(), nats.Name("countersign"), nats.MaxReconnects(-1), nats.IgnoreAuthErrorAbort(),
		nats.ReconnectWait(500*time.Millisecond), nats.ReconnectBufSize(-1), nats.PingInterval(5*time.Second), quiet)...)
	if _, malformed := errors.AsType[*neturl.Error](err); malformed {
		// The parser's message can quote a password.
		return nil, errors.New("the NATS URL is not valid; write it as nats://USER:PASSWORD@HOST:PORT")
	}
	if err != nil {
		return nil, fmt.Errorf("cannot reach NATS: %w", err)
	}
	if err := requireJetStream(ctx, conn); err != nil {
		conn.Close()
		return nil, fmt.Errorf("the NATS server offers no JetStream (%w); start it with --jetstream, and enable that for this account", err)
	}
	return &Connection{nats: conn}, nil
}

func requireJetStream(ctx context.Context, conn *nats.Conn) error {
	streams, err := jetstream.New(conn)
	if err == nil {
		_, err = streams.AccountInfo(ctx)
	}
	return err
}

// quiet drops the client's own reports, which it would print. Whatever fails because of them is logged.
var quiet = nats.ErrorHandler(func(*nats.Conn, *nats.Subscription, error) {})

// Embed runs a server inside this process, with its files in dir and no open port.
func Embed(dir string) (*Connection, error) {
	embedded, err := server.NewServer(&server.Options{JetStream: true, StoreDir: dir, DontListen: true, NoSigs: true, NoLog: true})
	if err != nil {
		return nil, fmt.Errorf("cannot start the embedded NATS: %w", err)
	}
	embedded.Start()
	c := &Connection{embedded: embedded}
	err = fmt.Errorf("JetStream cannot use %s", dir)
	if embedded.JetStreamEnabled() && embedded.ReadyForConnections(startTimeout) {
		c.nats, err = nats.Connect("", nats.InProcessServer(embedded), quiet)
	}
	if err != nil {
		c.Close()
		return nil, fmt.Errorf("cannot start the embedded NATS: %w", err)
	}
	return c, nil
}

// Close disconnects, and stops an embedded server.
func (c *Connection) Close() {
	if c.nats != nil {
		c.nats.Close()
	}
	if c.embedded != nil {
		c.embedded.Shutdown()
		c.embedded.WaitForShutdown()
	}
}
