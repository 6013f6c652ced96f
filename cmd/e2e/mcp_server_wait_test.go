package e2e

import (
	"fmt"
	"net/http"
	"strings"
	"testing"

	"github.com/countersign-engine/countersign/cmd/internal/harness"
	"github.com/countersign-engine/countersign/contracts"
)

func TestMCPWriteThatOutlastsItsCallIsStillRunningAndSentOnce(t *testing.T) {
	t.Parallel()
	s := newSite(t, usualCatalog)
	slow, release := harness.Held(harness.Answer(http.StatusOK, `{"ok":true}`))
	defer release()
	s.downstream.On("/book", slow)
	host, in := mcpRaw(t, s.patient("patient-1")), mcpInvocation("book", slot(1))

	call := host.ask(in)
	call.accept(host).expect(t, http.StatusAccepted)
	harness.Eventually(t, "the write has arrived", func() bool { return len(s.downstream.Ledger("/book")) > 0 })

	// A repeat waits for the outcome too, and cancelling it ends that wait as its 30 seconds would.
	repeated := make(chan wireAnswer, 1)
	go func() { repeated <- host.post(mcpInvoke("repeat", asText(t, in))) }()
	trace := strings.Split(s.downstream.Ledger("/book")[0].Header.Get("Traceparent"), "-")[1]
	harness.Eventually(t, "the repeat is waiting", func() bool {
		return strings.Count(fmt.Sprint(typesOf(stepsOf(t, s.As(operatorSecret), trace))), "request.invoked") == 2
	})
	host.cancel("repeat")
	(<-repeated).expect(t, http.StatusOK, `"errorCode":"STILL_RUNNING"`, `"state":"EXECUTING"`, `"idempotentHit":true`, "Do not try again")

	release()
	call.result().expect(t, contracts.StateSucceeded, "")
	s.expectWrites(t, "/book", 1)
}

func TestMCPQuestionThatIsOpenAtAnErasureCanNeverBeConfirmed(t *testing.T) {
	t.Parallel()
	s := newSite(t, usualCatalog)
	host := mcpRaw(t, s.patient("patient-1"))
	call := host.ask(mcpInvocation("book", `{"slotId":"private-slot"}`))
	harness.Must(s.As(operatorSecret).Erase(t.Context(), contracts.ErasureRequest{Subject: "patient-1"}))(t)
	call.accept(host).expect(t, http.StatusUnauthorized)
	host.post(mcpToolPing).expect(t, http.StatusUnauthorized)

	call.accept(host.as(s.patient("patient-1"))).expect(t, http.StatusAccepted)
	expectSilentOn(t, call.result().expect(t, "", contracts.CodeUnauthenticated).text+s.Stderr.String(), "private-slot", "patient-1")
	s.expectSent(t)
}
