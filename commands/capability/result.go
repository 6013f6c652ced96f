package capability

import (
	"fmt"

	"github.com/countersign-engine/countersign/commands/problem"
	"github.com/countersign-engine/countersign/contracts"
)

// These are read by a model, whose first thought after any error is to try again.
const (
	doNotRetry = "Do not try again, in this or any other way: that could do it twice. " +
		"Repeating this call with the same idempotencyKey only looks up the outcome."
	onlySameKey = "It is not known whether this was done. Repeat it only with the same idempotencyKey: a new one could do it twice."
	cannotAsk   = "This host does not support elicitation, so the user could not be asked to confirm, and nothing was done. " +
		"Do not try again from this host."
)

func resultOf(c contracts.Command) contracts.CapabilityResult {
	r := contracts.CapabilityResult{State: c.State, CommandID: c.CommandID, TraceID: c.TraceID, Message: c.Message, Result: c.Result}
	switch c.State {
	case contracts.StateSucceeded:
	case contracts.StateFailed:
		r.ErrorCode = c.Error.Code
	case contracts.StatePrepared:
		r.ErrorCode, r.Message = contracts.ErrorAwaitingUser, "The user has been asked to confirm this, and has not answered yet. "+doNotRetry
	case contracts.StateConfirmed, contracts.StateExecuting:
		r.ErrorCode, r.Message = contracts.ErrorStillRunning, "This is confirmed and still being carried out. "+doNotRetry
	case contracts.StateUnknown:
		r.ErrorCode, r.Message = contracts.ErrorOutcomeUnknown, "It is not yet known whether this was done. Tell the user so. "+doNotRetry
	case contracts.StateRejected:
		r.ErrorCode, r.Message = contracts.ErrorNotConfirmed, "This was not confirmed, and nothing was done. Do not ask again unless the user wants it."
	case contracts.StateExpired:
		r.ErrorCode = string(contracts.CodeCommandExpired)
	}
	return r
}

// untold names a command whose state could not be learnt. It may have been confirmed, so the error must not
// read as an invitation to begin anew.
func untold(c contracts.Command, err error) (contracts.CapabilityResult, error) {
	cause := problem.Of(err)
	warning := contracts.NewProblem(cause.Code, cause.Detail+". "+onlySameKey)
	return contracts.CapabilityResult{CommandID: c.CommandID, TraceID: c.TraceID}, fmt.Errorf("%w: %w", warning, err)
}
