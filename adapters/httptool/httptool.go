// Package httptool binds tools to HTTP systems. It reports what happened on the wire, and judges nothing.
package httptool

import (
	"context"
	"net/http"
	"time"

	"github.com/countersign-engine/countersign/adapters/egress"
	"github.com/countersign-engine/countersign/domain/catalog"
	"github.com/countersign-engine/countersign/domain/toolcall"
)

// pauses come between attempts to connect. Nothing is tried again once a connection has been made.
var pauses = []time.Duration{100 * time.Millisecond, 300 * time.Millisecond, 900 * time.Millisecond}

// Binding implements the ports for reads, writes and status calls.
type Binding struct {
	// Observe is told of each call: "read", "write" or "status".
	Observe    func(kind string, report toolcall.Report)
	transports egress.Transports
}

// Read calls an L0 tool, and nothing else.
func (b *Binding) Read(ctx context.Context, request toolcall.Request) toolcall.Report {
	if request.Tool.Risk != catalog.L0 {
		panic("a tool that writes reached the read port")
	}
	return b.run(ctx, "read", call{Request: request, method: http.MethodPost, endpoint: request.Tool.Call.HTTP, body: request.Arguments})
}

// Send sends a write.
func (b *Binding) Send(ctx context.Context, request toolcall.Request) toolcall.Report {
	return b.run(ctx, "write", call{Request: request, method: http.MethodPost, endpoint: request.Tool.Call.HTTP, body: request.Arguments, write: true})
}

// Check calls a tool's check.
func (b *Binding) Check(ctx context.Context, request toolcall.Request) toolcall.Report {
	return b.run(ctx, "check", call{Request: request, method: http.MethodPost, endpoint: request.Tool.Check.HTTP, body: request.Arguments})
}

// Ask calls a tool's status endpoint.
func (b *Binding) Ask(ctx context.Context, request toolcall.Request) toolcall.Report {
	return b.run(ctx, "status", call{Request: request, method: http.MethodGet, endpoint: request.Tool.Status.HTTP})
}

func (b *Binding) run(ctx context.Context, kind string, c call) toolcall.Report {
	began := time.Now()
	transport := b.transports.Under(&c.Catalog.Egress)
	report := c.attempt(ctx, transport)
	for _, pause := range pauses {
		if report.Cause != toolcall.Unreachable || ctx.Err() != nil || c.late(time.Now().Add(2*pause)) {
			break
		}
		time.Sleep(pause)
		report = c.attempt(ctx, transport)
	}
	report.Target, report.Sent, report.Took = c.method+" "+c.endpoint.Target, c.body, time.Since(began)
	b.Observe(kind, report)
	return report
}
