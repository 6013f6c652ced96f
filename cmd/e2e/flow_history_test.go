package e2e

import (
	"context"
	"net/http"
	"slices"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/countersign-engine/countersign/adapters/flow/flowtest"
	"github.com/countersign-engine/countersign/cmd/internal/harness"
	"github.com/countersign-engine/countersign/contracts"
)

var flowHistoryDown = flowtest.Answer(http.StatusOK, "<html>Sign in</html>")

func (s *flowSite) awaitLooksAtHistory() {
	s.t.Helper()
	want := len(s.stock.Requests(flowtest.History)) + 2
	harness.Eventually(s.t, "history has been asked", func() bool { return len(s.stock.Requests(flowtest.History)) >= want })
}

// expectCommentErased looks in the database too, since a trace could merely be hiding the text.
func (s *flowSite) expectCommentErased(traceID string) {
	s.t.Helper()
	steps := stepsOf(s.t, s.As(analystSecret), traceID)
	sealed := slices.IndexFunc(steps, func(step contracts.Step) bool { return step.Type == "comment.sealed" })
	if sealed < 0 || !steps[sealed].Erased || !slices.Contains(typesOf(steps), "command.comment_erased") {
		s.t.Fatalf("the comment is not erased in %s", asText(s.t, steps))
	}
	expectSilentOn(s.t, asText(s.t, steps)+s.Stderr.String(), "PRIVATE")
	db := harness.Connect(s.t, s.config.Database)
	defer db.Close(s.t.Context())
	var gone bool
	harness.Check(s.t, db.QueryRow(s.t.Context(), "select content is null from countersign.events where position = $1", steps[sealed].Position).Scan(&gone))
	if !gone {
		s.t.Error("the database still has the comment's ciphertext")
	}
}

func TestFLOW12_ALostAnswerIsSettledFromHistory(t *testing.T) {
	t.Parallel()
	s := newFlowSite(t, edited(t, flowCatalog, "statusEvery: 100ms", "statusEvery: 100ms\n    absentAfter: 1h\n    timeout: 3s"))
	h, user := s.host("u1"), s.employee("u1")
	// The record has been through more processes than a page holds.
	for range 105 {
		s.stock.Finish(s.claimed("E-1", ""))
		s.stock.Finish(s.stock.OpenTask("expense:E-1"))
	}
	s.stock.Break(flowtest.History, flowHistoryDown)
	s.stock.Break(flowtest.Start, flowtest.LoseAnswer)
	start := flowInvocation("expense.start", "E-1", `{}`)
	r := h.invokeWith(start).expect(t, contracts.StateUnknown, contracts.ErrorOutcomeUnknown)
	s.awaitLooksAtHistory()
	h.invokeWith(start).expect(t, contracts.StateUnknown, contracts.ErrorOutcomeUnknown)

	// The next step also writes a command's id, before history is heard on the first.
	s.stock.Assign(s.stock.OpenTask("expense:E-1"), "u1")
	s.stock.Break(flowtest.Complete, flowtest.LoseAnswer)
	approval := flowInvoke(h, "expense.approve", "E-1", `{}`).expect(t, contracts.StateUnknown, contracts.ErrorOutcomeUnknown)
	s.stock.Break(flowtest.Complete, nil)
	s.stock.Assign(s.stock.OpenTask("expense:E-1"), "u1")
	flowInvoke(h, "expense.approve", "E-1", `{}`).expect(t, contracts.StateSucceeded, "")

	s.stock.Break(flowtest.History, nil)
	for _, id := range []string{r.CommandID, approval.CommandID} {
		expectMentions(t, awaitState(t, user, id, contracts.StateSucceeded).Result, s.process("E-1").ID)
	}
	h.invokeWith(start).expect(t, contracts.StateSucceeded, "")
	s.expectLedger(flowtest.Start, flowtest.Complete, flowtest.Complete)

	// What never arrived stays in doubt until absentAfter, and blocks a second start by anybody.
	s.stock.Break(flowtest.Start, flowtest.Answer(http.StatusOK, "<html>Sign in</html>"))
	lost := flowInvoke(h, "expense.start", "E-2", `{}`).expect(t, contracts.StateUnknown, contracts.ErrorOutcomeUnknown)
	s.awaitLooksAtHistory()
	if second := flowInvoke(s.host("u2"), "expense.start", "E-2", `{}`); second.ErrorCode != string(contracts.CodeEquivalentCommandOpen) {
		t.Errorf("a second start got %s", second.text)
	}
	s.publish(t, edited(t, flowCatalog, "statusEvery: 100ms", "statusEvery: 100ms\n    absentAfter: 1ms"))
	expectError(t, awaitState(t, user, lost.CommandID, contracts.StateFailed), contracts.StateFailed, "NOT_APPLIED")
	s.expectLedger(flowtest.Start, flowtest.Complete, flowtest.Complete, flowtest.Start)
}

