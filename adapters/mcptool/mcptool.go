// Package mcptool binds tools to MCP servers over Streamable HTTP. It reports what happened, and judges nothing.
//
// Each message is one request through httptool, so it has that binding's credentials, egress guard and rule that a
// write leaves once. The SDK's client is not used: it resumes streams, rounds large integers, and cannot say whether
// a request left.
package mcptool

import (
	"context"
	"time"

	"github.com/countersign-engine/countersign/adapters/httptool"
	"github.com/countersign-engine/countersign/domain/toolcall"
)

// Binding makes the calls whose binding is MCP.
type Binding struct {
	http *httptool.Binding
	idle *pool
}

// New returns a binding that shares the connections and logins of the HTTP one.
func New(http *httptool.Binding) *Binding { return &Binding{http: http, idle: newPool()} }

// Call implements binding.Caller. It calls again only when the server has turned the call away for want of a session.
func (b *Binding) Call(ctx context.Context, kind toolcall.Kind, request toolcall.Request) toolcall.Report {
	openBy := request.OpenBy(kind, time.Now())
	if kept := b.idle.take(ownerOf(kind, request)); kept != nil {
		if report, lost := b.callIn(ctx, kept.serving(kind, request)); !lost {
			return report
		}
	}
	opening, cancel := context.WithDeadline(ctx, openBy)
	defer cancel()
	fresh := b.newSession(kind, request)
	if report, opened := fresh.open(opening); !opened {
		b.idle.setAside(fresh)
		return report
	}
	report, lost := b.callIn(ctx, fresh)
	if lost {
		return unopened(report, "tools/call: the server does not know the session that it has just opened")
	}
	return report
}

// callIn makes the session's call, and then gives the session up.
func (b *Binding) callIn(ctx context.Context, s *session) (report toolcall.Report, lost bool) {
	x := s.newExchange()
	draft, err := s.request.DraftToolCall(s.kind, s.Session, x.id)
	if err != nil {
		b.idle.keep(s)
		return draft.Unbuilt(err, toolcall.Message{}), false
	}
	report = x.run(ctx, draft, func(carrier toolcall.Report) toolcall.Report { return x.Report(s.kind, carrier) })
	switch {
	case x.lost:
	case x.answered():
		b.idle.keep(s)
	default:
		b.idle.setAside(s)
	}
	return report, x.lost
}

// Tend ends the sessions that are no longer wanted, and the rest when ctx ends.
func (b *Binding) Tend(ctx context.Context) {
	ticker := time.NewTicker(idleLife / 4)
	defer ticker.Stop()
	for ctx.Err() == nil {
		select {
		case <-ticker.C:
		case <-b.idle.crowded:
		case <-ctx.Done():
		}
		endAll(b.idle.expire(time.Now().Add(-idleLife)))
	}
	endAll(b.idle.expire(time.Now()))
}
