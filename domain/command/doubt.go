package command

import (
	"time"

	"github.com/countersign-engine/countersign/domain/catalog"
	"github.com/countersign-engine/countersign/domain/event"
	"github.com/countersign-engine/countersign/domain/identity"
	"github.com/countersign-engine/countersign/domain/toolcall"
)

// AwaitsStatus reports whether a status tool may settle the command. One whose evidence disagrees is
// left to an operator.
func (c Command) AwaitsStatus() bool {
	return c.State == Unknown && c.Outcome.Type == TypeDoubted && !c.Erased()
}

// Settle applies a status tool's answer to a command in doubt.
type Settle struct {
	Tool *catalog.Tool
	// Asked is when the question left. An answer says nothing about writes that land after that.
	Asked   time.Time
	Report  toolcall.Report
	Outcome toolcall.Outcome
}

func (i Settle) decide(c Command, now time.Time) (event.Event, error) {
	switch {
	case !c.AwaitsStatus():
		return nil, nil
	case i.Outcome.Verdict == toolcall.Succeeded:
		return c.success(ByStatus, now).with(i.Report, i.Outcome), nil
	case i.Outcome.Verdict == toolcall.Failed, i.Outcome.Verdict == toolcall.Absent && i.provesAbsence(c):
		return failure(ByStatus, CodeNotApplied).with(i.Report, i.Outcome), nil
	}
	return nil, nil
}

// provesAbsence also needs the same call as the write went to: another system would never have seen it.
func (i Settle) provesAbsence(c Command) bool {
	after := i.Tool.Status.AbsentAfter
	return after > 0 && i.Tool.CallDigest == c.Preparation.CallDigest && i.Asked.After(c.Outcome.LandsBy.Add(after))
}

// Resolve is an operator's finding on a command in doubt. Repeating the same finding has no effect.
type Resolve struct {
	Succeeded bool
	Evidence  string
	By        *identity.Principal
}

func (i Resolve) decide(c Command, now time.Time) (event.Event, error) {
	found := failure(ByOperator, CodeNotApplied)
	if i.Succeeded && c.State != None {
		found = c.success(ByOperator, now)
	}
	if c.State == State(found.State) && c.Outcome.Source == ByOperator && c.Outcome.Content.Evidence == i.Evidence {
		return nil, nil
	}
	if c.State != Unknown {
		return nil, &NotPendingError{State: c.State}
	}
	found.By, found.Content = i.By.Actor, Finding{Operator: i.By.User, Evidence: i.Evidence}
	return found, nil
}

// Restore returns the event that puts a command in doubt because the log was restored while it was open.
// It may have been confirmed and sent in the part that was lost, even if it looks expired by now.
func Restore(c Command, now time.Time, timeout time.Duration) []event.Event {
	if !c.State.Open() {
		return nil
	}
	landsBy := leaseEnd(now, timeout)
	if c.Claim != nil && c.Claim.Due.After(landsBy) {
		landsBy = c.Claim.Due
	}
	return []event.Event{doubt(ByEngine, CodeRestored, now, landsBy)}
}
