package command_test

import (
	"testing"
	"time"

	"github.com/countersign-engine/countersign/domain/command"
)

func inDoubt(t *testing.T) *scenario {
	t.Helper()
	return given(t, prepare, confirm, take, record(timedOut))
}

func TestAStatusAnswerSettlesOnlyADoubt(t *testing.T) {
	inDoubt(t).when(settle(granted, "succeeded", start)).then(command.Succeeded, command.TypeSucceeded).because(command.ByStatus, "")
	inDoubt(t).when(settle(granted, "failed", start)).then(command.Failed, command.TypeFailed).because(command.ByStatus, command.CodeNotApplied)
	inDoubt(t).when(settle(granted, "pending", start)).then(command.Unknown)
	given(t, prepare, confirm, take).when(settle(granted, "failed", start)).then(command.Executing)
}

func TestAbsenceCountsOnlyOnceTheWriteCannotLand(t *testing.T) {
	last := start.Add(lease + absentAfter)
	inDoubt(t).after(time.Hour).
		when(settle(granted, "absent", last)).then(command.Unknown).
		when(settle(tuned, "absent", last.Add(1))).then(command.Unknown).
		when(settle(moved, "absent", last.Add(1))).then(command.Unknown).
		when(settle(granted, "absent", last.Add(1))).then(command.Failed, command.TypeFailed)
}

func TestAnOperatorResolvesOnlyADoubt(t *testing.T) {
	s := inDoubt(t).when(resolve(false)).then(command.Failed, command.TypeFailed).because(command.ByOperator, command.CodeNotApplied)
	if found := s.Outcome; found.By != operator.Actor || found.Content.Evidence != resolve(false).Evidence {
		t.Errorf("outcome = %+v", found)
	}
	s.when(resolve(false)).then(command.Failed).when(resolve(true)).thenNotPending(command.Failed)
	given(t, prepare, confirm, take).when(resolve(false)).thenNotPending(command.Executing)
}

func TestARestorePutsEveryOpenCommandInDoubt(t *testing.T) {
	for _, history := range [][]command.Intent{{prepare}, {prepare, confirm}, {prepare, confirm, take}} {
		given(t, history...).after(time.Hour).restored(timeout).
			then(command.Unknown, command.TypeDoubted).because(command.ByEngine, command.CodeRestored).
			when(take).then(command.Unknown)
	}
	given(t, prepare, reject).restored(timeout).then(command.Rejected)
	inDoubt(t).restored(timeout).then(command.Unknown)
}

func TestARestoreNeverShortensALease(t *testing.T) {
	given(t, prepare, confirm, take).restored(time.Millisecond).
		when(settle(granted, "absent", start.Add(lease+absentAfter))).then(command.Unknown)
}

func TestOnlyASuccessCountsUnderAClaimThatARestoreLost(t *testing.T) {
	given(t, prepare, confirm).restored(timeout).
		when(record(refused)).then(command.Unknown).
		when(record(timedOut)).then(command.Unknown).
		when(record(accepted)).then(command.Succeeded, command.TypeSucceeded)
}

func TestASuccessUnderALostClaimIsKeptAfterSettlement(t *testing.T) {
	given(t, prepare, confirm).restored(timeout).and(resolve(false)).
		when(record(accepted)).then(command.Unknown, command.TypeDisputed)
	given(t, prepare, confirm).restored(timeout).and(resolve(true)).
		when(record(accepted)).then(command.Succeeded, command.TypeAnsweredLate)
}
