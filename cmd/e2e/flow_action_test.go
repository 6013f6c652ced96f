package e2e

import (
	"fmt"
	"net/http"
	"strings"
	"testing"

	"github.com/countersign-engine/countersign/adapters/flow/flowtest"
	"github.com/countersign-engine/countersign/cmd/internal/harness"
	"github.com/countersign-engine/countersign/contracts"
)

func TestFLOW07_ARecordHasOneRunningProcess(t *testing.T) {
	t.Parallel()
	s := newFlowSite(t, flowCatalog)
	h := s.host("u1")
	s.stock.Deploy("expenses", "elsewhere", "Other")
	s.stock.Begin("expenses", "elsewhere", "expense:E-2")

	start := flowInvocation("expense.start", "E-1", `{}`)
	r := h.invokeWith(start).expect(t, contracts.StateSucceeded, "", `"businessKey":"expense:E-1"`)
	p := s.process("E-1")
	expectMentions(t, r.Result, p.ID)
	expectSilentOn(t, r.text, s.stock.URL)
	expectMentions(t, h.questions()[0], `Start the workflow for expense claim E-1, "Taxi".`)
	expectMentions(t, asText(t, p.Variables), `"type":"long","value":9007199254740993`, `"type":"json"`, `"type":"double"`, r.CommandID)
	if p.TenantID != "hq" || len(p.Variables) != 4 {
		t.Errorf("the process is %+v", p)
	}

	if again := h.invokeWith(start).expect(t, contracts.StateSucceeded, ""); !again.IdempotentHit {
		t.Errorf("the repeat got %s", again.text)
	}
	other := s.host("u2")
	flowInvoke(other, "expense.start", "E-1", `{}`).expect(t, "", contracts.CodeCheckRefused, "already running")
	flowExpectUnasked(other)
	overtaken := s.host("u2", func() { s.stock.Begin("expenses", "hq", "expense:E-2") })
	flowInvoke(overtaken, "expense.start", "E-2", `{}`).expect(t, contracts.StateFailed, contracts.CodeCheckRefused, "already running")
	s.expectLedger(flowtest.Start)

	for range 2 {
		s.stock.Finish(s.stock.OpenTask("expense:E-1"))
	}
	flowInvoke(other, "expense.start", "E-1", `{}`).expect(t, contracts.StateSucceeded, "")
	if s.process("E-1").ID == p.ID {
		t.Error("no new process has started")
	}
	s.expectLedger(flowtest.Start, flowtest.Start)
}

func TestFLOW07_FLOW08_RacesOverHTTPBetweenUsersAndNodesActOnce(t *testing.T) {
	t.Parallel()
	s := planFlowSite(t, flowCatalog)
	s.config.NATS = harness.NewNATS(t).URL
	s.Node = s.config.Start(t)
	nodes := []*site{s.site, s.peer(t)}
	race := func(op flowtest.Op, users []contracts.Client, tools ...string) {
		commands := make([]contracts.Command, len(users))
		for i, user := range users {
			commands[i] = prepare(t, user, tools[i%len(tools)], flowRecord("E-1"))
		}
		// The engine acts only once all have been answered, so no check can have seen the winner's write.
		answered := make(chan struct{})
		s.stock.Break(op, func(w http.ResponseWriter, r *http.Request, serve http.HandlerFunc) {
			<-answered
			serve(w, r)
		})
		refusals := make([]error, len(users))
		together(len(users), func(i int) { _, refusals[i] = tryConfirm(t, nodes[i%2].via(users[i]), commands[i], noWait) })
		close(answered)
		winners := 0
		for i, refusal := range refusals {
			if !hasCode(refusal, contracts.CodeEquivalentCommandOpen) {
				winners++
				awaitState(t, users[i], commands[i].CommandID, contracts.StateSucceeded)
			}
		}
		if winners != 1 {
			t.Fatalf("%d were confirmed: %v", winners, refusals)
		}
	}
	var users []contracts.Client
	for i := range 6 {
		users = append(users, s.employee(fmt.Sprint("u", i)))
	}
	race(flowtest.Start, users, "expense.start")
	s.stock.Assign(s.stock.OpenTask("expense:E-1"), "u0")
	race(flowtest.Complete, []contracts.Client{users[0], users[0]}, "expense.approve", "expense.reject")
	s.expectLedger(flowtest.Start, flowtest.Complete)
}

