package chat

import (
	"context"
	"errors"
	"net/http"
	"time"

	"github.com/countersign-engine/countersign/contracts"
)

// requestTimeout bounds any request but a stream.
const requestTimeout = 15 * time.Second

// engine calls the API as the user.
type engine struct {
	given, user contracts.Client
	// person has no user if the given credential is already a user's token.
	person contracts.TokenRequest
}

func (e *engine) signIn(ctx context.Context) error {
	if e.person.User == "" {
		e.user = e.given
		return nil
	}
	ctx, cancel := context.WithTimeout(ctx, requestTimeout)
	defer cancel()
	token, err := e.given.MintToken(ctx, e.person)
	if err == nil {
		e.user = e.given.As(token.Token)
	}
	return err
}

// do calls once more under a new token, if the old one has expired and it can mint another.
func (e *engine) do(ctx context.Context, call func(contracts.Client) error) error {
	err := call(e.user)
	if e.person.User == "" || codeOf(err) != contracts.CodeUnauthenticated {
		return err
	}
	if err := e.signIn(ctx); err != nil {
		return err
	}
	return call(e.user)
}

// ask makes a request that names one thing and answers at once.
func ask[T any](ctx context.Context, e *engine, method func(contracts.Client, context.Context, string) (T, error), name string) (answer T, err error) {
	ctx, cancel := context.WithTimeout(ctx, requestTimeout)
	defer cancel()
	err = e.do(ctx, func(user contracts.Client) (err error) {
		answer, err = method(user, ctx, name)
		return err
	})
	return answer, err
}

func codeOf(err error) contracts.Code {
	if p, ok := errors.AsType[*contracts.Problem](err); ok {
		return p.Code
	}
	return ""
}

// passing reports whether the same request may succeed later. A proxy's error page is no problem of the engine's.
func passing(err error) bool {
	if p, ok := errors.AsType[*contracts.Problem](err); ok {
		return p.Status == http.StatusTooManyRequests || p.Status >= http.StatusInternalServerError
	}
	return err != nil
}
