package chat

import (
	"context"
	"crypto/rand"
	"errors"
	"iter"
	"strings"
	"time"

	"github.com/countersign-engine/countersign/cmd/internal/display"
	"github.com/countersign-engine/countersign/contracts"
)

const (
	// maxResumes bounds the attempts in a row that bring no frame.
	maxResumes  = 60
	resumeAfter = 500 * time.Millisecond
)

// opener opens a turn's stream at a cursor.
type opener func(user contracts.Client, cursor contracts.Option) iter.Seq2[contracts.Frame, error]

// send repeats its request under one key, so that however often it does there is one turn.
func (c *chat) send(ctx context.Context, request contracts.TurnRequest) error {
	key := rand.Text()
	return c.attend(ctx, request.Text, func(user contracts.Client, cursor contracts.Option) iter.Seq2[contracts.Frame, error] {
		return user.StartTurn(ctx, c.Conversation, key, request, cursor)
	})
}

// attend shows a turn to its end. It returns an error only if the chat cannot go on.
func (c *chat) attend(ctx context.Context, said string, open opener) error {
	var reply Reply
	err := c.follow(ctx, &reply, open)
	c.moving = true
	switch code := codeOf(err); {
	case ctx.Err() != nil:
		c.cancel(context.WithoutCancel(ctx), said, reply)
		return ctx.Err()
	case passing(err), code == contracts.CodeUnauthenticated, code == contracts.CodeForbidden:
		return err
	case err != nil:
		c.giveUp("That was refused: %v", err)
	case reply.Ending != contracts.FrameTurnCompleted:
		c.screen.say(fromAgent, reply.Ended.Message)
		c.giveUp("The turn ended with %s. Its trace is %s.", reply.Ended.Code, reply.Started.TraceID)
	}
	return nil
}

func (c *chat) follow(ctx context.Context, reply *Reply, open opener) error {
	for resumes := 0; ; resumes++ {
		before := reply.Last
		err := c.engine.do(ctx, func(user contracts.Client) error { return c.show(reply, open(user, contracts.After(reply.Last))) })
		if reply.Last > before {
			resumes = 0
		}
		if !passing(err) || resumes == maxResumes || ctx.Err() != nil {
			return err
		}
		if resumes == 0 {
			c.screen.note("The connection was lost. Resuming.")
		}
		pause(ctx, resumeAfter)
	}
}

func pause(ctx context.Context, d time.Duration) {
	select {
	case <-ctx.Done():
	case <-time.After(d):
	}
}

func (c *chat) show(reply *Reply, frames iter.Seq2[contracts.Frame, error]) error {
	for frame, err := range frames {
		drafted := len(reply.Draft)
		if err == nil {
			err = reply.Add(frame)
		}
		switch {
		case err != nil:
			return err
		case frame.Kind == contracts.FrameMessageDelta:
			c.screen.extend(fromModel, reply.Draft[drafted:])
		case frame.Kind == contracts.FrameSemanticResult:
			c.answer(reply.Result, reply.Commands)
		}
	}
	if reply.Ending == "" {
		return errors.New("the stream ended before its turn")
	}
	return nil
}

// answer shows a result, and only then counts as seen the list and the summary that its text holds.
func (c *chat) answer(result contracts.SemanticResult, commands []contracts.Command) {
	c.screen.say(fromAgent, display.Answer(result))
	seen := *c.seen.Load()
	if ReadsOut(result) {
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
func (c *chat) cancel(ctx context.Context, said string, reply Reply) {
	id := reply.Started.TurnID
	if id == "" {
		now, _ := ask(ctx, c.engine, contracts.Client.Conversation, c.Conversation) // If it fails, the turn is abandoned in time.
		if t := now.LatestTurn; t == nil || t.State != contracts.TurnRunning || t.Input.Text != said {
			return
		}
		id = now.LatestTurn.TurnID
	}
	switch t, err := ask(ctx, c.engine, contracts.Client.CancelTurn, id); {
	case err != nil:
		c.screen.note("The turn could not be cancelled: %v", err)
	case t.State == contracts.TurnCancelled:
		c.screen.note("The turn was cancelled.")
	}
}
