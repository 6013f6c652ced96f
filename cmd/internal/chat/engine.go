package chat

import (
	"context"
	"time"

	"github.com/countersign-engine/countersign/contracts"
)

// requestTimeout bounds a request that is not repeated.
const requestTimeout = 15 * time.Second

// signIn mints the first token, unless the given credential is already a user's.
func (c *chat) signIn(ctx context.Context) error {
	c.session = &contracts.Session{Client: c.Client, OnRetry: func(cause error, failures int) {
		if failures == 1 && contracts.CodeOf(cause) == contracts.CodeRateLimited {
			c.screen.note("The engine is busy. Waiting.")
		} else if failures == 1 {
			c.screen.note("The connection was lost. Resuming.")
		}
	}}
	if c.User == "" {
		return nil
	}
	token, err := c.mint(ctx)
	c.session.Client, c.session.Renew = c.Client.As(token), c.mint
	return err
}

func (c *chat) mint(ctx context.Context) (string, error) {
	ctx, cancel := context.WithTimeout(ctx, requestTimeout)
	defer cancel()
	token, err := c.Client.MintToken(ctx, contracts.TokenRequest{User: c.User, Subject: c.Subject})
	return token.Token, err
}

// ask makes a request that names one thing, and fails rather than keep a person waiting.
func ask[T any](ctx context.Context, s *contracts.Session, method func(contracts.Client, context.Context, string) (T, error), name string) (T, error) {
	ctx, cancel := context.WithTimeout(ctx, requestTimeout)
	defer cancel()
	return contracts.Once(ctx, s, func(user contracts.Client) (T, error) { return method(user, ctx, name) })
}