func TestFLOW08_OnlyTheUsersOwnOpenTaskOfTheRecordIsDecided(t *testing.T) {
	t.Parallel()
	s := newFlowSite(t, flowCatalog)
	h := s.host("u1")
	s.stock.Deploy("others", "hq", "Manager")
	s.stock.Deploy("expenses", "elsewhere", "Manager")
	owned := func(key, tenant, businessKey string) string {
		task := s.stock.Begin(key, tenant, businessKey)
		s.stock.Assign(task, "u1")
		return task
	}
	done := s.claimed("done", "u1")
	s.stock.Finish(done)
	for record, task := range map[string]string{
		"unclaimed": s.claimed("unclaimed", ""), "anothers": s.claimed("anothers", "u2"), "done": done, "made-up": "no-such-task",
		"record": s.claimed("another-record", "u1"), "object": owned("expenses", "hq", "invoice:object"),
		"key": owned("others", "hq", "expense:key"), "tenant": owned("expenses", "elsewhere", "expense:tenant"),
	} {
		flowInvoke(h, "expense.approve", record, `{"taskId":"`+task+`"}`).expect(t, "", contracts.CodeForbidden, "not claimed")
		flowInvoke(h, "expense.reject", record, `{}`).expect(t, "", contracts.CodeForbidden, "not claimed")
	}
	s.stock.Edit(s.claimed("suspended", "u1"), func(task *flowtest.Task) { task.Suspended = true })
	s.stock.Edit(s.claimed("delegated", "u1"), func(task *flowtest.Task) { task.DelegationState = "pending" })
	flowInvoke(h, "expense.approve", "suspended", `{}`).expect(t, "", contracts.CodeCheckRefused, "suspended")
	flowInvoke(h, "expense.approve", "delegated", `{}`).expect(t, "", contracts.CodeCheckRefused, "delegated")
	flowInvoke(h, "expense.approve", "twice", `{}`).expect(t, "", contracts.CodeForbidden)
	first, second := s.claimed("twice", "u1"), s.claimed("twice", "u1")
	flowInvoke(h, "expense.approve", "twice", `{}`).expect(t, "", contracts.CodeCheckRefused, first, second)
	flowExpectUnasked(h)

	moved, passed := s.claimed("moved", "u1"), s.claimed("passed", "u1")
	reassigning := s.host("u1", func() { s.stock.Assign(moved, "u2") })
	flowInvoke(reassigning, "expense.approve", "moved", `{"comment":"Fine"}`).expect(t, contracts.StateFailed, contracts.CodeCheckRefused)
	movingOn := s.host("u1", func() {
		s.stock.Finish(passed)
		s.stock.Assign(s.stock.OpenTask("expense:passed"), "u1")
	})
	flowInvoke(movingOn, "expense.approve", "passed", `{}`).expect(t, contracts.StateFailed, contracts.CodeCheckRefused)
	s.expectLedger()

	task := s.claimed("E-1", "u1")
	flowInvoke(h, "expense.approve", "E-1", `{"comment":"Within \"policy\"\n同意"}`).expect(t, contracts.StateSucceeded, "", task)
	expectMentions(t, h.questions()[0], `Approve expense claim E-1, "Taxi", at the step "Manager", with a comment.`, `\n同意`)
	if p := s.process("E-1"); p.Ended || string(p.Variables["approved"].Value) != "true" || strings.Join(p.Comments, "|") != "Within \"policy\"\n同意" {
		t.Errorf("after the approval the process is %+v", p)
	}
	s.stock.Assign(s.stock.OpenTask("expense:E-1"), "u1")
	flowInvoke(h, "expense.reject", "E-1", `{}`).expect(t, contracts.StateSucceeded, "")
	if p := s.process("E-1"); !p.Ended || string(p.Variables["approved"].Value) != "false" || p.Variables["approved"].Type != "boolean" {
		t.Errorf("after the rejection the process is %+v", p)
	}
	s.expectLedger(flowtest.Comment, flowtest.Complete, flowtest.Complete)
	if writes := s.stock.Ledger(); writes[0].Header.Get("Idempotency-Key") == writes[1].Header.Get("Idempotency-Key") {
		t.Error("the comment and the completion share an idempotency key")
	}
}

func TestFLOW08_ACommentInTroubleStopsTheDecision(t *testing.T) {
	t.Parallel()
	s := newFlowSite(t, flowCatalog)
	h, task := s.host("u1"), s.claimed("E-1", "u1")
	approve := func(fault flowtest.Fault) mcpResult {
		s.stock.Break(flowtest.Comment, fault)
		r := flowInvoke(h, "expense.approve", "E-1", `{"comment":"PRIVATE words"}`)
		expectSilentOn(t, r.text+s.wholeTrace(r.TraceID), "PRIVATE")
		return r
	}
	const remains = "comment may have been added"
	expectSilentOn(t, approve(flowtest.Answer(http.StatusBadRequest, "PRIVATE words")).expect(t, contracts.StateFailed, "TOOL_REFUSED").text, remains)
	approve(flowtest.LoseAnswer).expect(t, contracts.StateFailed, "TOOL_UNREACHABLE", remains)
	approve(func(w http.ResponseWriter, r *http.Request, serve http.HandlerFunc) {
		s.stock.Assign(task, "u2")
		serve(w, r)
	}).expect(t, contracts.StateFailed, "TOOL_REFUSED", remains)
	s.expectLedger(flowtest.Comment, flowtest.Comment, flowtest.Comment)

	s.stock.Assign(task, "u1")
	s.stock.Break(flowtest.Complete, flowtest.Answer(http.StatusConflict, "PRIVATE words"))
	approve(nil).expect(t, contracts.StateFailed, "TOOL_REFUSED", remains)
}
