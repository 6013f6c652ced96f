package e2e

import (
	"crypto/rand"
	"net/http"
	"testing"

	"github.com/google/uuid"

	"github.com/countersign-engine/countersign/cmd/internal/harness"
	"github.com/countersign-engine/countersign/contracts"
)

func sysUndo(t *testing.T, user contracts.Client, c contracts.Command, key string, options ...contracts.Option) contracts.Command {
	t.Helper()
	return harness.Must(user.Undo(t.Context(), c.CommandID, key, options...))(t)
}

func sysExpectSame(t *testing.T, got, want contracts.Command) {
	t.Helper()
	if got.CommandID != want.CommandID {
		t.Fatalf("got the command %+v, want %+v", got, want)
	}
}

func TestSYS05_AnUndoIsOneLinkedCommandWithTheOriginalsResultAsInput(t *testing.T) {
	t.Parallel()
	s := sysSite(t, sysCatalog)
	patient := s.patient("patient-1")
	booked := sysDone(t, patient, "book", sysBooking("s-1"))

	undo := sysUndo(t, patient, booked, "key-1")
	expectState(t, undo, contracts.StateSucceeded)
	if undo.Tool != "cancel" || undo.Undoes != booked.CommandID || undo.TraceID != booked.TraceID {
		t.Errorf("the undo is %+v", undo)
	}
	if original := current(t, patient, booked); !original.Undone || original.UndoCommandID != undo.CommandID {
		t.Errorf("the original is %+v", original)
	}
	sysExpectSame(t, sysUndo(t, patient, booked, "key-1"), undo)
	sysExpectSame(t, sysUndo(t, patient, booked, "key-2"), undo)

	// Undoing the first booking again must not touch the one that took its place.
	sysDone(t, patient, "book", sysBooking("s-1"))
	sysExpectSame(t, sysUndo(t, patient, booked, "key-3"), undo)
	sysExpectBlocked(t, patient, "s-1")
	s.expectWrites(t, "/cancel", 1)
	if sent := s.downstream.Ledger("/cancel")[0]; sent.Body != `{"bookingId":9007199254740993}` || sent.Header.Get("Idempotency-Key") != undo.CommandID {
		t.Errorf("the downstream received %+v", sent)
	}
}

func TestSYS05_AnUndoThatRacesItselfOnTwoNodesIsSentOnce(t *testing.T) {
	t.Parallel()
	p := sysTwoNodes(t, sysCatalog)
	patient := p.patient("patient-1")
	for round := range 5 {
		booked := sysDone(t, patient, "book", sysBooking("s-1"))
		var (
			undos  [12]contracts.Command
			faults [12]error
		)
		together(len(undos), func(i int) {
			key := string(rune('a' + i/3))
			undos[i], faults[i] = p.everywhere(patient)[i%2].Undo(t.Context(), booked.CommandID, key)
		})
		for i, undo := range undos {
			harness.Check(t, faults[i])
			expectState(t, undo, contracts.StateSucceeded)
			sysExpectSame(t, undo, undos[0])
		}
		p.expectWrites(t, "/cancel", round+1)
	}
}

func TestSYS05_AnUndoThatTimesOutFreesNothingUntilItIsKnownToHaveSucceeded(t *testing.T) {
	t.Parallel()
	s := sysSite(t, edited(t, sysCatalog, `/cancel", timeout: 1m`, `/cancel", timeout: 5s`))
	s.downstream.On("/cancel", harness.Hang)
	patient := s.patient("patient-1")
	booked := sysDone(t, patient, "book", sysBooking("s-1"))

	undo := sysUndo(t, patient, booked, "key-1", contracts.WaitFor(0))
	sysExpectBlocked(t, patient, "s-1")
	awaitState(t, patient, undo.CommandID, contracts.StateUnknown)
	sysExpectSame(t, sysUndo(t, patient, booked, "key-2"), undo)
	if sysExpectBlocked(t, patient, "s-1"); current(t, patient, booked).Undone {
		t.Error("an undo in doubt counts as done")
	}

	harness.Must(resolve(t, s.As(operatorSecret), undo, contracts.StateSucceeded))(t)
	sysDone(t, patient, "book", sysBooking("s-1"))
	s.expectWrites(t, "/cancel", 1)
	s.expectWrites(t, "/book", 2)
}

