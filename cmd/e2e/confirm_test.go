package e2e

import (
	"net/http"
	"strings"
	"testing"

	"github.com/countersign-engine/countersign/cmd/internal/harness"
	"github.com/countersign-engine/countersign/contracts"
)

func TestCMD01_NothingIsSentBeforeTheConfirmAndOneWriteAfter(t *testing.T) {
	t.Parallel()
	s := newSite(t, usualCatalog)
	s.downstream.On("/book", harness.Answer(http.StatusCreated, `{"bookingId": "b-1"}`))
	patient := s.patient("patient-1")

	prepared := prepare(t, patient, "book", `{"slotId": "s-1", "count": 2}`)
	expectState(t, prepared, contracts.StatePrepared)
	if !strings.Contains(prepared.Summary, "s-1") || !strings.Contains(prepared.Summary, "patient-1") {
		t.Errorf("the summary %q does not name the slot and the patient", prepared.Summary)
	}
	s.expectWrites(t, "", 0)

	done := confirm(t, patient, prepared)
	expectState(t, done, contracts.StateSucceeded)
	s.expectWrites(t, "", 1)
	sent := s.downstream.Ledger("/book")[0]
	if sent.Body != `{"count":2,"slotId":"s-1"}` || sent.Header.Get("Idempotency-Key") != done.CommandID {
		t.Errorf("the downstream received %+v", sent)
	}
	if string(done.Result) != `{"bookingId":"b-1"}` {
		t.Errorf("the result is %s", done.Result)
	}
}
