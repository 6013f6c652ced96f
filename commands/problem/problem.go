// Package problem gives every error its public code and wording.
package problem

import (
	"context"
	"errors"

	"github.com/countersign-engine/countersign/commands/limit"
	"github.com/countersign-engine/countersign/contracts"
	"github.com/countersign-engine/countersign/domain/command"
	"github.com/countersign-engine/countersign/domain/identity"
	"github.com/countersign-engine/countersign/domain/snapshot"
	"github.com/countersign-engine/countersign/domain/task"
	"github.com/countersign-engine/countersign/eventstore"
)

// ErrUnusableCatalog means that this node cannot compile the catalog in force, as when it lacks a variable.
var ErrUnusableCatalog = errors.New("this node cannot use the catalog in force")

// refusals are the errors whose own text is fit for a caller.
var refusals = []struct {
	err  error
	code contracts.Code
}{
	{identity.ErrUnauthenticated, contracts.CodeUnauthenticated},
	{identity.ErrUserRequired, contracts.CodeUserRequired},
	{identity.ErrForbidden, contracts.CodeForbidden},
	{command.ErrExpired, contracts.CodeCommandExpired},
	{command.ErrDigestMismatch, contracts.CodeDigestMismatch},
	{command.ErrPolicyChanged, contracts.CodePolicyChanged},
	{command.ErrErased, contracts.CodeContentErased},
	{command.ErrKeyReused, contracts.CodeIdempotencyKeyReused},
	{snapshot.ErrSuperseded, contracts.CodeResultVersionConflict},
	{snapshot.ErrExpired, contracts.CodeResultExpired},
	{task.ErrDone, contracts.CodeResultVersionConflict},
	{task.ErrBusy, contracts.CodeEquivalentCommandOpen},
	{limit.ErrBusy, contracts.CodeRateLimited},
}

// Of returns what a caller may be told about an error. It never quotes one that it does not know.
func Of(err error) *contracts.Problem {
	if known, ok := errors.AsType[*contracts.Problem](err); ok {
		return known
	}
	for _, refusal := range refusals {
		if errors.Is(err, refusal.err) {
			return contracts.NewProblem(refusal.code, err.Error())
		}
	}
	if notPending, ok := errors.AsType[*command.NotPendingError](err); ok {
		p := contracts.NewProblem(contracts.CodeCommandNotPending, err.Error())
		p.State = contracts.State(notPending.State)
		return p
	}
	if errors.Is(err, eventstore.ErrUnavailable) || errors.Is(err, ErrUnusableCatalog) || errors.Is(err, context.Canceled) {
		return contracts.NewProblem(contracts.CodeUnavailable, "the engine cannot take this now; try again with the same idempotency key")
	}
	return contracts.NewProblem(contracts.CodeInternal, "the engine failed; its log has the cause under this trace id")
}