func TestSYS05_AFailedUndoFreesNothingAndANewKeyTriesAgain(t *testing.T) {
	t.Parallel()
	p := sysTwoNodes(t, sysCatalog)
	patient := p.patient("patient-1")
	booked := sysDone(t, patient, "book", sysBooking("s-1"))
	p.downstream.On("/cancel", harness.Answer(http.StatusConflict, `{}`))
	failed := sysUndo(t, patient, booked, "key-1")
	expectState(t, failed, contracts.StateFailed)
	sysExpectBlocked(t, patient, "s-1")

	p.downstream.On("/cancel", harness.Answer(http.StatusOK, `{}`))
	sysExpectSame(t, sysUndo(t, p.elsewhere(patient), booked, "key-1"), failed)
	p.expectWrites(t, "/cancel", 1)
	second := sysUndo(t, p.elsewhere(patient), booked, "key-2")
	expectState(t, second, contracts.StateSucceeded)
	sysExpectSame(t, sysUndo(t, patient, booked, "key-1"), failed)
	sysExpectSame(t, sysUndo(t, patient, booked, "key-3"), second)
	p.expectWrites(t, "/cancel", 2)
	sysDone(t, patient, "book", sysBooking("s-1"))
}

func TestSYS05_AnL2UndoWaitsForItsOwnConfirmation(t *testing.T) {
	t.Parallel()
	s := sysSite(t, sysCatalog)
	patient := s.patient("patient-1")
	paid := sysDone(t, patient, "pay", `{"invoice":"i-1"}`)

	declined := sysUndo(t, patient, paid, "key-1")
	expectState(t, declined, contracts.StatePrepared)
	sysExpectSame(t, sysUndo(t, patient, paid, "key-2"), declined)
	harness.Must(patient.Reject(t.Context(), declined.CommandID, contracts.RejectRequest{}))(t)
	refund := sysUndo(t, patient, paid, "key-3")
	expectProblem(t, errorOf(tryConfirm(t, patient, declined)), contracts.CodeCommandNotPending)
	s.expectWrites(t, "/refund", 0)

	expectState(t, confirm(t, patient, refund), contracts.StateSucceeded)
	s.expectWrites(t, "/refund", 1)
	if sent := s.downstream.Ledger("/refund")[0].Body; sent != `{"invoice":"i-1","receipt":"r-1"}` || !current(t, patient, paid).Undone {
		t.Errorf("the downstream received %s, and the original is %+v", sent, current(t, patient, paid))
	}
}

func TestSYS05_AnUndoThatSucceededAfterAllStopsTheNextOne(t *testing.T) {
	t.Parallel()
	s := sysPlan(t, edited(t, sysCatalog, `/refund", timeout: 1m`, `/refund", timeout: 5s`))
	cutOff := s.config.Peer(t)
	store, through := harness.ProxyDatabase(t, s.config.Database)
	cutOff.Database, s.Node = through, s.config.Start(t)
	patient, operator := s.patient("patient-1"), s.As(operatorSecret)
	paid := sysDone(t, patient, "pay", `{"invoice":"i-1"}`)

	// The node that sends the first refund loses the database before it can record the success.
	s.downstream.On("/refund", func(http.ResponseWriter, *http.Request) { store.Cut() })
	first := sysUndo(t, patient, paid, "key-1")
	confirm(t, cutOff.Start(t).As(patient.Credential), first, contracts.WaitFor(0))
	awaitState(t, patient, first.CommandID, contracts.StateUnknown)
	harness.Must(resolve(t, operator, first, contracts.StateFailed))(t)
	second := sysUndo(t, patient, paid, "key-2")

	store.Restore()
	expectError(t, awaitState(t, patient, first.CommandID, contracts.StateUnknown), contracts.StateUnknown, "CONTRADICTED")
	expectProblem(t, errorOf(tryConfirm(t, patient, second)), contracts.CodeEquivalentCommandOpen)
	harness.Must(resolve(t, operator, first, contracts.StateSucceeded))(t)
	if refusal := expectProblem(t, errorOf(tryConfirm(t, patient, second)), contracts.CodeEquivalentCommandOpen); refusal.CommandID != first.CommandID {
		t.Errorf("the refusal is %+v", refusal)
	}
	s.expectWrites(t, "/refund", 1)
}

