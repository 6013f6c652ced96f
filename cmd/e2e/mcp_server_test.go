package e2e

import (
	"net/http"
	"slices"
	"strings"
	"testing"

	"github.com/countersign-engine/countersign/cmd/internal/harness"
	"github.com/countersign-engine/countersign/contracts"
)

func TestFLOW01_OneEndpointOneVersionAndFourTools(t *testing.T) {
	t.Parallel()
	s := newSite(t, usualCatalog)
	user := s.patient("patient-1")
	host := mcpConnect(t, user, nil)
	var names []string
	for _, tool := range harness.Must(host.ListTools(t.Context(), nil))(t).Tools {
		names = append(names, tool.Name)
	}
	if want := []string{"capability.describe", "capability.invoke", "capability.ping", "capability.search"}; !slices.Equal(names, want) {
		t.Errorf("the tools are %v", names)
	}
	host.call(contracts.CapabilityPing, "{}").expect(t, "", "")

	stranger, wire := mcpWire{t: t, user: user}, mcpRaw(t, user)
	for _, version := range []string{"2024-11-05", "2025-03-26", "2025-11-25"} {
		stranger.post(strings.Replace(mcpInitialize, "2025-06-18", version, 1)).expect(t, http.StatusOK, `"protocolVersion":"2025-06-18"`)
		wire.post(mcpPing, httpHeader("MCP-Protocol-Version", version)).expectProblem(t, contracts.CodeMalformedRequest, "2025-06-18")
	}
	stranger.post(mcpPing).expectProblem(t, contracts.CodeMalformedRequest, "initialize")
	wire.send(http.MethodGet, "").expectProblem(t, contracts.CodeMethodNotAllowed, "POST")
	for _, path := range []string{"/sse", "/mcp/sse", "/mcp/messages"} {
		postText(t, user, path, "", mcpInitialize).expect(t, http.StatusNotFound)
	}

	invoke := `{"jsonrpc":"2.0","id":1,"method":"tools/call","params":{"name":"capability.invoke","arguments":{"capabilityCode":"find","arguments":`
	for body, code := range map[string]string{
		"": "-32700", invoke: "-32700", invoke + `{"a":"private","a":2}}}}`: "-32700", invoke + strings.Repeat("[", 100_000): "-32700",
		"[" + mcpPing + "]": "-32600", `"private"`: "-32600", `{"id":1,"method":"ping"}`: "-32600", `{"jsonrpc":"2.0","id":1}`: "-32600",
		`{"jsonrpc":"2.0","id":1.5,"method":"ping"}`: "-32600", `{"jsonrpc":"2.0","id":1,"method":"tools/call"}`: "-32600",
		strings.Replace(invoke, `"id":1,`, "", 1) + "{}}}}": "-32600",
	} {
		answer := wire.post(body)
		answer.expect(t, http.StatusBadRequest, `"code":`+code)
		expectSilentOn(t, answer.body, "private")
	}
	wire.post(`{"jsonrpc":"2.0","id":1,"method":"resources/list"}`).expect(t, http.StatusOK, "-32601")
	wire.post(strings.Replace(mcpToolPing, "capability.ping", "find", 1)).expect(t, http.StatusOK, "-32602")
	wire.post(invoke+`{"a":"`+strings.Repeat("a", contracts.MaxRequestBytes)+`"}}}}`).expectProblem(t, contracts.CodeTooLarge, "1 MiB")
	wire.post(mcpPing, httpHeader("Content-Type", "text/plain")).expectProblem(t, contracts.CodeMalformedRequest, "Content-Type")
	s.expectWrites(t, "", 0)
	wire.post("\uFEFF"+mcpPing+"\r\n").expect(t, http.StatusOK, `"result":{}`)
}

