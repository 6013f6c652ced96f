package cli

import (
	"context"
	"errors"
	"net/url"
	"os"

	"github.com/countersign-engine/countersign/cmd/internal/chat"
	"github.com/countersign-engine/countersign/contracts"
)

type chatCommand struct {
	serverFlags
	Agent        string `default:"registration" help:"The agent of a new conversation."`
	User         string `help:"Who is talking. Give it with a client's secret, and not with a user's token."`
	Subject      string `help:"Whom it is about. The user by default."`
	Conversation string `placeholder:"ID" help:"Go on with this conversation."`
}

func (c *chatCommand) Validate() error {
	if c.Subject != "" && c.User == "" {
		return errors.New("--subject needs --user, since a user's token already names its subject")
	}
	return nil
}

func (c *chatCommand) Run(ctx context.Context) error {
	input, err := os.Stdin.Stat()
	err = chat.Run(ctx, chat.Config{
		Client: c.client(), User: c.User, Subject: c.Subject, Agent: c.Agent, Conversation: c.Conversation,
		In: os.Stdin, Out: os.Stdout, Live: err == nil && input.Mode()&os.ModeCharDevice != 0,
	})
	_, refused := errors.AsType[*contracts.Problem](err)
	if _, unreached := errors.AsType[*url.Error](err); refused || unreached {
		err = c.explain(err)
	}
	return unlessStopped(ctx, err)
}
