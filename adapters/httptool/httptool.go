// Package httptool binds tools to HTTP systems. It reports what happened on the wire, and judges nothing.
package httptool

import (
	"context"
	"time"

	"github.com/countersign-engine/countersign/adapters/egress"
	"github.com/countersign-engine/countersign/domain/toolcall"
)

// pauses come between attempts to connect. Nothing is tried again once a connection has been made.
var pauses = []time.Duration{100 * time.Millisecond, 300 * time.Millisecond, 900 * time.Millisecond}

// Binding makes the calls whose binding is HTTP.
type Binding struct {
	// Observe is told of each login.
	Observe    func(kind string, report toolcall.Report)
	transports egress.Transports
	sessions   sessions
}

// Call implements binding.Caller.
func (b *Binding) Call(ctx context.Context, kind toolcall.Kind, request toolcall.Request) toolcall.Report {
	draft, err := request.Draft(kind)
	if err != nil {
		return draft.Unbuilt(err, toolcall.Message{})
	}
	return b.Deliver(ctx, draft, request)
}

// Deliver sends a draft that was made for the request, on the terms of binding.Caller.
func (b *Binding) Deliver(ctx context.Context, draft *toolcall.Draft, request toolcall.Request) toolcall.Report {
	return b.DeliverAndRead(ctx, draft, request, ReadAll)
}

// DeliverAndRead is Deliver for a protocol that reads its own answers.
func (b *Binding) DeliverAndRead(ctx context.Context, draft *toolcall.Draft, request toolcall.Request, read Reader) toolcall.Report {
	c := call{Draft: draft, policy: &request.Catalog.Egress, sendBy: request.SendBy, read: read}
	if credential := draft.Endpoint.Credential; credential != nil && credential.Login != nil {
		return b.deliverLoggedIn(ctx, c)
	}
	return b.deliver(ctx, c)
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
