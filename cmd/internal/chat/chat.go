// Package chat lets a person talk to an agent in a terminal, over the public API.
package chat

import (
	"context"
	"errors"
	"fmt"
	"io"
	"sync/atomic"
	"time"
	"unicode/utf8"

	"github.com/countersign-engine/countersign/contracts"
)

// ErrUnanswered ends a script of which some line got no answer.
var ErrUnanswered = errors.New("not every line was answered")

// Config is who talks to whom, and where.
type Config struct {
	// Client holds a client's secret if there is a User, and otherwise a user's token.
	Client               contracts.Client
	User, Subject, Agent string
	// Conversation is one to go on with, or empty for a new one.
	Conversation string
	In           io.Reader
	Out          io.Writer
	// Live means that a person is typing. Otherwise In is a script, each line of which follows the answer before it.
	Live bool
}

type chat struct {
	Config
	session *contracts.Session
	screen  screen
	// seen changes only after the screen has shown what it names.
	seen atomic.Pointer[contracts.Seen]
	// told is the state in which the user last heard of each command.
	told map[string]contracts.State
	// moving is true while something may happen that no turn will tell of.
	moving     bool
	unanswered bool
}

// Run talks until the input or ctx ends. The latter cancels a running turn.
func Run(ctx context.Context, config Config) error {
	c := &chat{Config: config, screen: screen{out: config.Out}, told: map[string]contracts.State{}}
	c.seen.Store(new(contracts.Seen))
	defer c.screen.endLine()
	if err := c.open(ctx); err != nil {
		return err
	}
	err := c.listen(ctx)
	c.part(ctx, err == nil && !c.Live)
	if err == nil && c.unanswered && !c.Live {
		return ErrUnanswered
	}
	return err
}

func (c *chat) open(ctx context.Context) error {
	if err := c.signIn(ctx); err != nil {
		return fmt.Errorf("cannot mint a token for --user: %w", err)
	}
	if c.Conversation != "" {
		return c.rejoin(ctx)
	}
	opened, err := ask(ctx, c.session, func(user contracts.Client, ctx context.Context, agent string) (contracts.Conversation, error) {
		return user.OpenConversation(ctx, agent)
	}, c.Agent)
	switch {
	case contracts.CodeOf(err) == contracts.CodeUserRequired:
		return errors.New("--token is a client's secret, so say who is talking with --user")
	case err != nil:
		return fmt.Errorf("cannot talk to --agent %.80q: %w", c.Agent, err)
	}
	c.greet(opened)
	return nil
}

func (c *chat) greet(with contracts.Conversation) {
	c.Conversation = with.ConversationID
	c.screen.note("Talking to %s in conversation %s. Ctrl-D or Ctrl-C ends the chat.", with.Agent, with.ConversationID)
}

// listen answers each line, and between lines tells of whatever has settled.
func (c *chat) listen(ctx context.Context) error {
	ctx, stop := context.WithCancel(ctx)
	defer stop()
	inputs := make(chan input, typeAhead)
	go c.read(ctx, inputs)
	ticker := time.NewTicker(pollEvery)
	defer ticker.Stop()
	for ctx.Err() == nil {
		if c.Live {
			c.screen.extend(fromUser, "")
		}
		select {
		case <-ctx.Done():
		case <-ticker.C:
			c.catchUp(ctx)
		case line, more := <-inputs:
			if !more {
				return nil
			}
			if err := c.take(ctx, line); err != nil {
				return err
			}
		}
	}
	return ctx.Err()
}

// take keeps what had been shown when a person typed the line, so that typing ahead confirms nothing unseen.
func (c *chat) take(ctx context.Context, line input) error {
	if c.Live {
		c.screen.open = "" // The terminal has echoed the line and its end.
	} else {
		line.seen = *c.seen.Load()
	}
	switch {
	case line.err != nil:
		return fmt.Errorf("cannot read the input: %w", line.err)
	case len(line.text) > contracts.MaxTextBytes:
		c.giveUp("That line is over 64 KiB, and was not sent.")
	case !utf8.ValidString(line.text):
		c.giveUp("That line is not UTF-8, and was not sent. Change the encoding of the file or the terminal.")
	case line.text != "":
		if !c.Live {
			c.screen.say(fromUser, line.text)
		}
		return c.send(ctx, contracts.TurnRequest{Text: line.text, Seen: &line.seen, Capabilities: &contracts.Capabilities{Presentation: new(false)}})
	}
	return nil
}

func (c *chat) giveUp(format string, args ...any) {
	c.unanswered = true
	c.screen.note(format, args...)
}
