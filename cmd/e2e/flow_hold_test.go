package e2e

import (
	"strings"
	"testing"

	"github.com/countersign-engine/countersign/cmd/internal/harness"
	"github.com/countersign-engine/countersign/contracts"
)

func TestFLOW15_ALegalHoldKeepsACommentUntilRetentionTakesIt(t *testing.T) {
	t.Parallel()
	s := newFlowSite(t, flowCatalog)
	ctx, operator, held, free := t.Context(), s.As(operatorSecret), s.employee("manager-1"), s.employee("manager-2")
	s.claimed("E-1", "manager-1")
	s.claimed("E-2", "manager-2")
	open := prepare(t, free, "expense.approve", `{"recordId":"E-2","comment":"Still needed"}`)
	kept := prepare(t, held, "expense.approve", `{"recordId":"E-1","comment":"PRIVATE words"}`)
	hold := harness.Must(operator.PlaceLegalHold(ctx, contracts.LegalHoldRequest{Subject: "manager-1", Reason: "Case 12"}))(t)

	expectState(t, confirm(t, held, kept), contracts.StateSucceeded)
	expectMentions(t, s.wholeTrace(kept.TraceID), "PRIVATE words")
	spent := prepare(t, free, "expense.reject", `{"recordId":"E-2","comment":"PRIVATE words"}`)
	harness.Must(free.Reject(ctx, spent.CommandID, contracts.RejectRequest{}))(t)
	s.expectCommentErased(spent.TraceID)

	harness.Check(t, operator.LiftLegalHold(ctx, hold.HoldID))
	s.publish(t, flowCatalog+retentionOfASecond)
	harness.Eventually(t, "retention has taken the comment", func() bool { return !strings.Contains(s.wholeTrace(kept.TraceID), "PRIVATE words") })
	if shown := current(t, free, open); shown.Comment != "Still needed" {
		t.Errorf("retention took the comment of the open command %+v", shown)
	}
	harness.Must(s.As(adminSecret).Verify(ctx))(t)
}
