package task

import (
	"cmp"
	"context"
	"net/http"

	"github.com/google/uuid"

	"github.com/countersign-engine/countersign/commands/access"
	"github.com/countersign-engine/countersign/commands/journal"
	"github.com/countersign-engine/countersign/commands/problem"
	"github.com/countersign-engine/countersign/commands/write"
	"github.com/countersign-engine/countersign/contracts"
	"github.com/countersign-engine/countersign/domain/catalog"
	"github.com/countersign-engine/countersign/domain/command"
	"github.com/countersign-engine/countersign/domain/event"
	"github.com/countersign-engine/countersign/domain/identity"
	"github.com/countersign-engine/countersign/domain/task"
	"github.com/countersign-engine/countersign/projections"
)

var (
	errHoldExpired = contracts.NewProblem(contracts.CodeCommandExpired, "the hold has expired")
	errNoOrder     = contracts.NewProblem(contracts.CodeInvalidArgument, "the task's expressions do not fit this candidate")
)

// Attend advances a board after one of its commands has concluded, which can happen outside any turn.
func (s *Service) Attend(ctx context.Context, due projections.Deadline) error {
	err := s.Journal.Do(ctx, func(u *journal.Unit) error {
		e, err := s.boards.Load(ctx, u, due.Stream)
		if err != nil || e.Version == 0 {
			return err
		}
		authority, err := s.Gate.Authority(ctx, u, e.State.Tenant)
		if err == nil {
			_, _, err = s.advance(ctx, write.Desk{Service: s.Writes, Unit: u, Authority: authority, Board: due.Stream})
		}
		return err
	})
	if err != nil {
		return err
	}
	return s.Views.Clear(ctx, due)
}

// advance does whatever follows from the states of the board's commands. Each command is prepared in the same
// commit as the event that names it, so none is made twice and none is left without its task.
func (s *Service) advance(ctx context.Context, desk write.Desk) (task.Board, task.Commands, error) {
	for {
		e, err := s.boards.Load(ctx, desk.Unit, desk.Board)
		board, commands := e.State, task.Commands{}
		for _, id := range board.Named() {
			if err == nil {
				commands[id], err = desk.Current(ctx, id)
			}
		}
		if err != nil {
			return board, nil, err
		}
		action, more := board.Next(commands, func(c *task.Chosen) bool {
			rules := rulesFor(desk.Authority.Catalog, board, c)
			return rules != nil && rules.Hold != nil
		})
		if !more {
			return board, commands, nil
		}
		caller := access.Caller{Principal: board.Principal(action.Choice), Trace: action.Choice.Trace, Channel: action.Choice.Channel, Words: action.Choice.Content.Words}
		done, err := s.perform(ctx, desk, board, commands, action, caller)
		if err != nil {
			return board, nil, err
		}
		s.boards.Append(desk.Unit, e, caller.Origin(), &done)
	}
}

func rulesFor(inForce *catalog.Catalog, board task.Board, c *task.Chosen) *catalog.Task {
	if agent, ok := inForce.Agent(board.Tenant, c.Agent); ok {
		return agent.Task(c.Task)
	}
	return nil
}

// perform prepares the action's command, if it has one. A refusal becomes an event that gives up, so the
// board always moves on.
func (s *Service) perform(ctx context.Context, desk write.Desk, board task.Board, commands task.Commands, action task.Action, caller access.Caller) (task.Moved, error) {
	var (
		done, givenUp = action.Event, action.Event
		prepared      command.Command
		err           error
	)
	switch done.Type {
	case task.TypeHeld, task.TypeProposed:
		prepared, err = s.order(ctx, desk, board, commands, action, caller)
		givenUp.Type = task.TypeReopened
	case task.TypeReleasing:
		// A hold is given back on the engine's own account, also after the visit has ended.
		caller.Visit, caller.Channel, caller.Words = uuid.Nil, "task", ""
		prepared, err = desk.Undo(ctx, caller, commands[done.Hold])
		givenUp.Type = task.TypeLetGo
	}
	if done.Command = prepared.ID; err == nil {
		return done, nil
	}
	if refusal := problem.Of(err); refusal.Status < http.StatusInternalServerError {
		givenUp.Setback = task.Setback(refusal.Code)
		return givenUp, nil
	}
	return done, err
}

func (s *Service) order(ctx context.Context, desk write.Desk, board task.Board, commands task.Commands, action task.Action, caller access.Caller) (none command.Command, err error) {
	if visiting, err := s.Gate.Visiting(ctx, desk.Unit, caller.Principal); err != nil || !visiting {
		return none, cmp.Or(err, identity.ErrUnauthenticated)
	}
	rules := rulesFor(desk.Authority.Catalog, board, action.Choice)
	if rules == nil {
		return none, command.ErrPolicyChanged
	}
	var order task.Order
	if action.Event.Type == task.TypeHeld {
		order, err = board.HoldOrder(rules, action.Choice)
	} else {
		order, err = board.FinalOrder(rules, action.Choice, commands.Result(board.Task(action.Choice.Task).Hold))
	}
	switch {
	case err != nil:
		return none, errNoOrder
	case !order.ExpiresBy.IsZero() && !order.ExpiresBy.After(desk.Unit.Now):
		return none, errHoldExpired
	}
	return desk.Prepare(ctx, caller, order)
}

func (s *Service) record(ctx context.Context, desk write.Desk, origin event.Origin, events ...event.Event) error {
	e, err := s.boards.Load(ctx, desk.Unit, desk.Board)
	if err == nil {
		s.boards.Append(desk.Unit, e, origin, events...)
	}
	return err
}
