// Package httptool binds tools to HTTP systems. It reports what happened on the wire, and judges nothing.
package httptool

import (
	"context"
	"time"

	"github.com/countersign-engine/countersign/adapters/egress"
	"github.com/countersign-engine/countersign/domain/catalog"
	"github.com/countersign-engine/countersign/domain/toolcall"
)

// pauses come between attempts to connect. Nothing is tried again once a connection has been made.
var pauses = []time.Duration{100 * time.Millisecond, 300 * time.Millisecond, 900 * time.Millisecond}

// Binding implements the ports for reads, writes, checks and status calls.
type Binding struct {
	// Observe is told of each call, with its toolcall.Kind.
	Observe    func(kind string, report toolcall.Report)
	transports egress.Transports
	sessions   sessions
}

// Read calls an L0 tool, and nothing else.
func (b *Binding) Read(ctx context.Context, request toolcall.Request) toolcall.Report {
	if request.Tool.Risk != catalog.L0 {
		panic("a tool that writes reached the read port")
	}
	return b.run(ctx, toolcall.Read, request)
}

// Send sends a write.
func (b *Binding) Send(ctx context.Context, request toolcall.Request) toolcall.Report {
	return b.run(ctx, toolcall.Write, request)
}

// Check calls a tool's check.
func (b *Binding) Check(ctx context.Context, request toolcall.Request) toolcall.Report {
	return b.run(ctx, toolcall.Check, request)
}

// Ask calls a tool's status endpoint.
func (b *Binding) Ask(ctx context.Context, request toolcall.Request) toolcall.Report {
	return b.run(ctx, toolcall.Status, request)
}

func (b *Binding) run(ctx context.Context, kind toolcall.Kind, request toolcall.Request) (report toolcall.Report) {
	began := time.Now()
	draft, err := request.Draft(kind)
	c := call{Draft: draft, policy: &request.Catalog.Egress, sendBy: request.SendBy}
	switch credential := draft.Endpoint.Credential; {
	case err != nil:
		report = draft.Describe(unbuilt(err), toolcall.Message{})
	case credential != nil && credential.Login != nil:
		report = b.deliverLoggedIn(ctx, c)
	default:
		report = b.deliver(ctx, c)
	}
	report.Took = time.Since(began)
	b.Observe(string(kind), report)
	return report
}

func (b *Binding) deliver(ctx context.Context, c call) toolcall.Report {
	transport := b.transports.Under(c.policy)
	if credential := c.Endpoint.Credential; credential != nil && credential.TLS != nil {
		transport = b.transports.Secured(c.policy, credential.TLS)
	}
	report := c.attempt(ctx, transport)
	for _, pause := range pauses {
		if report.Cause != toolcall.Unreachable || ctx.Err() != nil || c.late(time.Now().Add(2*pause)) {
			break
		}
		time.Sleep(pause)
		report = c.attempt(ctx, transport)
	}
	return report
}
