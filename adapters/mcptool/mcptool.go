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

// Call implements binding.Caller. A write is sent once. Anything else is sent again if its session was lost.
func (b *Binding) Call(ctx context.Context, kind toolcall.Kind, request toolcall.Request) toolcall.Report {
	openBy := request.OpenBy(kind, time.Now())
	if kept := b.resume(ctx, kind, request, openBy); kept != nil {
		if report, lost := b.callIn(ctx, kept); !lost || kind.Writes() {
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
	report, _ := b.callIn(ctx, fresh)
	return report
}

// resume returns an idle session, or nil. A write has one chance, so a ping first shows that the server still knows
// the session. That may take half of the time for opening one.
func (b *Binding) resume(ctx context.Context, kind toolcall.Kind, request toolcall.Request, openBy time.Time) *session {
	kept := b.idle.take(ownerOf(kind, request))
	if kept == nil {
		return nil
	}
	if kept.kind, kept.request = kind, request; !kind.Writes() || kept.ID == "" {
		return kept
	}
	ctx, cancel := context.WithTimeout(ctx, time.Until(openBy)/2)
	defer cancel()
	if result, _ := kept.ask(ctx, "ping", nil); result == nil {
		b.idle.setAside(kept)
		return nil
	}
	return kept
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
		report = unopened(report, "tools/call: the server no longer knows the session")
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
