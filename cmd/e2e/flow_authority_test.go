package e2e

import (
	"crypto/rand"
	"fmt"
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/golang-jwt/jwt/v5"
	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/countersign-engine/countersign/adapters/flow/flowtest"
	"github.com/countersign-engine/countersign/cmd/internal/harness"
	"github.com/countersign-engine/countersign/contracts"
)

func TestFLOW04_WithoutAuthorityTheFlowEngineHearsNothing(t *testing.T) {
	t.Parallel()
	s := newFlowSite(t, flowCatalog)
	revoked := func(user, tool string) *mcpHost {
		h := s.host(user)
		harness.Must(s.As(operatorSecret).Revoke(t.Context(), contracts.RevocationRequest{User: user, Tool: tool}))(t)
		return h
	}
	connect := func(user contracts.Client) *mcpHost { return mcpConnect(t, user, mcpAccept) }
	inFinance := contracts.TokenRequest{User: "u1", Organisation: "finance"}
	for name, c := range map[string]struct {
		host   *mcpHost
		record string
		code   contracts.Code
	}{
		"no scope":                    {connect(s.User(flowChatSecret, inFinance)), "E-1", contracts.CodeForbidden},
		"a revoked grant":             {revoked("u2", "expense.start"), "E-1", contracts.CodeForbidden},
		"another tenant":              {connect(s.User(foreignSecret, inFinance)), "E-1", contracts.CodeForbidden},
		"outside the object's scope":  {connect(s.member("u4", "legal")), "E-1", contracts.CodeForbidden},
		"in no organisation":          {connect(s.member("u5", "")), "E-1", contracts.CodeForbidden},
		"not the record's":            {connect(s.member("u6", "sales")), "E-1", contracts.CodeForbidden},
		"another spelling of its id":  {s.host("u7"), "e-1", contracts.CodeForbidden},
		"the record source is broken": {s.host("u8"), "broken", contracts.CodeToolFailed},
	} {
		if r := flowInvoke(c.host, "expense.start", c.record, `{}`); r.ErrorCode != string(c.code) || r.CommandID != "" {
			t.Errorf("%s: got %s, want %s", name, r.text, c.code)
		}
		flowExpectUnasked(c.host)
	}
	// Leave has no list of organisations, so only being a service can be what refuses this.
	flowInvoke(connect(s.As(kioskSecret)), "leave.start", "L-1", `{}`).expect(t, "", contracts.CodeUserRequired)
	_, err := revoked("u3", "").CallTool(t.Context(), &mcp.CallToolParams{Name: contracts.CapabilityInvoke, Arguments: flowInvocation("expense.start", "E-1", `{}`)})
	expectMentions(t, fmt.Sprint(err), "Forbidden")
	h := s.host("u9")
	foreign, madeUp := flowInvoke(h, "expense.approve", "of-sales", `{}`), flowInvoke(h, "expense.approve", "missing", `{}`)
	if foreign.expect(t, "", contracts.CodeForbidden).Message != madeUp.expect(t, "", contracts.CodeForbidden).Message {
		t.Errorf("a foreign record got %q, and a made-up one %q", foreign.Message, madeUp.Message)
	}
	expectSilentOn(t, s.wholeTrace(foreign.TraceID), "Taxi", "PRIVATE")
	if heard := append(s.stock.Requests(), s.service.Requests()...); len(heard) > 0 {
		t.Errorf("a flow engine received %+v", heard)
	}
	flowInvoke(h, "expense.start", "E-1", `{}`).expect(t, contracts.StateSucceeded, "")
}

