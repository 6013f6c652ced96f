package e2e

import (
	"crypto/rand"
	"encoding/hex"
	"fmt"
	"net/http"
	"strings"
	"testing"

	otlp "go.opentelemetry.io/proto/slim/otlp/trace/v1"

	"github.com/countersign-engine/countersign/adapters/egress/egresstest"
	"github.com/countersign-engine/countersign/cmd/internal/harness"
	"github.com/countersign-engine/countersign/contracts"
)

func TestSpansShareTheTraceIDAndOutlastAnAbsentCollector(t *testing.T) {
	t.Parallel()
	s := ssePlan(t, sseOrigin)
	spans := newCollector(t, s.site)
	s.Node = s.config.Start(t)
	patient, talked := s.patient("patient-1"), newTraceID()
	for _, err := range patient.StartTurn(t.Context(), sseConverse(t, patient, "desk"), rand.Text(), contracts.TurnRequest{Text: s.search()}, contracts.InTrace(talked)) {
		harness.Check(t, err)
	}
	request := spans.span(t, talked, "POST /v2/conversations/{id}/turns", "http.response.status_code=200")
	turn := spans.span(t, talked, "turn", "gen_ai.agent.name=desk", "countersign.state=COMPLETED", "countersign.tenant=mercy")
	expectUnder(t, request, turn)
	expectUnder(t, turn, spans.span(t, talked, "chat small", "gen_ai.provider.name=main"), spans.span(t, talked, "execute_tool find", "countersign.delivery=answered"))
	if hex.EncodeToString(request.GetParentSpanId()) != "0000000000000001" || turn.GetEndTimeUnixNano() == turn.GetStartTimeUnixNano() {
		t.Errorf("the request has left its caller's span, or the turn has no length: %v %v", request, turn)
	}

	doubted := s.inDoubt(t, patient, slot(1))
	command := spans.span(t, doubted.TraceID, "command", "gen_ai.tool.name=book", "countersign.command.id="+doubted.CommandID, "error.type=NO_CLEAR_ANSWER")
	if command.GetStatus().GetCode() != otlp.Status_STATUS_CODE_ERROR || turn.GetStatus() != nil {
		t.Errorf("the command in doubt is %v, and the good turn %v", command.GetStatus(), turn.GetStatus())
	}

	for header, span := range map[*http.Header]*otlp.Span{
		&s.model.Requests()[0].Header:           spans.span(t, talked, "chat small"),
		&s.downstream.Ledger("/find")[0].Header: spans.span(t, talked, "execute_tool find"),
		&s.downstream.Ledger("/book")[0].Header: command,
	} {
		regExpectSame(t, "the traceparent of "+span.GetName(), header.Get("Traceparent"), fmt.Sprintf("00-%x-%x-01", span.GetTraceId(), span.GetSpanId()))
	}

	spans.refusing.Store(true)
	expectState(t, book(t, patient, slot(2)), contracts.StateSucceeded)
	harness.Eventually(t, "the loss is counted and logged", func() bool {
		return sseGauge(t, s.Node, "countersign_spans_lost_total") > 0 && strings.Contains(s.Stderr.String(), "it answered 503")
	})
	spans.refusing.Store(false)
	last := book(t, patient, slot(3))
	s.Stop()
	spans.span(t, last.TraceID, "command", "countersign.state=SUCCEEDED")
	expectSilentOn(t, s.Stderr.String(), collectorKey)
}

func TestSpansWithABadFlagStopStartUp(t *testing.T) {
	t.Parallel()
	serve := func(flags ...string) *harness.Process {
		return harness.Launch(t, []string{"DOWNSTREAM=http://127.0.0.1:1"}, append([]string{
			"serve", "--catalog", harness.File(t, usualCatalog), "--data", t.TempDir(), "--listen", "127.0.0.1:0",
		}, flags...)...)
	}
	cliFails(t, serve("--otlp-endpoint", "127.0.0.1:4318"), 1, "--otlp-endpoint must be an http")
	cliFails(t, serve("--otlp-endpoint", "http://"+egresstest.DeadAddress(t), "--otlp-headers", adminSecret), 1, "--otlp-headers must be")
}