func TestFLOW02_CredentialOriginAndIssuerAreCheckedOnEachRequest(t *testing.T) {
	t.Parallel()
	issuer := sysNewIssuer(t)
	s := planSite(t, "origins: [https://host.example]\n"+edited(t, usualCatalog, "secret: "+analystSecret, sysOIDC))
	s.config.Env = append(s.config.Env, issuer.env())
	s.Node = s.config.Start(t)
	user := s.patient("patient-1")
	wire := mcpRaw(t, user)

	for _, credential := range []string{"", "made-up"} {
		wire.as(s.As(credential)).post(mcpPing).expectProblem(t, contracts.CodeUnauthenticated, "").expectHeader(t, "WWW-Authenticate", "Bearer")
	}
	for _, origin := range []string{"https://other.example", "null"} {
		wire.post(mcpPing, httpHeader("Origin", origin)).expectProblem(t, contracts.CodeForbidden, "origin")
	}
	allowed := wire.post(mcpPing, httpHeader("Origin", "https://host.example"))
	allowed.expect(t, http.StatusOK)
	expectMentions(t, allowed.header.Get("Access-Control-Expose-Headers"), "Mcp-Session-Id")

	issuer.On("/keys", harness.HangUp)
	mcpWire{t: t, user: s.As(issuer.token(t, nil))}.post(mcpInitialize).expectProblem(t, contracts.CodeUnavailable, "")

	call := wire.ask(mcpInvocation("book", slot(1)))
	for _, other := range []contracts.Client{
		s.patient("patient-2"), s.As(kioskSecret), s.User(foreignSecret, contracts.TokenRequest{User: "patient-1"}),
		s.User(kioskSecret, contracts.TokenRequest{User: "patient-1", Subject: "child-1"}),
		s.User(kioskSecret, contracts.TokenRequest{User: "patient-1", Organisation: "other"}),
	} {
		call.accept(wire.as(other)).expectProblem(t, contracts.CodeNotFound, "session")
		wire.as(other).send(http.MethodDelete, "").expect(t, http.StatusNotFound)
	}
	wire.as(s.patient("patient-1")).post(mcpPing).expect(t, http.StatusOK)

	harness.Check(t, user.SignOut(t.Context()))
	wire.post(mcpToolPing).expect(t, http.StatusUnauthorized)
	wire.post(mcpPing).expect(t, http.StatusUnauthorized)
	call.accept(wire).expect(t, http.StatusUnauthorized)
	s.expectSent(t)
}

func TestFLOW03_SearchAndDescribeShowOnlyWhatIsGranted(t *testing.T) {
	t.Parallel()
	s := newSite(t, edited(t, usualCatalog, "description: Book a slot", "description: Book a slot 预约挂号", "count: {type: number}", "count: {maximum: 9007199254740993}")+
		`  - {name: book_secretly, tenant: mercy, risk: L2, description: 预约, call: {http: {url: "${DOWNSTREAM}/secret"}}}`+"\n")
	host := mcpConnect(t, s.patient("patient-1"), nil)
	expectFound := func(query string, want ...string) {
		t.Helper()
		var got []string
		for page := (contracts.CapabilityQuery{Query: query, Limit: 1}); len(got) <= len(want); {
			list := host.search(page)
			for _, item := range list.Items {
				got = append(got, item.CapabilityCode)
			}
			if page.Cursor = list.NextCursor; page.Cursor == "" {
				break
			}
		}
		if !slices.Equal(got, want) {
			t.Errorf("%q finds %v, want %v", query, got, want)
		}
	}
	expectFound("", "book", "find", "hold")
	expectFound("HOLDING slots", "hold", "book")
	expectFound("我想预约", "book")
	expectFound("secretly")
	for _, input := range []string{`{"limit":101}`, `{"cursor":"-1"}`} {
		host.call(contracts.CapabilitySearch, input).expect(t, "", contracts.CodeInvalidArgument)
	}

	expectMentions(t, asText(t, host.describe("find")), `"risk":"L0","behavior":"READ","sourceType":"HTTP","operation":"READ"`)
	described := asText(t, host.describe("book"))
	expectMentions(t, described, `"risk":"L2","behavior":"WRITE"`, `"required":["slotId"]`, "9007199254740993")
	expectSilentOn(t, described, s.downstream.URL)
	hidden := host.call(contracts.CapabilityDescribe, `{"capabilityCode":"book_secretly"}`).expect(t, "", contracts.CodeForbidden)
	host.call(contracts.CapabilityDescribe, `{"capabilityCode":"made_up"}`).expect(t, "", contracts.CodeForbidden, hidden.Message)

	harness.Must(s.As(operatorSecret).Revoke(t.Context(), contracts.RevocationRequest{User: "patient-1", Tool: "hold"}))(t)
	expectFound("", "book", "find")
	host.call(contracts.CapabilityDescribe, `{"capabilityCode":"hold"}`).expect(t, "", contracts.CodeForbidden)
	s.publish(t, edited(t, usualCatalog, bookGrant, "tools: [find]"))
	expectFound("", "find")
}

