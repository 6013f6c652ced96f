package gateway

import (
	"cmp"
	"context"
	"errors"
	"time"

	"github.com/countersign-engine/countersign/commands/access"
	"github.com/countersign-engine/countersign/commands/journal"
	"github.com/countersign-engine/countersign/commands/limit"
	"github.com/countersign-engine/countersign/commands/problem"
	"github.com/countersign-engine/countersign/domain/catalog"
	"github.com/countersign-engine/countersign/domain/identity"
	"github.com/countersign-engine/countersign/domain/model"
	"github.com/countersign-engine/countersign/domain/usage"
	"github.com/countersign-engine/countersign/projections"
)

// queueFor is how long a call waits for a place in its provider's lane.
const queueFor = 2 * time.Second

// try makes one attempt, and puts it in the ledger however it ends.
func (s *Session) try(ctx context.Context, request model.Request, number int, onText func(string)) (model.Reply, error) {
	reserved, err := s.reservation(ctx, request, number)
	if err != nil {
		return model.Reply{}, err
	}
	defer s.gateway.open.remove(reserved.Stream) // After a panic, the lease must run out.
	request.Attempt = reserved.Stream
	clock := stopwatch{began: time.Now()}
	reply, err := s.gateway.ask(ctx, s.Target(), &s.catalog.Egress, request, func(text string) {
		if clock.tick(); onText != nil {
			s.pass(text, onText)
		}
	})
	outcome := clock.outcome()
	outcome.Code, outcome.Status = codeOf(ctx, err)
	outcome.AnswerBytes = len(reply.Text)
	outcome.Usage, outcome.Estimated = usage.Count(request, reply, err == nil)
	s.used = s.used.Plus(outcome.Usage)
	dialogue := usage.Dialogue{Prompt: projections.Wire(request.Messages), Answer: reply.Text, Calls: reply.Calls}
	return reply, cmp.Or(s.gateway.settle(ctx, reserved, outcome, dialogue), err)
}

// reservation checks authority and budgets as they now stand, for any attempt but the one that was admitted.
func (s *Session) reservation(ctx context.Context, request model.Request, number int) (reserved attempt, err error) {
	if s.admitted != nil {
		reserved, s.admitted = *s.admitted, nil
		return reserved, nil
	}
	act := access.Attempt{Caller: s.caller, Operation: "ask model", Underway: true, Need: identity.Need{Scope: catalog.ScopeTurns, User: true}}
	err = s.gateway.Gate.Act(ctx, &act, func(u *journal.Unit, authority identity.Authority) (err error) {
		reserved, err = s.reserve(ctx, u, authority.Catalog.Tenant(s.caller.Tenant), request, number)
		return err
	})
	return reserved, err
}

func (g *Gateway) ask(ctx context.Context, target catalog.Target, egress *catalog.Egress, request model.Request, onText func(string)) (model.Reply, error) {
	line, err := g.line(ctx, target, egress)
	if err != nil {
		return model.Reply{}, err
	}
	p := target.Provider
	leave, err := g.Limiter.WaitFor(ctx, limit.Lane{Work: "model", Tenant: p.Tenant, Name: p.Name, Size: p.Concurrency}, queueFor)
	if err != nil {
		return model.Reply{}, cmp.Or[error](ctx.Err(), &model.Error{Code: model.Busy})
	}
	defer leave()
	return line.complete(ctx, request, onText)
}

func codeOf(ctx context.Context, err error) (code model.Code, status int) {
	switch failure, failed := errors.AsType[*model.Error](err); {
	case err == nil:
		return "", 0
	case failed:
		return failure.Code, failure.Status
	case ctx.Err() != nil:
		return model.Stopped, 0
	}
	return model.Code(problem.Of(err).Code), 0
}
