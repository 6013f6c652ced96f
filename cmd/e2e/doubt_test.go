package e2e

import (
	"crypto/rand"
	"net/http"
	"strings"
	"testing"

	"github.com/countersign-engine/countersign/cmd/internal/harness"
	"github.com/countersign-engine/countersign/contracts"
)

func resolve(t *testing.T, operator contracts.Client, c contracts.Command, state contracts.State) (contracts.Command, error) {
	return operator.Resolve(t.Context(), c.CommandID, contracts.ResolveRequest{State: state, Evidence: "the desk looked it up"})
}

func TestCMD11_AWriteWithNoClearAnswerIsSentOnceAndStaysUnknownUntilSettled(t *testing.T) {
	t.Parallel()
	s := newSite(t, edited(t, usualCatalog, "timeout: 30s", "timeout: 2s"))
	patient, operator := s.patient("patient-1"), s.As(operatorSecret)
	redirect := func(status int) http.HandlerFunc { return http.RedirectHandler("/elsewhere", status).ServeHTTP }

	var doubted []contracts.Command
	for i, fault := range []http.HandlerFunc{
		harness.Hang, harness.HangUp,
		harness.Answer(http.StatusInternalServerError, `{}`), harness.Answer(http.StatusServiceUnavailable, `{}`),
		harness.Answer(http.StatusRequestTimeout, `{}`), redirect(http.StatusTemporaryRedirect), redirect(http.StatusSeeOther),
	} {
		s.downstream.On("/book", fault)
		c := book(t, patient, slot(i))
		expectError(t, c, contracts.StateUnknown, "NO_CLEAR_ANSWER")
		doubted = append(doubted, c)
	}

	for _, c := range doubted[:2] {
		expectState(t, harness.Must(resolve(t, operator, c, contracts.StateSucceeded))(t), contracts.StateSucceeded)
		expectState(t, current(t, patient, c), contracts.StateSucceeded)
	}
	s.downstream.On("/status", harness.Answer(http.StatusOK, `{"state":"succeeded","result":{"bookingId":"b-1"}}`))
	for _, c := range doubted[2:] {
		if settled := awaitState(t, patient, c.CommandID, contracts.StateSucceeded); string(settled.Result) != `{"bookingId":"b-1"}` {
			t.Errorf("the result is %s", settled.Result)
		}
	}
	s.expectSent(t, doubted...)
	s.expectWrites(t, "/elsewhere", 0)
}

func TestCMD11_AHangUpOnAReusedConnectionIsNotSentAgain(t *testing.T) {
	t.Parallel()
	s := newSite(t, edited(t, usualCatalog, "every: 200ms", "every: 1h"))
	patient := s.patient("patient-1")

	first := book(t, patient, slot(1))
	second := s.inDoubt(t, patient, slot(2))
	s.expectSent(t, first, second)
	if ledger := s.downstream.Ledger("/book"); ledger[0].From != ledger[1].From {
		t.Errorf("the connection was not reused: the writes came from %s and %s", ledger[0].From, ledger[1].From)
	}
}

func TestCMD11_OnlyAPlainStatusAnswerSettles(t *testing.T) {
	t.Parallel()
	s := newSite(t, edited(t, usualCatalog, "every: 200ms", "every: 1ms, absentAfter: 1h"))
	patient := s.patient("patient-1")
	c := s.inDoubt(t, patient, slot(1))

	for _, unclear := range []http.HandlerFunc{
		harness.HangUp, harness.Answer(http.StatusNotFound, ``), harness.Answer(http.StatusInternalServerError, `{"state":"failed"}`),
		harness.Answer(http.StatusOK, `{"state":"pending"}`), harness.Answer(http.StatusOK, `{"state":"absent"}`),
	} {
		s.downstream.On("/status", unclear)
		// A command has one question out at a time, so the second shows that the first has been judged.
		s.awaitQuestions(t, c, 2)
		expectState(t, current(t, patient, c), contracts.StateUnknown)
	}
	s.downstream.On("/status", harness.Answer(http.StatusOK, `{"state":"failed"}`))
	expectError(t, awaitState(t, patient, c.CommandID, contracts.StateFailed), contracts.StateFailed, "NOT_APPLIED")
	s.expectSent(t, c)
}

