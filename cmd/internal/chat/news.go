package chat

import (
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/countersign-engine/countersign/contracts"
)

const (
	pollEvery = time.Second
	// lingerPolls bounds how long a script's end waits for an outcome.
	lingerPolls = 30
)

// rejoin shows where an earlier conversation stands: a turn that is still running, the list, and open commands.
func (c *chat) rejoin(ctx context.Context) error {
	now, err := ask(ctx, c.session, contracts.Client.Conversation, c.Conversation)
	if err != nil {
		return fmt.Errorf("cannot go on with --conversation: %w", err)
	}
	c.greet(now)
	if list := now.Snapshot; list != nil && slices.ContainsFunc(now.Tasks, func(t contracts.Task) bool {
		return t.Name == list.Task && t.State != contracts.TaskCompleted
	}) {
		for i, candidate := range list.Candidates {
			c.screen.note("%d. %s", i+1, candidate.Label)
		}
		c.seen.Store(&contracts.Seen{ResultVersion: list.ResultVersion})
	}
	c.tell(now)
	if t := now.LatestTurn; t != nil && t.State == contracts.TurnRunning {
		reply, err := c.session.Follow(ctx, t.TurnID, c.show())
		return c.conclude(ctx, t.Input.Text, reply, err)
	}
	return nil
}

// catchUp tells of what has happened outside any turn. If it cannot find out, a later call will.
func (c *chat) catchUp(ctx context.Context) {
	if !c.moving {
		return
	}
	if now, err := ask(ctx, c.session, contracts.Client.Conversation, c.Conversation); err == nil {
		c.tell(now)
	}
}

// tell shows each command whose state is news.
func (c *chat) tell(now contracts.Conversation) {
	c.moving = slices.ContainsFunc(now.Tasks, func(t contracts.Task) bool {
		return t.State == contracts.TaskHolding || t.State == contracts.TaskConfirming
	})
	for _, command := range now.Commands {
		c.moving = c.moving || command.State.Unsettled()
		if !c.isNews(command) {
			continue
		}
		c.told[command.CommandID] = command.State
		c.screen.note("%s: %s. %s", command.State, command.Summary, command.Message)
		if command.State == contracts.StatePrepared {
			c.seen.Store(&contracts.Seen{ResultVersion: c.seen.Load().ResultVersion, Digest: command.Digest})
		}
	}
}

// isNews leaves out holds and releases that the user never heard of, and a command that they replaced by choosing again.
func (c *chat) isNews(command contracts.Command) bool {
	told, known := c.told[command.CommandID]
	replaced := command.State == contracts.StateRejected && command.Digest != c.seen.Load().Digest
	return told != command.State && !replaced && (known || command.Risk != "L1")
}

func (c *chat) awaitsOutcome() bool {
	for _, state := range c.told {
		if state.Unsettled() {
			return true
		}
	}
	return false
}

// part leaves nobody unaware of a write, which carries on even if its turn was cancelled.
func (c *chat) part(ctx context.Context, linger bool) {
	c.catchUp(context.WithoutCancel(ctx))
	for polls := 0; linger && polls < lingerPolls && c.awaitsOutcome() && ctx.Err() == nil; polls++ {
		select {
		case <-ctx.Done():
		case <-time.After(pollEvery):
			c.catchUp(ctx)
		}
	}
	if c.awaitsOutcome() {
		c.screen.note("A write has no outcome yet, so do not try it again. To find out, chat with --conversation %s.", c.Conversation)
	}
}
