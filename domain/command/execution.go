package command

import (
	"errors"
	"time"

	"github.com/google/uuid"

	"github.com/countersign-engine/countersign/domain/event"
	"github.com/countersign-engine/countersign/domain/identity"
	"github.com/countersign-engine/countersign/domain/toolcall"
)

const (
	// sendWindow is how long after its claim a write may leave, attempts to connect included.
	sendWindow = 5 * time.Second
	// leaseGrace allows for recording the answer, and for clocks that differ between nodes.
	leaseGrace = 2 * time.Second
)

func leaseEnd(claimed time.Time, timeout time.Duration) time.Time {
	return claimed.Add(sendWindow + timeout + leaseGrace)
}

// Take claims a confirmed command for one worker, or fails it if its authority or tool has gone or its check
// did not pass. It has no effect in any other state, nor without the check that a tool declares.
type Take struct {
	ClaimID   uuid.UUID
	Authority identity.Authority
	Check     *Check
}

func (i Take) decide(c Command, now time.Time) (event.Event, error) {
	if c.State != Confirmed {
		return nil, nil
	}
	tool, refusal := c.permitted(i.Authority, c.Principal())
	switch {
	case errors.Is(refusal, ErrPolicyChanged):
		return failure(ByEngine, CodePolicyChanged), nil
	case refusal != nil:
		return failure(ByEngine, CodeRevoked), nil //nolint:nilerr // The refusal is the outcome to record.
	case tool.Check != nil && i.Check == nil:
		return nil, nil
	case tool.Check != nil && i.Check.failure() != nil:
		return i.Check.failure(), nil
	}
	return &Claim{
		Header: header(Executing, leaseEnd(now, tool.Call.Timeout)),
		ID:     i.ClaimID, SendBy: now.Add(sendWindow), CatalogVersion: i.Authority.CatalogVersion, Action: c.Preparation.action(),
	}, nil
}

// ClaimedAs reports whether the command's claim has this id.
func (c Command) ClaimedAs(id uuid.UUID) bool { return c.Claim != nil && c.Claim.ID == id }

// Record stores a worker's report, however late it comes. Recording it again has no effect.
type Record struct {
	ClaimID uuid.UUID
	Report  toolcall.Report
	Outcome toolcall.Outcome
}

func (i Record) decide(c Command, now time.Time) (event.Event, error) {
	// A restore can lose a claim that was used. Only a success says anything certain about such a command.
	lostClaim := i.Outcome.Verdict == toolcall.Succeeded && (c.State == Unknown || c.Claim == nil && c.Outcome != nil)
	if c.Reported || !c.ClaimedAs(i.ClaimID) && !lostClaim {
		return nil, nil
	}
	found := i.finding(c, now)
	switch {
	case c.State == Executing, c.State == Unknown && found.Type != TypeDoubted:
	case found.Type == TypeDoubted || State(found.State) == c.State:
		found = &Outcome{Type: TypeAnsweredLate, Source: ByWorker}
	default:
		found = &Outcome{Header: header(Unknown, time.Time{}), Type: TypeDisputed, Source: ByWorker, Code: CodeContradicted}
	}
	// A late report repeats the request, and must not bring back what has been erased.
	if found.with(i.Report, i.Outcome); c.Erased() {
		found.Content = Finding{}
	}
	return found, nil
}

func (i Record) finding(c Command, now time.Time) *Outcome {
	switch {
	case i.Outcome.Verdict == toolcall.Succeeded:
		return c.success(ByWorker, now)
	case i.Outcome.Verdict != toolcall.Failed:
		return doubt(ByWorker, CodeNoClearAnswer, now, c.Claim.Due)
	case i.Report.Cause == toolcall.TooLate:
		return failure(ByWorker, CodeTooLate)
	case i.Report.Cause == toolcall.NotBuilt:
		return failure(ByWorker, CodeNotBuilt)
	case i.Report.Delivery == toolcall.NotSent:
		return failure(ByWorker, CodeUnreachable)
	}
	return failure(ByWorker, CodeRefused)
}

func (e *Outcome) with(report toolcall.Report, outcome toolcall.Outcome) *Outcome {
	e.Content.Result, e.Content.Reason = outcome.Result, outcome.Reason
	e.Exchange, e.Content.Transcript = report.Evidence(outcome)
	return e
}
