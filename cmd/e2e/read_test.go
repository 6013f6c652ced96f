package e2e

import (
	"encoding/json"
	"io"
	"net/http"
	"strings"
	"testing"

	"github.com/countersign-engine/countersign/cmd/internal/harness"
	"github.com/countersign-engine/countersign/contracts"
)

func callTool(t *testing.T, user contracts.Client, tool, arguments string) (contracts.CallResult, error) {
	return user.Call(t.Context(), tool, contracts.CallRequest{Arguments: json.RawMessage(arguments)})
}

func TestAReadReturnsItsResultAndIsTraced(t *testing.T) {
	t.Parallel()
	s := newSite(t, usualCatalog)
	s.downstream.On("/find", harness.Answer(http.StatusOK, `{"slots": []}`))

	for _, caller := range []contracts.Client{s.patient("patient-1"), s.As(kioskSecret)} {
		found := harness.Must(callTool(t, caller, "find", `{"day": "monday"}`))(t)
		if string(found.Result) != `{"slots":[]}` {
			t.Errorf("the result is %s", found.Result)
		}
		expectSilentOn(t, asText(t, s.expectSteps(t, found.TraceID, "tool.called")), "monday", "slots", "patient-1")
		expectMentions(t, stepsOf(t, s.As(analystSecret), found.TraceID)[0].Content, "monday", "slots")
	}
	if sent := s.downstream.Ledger("/find")[0]; sent.Body != `{"day":"monday"}` || sent.Header.Get("Countersign-Subject") != "patient-1" {
		t.Errorf("the downstream received %+v", sent)
	}
	s.expectSent(t)
}

func TestAReadThatFailsIsAnErrorAndNeverAnEmptyResult(t *testing.T) {
	t.Parallel()
	s := newSite(t, edited(t, usualCatalog, `"${DOWNSTREAM}/find"`, `"${DOWNSTREAM}/find", timeout: 1s`))
	patient := s.patient("patient-1")

	for name, fault := range map[string]http.HandlerFunc{
		"404":        harness.Answer(http.StatusNotFound, `{"inside":[]}`),
		"500":        harness.Answer(http.StatusInternalServerError, `{"inside":[]}`),
		"a redirect": http.RedirectHandler("/inside", http.StatusFound).ServeHTTP,
		"silence":    harness.Hang,
		"a hang-up":  harness.HangUp,
		"too much":   harness.Answer(http.StatusOK, `"`+strings.Repeat("x", 5<<20)+`"`),
		"half an answer": func(w http.ResponseWriter, _ *http.Request) {
			w.Header().Set("Content-Length", "100")
			_, _ = io.WriteString(w, "[]")
		},
	} {
		t.Log("answering with", name)
		s.downstream.On("/find", fault)
		problem := expectProblem(t, errorOf(callTool(t, patient, "find", `{}`)), contracts.CodeToolFailed)
		expectSilentOn(t, problem.Detail, "inside", "127.0.0.1")
		s.expectSteps(t, problem.TraceID, "tool.called")
	}
	s.expectWrites(t, "/inside", 0)
}

func TestAReadReachesOnlyGrantedToolsThatDoNotWrite(t *testing.T) {
	t.Parallel()
	s := newSite(t, withPortal(t, usualCatalog))
	patient := s.patient("patient-1")

	for _, tool := range []string{"hold", "book", "made-up"} {
		problem := expectProblem(t, errorOf(callTool(t, patient, tool, slot(1))), contracts.CodeForbidden)
		s.expectSteps(t, problem.TraceID, "security.denied")
	}
	for _, secret := range []string{portalSecret, foreignSecret, operatorSecret} {
		expectProblem(t, errorOf(callTool(t, s.As(secret), "find", `{}`)), contracts.CodeForbidden)
	}
	expectProblem(t, errorOf(callTool(t, patient, "find", `[]`)), contracts.CodeInvalidArgument)
	expectProblem(t, errorOf(patient.Prepare(t.Context(), "key-1", request("find", `{}`))), contracts.CodeInvalidArgument)
	revoking(contracts.RevocationRequest{User: "patient-1", Tool: "find"})(t, s)
	expectProblem(t, errorOf(callTool(t, patient, "find", `{}`)), contracts.CodeForbidden)
	s.expectWrites(t, "", 0)
}
