package write

import (
	"context"
	"slices"
	"time"

	"github.com/google/uuid"

	"github.com/countersign-engine/countersign/commands/access"
	"github.com/countersign-engine/countersign/commands/journal"
	"github.com/countersign-engine/countersign/commands/problem"
	"github.com/countersign-engine/countersign/contracts"
	"github.com/countersign-engine/countersign/domain/command"
	"github.com/countersign-engine/countersign/domain/event"
	"github.com/countersign-engine/countersign/domain/identity"
	"github.com/countersign-engine/countersign/domain/task"
	"github.com/countersign-engine/countersign/projections"
)

// Desk lets a task board decide about its commands inside its own commit, so the two cannot disagree.
// The commands take the same path as any other.
type Desk struct {
	*Service
	Unit      *journal.Unit
	Authority identity.Authority
	Board     uuid.UUID
}

// Current returns a command once what the passing of time has caused is recorded.
func (d Desk) Current(ctx context.Context, id uuid.UUID, intents ...command.Intent) (command.Command, error) {
	return d.apply(ctx, d.Unit, id, intents...)
}

// Prepare makes the command that a task orders. An L1 runs once the unit is committed. A refusal records nothing.
func (d Desk) Prepare(ctx context.Context, caller access.Caller, order task.Order) (command.Command, error) {
	args, err := problem.Canonical(order.Arguments)
	if err != nil {
		return command.Command{}, err
	}
	p := proposal{
		Caller: caller, id: uuid.New(), tool: order.Tool, conversation: order.Conversation.String(), arguments: args,
		summary: order.Summary, expiresBy: order.ExpiresBy,
	}
	p.digest = d.digest(shortDigest, "order", string(p.id[:]), string(args))
	return d.place(ctx, p)
}

// Undo makes the command that reverses a success, unless one is under way already. A refusal records nothing.
func (d Desk) Undo(ctx context.Context, caller access.Caller, original command.Command) (command.Command, error) {
	return d.reverse(ctx, d.Unit, caller, d.Authority.Catalog, original, uuid.New(), func(p proposal) (command.Command, error) {
		return d.place(ctx, p)
	})
}

func (d Desk) place(ctx context.Context, p proposal) (c command.Command, err error) {
	if err := d.Authority.Authorize(p.Principal, command.ToWrite); err != nil {
		return c, err
	}
	origin := p.Origin()
	origin.ID, p.board = p.id, d.Board
	e, err := d.begin(ctx, d.Unit, origin)
	if err == nil {
		c, err = d.prepare(ctx, d.Unit, e, d.Authority, p, nil)
	}
	if err == nil && c.State == command.Confirmed {
		d.Unit.Then(func() { d.worker.offer(ctx, c) })
	}
	return c, err
}

// wakeBoard marks the events by which a task's command concludes, since that can happen outside any turn.
func wakeBoard(c command.Command, events []event.Event) {
	if c.Preparation == nil || c.Preparation.Board == uuid.Nil {
		return
	}
	for _, e := range events {
		if headed, ok := e.(interface{ Head() *event.Header }); ok && !command.State(headed.Head().State).Open() {
			headed.Head().Wakes = c.Preparation.Board
		}
	}
}

// Await returns once a running command has an outcome, or the wait is over.
func (s *Service) Await(ctx context.Context, id uuid.UUID, wait time.Duration) (command.Command, error) {
	news := s.waiters.Watch(id)
	defer s.waiters.Forget(id, news)
	c, err := s.update(ctx, id)
	if err != nil {
		return c, err
	}
	return s.await(ctx, c, news, wait), nil
}

// ViewsOf returns commands as they stand in the log, in the order given. The caller has authorised the viewer.
func (s *Service) ViewsOf(ctx context.Context, viewer *identity.Principal, ids []uuid.UUID) (views []contracts.Command, err error) {
	if len(ids) == 0 {
		return nil, nil
	}
	for e, err := range s.commands.Each(ctx, slices.Compact(ids)) {
		if err != nil {
			return nil, err
		}
		views = append(views, projections.CommandView(e.State, viewer))
	}
	return views, nil
}
