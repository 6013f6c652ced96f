// Package node assembles one engine. It is the only place that does.
package node

import (
	"context"
	"crypto/tls"
	"log/slog"
	"net/http"
	"path/filepath"
	"slices"
	"sync"

	"github.com/countersign-engine/countersign/adapters/bus"
	"github.com/countersign-engine/countersign/adapters/otlp"
	"github.com/countersign-engine/countersign/domain/catalog"
	"github.com/countersign-engine/countersign/domain/skill"
)

// Config describes a node.
type Config struct {
	Storage
	Catalog *catalog.Catalog
	// Skills is nil if the node has none of its own, and takes those in force.
	Skills skill.Set
	// Env expands catalogs that are published later.
	Env    catalog.Env
	Listen string
	// TLS is nil for plain HTTP.
	TLS *tls.Config
	// NATS is an outside server. If it has no URL, one is embedded.
	NATS bus.Server
	// Collector is nil unless spans are wanted.
	Collector *otlp.Collector
	// Pages are served beside the API, each under its pattern.
	Pages  map[string]http.Handler
	Logger *slog.Logger
}

// Node is a running engine.
type Node struct {
	// URL is where the API is served.
	URL string

	Config
	closers closers
}

// closers undo start-up, in reverse order.
type closers []func()

func (c *closers) add(closer func()) { *c = append(*c, closer) }

func (c *closers) run() {
	for _, closer := range slices.Backward(*c) {
		closer()
	}
	*c = nil
}

// background runs each task until it is closed.
func (c *closers) background(tasks ...func(context.Context)) {
	ctx, cancel := context.WithCancel(context.Background())
	var running sync.WaitGroup
	for _, task := range tasks {
		running.Go(func() { task(ctx) })
	}
	c.add(func() {
		cancel()
		running.Wait()
	})
}

// Start returns once the node takes work. ctx bounds start-up only.
func Start(ctx context.Context, config Config) (*Node, error) {
	n := &Node{Config: config}
	if err := n.start(ctx); err != nil {
		n.Stop()
		return nil, err
	}
	return n, nil
}

// Stop finishes the writes that the node has claimed, and then lets go of everything.
func (n *Node) Stop() { n.closers.run() }

// start tries whatever can refuse it before it changes any data.
func (n *Node) start(ctx context.Context) error {
	listener, err := Listen(n.Listen)
	if err != nil {
		return err
	}
	n.closers.add(func() { _ = listener.Close() })
	n.URL = "http://" + listener.Addr().String()
	if n.TLS != nil {
		n.URL = "https://" + listener.Addr().String()
	}
	var connection *bus.Connection
	if n.NATS.URL != "" {
		if connection, err = bus.Dial(ctx, n.NATS); err != nil {
			return err
		}
		n.closers.add(connection.Close)
	}
	store, err := n.open(ctx, &n.closers, n.Logger)
	if err != nil {
		return err
	}
	if connection == nil {
		if connection, err = bus.Embed(filepath.Join(n.Data, natsFolder)); err != nil {
			return err
		}
		n.closers.add(connection.Close)
	}
	return n.assemble(ctx, listener, store, connection)
}
