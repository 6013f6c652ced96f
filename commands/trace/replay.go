package trace

import (
	"context"
	"crypto/subtle"
	"errors"
	"fmt"
	"time"

	"github.com/google/uuid"

	"github.com/countersign-engine/countersign/commands/access"
	"github.com/countersign-engine/countersign/commands/journal"
	"github.com/countersign-engine/countersign/contracts"
	"github.com/countersign-engine/countersign/domain/identity"
	"github.com/countersign-engine/countersign/eventstore"
	"github.com/countersign-engine/countersign/projections"
)

// RevealLife is how long one recorded reveal lets its reader move through a trace.
const RevealLife = 15 * time.Minute

// Replay reads a whole trace. It has content only with a ticket that Reveal gave this caller, which holds until it
// expires or the trace gains a step.
func (s Service) Replay(ctx context.Context, caller access.Caller, id uuid.UUID, ticket string) (replay *projections.Replay, err error) {
	end, ticketed := s.honour(caller, id, ticket)
	attempt := access.Attempt{Caller: caller, Operation: "replay trace", Need: toRead}
	err = s.Gate.Act(ctx, &attempt, func(_ *journal.Unit, authority identity.Authority) (err error) {
		replay, err = s.replay(ctx, caller, id, ticketed && authority.Authorize(caller.Principal, toReveal) == nil)
		if err == nil && replay.Content && replay.End() != end {
			replay, err = s.replay(ctx, caller, id, false)
		}
		return err
	})
	if err != nil {
		return nil, err
	}
	return replay, nil
}

func (s Service) replay(ctx context.Context, caller access.Caller, id uuid.UUID, content bool) (*projections.Replay, error) {
	replay, err := s.Views.Replay(ctx, projections.ReplayQuery{Tenant: caller.Tenant, Trace: id, Content: content})
	if err == nil && len(replay.Steps) == 0 {
		return nil, identity.ErrNotYours
	}
	return replay, err
}

// Reveal records, in every trace that a replay takes content from, that the caller reads it. It returns the ticket for that.
func (s Service) Reveal(ctx context.Context, caller access.Caller, id uuid.UUID) (ticket string, err error) {
	attempt := access.Attempt{Caller: caller, Operation: "reveal trace", Need: toReveal}
	err = s.Gate.Act(ctx, &attempt, func(u *journal.Unit, authority identity.Authority) error {
		if err := authority.Authorize(caller.Principal, toRead); err != nil {
			return err
		}
		replay, err := s.replay(ctx, caller, id, true)
		if err != nil {
			return err
		}
		for _, opened := range replay.Opened {
			noteReveal(u, caller, opened)
		}
		ticket = s.ticket(caller, id, replay.End(), time.Now().Add(RevealLife).Unix())
		return nil
	})
	if err != nil {
		return "", err
	}
	return ticket, nil
}

func (s Service) ticket(caller access.Caller, trace uuid.UUID, end, expires int64) string {
	terms := fmt.Sprintf("%d-%d", end, expires)
	seal := s.Store.Derive("reveal", caller.Tenant, caller.Client, string(caller.UserRef[:]), string(trace[:]), terms)
	return fmt.Sprintf("%s-%x", terms, seal[:16])
}

// honour returns the position at which the trace ended when the ticket was given.
func (s Service) honour(caller access.Caller, trace uuid.UUID, ticket string) (end int64, ok bool) {
	var expires int64
	_, err := fmt.Sscanf(ticket, "%d-%d", &end, &expires)
	return end, err == nil && time.Now().Unix() < expires && subtle.ConstantTimeCompare([]byte(ticket), []byte(s.ticket(caller, trace, end, expires))) == 1
}

// Standing is how a trace stands in the rest of the log.
type Standing struct {
	// BrokenAt is 0 if every link into and out of the trace's own events verifies.
	BrokenAt int64
	Related  []contracts.TraceSummary
}

// Standing takes a replay that its caller has just been given.
func (s Service) Standing(ctx context.Context, replay *projections.Replay) (standing Standing, err error) {
	err = s.Store.VerifyAt(ctx, replay.Positions)
	if broken, ok := errors.AsType[*eventstore.BrokenError](err); ok {
		standing.BrokenAt = broken.Position
	} else if err != nil {
		return standing, err
	}
	standing.Related, err = s.Views.Related(ctx, replay)
	return standing, err
}
