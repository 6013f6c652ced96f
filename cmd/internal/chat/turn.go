package chat

import (
	"cmp"
	"context"
	"errors"
	"strings"

	"github.com/countersign-engine/countersign/cmd/internal/display"
	"github.com/countersign-engine/countersign/contracts"
)

func (c *chat) send(ctx context.Context, request contracts.TurnRequest) error {
	reply, err := c.session.Say(ctx, c.Conversation, request, c.show())
	return c.conclude(ctx, request.Text, reply, err)
}

// conclude tells how a turn ended. It returns an error only if the chat cannot go on.
func (c *chat) conclude(ctx context.Context, said string, reply contracts.Reply, err error) error {
	c.moving = true
	_, interrupted := errors.AsType[*contracts.InterruptedError](err)
	switch code := contracts.CodeOf(err); {
	case ctx.Err() != nil:
		c.cancel(context.WithoutCancel(ctx), said, reply)
		return ctx.Err()
	case interrupted, err != nil && code == "", code == contracts.CodeUnauthenticated, code == contracts.CodeForbidden:
		return err
	case err != nil:
		c.giveUp("That was refused: %v", err)
	case reply.Ending != contracts.FrameTurnCompleted:
		c.screen.say(fromAgent, reply.Ended.Message)
		c.giveUp("The turn ended with %s. Its trace is %s.", cmp.Or(reply.Ended.Code, string(reply.Ending)), reply.Started.TraceID)
	}
	return nil
}

// show returns what prints the news in each state of one reply.
func (c *chat) show() func(contracts.Reply) {
	var shown contracts.Reply
	return func(reply contracts.Reply) {
		if len(reply.Draft) > len(shown.Draft) {
			c.screen.extend(fromModel, reply.Draft[len(shown.Draft):])
		}
		if reply.Answered && !shown.Answered {
			c.answer(reply.Result, reply.Commands)
		}
		shown = reply
	}
}

// answer shows a result, and only then counts as seen the list and the summary that its text holds.
func (c *chat) answer(result contracts.SemanticResult, commands []contracts.Command) {
	c.screen.say(fromAgent, display.Answer(result))
	seen := *c.seen.Load()
	if contracts.ReadsOut(result) {
		seen.ResultVersion = result.ResultVersion
	}
	for _, command := range commands {
		c.told[command.CommandID] = command.State
		if command.State == contracts.StatePrepared && strings.Contains(result.Text, strings.TrimRight(command.Summary, ".。")) {
			seen.Digest = command.Digest
		} else if command.Digest == seen.Digest {
			seen.Digest = ""
		}
	}
	c.seen.Store(&seen)
}

// cancel looks the turn up if it was interrupted before its first frame.
func (c *chat) cancel(ctx context.Context, said string, reply contracts.Reply) {
	id := reply.Started.TurnID
	if id == "" {
		now, _ := ask(ctx, c.session, contracts.Client.Conversation, c.Conversation) // If it fails, the turn is abandoned in time.
		if t := now.LatestTurn; t == nil || t.State != contracts.TurnRunning || t.Input.Text != said {
			return
		}
		id = now.LatestTurn.TurnID
	}
	switch t, err := ask(ctx, c.session, contracts.Client.CancelTurn, id); {
	case err != nil:
		c.screen.note("The turn could not be cancelled: %v", err)
	case t.State == contracts.TurnCancelled:
		c.screen.note("The turn was cancelled.")
	}
}
