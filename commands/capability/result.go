package capability

import "github.com/countersign-engine/countersign/contracts"

// These are read by a model, whose first thought after any error is to try again.
const (
	doNotRetry = "Do not try again, in this or any other way: that could do it twice. " +
		"Repeating this call with the same idempotencyKey only looks up the outcome."
	cannotAsk = "This host does not support elicitation, so the user could not be asked to confirm, and nothing was done. " +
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

// stateless names a command whose state could not be learnt.
func stateless(c contracts.Command) contracts.CapabilityResult {
	return contracts.CapabilityResult{CommandID: c.CommandID, TraceID: c.TraceID}
}
