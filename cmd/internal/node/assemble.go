package node

import (
	"context"
	"net"

	"github.com/countersign-engine/countersign/adapters/bus"
	"github.com/countersign-engine/countersign/adapters/httptool"
	"github.com/countersign-engine/countersign/adapters/mcpserver"
	"github.com/countersign-engine/countersign/adapters/mcptool"
	"github.com/countersign-engine/countersign/adapters/metrics"
	"github.com/countersign-engine/countersign/adapters/openid"
	"github.com/countersign-engine/countersign/commands/access"
	"github.com/countersign-engine/countersign/commands/capability"
	"github.com/countersign-engine/countersign/commands/journal"
	"github.com/countersign-engine/countersign/commands/knowledge"
	"github.com/countersign-engine/countersign/commands/sweep"
	"github.com/countersign-engine/countersign/domain/command"
	"github.com/countersign-engine/countersign/domain/task"
	"github.com/countersign-engine/countersign/domain/turn"
	"github.com/countersign-engine/countersign/domain/usage"
	"github.com/countersign-engine/countersign/eventstore"
	"github.com/countersign-engine/countersign/projections"
)

func (n *Node) assemble(ctx context.Context, listener net.Listener, store *eventstore.Store, connection *bus.Connection) error {
	broker, err := bus.Open(ctx, connection, store, n.Logger)
	if err != nil {
		return err
	}
	meter := metrics.New()
	opened, err := openTables(ctx, store, meter, n.Logger)
	if err != nil {
		return err
	}
	views, nonces := opened.views, opened.nonces
	followers := []string{projections.Follower}
	if broker.PublishesFacts() {
		followers = append(followers, bus.Follower)
	}
	meter.Watch(store, views, followers...)
	log := &journal.Journal{Store: store, Observe: meter.Committed}
	gate := access.NewGate(log, n.Env, nonces, openid.NewVerifier(n.Logger))
	if err := n.adoptCatalog(ctx, gate); err != nil {
		return err
	}

	e := engine{log: log, gate: gate, views: views, broker: broker, meter: meter}
	e.knowledge = knowledge.NewService(knowledge.Config{Journal: log, Gate: gate, Index: opened.documents, Meter: meter.Knowledge(gate.CountSkills)})
	e.web = &httptool.Binding{Observe: meter.Called}
	e.mcp = mcptool.New(e.web)
	n.closers.background(e.mcp.Tend)
	api, worker := e.useCases(n.Logger)
	api.Reports.Followers = followers
	e.knowledge.Held = api.Custody.HoldsTenant
	hosts := mcpserver.New(&capability.Service{Gate: gate, Reads: api.Reads, Writes: api.Writes}, n.Logger)
	api.MCP, api.Console = hosts, newConsole(api).Handler()
	n.exportSpans(e, api)
	stopRouting, err := broker.Route(bus.Receivers{
		Take: worker.Take, Execute: worker.Execute, Wake: api.Writes.Wake, Wanted: api.Turns.Wanted, Moved: api.Turns.Moved,
	})
	if err != nil {
		return err
	}
	n.closers.add(stopRouting)
	sweeper := sweep.Sweeper{Views: views, Logger: n.Logger, Handlers: map[string]sweep.Handler{
		command.Kind: api.Writes.Attend, task.Kind: api.Tasks.Attend, turn.Kind: api.Turns.Attend, usage.Kind: api.Models.Attend,
	}}
	n.closers.background(store.EmitCheckpoints, views.Rebuilder(n.Logger))
	n.closers.background(views.Follow, sweeper.Run, nonces.Prune, api.Turns.KeepAlive, api.Vault.Watch, api.Custody.Retain)
	n.serve(api.Server(), listener, func() {
		// Hosts and turns go first, since one may be about to confirm a write.
		hosts.Drain()
		api.Turns.Drain()
		worker.Drain()
	})
	return nil
}
