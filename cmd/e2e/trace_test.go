package e2e

import (
	"net/http"
	"slices"
	"testing"

	"github.com/countersign-engine/countersign/cmd/internal/harness"
	"github.com/countersign-engine/countersign/contracts"
)

var stepsOfASuccess = []string{"command.prepared", "command.confirmed", "command.claimed", "command.succeeded"}

func TestCMD17_TheFirstTraceShowsAllOfACommandAcrossARestart(t *testing.T) {
	t.Parallel()
	s := newSite(t, usualCatalog)
	s.downstream.On("/book", harness.Answer(http.StatusOK, `{"bookingId":"b-1"}`))
	first, second := newTraceID(), newTraceID()
	parent := s.User(kioskSecret, contracts.TokenRequest{User: "parent-1", Subject: "child-1", DeviceID: "lobby-1"})
	c := prepare(t, parent, "book", slot(1), contracts.InTrace(first))

	s.Kill()
	s.Node = s.config.Start(t)
	parent = s.User(kioskSecret, contracts.TokenRequest{User: "parent-1", Subject: "child-1", DeviceID: "lobby-2"})
	done := confirm(t, parent, c, contracts.InTrace(second))
	if expectState(t, done, contracts.StateSucceeded); done.TraceID != first {
		t.Errorf("the command is in the trace %s, want %s", done.TraceID, first)
	}
	expectMentions(t, s.downstream.Ledger("/book")[0].Header.Get("Traceparent"), first)
	expectProblem(t, errorOf(s.As(operatorSecret).Trace(t.Context(), second, "")), contracts.CodeForbidden)

	s.expectSteps(t, first, stepsOfASuccess...)
	steps := stepsOf(t, s.As(analystSecret), first)
	for i, kind := range []contracts.StepKind{contracts.KindCommand, contracts.KindConfirmation, contracts.KindExecution, contracts.KindExecution} {
		if steps[i].Kind != kind || steps[i].CommandID != c.CommandID {
			t.Errorf("step %d is %+v", i, steps[i])
		}
	}
	expectMentions(t, steps[0].Details, "lobby-1", `"catalogVersion":1`)
	expectMentions(t, steps[1].Details, "kiosk", "lobby-2", `"channel":"http"`, c.Digest)
	expectMentions(t, steps[1].Content, "parent-1", asText(t, c.Summary))
	expectMentions(t, steps[3].Content, "/book", "s-1", "b-1")
	s.expectWrites(t, "", 1)
}

func TestATraceHidesContentWithoutTheScopeAndRecordsEachReveal(t *testing.T) {
	t.Parallel()
	s := newSite(t, usualCatalog)
	s.downstream.On("/book", harness.Answer(http.StatusOK, `{"ward":"cardiology"}`))
	patient := s.patient("patient-1")
	c := book(t, patient, `{"slotId":"monday-nine"}`)
	content := []string{"patient-1", "monday-nine", "cardiology", "/book"}
	analyst := func(scopes ...string) contracts.Client {
		return s.User(analystSecret, contracts.TokenRequest{User: "analyst-1", Scopes: scopes})
	}

	for _, reader := range []contracts.Client{s.As(operatorSecret), analyst("traces")} {
		expectSilentOn(t, asText(t, stepsOf(t, reader, c.TraceID)), content...)
	}
	s.expectSteps(t, c.TraceID, stepsOfASuccess...)

	revealing := analyst("traces", "traces.content")
	expectMentions(t, asText(t, stepsOf(t, revealing, c.TraceID)), content...)
	reveal := stepsOf(t, revealing, c.TraceID)[len(stepsOfASuccess)]
	expectMentions(t, reveal.Details, `"client":"analyst"`)
	expectMentions(t, reveal.Content, "analyst-1")
	s.expectSteps(t, c.TraceID, slices.Concat(stepsOfASuccess, []string{"security.revealed", "security.revealed"})...)

	// A token that is already out loses the scope with its client.
	s.publish(t, edited(t, usualCatalog, "scopes: [traces, traces.content]", "scopes: [traces]"))
	expectSilentOn(t, asText(t, stepsOf(t, revealing, c.TraceID)), content...)

	for _, caller := range []contracts.Client{patient, s.As(kioskSecret), s.As(adminSecret)} {
		expectProblem(t, errorOf(caller.Trace(t.Context(), c.TraceID, "")), contracts.CodeForbidden)
		expectProblem(t, errorOf(caller.Traces(t.Context(), contracts.TraceFilter{}, contracts.Page{})), contracts.CodeForbidden)
	}
	expectSilentOn(t, s.Stderr.String(), "patient-1", "monday-nine", "cardiology")
}
