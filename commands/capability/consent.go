package capability

import (
	"context"
	"errors"
	"net/http"
	"time"

	"github.com/google/uuid"

	"github.com/countersign-engine/countersign/commands/access"
	"github.com/countersign-engine/countersign/commands/problem"
	"github.com/countersign-engine/countersign/commands/write"
	"github.com/countersign-engine/countersign/contracts"
	"github.com/countersign-engine/countersign/domain/catalog"
)

// ErrCannotAsk means that the caller's host has no way to put a question to its user.
var ErrCannotAsk = errors.New("the host does not support elicitation, so the user cannot be asked")

// User is the port to the person for whom a model acts.
type User interface {
	// Confirm shows the summary, and returns nil only for an explicit yes. It returns when ctx ends.
	// The text of its error is recorded as the reason for the rejection.
	Confirm(ctx context.Context, summary string) error
}

// consent is one invocation's attempt to have its command confirmed.
type consent struct {
	*Service
	caller   access.Caller
	terms    write.Terms
	repeated bool
	id       uuid.UUID
}

// seek asks unless the question is being put already. So a repeat takes up a command that nobody is asking
// about, as after a restart.
func (a consent) seek(ctx context.Context, c contracts.Command, user User) (contracts.CapabilityResult, error) {
	a.id = uuid.MustParse(c.CommandID)
	leave, err := a.questions.open(a.caller.Owner(), a.id)
	if leave == nil {
		return resultOf(c), err
	}
	defer leave()
	if a.repeated {
		// An earlier question may have been answered since the command was read.
		if result, err := a.current(ctx, c); result.State != contracts.StatePrepared {
			return result, err
		}
	}
	asking, cancel := context.WithDeadline(ctx, c.ExpiresAt)
	defer cancel()
	refusal := user.Confirm(asking, question(c))
	// What the user said is recorded even if the host has stopped waiting.
	switch ctx = context.WithoutCancel(ctx); {
	case !time.Now().Before(c.ExpiresAt):
		return a.current(ctx, c)
	case refusal == nil:
		return a.confirm(ctx, c)
	}
	result, err := a.reject(ctx, c, refusal.Error())
	if errors.Is(refusal, ErrCannotAsk) && result.State == contracts.StateRejected {
		result.ErrorCode, result.Message = contracts.ErrorElicitationRequired, cannotAsk
	}
	return result, err
}

// question shows a comment too, since a model wrote it and no summary may hold it.
func question(c contracts.Command) string {
	if c.Comment == "" {
		return c.Summary
	}
	return c.Summary + "\nThe comment: " + catalog.Reveal(c.Comment)
}

// confirm rejects a command that cannot be confirmed, so that a repeat does not ask about it again.
func (a consent) confirm(ctx context.Context, c contracts.Command) (contracts.CapabilityResult, error) {
	confirmed, err := a.Writes.Confirm(ctx, a.caller, a.id, contracts.ConfirmRequest{Digest: c.Digest}, a.terms)
	switch {
	case err == nil:
		return resultOf(confirmed), nil
	case ended(err):
		return a.current(ctx, c)
	case problem.Of(err).Status >= http.StatusInternalServerError:
		return untold(c, err)
	}
	// If this fails too, the command expires.
	result, _ := a.reject(ctx, c, "the user's confirmation was refused with "+string(problem.Of(err).Code))
	return result, err
}

func (a consent) reject(ctx context.Context, c contracts.Command, reason string) (contracts.CapabilityResult, error) {
	rejected, err := a.Writes.Reject(ctx, a.caller, a.id, contracts.RejectRequest{Reason: reason})
	switch {
	case err == nil:
		return resultOf(rejected), nil
	case ended(err):
		return a.current(ctx, c)
	}
	return untold(c, err)
}

func (a consent) current(ctx context.Context, c contracts.Command) (contracts.CapabilityResult, error) {
	latest, err := a.Writes.Get(ctx, a.caller, a.id)
	if err != nil {
		return untold(c, err)
	}
	return resultOf(latest), nil
}

// ended reports whether the command expired, or was answered through another channel, while the user was asked.
func ended(err error) bool {
	code := problem.Of(err).Code
	return code == contracts.CodeCommandExpired || code == contracts.CodeCommandNotPending
}
