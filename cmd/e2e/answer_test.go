package e2e

import (
	"net/http"
	"strings"
	"testing"

	"github.com/countersign-engine/countersign/cmd/internal/harness"
	"github.com/countersign-engine/countersign/contracts"
)

func TestCMD13_ARefusalFailsTheCommandWithASafeReason(t *testing.T) {
	t.Parallel()
	s := newSite(t, usualCatalog)
	patient := s.patient("patient-1")

	var sent []contracts.Command
	for _, status := range []int{http.StatusBadRequest, http.StatusConflict, http.StatusTooManyRequests} {
		s.downstream.On("/book", harness.Answer(status, `{"error":"taken by patient-2"}`))
		c := book(t, patient, slot(1))
		expectError(t, c, contracts.StateFailed, "TOOL_REFUSED")
		expectSilentOn(t, asText(t, c), "patient-2", "127.0.0.1")
		sent = append(sent, c)
	}
	s.expectSent(t, sent...)
	expectMentions(t, asText(t, stepsOf(t, s.As(analystSecret), sent[0].TraceID)), "taken by patient-2")
	expectSilentOn(t, s.Stderr.String(), "patient-")
}

func TestCMD13_ASystemThatCannotBeReachedIsTriedAgainWithinABound(t *testing.T) {
	t.Parallel()
	// No TLS handshake gets through, so it is certain that nothing was sent, and each attempt can be counted.
	unreachable := harness.NewProxy(t)
	s := newSite(t, edited(t, usualCatalog, "${DOWNSTREAM}/book", "https://"+unreachable.Address+"/book"))

	c := book(t, s.patient("patient-1"), slot(1))
	expectError(t, c, contracts.StateFailed, "TOOL_UNREACHABLE")
	expectSilentOn(t, asText(t, c), "127.0.0.1")
	s.Stop()
	if attempts := unreachable.Accepted(); attempts < 2 || attempts > 4 {
		t.Errorf("it was tried %d times", attempts)
	}
}

func TestCMD15_TheOutcomeIsRecordedWhateverTheAnswerHolds(t *testing.T) {
	t.Parallel()
	s := newSite(t, usualCatalog)
	patient := s.patient("patient-1")
	text := func(size int) string { return `"` + strings.Repeat("x", size) + `"` }

	var sent []contracts.Command
	for _, answer := range []struct{ name, body, kept string }{
		{"an escaped NUL", `{"a":"x\u0000y"}`, `{"a":"x\u0000y"}`},
		{"a bare NUL", "x\x00y", `"x\u0000y"`},
		{"half a surrogate", `{"a":"x\ud800y"}`, "x\uFFFDy"},
		{"bytes that are not UTF-8", "{\"a\":\"x\xffy\"}", "x\uFFFDy"},
		{"deep nesting", strings.Repeat("[", 20_000) + strings.Repeat("]", 20_000), "[[["},
		{"a large body", text(1 << 20), text(1 << 20)},
		{"a body that grows when escaped", strings.Repeat("\x00", 1<<20), `\u0000`},
		{"a body past the limit", text(5 << 20), ""},
	} {
		for status, state := range map[int]contracts.State{
			http.StatusOK: contracts.StateSucceeded, http.StatusConflict: contracts.StateFailed, http.StatusBadGateway: contracts.StateUnknown,
		} {
			s.downstream.On("/book", harness.Answer(status, answer.body))
			c := current(t, patient, book(t, patient, slot(len(sent))))
			if c.State != state || status == http.StatusOK && !strings.Contains(string(c.Result), answer.kept) {
				t.Errorf("after %d with %s, the command is %s with the result %.80s", status, answer.name, c.State, c.Result)
			}
			if steps := stepsOf(t, s.As(analystSecret), c.TraceID); len(steps) != 4 || len(steps[3].Content) == 0 {
				t.Errorf("after %d with %s, the trace has %v", status, answer.name, typesOf(steps))
			}
			sent = append(sent, c)
		}
	}
	s.expectSent(t, sent...)
	harness.Must(s.As(adminSecret).Verify(t.Context()))(t)
}
