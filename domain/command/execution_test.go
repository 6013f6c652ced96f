package command_test

import (
	"testing"

	"github.com/google/uuid"

	"github.com/countersign-engine/countersign/domain/command"
	"github.com/countersign-engine/countersign/domain/identity"
	"github.com/countersign-engine/countersign/domain/toolcall"
)

func TestOnlyAConfirmedCommandIsClaimedAndOnlyOnce(t *testing.T) {
	rival := command.Take{ClaimID: uuid.UUID{0xc2}, Authority: granted}
	s := given(t, prepare).when(take).then(command.Prepared).
		and(confirm).when(take).then(command.Executing, command.TypeClaimed).
		when(rival).then(command.Executing)
	if !s.ClaimedAs(claimID) || s.ClaimedAs(rival.ClaimID) {
		t.Errorf("the claim is %s's", s.Claim.ID)
	}
	if !s.Claim.Due.After(s.Claim.SendBy.Add(timeout)) {
		t.Errorf("the lease ends at %s, before a call that leaves at %s", s.Claim.Due, s.Claim.SendBy)
	}
	s.after(lease).when().then(command.Executing).
		after(1).when(rival).then(command.Unknown, command.TypeDoubted).because(command.ByEngine, command.CodeLeaseEnded)
}

func TestTheClaimChecksAuthorityAgain(t *testing.T) {
	for name, c := range map[string]struct {
		authority identity.Authority
		code      command.Code
	}{
		"user revoked":    {revoked, command.CodeRevoked},
		"grant removed":   {ungranted, command.CodeRevoked},
		"scope removed":   {unscoped, command.CodeRevoked},
		"tool changed":    {moved, command.CodePolicyChanged},
		"tool is no more": {withdrawn, command.CodePolicyChanged},
	} {
		t.Run(name, func(t *testing.T) {
			given(t, prepare, confirm).when(command.Take{ClaimID: claimID, Authority: c.authority}).
				then(command.Failed, command.TypeFailed).because(command.ByEngine, c.code)
		})
	}
}

func TestACommandThatWaitedTooLongFailsUnsent(t *testing.T) {
	given(t, prepare, confirm).after(startWithin).when(take).then(command.Executing, command.TypeClaimed)
	given(t, prepare, confirm).after(startWithin+1).when(take).
		then(command.Failed, command.TypeFailed).because(command.ByEngine, command.CodeTooLate)
}

func TestAReportIsRecordedOnce(t *testing.T) {
	for name, c := range map[string]struct {
		report toolcall.Report
		state  command.State
		event  string
		code   command.Code
	}{
		"accepted":    {accepted, command.Succeeded, command.TypeSucceeded, ""},
		"refused":     {refused, command.Failed, command.TypeFailed, command.CodeRefused},
		"unreachable": {unreachable, command.Failed, command.TypeFailed, command.CodeUnreachable},
		"too late":    {tooLate, command.Failed, command.TypeFailed, command.CodeTooLate},
		"crashed":     {crashed, command.Unknown, command.TypeDoubted, command.CodeNoClearAnswer},
		"timed out":   {timedOut, command.Unknown, command.TypeDoubted, command.CodeNoClearAnswer},
	} {
		t.Run(name, func(t *testing.T) {
			given(t, prepare, confirm, take).
				when(record(c.report)).then(c.state, c.event).because(command.ByWorker, c.code).
				when(record(c.report)).then(c.state)
		})
	}
}

func TestAReportUnderAnotherClaimIsIgnored(t *testing.T) {
	stray := record(refused)
	stray.ClaimID = uuid.UUID{0xc2}
	given(t, prepare, confirm, take).when(stray).then(command.Executing)
}

func TestALateAnswerSettlesADoubt(t *testing.T) {
	s := given(t, prepare, confirm, take).after(lease+1).when(record(accepted)).
		then(command.Succeeded, command.TypeDoubted, command.TypeSucceeded)
	if got := s.Outcome.Content.Result; string(got) != string(accepted.Body) {
		t.Errorf("result = %s", got)
	}
}

func TestALateAnswerThatAddsNothingLeavesTheOutcome(t *testing.T) {
	for _, report := range []toolcall.Report{accepted, timedOut} {
		given(t, prepare, confirm, take).after(lease+1).and(resolve(true)).
			when(record(report)).then(command.Succeeded, command.TypeAnsweredLate).because(command.ByOperator, "")
	}
}

func TestALateAnswerThatContradictsGoesToAnOperator(t *testing.T) {
	s := given(t, prepare, confirm, take).after(lease + 1)
	s.and(settle(granted, "failed", s.now)).
		when(record(accepted)).then(command.Unknown, command.TypeDisputed).because(command.ByWorker, command.CodeContradicted).
		when(settle(granted, "failed", s.now)).then(command.Unknown).
		when(resolve(true)).then(command.Succeeded, command.TypeSucceeded)
}
