package e2e

import (
	"crypto/rand"
	"fmt"
	"net/http"
	"testing"

	"github.com/countersign-engine/countersign/cmd/internal/harness"
	"github.com/countersign-engine/countersign/contracts"
)

func TestCMD02_AnL1RunsAtOnceAndItsKeyMakesNoSecondWrite(t *testing.T) {
	t.Parallel()
	s := newSite(t, usualCatalog)
	held, release := harness.Held(harness.Answer(http.StatusCreated, `{"holdId":"h-1"}`))
	defer release()
	s.downstream.On("/hold", held)
	patient := s.patient("patient-1")
	hold := func(user contracts.Client, options ...contracts.Option) contracts.Command {
		return harness.Must(user.Prepare(t.Context(), "key-1", request("hold", slot(1)), options...))(t)
	}

	first := hold(patient, noWait)
	harness.Eventually(t, "the write has arrived", func() bool { return len(s.writes()) == 1 })
	expectState(t, hold(patient, noWait), contracts.StateExecuting)
	release()
	for range 2 {
		again := hold(patient)
		if expectState(t, again, contracts.StateSucceeded); again.CommandID != first.CommandID || string(again.Result) != `{"holdId":"h-1"}` {
			t.Fatalf("the same key gave %+v", again)
		}
	}
	expectProblem(t, errorOf(tryConfirm(t, patient, first)), contracts.CodeCommandNotPending)
	s.expectSent(t, first)

	// A key is its sender's own, so it neither replays nor blocks anybody else's command.
	otherUser := hold(s.User(kioskSecret, contracts.TokenRequest{User: "patient-2", Subject: "patient-1"}))
	otherSubject := hold(s.User(kioskSecret, contracts.TokenRequest{User: "patient-1", Subject: "child-1"}))
	s.expectSent(t, first, otherUser, otherSubject)
}

func TestCMD03_FiftyConfirmsAtOnceMakeOneWrite(t *testing.T) {
	t.Parallel()
	s, _ := newSiteOnNATS(t, usualCatalog)
	s.downstream.On("/book", func(w http.ResponseWriter, _ *http.Request) { _, _ = fmt.Fprintf(w, `{"bookingId":%q}`, rand.Text()) })
	patient := s.patient("patient-1")
	atNode := []contracts.Client{patient, s.peer(t).via(patient)}

	var sent []contracts.Command
	for _, keys := range []int{1, 5, 50} {
		c := prepare(t, patient, "book", slot(keys))
		confirmAs := func(i int) (contracts.Command, error) {
			return atNode[i%2].Confirm(t.Context(), c.CommandID, fmt.Sprint("key-", i%keys), contracts.ConfirmRequest{Digest: c.Digest})
		}
		answers, errs := make([]contracts.Command, 50), make([]error, 50)
		together(50, func(i int) { answers[i], errs[i] = confirmAs(i) })

		done, winners := awaitState(t, patient, c.CommandID, contracts.StateSucceeded), map[int]int{}
		for i, err := range errs {
			if err == nil {
				if winners[i%keys]++; string(answers[i].Result) != string(done.Result) {
					t.Errorf("a confirm under the winning key got %+v, want the result %s", answers[i], done.Result)
				}
				continue
			}
			if told := expectProblem(t, err, contracts.CodeCommandNotPending).State; !told.Running() && told != contracts.StateSucceeded {
				t.Errorf("another key was told %q", told)
			}
		}
		for _, answered := range winners {
			if answered != 50/keys {
				t.Errorf("%d of the winning key's %d confirms got the result", answered, 50/keys)
			}
		}
		if len(winners) != 1 {
			t.Errorf("%d of %d keys won", len(winners), keys)
		}
		if told := expectProblem(t, errorOf(tryConfirm(t, patient, c)), contracts.CodeCommandNotPending).State; told != contracts.StateSucceeded {
			t.Errorf("a later key was told %q", told)
		}
		sent = append(sent, c)
	}
	s.expectSent(t, sent...)
}

func TestCMD06_AKeyStandsForExactlyOneRequest(t *testing.T) {
	t.Parallel()
	s := newSite(t, usualCatalog)
	patient := s.patient("patient-1")
	first := harness.Must(patient.Prepare(t.Context(), "key-1", request("book", `{"slotId":"s-1","note":{"a":1,"b":2}}`)))(t)

	for _, body := range []string{
		`{"tool":"book","arguments":{"slotId":"s-2","note":{"a":1,"b":2}}}`,
		`{"tool":"book","arguments":{"slotId":"s-1","note":{"a":1,"b":2}},"conversationId":"c-1"}`,
		`{"tool":"hold","arguments":{"slotId":"s-1"}}`,
	} {
		postText(t, patient, "/v2/commands", "key-1", body).expect(t, http.StatusUnprocessableEntity, "IDEMPOTENCY_KEY_REUSED")
	}
	reordered := "{ \"arguments\" : {\"note\": {\"b\": 2, \"a\": 1},\n\t\"slotId\": \"s\\u002d1\"}, \"tool\": \"book\" }"
	postText(t, patient, "/v2/commands", "key-1", reordered).expect(t, http.StatusCreated, first.CommandID, first.Digest, "PREPARED")
	postText(t, patient, "/v2/commands", "", reordered).expect(t, http.StatusBadRequest, "IDEMPOTENCY_KEY_REQUIRED")
	postConfirm(t, patient, first, "").expect(t, http.StatusBadRequest, "IDEMPOTENCY_KEY_REQUIRED")
	s.expectSent(t)

	postConfirm(t, patient, first, "key-1").expect(t, http.StatusOK, "SUCCEEDED")
	postText(t, patient, "/v2/commands", "key-1", reordered).expect(t, http.StatusCreated, first.CommandID, "SUCCEEDED")
	altered := contracts.ConfirmRequest{Digest: "0" + first.Digest}
	expectProblem(t, errorOf(patient.Confirm(t.Context(), first.CommandID, "key-1", altered)), contracts.CodeIdempotencyKeyReused)
	s.expectSent(t, first)
}

func TestCMD06_LargeIntegersStayExactAndDistinct(t *testing.T) {
	t.Parallel()
	s := newSite(t, usualCatalog)
	patient := s.patient("patient-1")
	// As doubles, the two are the same number.
	const odd, even = `{"count":9007199254740993,"slotId":"s-1"}`, `{"count":9007199254740992,"slotId":"s-1"}`

	harness.Must(patient.Prepare(t.Context(), "key-1", request("book", odd)))(t)
	expectProblem(t, errorOf(patient.Prepare(t.Context(), "key-1", request("book", even))), contracts.CodeIdempotencyKeyReused)

	running, _ := s.inFlight(t, patient, odd)
	expectMentions(t, running.Summary, "9007199254740993")
	s.downstream.On("/book", harness.Answer(http.StatusOK, `{"id":18446744073709551617}`))
	other := book(t, patient, even)
	sent := s.downstream.Ledger("/book")
	if len(sent) != 2 || sent[0].Body != odd || sent[1].Body != even || string(running.Arguments) != odd {
		t.Errorf("the downstream received %+v", sent)
	}
	if result := current(t, patient, other).Result; string(result) != `{"id":18446744073709551617}` {
		t.Errorf("the result is %s", result)
	}
}