func TestSYS05_OnlyItsOwnerUndoesACommand(t *testing.T) {
	t.Parallel()
	s := sysSite(t, sysCatalog)
	patient := s.patient("patient-1")
	booked := sysDone(t, patient, "book", sysBooking("s-1"))
	for name, stranger := range map[string]contracts.Client{
		"another user":    s.User(kioskSecret, contracts.TokenRequest{User: "patient-2", Subject: "patient-1"}),
		"another subject": s.User(kioskSecret, contracts.TokenRequest{User: "patient-1", Subject: "patient-2"}),
		"another client":  s.User(sysAppSecret, contracts.TokenRequest{User: "patient-1"}),
		"another tenant":  s.User(foreignSecret, contracts.TokenRequest{User: "patient-1"}),
	} {
		foreign := expectProblem(t, errorOf(stranger.Undo(t.Context(), booked.CommandID, "key-1")), contracts.CodeForbidden)
		madeUp := expectProblem(t, errorOf(stranger.Undo(t.Context(), uuid.NewString(), "key-1")), contracts.CodeForbidden)
		if foreign.TraceID == booked.TraceID || foreign.Detail != madeUp.Detail {
			t.Errorf("%s learns %+v", name, foreign)
		}
	}
	expectProblem(t, errorOf(s.As(kioskSecret).Undo(t.Context(), booked.CommandID, "key-1")), contracts.CodeUserRequired)
	s.expectWrites(t, "/cancel", 0)
	expectState(t, sysUndo(t, patient, booked, "key-1"), contracts.StateSucceeded)
}

func TestSYS05_AnUndoNeedsASuccessAGrantAndAResult(t *testing.T) {
	t.Parallel()
	s := sysSite(t, sysCatalog)
	patient := s.patient("patient-1")
	refused := func(c contracts.Command, code contracts.Code) {
		t.Helper()
		expectProblem(t, errorOf(patient.Undo(t.Context(), c.CommandID, rand.Text())), code)
	}
	booked := sysDone(t, patient, "book", sysBooking("s-1"))
	expectProblem(t, errorOf(patient.Undo(t.Context(), booked.CommandID, "")), contracts.CodeIdempotencyKeyRequired)
	refused(prepare(t, patient, "book", sysBooking("s-2")), contracts.CodeCommandNotPending)
	refused(prepare(t, patient, "hold", `{"slotId":"s-2"}`), contracts.CodeInvalidArgument)

	s.downstream.On("/book", harness.HangUp)
	doubted := confirm(t, patient, prepare(t, patient, "book", sysBooking("s-3")))
	refused(doubted, contracts.CodeCommandNotPending)
	harness.Must(resolve(t, s.As(operatorSecret), doubted, contracts.StateSucceeded))(t)
	refused(doubted, contracts.CodeInvalidArgument)

	harness.Must(s.As(operatorSecret).Revoke(t.Context(), contracts.RevocationRequest{User: "patient-1", Tool: "cancel"}))(t)
	refused(booked, contracts.CodeForbidden)
	if s.expectWrites(t, "/cancel", 0); current(t, patient, booked).UndoCommandID != "" {
		t.Error("a refused undo was linked")
	}
}
