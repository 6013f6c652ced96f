package contracts

import (
	"context"
	"crypto/rand"
	"net/http"
	"sync/atomic"
	"time"
)

// pollEvery paces the queries that stand in for a stream, or wait for an outcome.
const pollEvery = 500 * time.Millisecond

// Session is a Client that recovers. It makes idempotency keys, repeats what is safe to repeat, and resumes
// streams. It is safe for concurrent use, and must not be copied once it is in use.
type Session struct {
	Client Client
	// Renew, if set, returns a new token when the engine refuses the present one.
	Renew func(context.Context) (string, error)
	// Patience is how long it goes on trying without progress. A minute by default.
	Patience time.Duration
	// Silence is how long an answer may stall before its connection counts as lost. 10 seconds by default.
	Silence time.Duration
	// OnRetry, if set, is told of each failure that will be tried again, and how many there have been in a row.
	OnRetry func(cause error, failures int)

	renewed atomic.Pointer[string]
}

// Key sets the idempotency key of a Session's request. Store one before the request to outlive a restart, or
// take it from an InterruptedError.
func Key(key string) Option { return func(h http.Header) { h.Set(keyHeader, key) } }

// keyIn returns the key that the options set, or else a new one.
func keyIn(options []Option) string {
	header := http.Header{keyHeader: {rand.Text()}}
	for _, option := range options {
		option(header)
	}
	return header.Get(keyHeader)
}

// Prepare makes one command, however often the request has to be sent.
func (s *Session) Prepare(ctx context.Context, request PrepareRequest, options ...Option) (Command, error) {
	key := keyIn(options)
	return retry(ctx, s, key, func(c Client) (Command, error) { return c.Prepare(ctx, key, request, options...) })
}

// Confirm consents to the command that the user was shown. Its key comes from the command, so a second press, or
// one after a restart, is the same request.
func (s *Session) Confirm(ctx context.Context, shown Command, options ...Option) (Command, error) {
	key := "confirm:" + shown.CommandID
	return retry(ctx, s, key, func(c Client) (Command, error) {
		return c.Confirm(ctx, shown.CommandID, key, ConfirmRequest{Digest: shown.Digest}, options...)
	})
}

// Reject declines a prepared command.
func (s *Session) Reject(ctx context.Context, id string, request RejectRequest, options ...Option) (Command, error) {
	return Retry(ctx, s, func(c Client) (Command, error) { return c.Reject(ctx, id, request, options...) })
}

// Undo returns the command that reverses one that succeeded.
func (s *Session) Undo(ctx context.Context, id string, options ...Option) (Command, error) {
	key := keyIn(options)
	return retry(ctx, s, key, func(c Client) (Command, error) { return c.Undo(ctx, id, key, options...) })
}

// Settle waits while a command is running or UNKNOWN. That can take an operator, so give ctx a deadline. With an
// error, it returns the command as it last saw it.
func (s *Session) Settle(ctx context.Context, command Command) (Command, error) {
	for command.State.Unsettled() {
		if err := pause(ctx, pollEvery); err != nil {
			return command, err
		}
		now, err := Retry(ctx, s, func(c Client) (Command, error) { return c.Command(ctx, command.CommandID) })
		if err != nil {
			return command, err
		}
		command = now
	}
	return command, nil
}

// Unsettled reports whether the write may have been sent, and has no outcome yet.
func (s State) Unsettled() bool { return s.Running() || s == StateUnknown }
