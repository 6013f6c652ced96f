package gateway

import (
	"context"
	"errors"
	"math/rand/v2"
	"net/http"
	"time"

	"github.com/countersign-engine/countersign/domain/model"
)

const (
	firstPause = 100 * time.Millisecond
	// retryWithin bounds all the pauses for one reply. A provider that asks for more is not waited for.
	retryWithin = 10 * time.Second
)

// Complete asks until there is a reply or no hope of one. It never tries again after an attempt has passed
// text on, and never turns to another model after any has in this turn. With no onText, none is passed on.
func (s *Session) Complete(ctx context.Context, request model.Request, onText func(string)) (model.Reply, error) {
	retries, patience := 0, retryWithin
	for number := 1; ; number++ {
		reply, err := s.try(ctx, s.address(request), number, onText)
		failure, failed := errors.AsType[*model.Error](err)
		if !failed || onText != nil && reply.Text != "" {
			return reply, err
		}
		switch pause := max(failure.RetryAfter, backoff(retries)); {
		case passing(failure) && retries < s.Target().Provider.Retries && pause <= patience:
			retries, patience = retries+1, patience-pause
			select {
			case <-time.After(pause):
			case <-ctx.Done():
				return reply, ctx.Err()
			}
		case providersOwn(failure) && !s.spoke && s.at+1 < len(s.targets):
			s.at, retries = s.at+1, 0
		default:
			return reply, err
		}
	}
}

// backoff doubles, with jitter, so that turns which failed together do not come back together.
func backoff(retries int) time.Duration {
	pause := firstPause << retries
	return pause/2 + rand.N(pause)
}

// passing reports whether the same request may succeed a moment later. A timeout has used up the user's patience.
func passing(failure *model.Error) bool {
	switch failure.Code {
	case model.Unreachable, model.RateLimited, model.Broken:
		return true
	case model.Failed:
		return failure.Status == http.StatusOK || failure.Status >= http.StatusInternalServerError
	default:
		return false
	}
}

// providersOwn reports whether the fault is the provider's and not the prompt's, so that one user's prompt
// can neither open a circuit nor be passed around until somebody accepts it.
func providersOwn(failure *model.Error) bool {
	switch failure.Status {
	case http.StatusBadRequest, http.StatusRequestEntityTooLarge, http.StatusUnprocessableEntity:
		return failure.Code == model.Unauthorized
	}
	return failure.Code != model.Filtered && failure.Code != model.Truncated
}
