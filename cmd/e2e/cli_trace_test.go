package e2e

import (
	"encoding/json"
	"net/http"
	"strings"
	"testing"

	"golang.org/x/sync/errgroup"

	"github.com/countersign-engine/countersign/cmd/internal/harness"
	"github.com/countersign-engine/countersign/contracts"
)

func TestCLI_TraceKeepsControlSequencesFromTheTerminal(t *testing.T) {
	t.Parallel()
	const hostile = "a\x1b[2J\u009b31m\u202e\x7f\r\nforged line\U000e0041"
	quoted := string(harness.Must(json.Marshal(hostile))(t))
	s := newSite(t, usualCatalog)
	s.downstream.On("/find", harness.Answer(http.StatusInternalServerError, hostile))
	s.downstream.On("/hold", harness.Answer(http.StatusOK, quoted))
	patient := s.User(kioskSecret, contracts.TokenRequest{User: "patient\u202e1", DeviceID: "kiosk\u202e1"})
	c := prepare(t, patient, "book", `{"slotId":`+quoted+`}`)
	same := contracts.InTrace(c.TraceID)
	harness.Must(patient.Reject(t.Context(), c.CommandID, contracts.RejectRequest{Reason: hostile}))(t)
	prepare(t, patient, "hold", `{"slotId":"s-1"}`, same)
	_, err := patient.Call(t.Context(), "find", contracts.CallRequest{}, same)
	expectProblem(t, err, contracts.CodeToolFailed)
	_, err = tryConfirm(t, s.patient("patient-2"), c, same)
	expectProblem(t, err, contracts.CodeForbidden)

	plain := cliSucceeds(t, nil, cliAt(s.Node, analystSecret, "trace", c.TraceID)...)
	cliExpectText(t, plain, "command.prepared", "command.rejected", "tool.called", "security.denied",
		`reason: a\u001b[2J\u009b31m\u202e`, `answer: a\u001b[2J`, `device=kiosk\u202e1`)
	if strings.Contains(plain, "\nforged") {
		t.Error("a user's text began a line")
	}

	asJSON := cliSucceeds(t, nil, cliAt(s.Node, analystSecret, "trace", c.TraceID, "--json")...)
	cliExpectText(t, asJSON, "security.revealed")
	var trace struct {
		Steps []struct{ Content struct{ Reason string } }
	}
	if harness.Check(t, json.Unmarshal([]byte(asJSON), &trace)); trace.Steps[1].Content.Reason != hostile {
		t.Errorf("the reason reads back as %q", trace.Steps[1].Content.Reason)
	}

	if bare := cliSucceeds(t, nil, cliAt(s.Node, operatorSecret, "trace", c.TraceID)...); strings.Contains(bare, "forged") || strings.Contains(bare, "patient") {
		t.Errorf("content is shown without its scope:\n%s", bare)
	}
}

func TestCLI_TracePrintsEveryPage(t *testing.T) {
	t.Parallel()
	const steps = 1010
	s, id := newSite(t, usualCatalog), strings.Repeat("ab", 16)
	patient := s.patient("patient-1")
	var calls errgroup.Group
	calls.SetLimit(16)
	for range steps {
		calls.Go(func() error {
			_, err := patient.Call(t.Context(), "find", contracts.CallRequest{}, contracts.InTrace(id))
			return err
		})
	}
	harness.Check(t, calls.Wait())
	if harness.Must(s.As(operatorSecret).Trace(t.Context(), id, ""))(t).NextCursor == "" {
		t.Fatal("the trace fits on one page")
	}

	if lines := strings.Count(cliSucceeds(t, nil, cliAt(s.Node, operatorSecret, "trace", id)...), "\n"); lines != steps {
		t.Errorf("it printed %d lines", lines)
	}
	var whole contracts.Trace
	harness.Check(t, json.Unmarshal([]byte(cliSucceeds(t, nil, cliAt(s.Node, operatorSecret, "trace", id, "--json")...)), &whole))
	if len(whole.Steps) != steps || whole.TraceID != id || whole.NextCursor != "" {
		t.Fatalf("it printed %d steps of %s, and the cursor %q", len(whole.Steps), whole.TraceID, whole.NextCursor)
	}
	for i := 1; i < steps; i++ {
		if whole.Steps[i].Position <= whole.Steps[i-1].Position {
			t.Fatalf("step %d is repeated or out of order", i)
		}
	}
}

func TestCLI_VerifyFindsAnAlteredRow(t *testing.T) {
	t.Parallel()
	s := newSite(t, usualCatalog)
	expectState(t, prepare(t, s.patient("patient-1"), "hold", `{"slotId":"s-1"}`), contracts.StateSucceeded)
	head := cliSQL(t, s.config.Database, `
		select format('position %s, whose hash is %s.', position, encode(hash, 'hex')) from countersign.events order by position desc limit 1`)
	cliExpectText(t, cliSucceeds(t, nil, cliAt(s.Node, adminSecret, "verify")...), "whole", head[0])

	cliSQL(t, s.config.Database, "update countersign.events set at = at - interval '1 hour' where position = 3")
	expectFindings(t, s.Node, nil, "ALTERED", "position 3 ")
}