func TestFLOW05_WhatIsNotPublishedOrHasDriftedIsRefused(t *testing.T) {
	t.Parallel()
	s := newFlowSite(t, flowCatalog)
	h, user := s.host("u1"), s.employee("u1")
	flowInvoke(h, "invoice.start", "E-1", `{}`).expect(t, "", contracts.CodeForbidden)
	const binding = "    flow: {engine: stock, processKey: expenses, tenantId: hq}\n"
	_, err := s.As(adminSecret).PublishCatalog(t.Context(), edited(t, flowCatalog, binding, ""))
	expectMentions(t, expectProblem(t, err, contracts.CodeInvalidArgument).Detail, "objects[0].flow: is required")

	for _, edit := range [][]string{
		{"processKey: expenses", "processKey: others"}, {"tenantId: hq", "tenantId: branch"}, {"label: record.title", "label: record.id"},
		{"user: " + flowtest.Account, "user: other"}, {"name: expense claim", "name: expense claim\n    disabled: true"},
	} {
		s.publish(t, flowCatalog)
		c, stale := prepare(t, user, "expense.start", flowRecord("E-1")), flowInvocation("expense.start", "E-1", `{}`)
		stale.Version = h.describe("expense.start").Version
		s.publish(t, edited(t, flowCatalog, edit...))
		expectProblem(t, errorOf(tryConfirm(t, user, c)), contracts.CodePolicyChanged)
		if r := h.invokeWith(stale); r.ErrorCode != string(contracts.CodePolicyChanged) && r.ErrorCode != string(contracts.CodeForbidden) {
			t.Errorf("after %q, the earlier version got %s", edit[1], r.text)
		}
	}
	flowInvoke(h, "expense.start", "E-1", `{}`).expect(t, "", contracts.CodeForbidden)
	expectSilentOn(t, asText(t, h.search(contracts.CapabilityQuery{})), "expense")

	s.publish(t, flowCatalog)
	task := s.claimed("E-2", "u1")
	redeploying, editing := s.host("u1", func() { s.stock.Deploy("expenses", "hq", "Director") }), s.host("u1", func() { s.amount.Add(1) })
	flowInvoke(redeploying, "expense.start", "E-1", `{}`).expect(t, contracts.StateFailed, contracts.CodeCheckRefused, "has changed")
	flowInvoke(editing, "expense.approve", "E-2", `{}`).expect(t, contracts.StateFailed, contracts.CodeCheckRefused, "has changed")

	s.publish(t, edited(t, flowCatalog, "tenantId: hq", "tenantId: hq, version: 3"))
	flowInvoke(h, "expense.start", "E-1", `{}`).expect(t, "", contracts.CodeCheckRefused, "not deployed")
	flowInvoke(h, "expense.approve", "E-2", `{"taskId":"`+task+`"}`).expect(t, "", contracts.CodeCheckRefused, "another version")
	flowExpectUnasked(h)
	s.expectLedger()

	s.publish(t, edited(t, flowCatalog, "tenantId: hq", "tenantId: hq, version: 1"))
	flowInvoke(h, "expense.start", "E-1", `{}`).expect(t, contracts.StateSucceeded, "")
	expectMentions(t, s.process("E-1").DefinitionID, "expenses:1:")
}

func TestFLOW06_ACallerCannotSayWhoActsOrOnWhichProcess(t *testing.T) {
	t.Parallel()
	s := newFlowSite(t, flowCatalog)
	h := s.host("u1")
	s.claimed("E-2", "u1")
	for _, field := range []string{"userId", "tenantId", "activeOrgId", "flowModelKey", "variables", "processInstanceId", "colour"} {
		for capability, record := range map[string]string{"expense.start": "E-1", "expense.approve": "E-2", "expense.reject": "E-2"} {
			flowInvoke(h, capability, record, `{"`+field+`":"x"}`).expect(t, "", contracts.CodeInvalidArgument, field)
			atTheTop := strings.Replace(asText(t, flowInvocation(capability, record, `{}`)), "{", `{"`+field+`":"x",`, 1)
			if r := h.call(contracts.CapabilityInvoke, atTheTop); r.ErrorCode == "" || !strings.Contains(r.Message, field) {
				t.Errorf("%s at the top got %s", field, r.text)
			}
		}
	}
	for _, bad := range [][2]string{{"", `{}`}, {"../E-2", `{}`}, {"E-2", `{"taskId":"../x"}`}, {"E-2", `{"comment":"` + strings.Repeat("x", 4001) + `"}`}} {
		expectSilentOn(t, flowInvoke(h, "expense.approve", bad[0], bad[1]).expect(t, "", contracts.CodeInvalidArgument).text, "xxxx")
	}
	flowExpectUnasked(h)
	if heard := len(s.stock.Requests()) + len(s.downstream.Ledger("")); heard > 0 {
		t.Errorf("%d requests went out", heard)
	}
}