func TestFLOW12_FLOW15_AfterACrashHistorySettlesAndTheCommentIsErased(t *testing.T) {
	t.Parallel()
	s := newFlowSite(t, edited(t, flowCatalog, "statusEvery: 100ms", "statusEvery: 100ms\n    timeout: 3s"))
	user := s.employee("u1")
	s.claimed("E-1", "u1")
	s.stock.Break(flowtest.Complete, flowtest.Stall)
	asked := request("expense.reject", `{"recordId":"E-1","comment":"PRIVATE words"}`)
	c := confirm(t, user, harness.Must(user.Prepare(t.Context(), "key", asked))(t), noWait)
	harness.Eventually(t, "the engine has acted", func() bool { return s.process("E-1").Ended })
	s.Kill()

	s.Node = s.config.Start(t)
	awaitState(t, s.via(user), c.CommandID, contracts.StateSucceeded)
	expectState(t, harness.Must(s.via(user).Prepare(t.Context(), "key", asked))(t), contracts.StateSucceeded)
	s.expectCommentErased(c.TraceID)
	s.expectLedger(flowtest.Comment, flowtest.Complete)
}

func TestFLOW15_TheAuditNamesEverybodyAndKeepsNoComment(t *testing.T) {
	t.Parallel()
	s := newFlowSite(t, flowCatalog+`
tools: [{name: expense.reject, tenant: mercy, risk: L2, confirmWithin: 300ms, call: {flow: {object: expense, operation: REJECT}}}]`)
	h, user := s.host("manager-1"), s.employee("manager-1")
	s.claimed("E-1", "manager-1")
	const commented = `{"recordId":"E-1","comment":"PRIVATE words"}`

	waiting := prepare(t, user, "expense.approve", commented)
	if shown := current(t, user, waiting); shown.Comment != "PRIVATE words" || waiting.Comment != shown.Comment {
		t.Errorf("before confirming, the user is shown %+v", shown)
	}
	expectSilentOn(t, asText(t, current(t, s.As(operatorSecret), waiting))+waiting.Summary+string(waiting.Arguments), "PRIVATE")
	expectSilentOn(t, asText(t, harness.Must(user.Reject(t.Context(), waiting.CommandID, contracts.RejectRequest{}))(t)), "PRIVATE")
	s.expectCommentErased(waiting.TraceID)

	declining := mcpConnect(t, user, func(context.Context, string) *mcp.ElicitResult { return &mcp.ElicitResult{Action: "decline"} })
	s.expectCommentErased(declining.invoke("expense.approve", commented).expect(t, contracts.StateRejected, contracts.ErrorNotConfirmed).TraceID)

	forgotten := prepare(t, user, "expense.reject", commented)
	harness.Eventually(t, "the sweep has expired it", func() bool {
		return slices.Contains(typesOf(stepsOf(t, s.As(operatorSecret), forgotten.TraceID)), "command.expired")
	})
	s.expectCommentErased(forgotten.TraceID)

	approve := mcpInvocation("expense.approve", commented)
	r := h.invokeWith(approve).expect(t, contracts.StateSucceeded, "")
	s.expectCommentErased(r.TraceID)
	steps := map[string]contracts.Step{}
	for _, step := range stepsOf(t, s.As(analystSecret), r.TraceID) {
		steps[step.Type] = step
	}
	for _, kind := range []string{"request.invoked", "tool.called", "command.prepared", "command.claimed"} {
		expectMentions(t, steps[kind].Details, r.RequestID, `"client":"portal"`, `"organisation":"finance"`, "userRef")
	}
	for _, kind := range []string{"command.prepared", "command.claimed"} {
		expectMentions(t, steps[kind].Details, `"serviceAccount":"`+flowtest.Account+`"`, "flow:expense:APPROVE")
	}
	expectMentions(t, steps["command.prepared"].Content, `"user":"manager-1"`)
	expectProblem(t, errorOf(s.As(foreignSecret).Trace(t.Context(), r.TraceID, "")), contracts.CodeForbidden)
	completion := s.stock.Requests(flowtest.Complete)[0].Header
	expectMentions(t, completion.Get("Traceparent"), r.TraceID)
	expectSilentOn(t, s.wholeTrace(r.TraceID), completion.Get("Authorization")[len("Basic "):], flowtest.Password)

	if again := h.invokeWith(approve).expect(t, contracts.StateSucceeded, ""); !again.IdempotentHit {
		t.Errorf("the repeat got %s", again.text)
	}
	approve.Arguments = []byte(`{"recordId":"E-1","comment":"Other words"}`)
	h.invokeWith(approve).expect(t, "", contracts.CodeIdempotencyKeyReused)
	s.expectLedger(flowtest.Comment, flowtest.Complete)
	harness.Must(s.As(adminSecret).Verify(t.Context()))(t)
}
