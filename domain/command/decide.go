package command

import (
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/countersign-engine/countersign/domain/event"
)

// The reasons for which an intent is refused, beside NotPendingError.
var (
	ErrExpired        = errors.New("the command expired before it was confirmed; prepare it again")
	ErrDigestMismatch = errors.New("the digest is not this command's; show the command again and confirm its digest")
	ErrPolicyChanged  = errors.New("the tool changed or was withdrawn after the command was prepared; prepare it again")
	ErrErased         = errors.New("the command's content has been erased, so nothing can be made from it")
	ErrKeyReused      = errors.New("this idempotency key was used for a different request")
)

// NotPendingError means that the command is not in the state that the intent needs.
type NotPendingError struct {
	State State
}

func (e *NotPendingError) Error() string { return "the command is " + string(e.State) }

// Intent is something that can be asked of a command. It yields one event, or none if it has no effect.
type Intent interface {
	decide(c Command, now time.Time) (event.Event, error)
}

var _ = []Intent{Prepare{}, Confirm{}, Reject{}, Check{}, Take{}, Record{}, Settle{}, Resolve{}, LinkUndo{}, FollowUndo{}}

// Decide returns the events that the intents cause, in order. Whatever the passing of time has caused
// comes first, and is returned even when an intent is then refused.
func Decide(c Command, now time.Time, intents ...Intent) ([]event.Event, error) {
	lapsed, err := apply(c, now, lapse{})
	if err != nil {
		return nil, err
	}
	decided, err := apply(c.Evolve(lapsed...), now, intents...)
	return append(lapsed, decided...), err
}

func apply(c Command, now time.Time, intents ...Intent) (events []event.Event, err error) {
	for _, intent := range intents {
		e, err := intent.decide(c, now)
		if err != nil {
			return nil, err
		}
		if e == nil {
			continue
		}
		name := e.Name().Type
		if _, ok := Lifecycle.Next(c.State, name); !ok && !slices.Contains(remarks, name) {
			return nil, fmt.Errorf("the lifecycle has no %s from %s", name, c.State)
		}
		events, c = append(events, e), c.Evolve(e)
	}
	return events, nil
}

// lapse ends whatever has run out of time. An ended lease means doubt, never a second claim.
type lapse struct{}

func (lapse) decide(c Command, now time.Time) (event.Event, error) {
	switch {
	case c.State == Prepared && !now.Before(c.ExpiresAt()):
		return &Expiry{Header: header(Expired, time.Time{})}, nil
	case c.State == Confirmed && now.After(c.Confirmation.StartBy):
		return failure(ByEngine, CodeTooLate), nil
	case c.State == Executing && now.After(c.Claim.Due):
		return doubt(ByEngine, CodeLeaseEnded, now, c.Claim.Due), nil
	case c.awaitsRelease() && !now.Before(c.Outcome.Due):
		return &Release{Header: header(Succeeded, time.Time{})}, nil
	}
	return nil, nil
}

func header(state State, due time.Time) event.Header {
	return event.Header{State: string(state), Due: due}
}

func failure(source Source, code Code) *Outcome {
	return &Outcome{Header: header(Failed, time.Time{}), Type: TypeFailed, Source: source, Code: code}
}

// doubt is due at once, so that the sweep starts asking the status tool.
func doubt(source Source, code Code, now, landsBy time.Time) *Outcome {
	return &Outcome{Header: header(Unknown, now), Type: TypeDoubted, Source: source, Code: code, LandsBy: landsBy}
}