func TestFLOW13_TheUserTravelsInAShortLivedTokenWithNoFallBack(t *testing.T) {
	t.Parallel()
	s := newFlowSite(t, flowCatalog)
	ungraded := s.User(kioskSecret, contracts.TokenRequest{User: "clerk-3", Organisation: "finance"})
	expectProblem(t, errorOf(ungraded.Prepare(t.Context(), rand.Text(), request("leave.start", flowRecord("L-1")))), contracts.CodeToolFailed)
	if heard := s.service.Requests(); len(heard) > 0 {
		t.Fatalf("with no token, the service received %+v", heard)
	}

	h := s.host("clerk-1")
	flowInvoke(h, "leave.start", "L-1", `{}`).expect(t, contracts.StateSucceeded, "")
	s.service.Assign(s.service.OpenTask("leave:L-1"), "u-clerk-1")
	r := flowInvoke(h, "leave.approve", "L-1", `{"comment":"Fine"}`).expect(t, contracts.StateSucceeded, "")
	if p := s.service.Processes("leave:L-1")[0]; !p.Ended || string(p.Variables["outcome"].Value) != `"yes"` {
		t.Errorf("the process is %+v", p)
	}
	trace := s.wholeTrace(r.TraceID)
	for _, heard := range s.service.Requests() {
		token, claims := strings.TrimPrefix(heard.Header.Get("Authorization"), "Bearer "), jwt.MapClaims{}
		harness.Must(jwt.ParseWithClaims(token, claims, func(*jwt.Token) (any, error) { return []byte(flowKey), nil }))(t)
		life := harness.Must(claims.GetExpirationTime())(t).Sub(harness.Must(claims.GetIssuedAt())(t).Time)
		if life != time.Minute {
			t.Errorf("a token lives %s", life)
		}
		expectMentions(t, asText(t, claims), `"sub":"u-clerk-1"`, `"organisation":"finance"`, `"tenant":"mercy"`, `"client_id":"portal"`, `"grade":7`)
		expectSilentOn(t, heard.Body, "clerk-1", "finance")
		expectSilentOn(t, trace+s.Stderr.String(), token, flowKey)
	}

	// Only a flow service can shut out a reassignment that comes after the last check.
	task := s.service.Begin("leaves", "", "leave:L-2")
	s.service.Assign(task, "u-clerk-1")
	s.service.Break(flowtest.Complete, func(w http.ResponseWriter, r *http.Request, serve http.HandlerFunc) {
		s.service.Assign(task, "u-clerk-2")
		serve(w, r)
	})
	flowInvoke(h, "leave.approve", "L-2", `{}`).expect(t, contracts.StateFailed, "TOOL_REFUSED")
	if s.service.OpenTask("leave:L-2") != task {
		t.Error("another user's task was completed")
	}
}

func TestFLOW14_PublishingYieldsThreeCapabilitiesWithStableKeys(t *testing.T) {
	t.Parallel()
	s := newFlowSite(t, flowCatalog)
	h, before := s.host("u1"), map[string]contracts.Capability{}
	for _, operation := range []string{"START", "APPROVE", "REJECT"} {
		c := h.describe("expense." + strings.ToLower(operation))
		if before[operation] = c; c.SourceKey != "flow:expense:"+operation || c.Operation != operation || c.ObjectCode != "expense" ||
			c.SourceType != "FLOW" || c.Risk != "L2" || c.Behavior != "WRITE" || c.Version == "" {
			t.Errorf("%s is described as %+v", operation, c)
		}
		expectMentions(t, c.InputSchema, `"required":["recordId"]`, `"additionalProperties":false`)
	}
	s.publish(t, edited(t, flowCatalog, "statusEvery: 100ms", "statusEvery: 1s"))
	if tuned := h.describe("expense.start"); tuned.Version != before["START"].Version {
		t.Error("tuning the engine changed the policy")
	}
	s.publish(t, edited(t, flowCatalog, "tenantId: hq", "tenantId: hq, version: 1", "expense.reject", "send_back")+`
tools: [{name: send_back, tenant: mercy, risk: L2, call: {flow: {object: expense, operation: REJECT}}}]`)
	for operation, name := range map[string]string{"START": "expense.start", "REJECT": "send_back"} {
		if c := h.describe(name); c.SourceKey != before[operation].SourceKey || c.Version == before[operation].Version {
			t.Errorf("%s was %+v, and is now %+v", operation, before[operation], c)
		}
	}
	s.claimed("E-3", "u1")
	flowInvoke(h, "send_back", "E-3", `{}`).expect(t, contracts.StateSucceeded, "")
	if p := s.process("E-3"); string(p.Variables["approved"].Value) != "false" {
		t.Errorf("the process is %+v", p)
	}
}
