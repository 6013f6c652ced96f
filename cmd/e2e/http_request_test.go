package e2e

import (
	"net/http"
	"strings"
	"testing"

	"github.com/countersign-engine/countersign/contracts"
)

func TestHTTP_FaultyRequestsGetProblems(t *testing.T) {
	t.Parallel()
	w := newHTTPSite(t, usualCatalog)
	token := w.patient("patient-1").Credential
	for body, detail := range map[string]string{
		`{"tool":"hold"`:                     "cannot be read",
		`tool=hold`:                          "not well-formed",
		`{"tool":"hold"} {}`:                 "more text after",
		`["hold"]`:                           "must be a JSON object",
		`{"tool":7}`:                         "tool: has the wrong type",
		`{"Tool":"hold"}`:                    "Tool: this request has no such field",
		`{"tool":"hold","user":"patient-2"}`: "user: this request has no such field",
		`{"tool":"book","\u0074ool":"hold"}`: "tool: is given more than once",
		`{"tool":"hold","arguments":{"slotId":"a","slotId":"b"}}`: "arguments.slotId: is given more than once",
		`{"tool":"hold","arguments":{"slotId":"\ud800"}}`:         "cannot be read",
		`{"tool":"hold","arguments":{"slotId":"` + "\xff" + `"}}`: "cannot be read",
	} {
		w.send(token, "POST /v2/commands", body).expectProblem(t, contracts.CodeMalformedRequest, detail)
	}
	for body, detail := range map[string]string{
		``:                               "tool: is required",
		`{"tool":"hold","arguments":[]}`: "arguments: must be a JSON object",
		`{"tool":"hold","arguments":{"slotId":7}}`:         "arguments.slotId",
		`{"tool":"hold","arguments":{"slotId":"a","b":1}}`: "arguments.b",
	} {
		w.send(token, "POST /v2/commands", body).expectProblem(t, contracts.CodeInvalidArgument, detail)
	}
	const hold = `{"tool":"hold","arguments":{"slotId":"s-1"}}`
	w.send(token, "POST /v2/commands", hold, httpHeader("Idempotency-Key", "")).expectProblem(t, contracts.CodeIdempotencyKeyRequired, "")
	w.send(token, "POST /v2/commands", hold, httpHeader("Idempotency-Key", "\xff")).expectProblem(t, contracts.CodeInvalidArgument, "Idempotency-Key")
	w.send(token, "POST /v2/commands?dryRun=true", hold).expectProblem(t, contracts.CodeMalformedRequest, "dryRun")
	w.expectWrites(t, "", 0)
	w.send(token, "POST /v2/commands", "\uFEFF"+hold+"\r\n").expect(t, http.StatusCreated)

	for _, query := range []string{"status=UNKNOWN", "state=FAILED&state=UNKNOWN", "state=%zz", "limit=1;state=FAILED"} {
		w.send(token, "GET /v2/commands?"+query, "").expectProblem(t, contracts.CodeMalformedRequest, "query")
	}
	for _, target := range []string{
		"commands?state=unknown", "commands?limit=0", "commands?limit=501", "commands?limit=ten", "commands?cursor=abc",
		"traces?from=yesterday", "traces?to=2030-01-31T09:00:00+08:00", "traces?deviceId=%00", "traces?subject=%ff",
	} {
		name, _, _ := strings.Cut(target[strings.Index(target, "?")+1:], "=")
		w.send(operatorSecret, "GET /v2/"+target, "").expectProblem(t, contracts.CodeInvalidArgument, name+": ")
	}
	for _, line := range []string{"GET /v2/commands/not-an-id", "GET /v2/commands/%00", "POST /v2/tools/%00/calls"} {
		w.send(token, line, "").expectProblem(t, contracts.CodeForbidden, "does not exist")
	}

	for _, line := range []string{"GET /", "GET /v1/commands", "POST /v2/commands/"} {
		w.send(token, line, "").expectProblem(t, contracts.CodeNotFound, "/openapi.json")
	}
	for line, allowed := range map[string]string{"DELETE /v2/commands": "POST, GET", "GET /v2/tokens": "POST", "POST /healthz": "GET"} {
		w.send(token, line, "").expectProblem(t, contracts.CodeMethodNotAllowed, allowed).expectHeader(t, "Allow", allowed)
	}
	for _, header := range []string{"", "Bearer", "Bearer wrong", "Basic " + kioskSecret, kioskSecret, "Bearer " + token + "x"} {
		w.send("", "GET /v2/tools", "", httpHeader("Authorization", header)).
			expectProblem(t, contracts.CodeUnauthenticated, "").expectHeader(t, "WWW-Authenticate", "Bearer")
	}
	listed := w.send("", "GET /v2/tools", "", httpHeader("Authorization", "bearer "+token))
	listed.expect(t, http.StatusOK)
	listed.expectHeader(t, "Cache-Control", "no-store")

	trace := strings.Repeat("ef", 16)
	cliExpectText(t, w.send("", "GET /v2/tools", "", httpHeader("Traceparent", "00-"+trace+"-00f067aa0ba902b7-01")).body, trace)
	w.send(token, "GET /v2/tools", "", httpHeader("Traceparent", "not-a-trace-at-all")).expect(t, http.StatusOK)
}