func TestCMD12_TheSameWriteIsRefusedWhileOneIsRunningOrUnknown(t *testing.T) {
	t.Parallel()
	s, _ := newSiteOnNATS(t, withPortal(t, oneAtATime(t)))
	owner := s.patient("patient-1")
	const same = `{"slotId":"s-1","count":1}`
	expectBlocked := func(first contracts.Command, arguments string) {
		t.Helper()
		for caller, named := range map[contracts.Client]string{
			owner: first.CommandID,
			s.User(kioskSecret, contracts.TokenRequest{User: "parent-1", Subject: "patient-1"}): "",
			s.User(portalSecret, contracts.TokenRequest{User: "patient-1"}):                     "",
		} {
			second := prepare(t, caller, "book", arguments)
			answer := postConfirm(t, caller, second, rand.Text(), noWait)
			if answer.expect(t, http.StatusConflict, "EQUIVALENT_COMMAND_OPEN", named); named == "" {
				expectSilentOn(t, answer.body, first.CommandID, first.TraceID)
			}
			expectState(t, current(t, caller, second), contracts.StatePrepared)
		}
	}

	running, release := s.inFlight(t, owner, same)
	waiting := queued(t, owner, slot(2))
	expectBlocked(running, same)
	expectBlocked(waiting, slot(2))
	release()
	awaitState(t, owner, running.CommandID, contracts.StateSucceeded)
	awaitState(t, owner, waiting.CommandID, contracts.StateSucceeded)

	doubted := s.inDoubt(t, owner, same)
	for _, spelling := range []string{same, `{"count":1.0,"slotId":"s-1"}`, `{"count":10e-1,"slotId":"s\u002d1"}`} {
		expectBlocked(doubted, spelling)
	}
	s.publish(t, edited(t, s.config.Catalog, "Book a slot", "Reserve a slot", "timeout: 30s", "timeout: 40s"))
	expectBlocked(doubted, same)
	s.expectSent(t, running, waiting, doubted)

	otherSubject, otherArguments := book(t, s.patient("patient-2"), same), book(t, owner, `{"slotId":"s-1","count":2}`)
	harness.Must(resolve(t, s.As(operatorSecret), doubted, contracts.StateFailed))(t)
	s.expectSent(t, running, waiting, doubted, otherSubject, otherArguments, book(t, owner, same))
}

func TestCMD12_OfEquivalentCommandsThatRaceOnTwoNodesOneRuns(t *testing.T) {
	t.Parallel()
	s, _ := newSiteOnNATS(t, usualCatalog)
	s.downstream.On("/hold", harness.HangUp)
	s.downstream.On("/book", harness.HangUp)
	patient := s.patient("patient-1")
	atNode := []contracts.Client{patient, s.peer(t).via(patient)}

	prepared, errs := make([]contracts.Command, 20), make([]error, 40)
	for i := range prepared {
		prepared[i] = prepare(t, patient, "book", slot(1))
	}
	together(len(errs), func(i int) {
		if i < len(prepared) {
			_, errs[i] = tryConfirm(t, atNode[i%2], prepared[i])
		} else {
			_, errs[i] = atNode[i%2].Prepare(t.Context(), rand.Text(), request("hold", slot(1)))
		}
	})
	refused := 0
	for _, err := range errs {
		if hasCode(err, contracts.CodeEquivalentCommandOpen) {
			refused++
		}
	}
	if refused != len(errs)-2 {
		t.Errorf("%d of %d were refused as equivalent: %v", refused, len(errs), errs)
	}
	s.expectWrites(t, "/book", 1)
	s.expectWrites(t, "/hold", 1)

	// Another tenant's write is never the same one, even under the same names.
	expectState(t, book(t, s.User(foreignSecret, contracts.TokenRequest{User: "patient-1"}), slot(1)), contracts.StateSucceeded)
}

func TestOnlyAnOperatorWithEvidenceResolvesAndOnlyWhatIsUnknown(t *testing.T) {
	t.Parallel()
	s := newSite(t, usualCatalog)
	patient, operator := s.patient("patient-1"), s.As(operatorSecret)
	doubted, done, prepared := s.inDoubt(t, patient, slot(1)), book(t, patient, slot(2)), prepare(t, patient, "book", slot(3))
	running, _ := s.inFlight(t, patient, slot(4))

	for _, caller := range []contracts.Client{patient, s.As(kioskSecret), s.As(analystSecret), s.As(adminSecret)} {
		expectProblem(t, errorOf(resolve(t, caller, doubted, contracts.StateFailed)), contracts.CodeForbidden)
	}
	for _, invalid := range []contracts.ResolveRequest{
		{State: contracts.StateConfirmed, Evidence: "try again"}, {State: contracts.StateUnknown, Evidence: "none"},
		{State: contracts.StateFailed, Evidence: " "}, {State: contracts.StateFailed, Evidence: strings.Repeat("e", contracts.MaxNoteLength+1)},
	} {
		expectProblem(t, errorOf(operator.Resolve(t.Context(), doubted.CommandID, invalid)), contracts.CodeInvalidArgument)
	}
	for _, c := range []contracts.Command{done, prepared, running} {
		if told := expectProblem(t, errorOf(resolve(t, operator, c, contracts.StateFailed)), contracts.CodeCommandNotPending).State; told != c.State {
			t.Errorf("the operator was told %s of a command that is %s", told, c.State)
		}
	}

	person := s.User(operatorSecret, contracts.TokenRequest{User: "operator-1", Scopes: []string{"operate"}})
	for range 2 {
		resolved := harness.Must(resolve(t, person, doubted, contracts.StateFailed))(t)
		if expectError(t, resolved, contracts.StateFailed, "NOT_APPLIED"); resolved.Arguments != nil || resolved.Summary != "" {
			t.Errorf("the operator was shown content: %+v", resolved)
		}
	}
	expectProblem(t, errorOf(resolve(t, operator, doubted, contracts.StateSucceeded)), contracts.CodeCommandNotPending)
	steps := stepsOf(t, s.As(analystSecret), doubted.TraceID)
	finding := steps[len(steps)-2]
	expectMentions(t, finding.Details, `"source":"operator"`, `"state":"FAILED"`)
	expectMentions(t, finding.Content, "operator-1", "the desk looked it up")
	s.expectSent(t, doubted, done, running)
}
