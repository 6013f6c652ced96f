package node

import (
	"log/slog"

	"github.com/countersign-engine/countersign/adapters/binding"
	"github.com/countersign-engine/countersign/adapters/bus"
	"github.com/countersign-engine/countersign/adapters/flow"
	"github.com/countersign-engine/countersign/adapters/httpapi"
	"github.com/countersign-engine/countersign/adapters/httptool"
	"github.com/countersign-engine/countersign/adapters/mcptool"
	"github.com/countersign-engine/countersign/adapters/metrics"
	"github.com/countersign-engine/countersign/adapters/provider"
	"github.com/countersign-engine/countersign/commands/access"
	"github.com/countersign-engine/countersign/commands/conversation"
	"github.com/countersign-engine/countersign/commands/custody"
	"github.com/countersign-engine/countersign/commands/gateway"
	"github.com/countersign-engine/countersign/commands/journal"
	"github.com/countersign-engine/countersign/commands/knowledge"
	"github.com/countersign-engine/countersign/commands/limit"
	"github.com/countersign-engine/countersign/commands/read"
	"github.com/countersign-engine/countersign/commands/report"
	"github.com/countersign-engine/countersign/commands/signin"
	"github.com/countersign-engine/countersign/commands/task"
	"github.com/countersign-engine/countersign/commands/trace"
	"github.com/countersign-engine/countersign/commands/turn"
	"github.com/countersign-engine/countersign/commands/upkeep"
	"github.com/countersign-engine/countersign/commands/vault"
	"github.com/countersign-engine/countersign/commands/write"
	"github.com/countersign-engine/countersign/domain/catalog"
	"github.com/countersign-engine/countersign/projections"
)

// engine is what the use cases stand on.
type engine struct {
	log    *journal.Journal
	gate   *access.Gate
	views  *projections.Views
	broker *bus.Bus
	meter  *metrics.Metrics

	knowledge *knowledge.Service
	web       *httptool.Binding
	mcp       *mcptool.Binding
}

func (e engine) tools() *binding.Dispatcher {
	tools := &binding.Dispatcher{Observe: e.meter.Called, Callers: map[catalog.Binding]binding.Caller{
		catalog.ViaHTTP:      e.web,
		catalog.ViaMCP:       e.mcp,
		catalog.ViaRetrieval: e.knowledge,
	}}
	tools.Callers[catalog.ViaFlow] = &flow.Binding{Transport: e.web, Records: tools}
	return tools
}

func (e engine) useCases(logger *slog.Logger) (*httpapi.API, *write.Worker) {
	limiter, tools := new(limit.Limiter), e.tools()
	conversations := conversation.NewService(e.log, e.gate, e.views)
	worker := write.NewWorker(write.Config{
		Journal: e.log, Gate: e.gate, Views: e.views, Conversations: conversations, Limiter: limiter, Broker: e.broker, Asker: tools, Logger: logger,
		Held: custody.Held(e.log),
	}, tools)
	writes, reads := write.NewService(worker), read.Service{Journal: e.log, Gate: e.gate, Limiter: limiter, Reader: tools}
	tasks := task.NewService(task.Config{
		Journal: e.log, Gate: e.gate, Views: e.views, Conversations: conversations, Reads: reads, Writes: writes,
	})
	keys := vault.NewService(e.log, e.gate, logger)
	e.meter.WatchSecrets(keys.Count)
	models := gateway.New(gateway.Config{
		Journal: e.log, Gate: e.gate, Views: e.views, Limiter: limiter, Observer: e.meter, Key: keys.Key,
		Connect: func(p *catalog.Provider, policy *catalog.Egress) gateway.Client { return provider.Connect(p, policy) },
	})
	turns := turn.NewService(turn.Config{
		Journal: e.log, Gate: e.gate, Views: e.views, Limiter: limiter, Conversations: conversations, Tasks: tasks, Writes: writes,
		Models: models, Signals: e.broker, Logger: logger,
	})
	return &httpapi.API{
		Gate: e.gate, Writes: writes, Reads: reads, Conversations: conversations, Tasks: tasks, Turns: turns, Models: models,
		Vault: keys, Custody: custody.NewService(custody.Config{
			Journal: e.log, Gate: e.gate, Views: e.views, Writes: writes, Tasks: tasks, Turns: turns, Logger: logger,
		}),
		SignIn:    signin.Service{Gate: e.gate, Writes: writes, Turns: turns, Logger: logger},
		Reports:   report.Service{Gate: e.gate, Views: e.views, Store: e.log.Store},
		Upkeep:    upkeep.Service{Gate: e.gate, Views: e.views, Store: e.log.Store},
		Traces:    trace.Service{Gate: e.gate, Views: e.views, Store: e.log.Store},
		Knowledge: e.knowledge,
		Logger:    logger, Metrics: e.meter.Handler(), Observe: e.meter.Answered,
	}, worker
}