func TestFLOW04_NoAuthorityOverMCPMeansNoCall(t *testing.T) {
	t.Parallel()
	s := newSite(t, usualCatalog)
	revoke := func(request contracts.RevocationRequest) {
		harness.Must(s.As(operatorSecret).Revoke(t.Context(), request))(t)
	}
	mcpConnect(t, s.As(kioskSecret), mcpAccept).invoke("book", slot(1)).expect(t, "", contracts.CodeUserRequired)
	unscoped := s.User(kioskSecret, contracts.TokenRequest{User: "patient-1", Scopes: []string{"turns"}})
	mcpConnect(t, unscoped, mcpAccept).invoke("book", slot(1)).expect(t, "", contracts.CodeForbidden, "scope")
	foreign := mcpConnect(t, s.User(foreignSecret, contracts.TokenRequest{User: "patient-1"}), mcpAccept)
	foreign.invoke("hold", slot(1)).expect(t, "", contracts.CodeForbidden)
	foreign.invoke("find", "{}").expect(t, "", contracts.CodeForbidden)

	wire := mcpRaw(t, s.patient("patient-2"))
	call := wire.ask(mcpInvocation("book", slot(1)))
	revoke(contracts.RevocationRequest{User: "patient-2", Tool: "book"})
	call.accept(wire).expect(t, http.StatusAccepted)
	call.result().expect(t, contracts.StateRejected, contracts.CodeForbidden)
	revoke(contracts.RevocationRequest{User: "patient-2"})
	wire.post(mcpToolPing).expectProblem(t, contracts.CodeForbidden, "revoked")
	s.expectWrites(t, "", 0)
}

func TestFLOW06_AModelCannotNameAnIdentityOrRunAChangedTool(t *testing.T) {
	t.Parallel()
	catalog := edited(t, usualCatalog, "note: {}", "recordId: {type: string}")
	s := newSite(t, catalog)
	host := mcpConnect(t, s.patient("patient-1"), mcpAccept)
	for _, field := range []string{"userId", "tenantId", "activeOrgId", "flowModelKey", "variables", "processInstanceId", "USER_ID"} {
		host.call(contracts.CapabilityInvoke, `{"capabilityCode":"find","`+field+`":"x"}`).expect(t, "", contracts.CodeMalformedRequest, field)
		host.invoke("find", `{"`+field+`":"x"}`).expect(t, "", contracts.CodeInvalidArgument, field)
		host.invoke("book", `{"slotId":"s-1","`+field+`":"x"}`).expect(t, "", contracts.CodeInvalidArgument, field)
	}
	refused := host.invoke("book", `{"slotId":"s-1","colour":"red"}`).expect(t, "", contracts.CodeInvalidArgument, "colour")
	expectMentions(t, s.expectSteps(t, refused.TraceID, "request.refused")[0].Details, refused.RequestID)
	host.call(contracts.CapabilityInvoke, `{"CapabilityCode":"find"}`).expect(t, "", contracts.CodeMalformedRequest)
	host.call(contracts.CapabilityInvoke, `{}`).expect(t, "", contracts.CodeInvalidArgument, "capabilityCode")

	in := mcpInvocation("book", `{"slotId":"s-1","recordId":"r-2"}`)
	in.RecordID, in.Version = "r-1", host.describe("book").Version
	host.invokeWith(in).expect(t, "", contracts.CodeInvalidArgument, "recordId")
	s.publish(t, edited(t, catalog, bookWindow, "confirmWithin: 6m"))
	in.Arguments = []byte(slot(1))
	host.invokeWith(in).expect(t, "", contracts.CodePolicyChanged)
	host.invokeWith(contracts.Invocation{CapabilityCode: "find", Version: in.Version}).expect(t, "", contracts.CodePolicyChanged)
	if s.expectWrites(t, "", 0); len(host.questions()) > 0 {
		t.Errorf("the user was asked %q", host.questions())
	}

	in.Version = host.describe("book").Version
	host.invokeWith(in).expect(t, contracts.StateSucceeded, "")
	expectMentions(t, s.downstream.Ledger("/book")[0].Body, `{"recordId":"r-1","slotId":"s-1"}`)
}
