// Package node assembles one engine. It is the only place that does.
package node

import (
	"context"
	"log/slog"
	"net"
	"path/filepath"
	"slices"
	"sync"

	"github.com/countersign-engine/countersign/adapters/bus"
	"github.com/countersign-engine/countersign/adapters/httpapi"
	"github.com/countersign-engine/countersign/adapters/httptool"
	"github.com/countersign-engine/countersign/adapters/metrics"
	"github.com/countersign-engine/countersign/adapters/nonce"
	"github.com/countersign-engine/countersign/adapters/openid"
	"github.com/countersign-engine/countersign/commands/access"
	"github.com/countersign-engine/countersign/commands/journal"
	"github.com/countersign-engine/countersign/commands/limit"
	"github.com/countersign-engine/countersign/commands/read"
	"github.com/countersign-engine/countersign/commands/signin"
	"github.com/countersign-engine/countersign/commands/sweep"
	"github.com/countersign-engine/countersign/commands/trace"
	"github.com/countersign-engine/countersign/commands/write"
	"github.com/countersign-engine/countersign/domain/catalog"
	"github.com/countersign-engine/countersign/domain/command"
	"github.com/countersign-engine/countersign/eventstore"
	"github.com/countersign-engine/countersign/projections"
)

// Config describes a node.
type Config struct {
	Storage
	Catalog *catalog.Catalog
	// Env expands catalogs that are published later.
	Env    catalog.Env
	Listen string
	// NATS is the URL of an outside server. If it is empty, one is embedded.
	NATS   string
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
	var connection *bus.Connection
	if n.NATS != "" {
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

func (n *Node) assemble(ctx context.Context, listener net.Listener, store *eventstore.Store, connection *bus.Connection) error {
	broker, err := bus.Open(ctx, connection, store, n.Logger)
	if err != nil {
		return err
	}
	views, err := projections.Open(ctx, store)
	if err != nil {
		return err
	}
	meter := metrics.New()
	meter.Watch(store, views.CountUnknown, projections.Follower, bus.Follower)
	log := &journal.Journal{Store: store, Observe: meter.Committed}
	nonces, err := nonce.Open(ctx, store, n.Logger)
	if err != nil {
		return err
	}
	gate := access.NewGate(log, n.Env, nonces, openid.NewVerifier(n.Logger))
	if err := n.adoptCatalog(ctx, gate); err != nil {
		return err
	}

	limiter, tools := new(limit.Limiter), &httptool.Binding{Observe: meter.Called}
	worker := write.NewWorker(write.Config{
		Journal: log, Gate: gate, Views: views, Limiter: limiter, Broker: broker, Asker: tools, Logger: n.Logger,
	}, tools)
	writes := write.NewService(worker)
	stopRouting, err := broker.Route(bus.Receivers{Take: worker.Take, Execute: worker.Execute, Wake: writes.Wake})
	if err != nil {
		return err
	}
	n.closers.add(stopRouting)
	sweeper := sweep.Sweeper{Views: views, Handlers: map[string]sweep.Handler{command.Kind: writes.Attend}, Logger: n.Logger}
	n.closers.background(views.Follow, sweeper.Run, nonces.Prune)

	api := &httpapi.API{
		Gate: gate, Writes: writes, SignIn: signin.Service{Gate: gate, Writes: writes, Logger: n.Logger},
		Reads:  read.Service{Journal: log, Gate: gate, Limiter: limiter, Reader: tools},
		Traces: trace.Service{Gate: gate, Views: views, Store: store},
		Logger: n.Logger, Metrics: meter.Handler(), Observe: meter.Answered,
	}
	n.serve(api.Server(), listener, worker.Drain)
	return nil
}
