package contracts

import (
	"cmp"
	"context"
	"crypto/tls"
	"errors"
	"math/rand/v2"
	"net/http"
	"net/url"
	"slices"
	"time"
)

const (
	firstPause   = 250 * time.Millisecond
	maxDoublings = 4
)

// InterruptedError ends a request that may have been recorded. Send it again only with this Key, which finds out.
type InterruptedError struct {
	Key   string
	Cause error
}

func (e *InterruptedError) Error() string {
	return "the request may have been recorded, but no answer says so: " + e.Cause.Error()
}

func (e *InterruptedError) Unwrap() error { return e.Cause }

// CodeOf returns the code of the Problem in an error, or "" if there is none.
func CodeOf(err error) Code {
	if p, ok := errors.AsType[*Problem](err); ok {
		return p.Code
	}
	return ""
}

// Once makes any call under the session's credential. It repeats the call only under a renewed token, after a
// refusal which shows that nothing was done.
func Once[T any](ctx context.Context, s *Session, call func(Client) (T, error)) (T, error) {
	answer, err := call(s.client())
	if s.Renew == nil || CodeOf(err) != CodeUnauthenticated {
		return answer, err
	}
	token, failure := s.Renew(ctx)
	if failure != nil && CodeOf(failure) != "" && !passing(failure) {
		// The renewal's refusal must not pass for an answer to the call itself.
		return answer, errors.Join(err, failure)
	} else if failure != nil {
		return answer, failure
	}
	s.renewed.Store(&token)
	return call(s.client())
}

// Retry repeats a call that is safe to repeat, such as a read, while its failures may pass.
func Retry[T any](ctx context.Context, s *Session, call func(Client) (T, error)) (T, error) {
	return retry(ctx, s, "", call)
}

func retry[T any](ctx context.Context, s *Session, key string, call func(Client) (T, error)) (T, error) {
	for tries := (attempts{session: s, key: key}); ; {
		answer, err := Once(ctx, s, call)
		if err == nil {
			return answer, nil
		}
		if err := tries.wait(ctx, err); err != nil {
			return answer, err
		}
	}
}

// attempts are those of one request.
type attempts struct {
	session *Session
	key     string
	// failures are those since the last progress, and deadline is set by the first of them.
	failures int
	deadline time.Time
	// arrived means that an earlier attempt may have been recorded.
	arrived bool
}

func (a *attempts) progress() { a.failures, a.arrived = 0, true }

// wait returns nil once it is time for the next attempt, or else the error to give up with.
func (a *attempts) wait(ctx context.Context, cause error) error {
	if a.failures == 0 {
		a.deadline = time.Now().Add(cmp.Or(a.session.Patience, time.Minute))
	}
	backoff := firstPause << min(a.failures, maxDoublings)
	delay := max(retryAfter(cause), backoff/2+rand.N(backoff/2))
	if ctx.Err() != nil || !passing(cause) || time.Until(a.deadline) < delay {
		return a.giveUp(cause)
	}
	a.failures++
	a.arrived = a.arrived || CodeOf(cause) != CodeRateLimited
	if a.session.OnRetry != nil {
		a.session.OnRetry(cause, a.failures)
	}
	if err := pause(ctx, delay); err != nil {
		return a.giveUp(err)
	}
	return nil
}

// giveUp lets a refusal stand, unless it was made at the door and so says nothing of an earlier attempt.
func (a *attempts) giveUp(cause error) error {
	p, answered := errors.AsType[*Problem](cause)
	refused := answered && p.Status < http.StatusInternalServerError
	atTheDoor := slices.Contains([]Code{CodeUnauthenticated, CodeForbidden, CodeRateLimited}, CodeOf(cause))
	if a.key == "" || refused && (!a.arrived || !atTheDoor) {
		return cause
	}
	return &InterruptedError{Key: a.key, Cause: cause}
}

// passingStatuses are what a proxy answers while it cannot reach the engine.
var passingStatuses = []int{
	http.StatusRequestTimeout, http.StatusTooManyRequests, http.StatusBadGateway, http.StatusServiceUnavailable, http.StatusGatewayTimeout,
}

// passing reports whether the same request may fare better later.
func passing(err error) bool {
	if code := CodeOf(err); code != "" {
		return code == CodeRateLimited || code == CodeUnavailable
	}
	if foreign, ok := errors.AsType[*foreignError](err); ok {
		return slices.Contains(passingStatuses, foreign.code)
	}
	if failed, ok := errors.AsType[*url.Error](err); ok {
		_, untrusted := errors.AsType[*tls.CertificateVerificationError](err)
		return failed.Op != "parse" && !untrusted
	}
	return errors.Is(err, ErrDropped) || errors.Is(err, errCut)
}

func retryAfter(err error) time.Duration {
	if p, ok := errors.AsType[*Problem](err); ok {
		return p.RetryAfter
	}
	if foreign, ok := errors.AsType[*foreignError](err); ok {
		return foreign.retryAfter
	}
	return 0
}

func pause(ctx context.Context, d time.Duration) error {
	select {
	case <-ctx.Done():
		return ctx.Err()
	case <-time.After(d):
		return nil
	}
}
