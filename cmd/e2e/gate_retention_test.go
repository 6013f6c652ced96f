package e2e

import (
	"crypto/rand"
	"net/http"
	"slices"
	"strings"
	"testing"

	"github.com/countersign-engine/countersign/adapters/hospital"
	"github.com/countersign-engine/countersign/cmd/internal/harness"
	"github.com/countersign-engine/countersign/contracts"
)

const (
	retentionOfASecond = "\ntenants:\n  - {name: mercy, retention: 1s}\n"
	// custodyBook gives book an undo, and an exclusion that outlasts a test.
	custodyBook = bookWindow + "\n    undo: {tool: hold, arguments: '{\"slotId\": \"fixed\"}'}\n    exclusive: {afterSuccess: 1h}"
)

func custodyStart(t *testing.T) (s *sseSite, other *site) {
	t.Helper()
	s = ssePlan(t, sseOrigin)
	s.config.Catalog, s.config.NATS = edited(t, s.config.Catalog, bookWindow, custodyBook), harness.NewNATS(t).URL
	s.Node = s.config.Start(t)
	return s, s.peer(t)
}

func awaitErased(t *testing.T, user contracts.Client, c contracts.Command) {
	t.Helper()
	harness.Eventually(t, "the command is erased", func() bool { return current(t, user, c).Erased })
}

func expectKept(t *testing.T, user contracts.Client, commands ...contracts.Command) {
	t.Helper()
	for _, c := range commands {
		if now := current(t, user, c); now.Erased || string(now.Arguments) != string(c.Arguments) {
			t.Errorf("the command is now %s", asText(t, now))
		}
	}
}

// custodyPast is what a patient has left behind: a conversation with a search, and a booking with a large argument.
type custodyPast struct {
	conversation, key, marker string
	asked                     contracts.PrepareRequest
	turn                      contracts.Turn
	booked                    contracts.Command
}

// leavePast also puts the conversation in the other node's cache.
func (s *sseSite) leavePast(t *testing.T, user contracts.Client, other *site) (p custodyPast) {
	t.Helper()
	p.conversation, p.key, p.marker = sseConverse(t, user, "desk"), rand.Text(), s.search()
	p.turn = sseTalk(t, user, p.conversation, contracts.TurnRequest{Text: p.marker})
	p.asked = request("book", `{"slotId":"s-9","note":"`+strings.Repeat(p.marker, 5000)+`"}`)
	p.booked = confirm(t, user, harness.Must(user.Prepare(t.Context(), p.key, p.asked))(t))
	expectMentions(t, asText(t, harness.Must(other.via(user).Conversation(t.Context(), p.conversation))(t)), p.marker, "Tuesday")
	return p
}

// expectGone reads the past through every route, each answer checked against the OpenAPI file, and tries to act on it.
func (p custodyPast) expectGone(t *testing.T, s *sseSite, at *site, token string) {
	t.Helper()
	w, ctx := httpWatch(t, at), t.Context()
	user, analyst := w.as(token), w.as(analystSecret)
	conversation, turn := harness.Must(user.Conversation(ctx, p.conversation))(t), harness.Must(user.Turn(ctx, p.turn.TurnID))(t)
	again := harness.Must(user.Prepare(ctx, p.key, p.asked))(t)
	if conversation.MessageCount != 2 || !turn.Erased || !again.Erased || again.CommandID != p.booked.CommandID || again.State != contracts.StateSucceeded {
		t.Errorf("got %s", asText(t, []any{conversation, turn, again}))
	}
	expectSilentOn(t, asText(t, []any{conversation, turn, again, stepsOf(t, analyst, p.turn.TraceID), stepsOf(t, analyst, p.booked.TraceID)}), p.marker, "Tuesday", "Looking.")
	for _, route := range []string{"commands", "conversations", "conversations/" + p.conversation + "/turns", "turns/" + p.turn.TurnID + "/events"} {
		answer := w.send(token, "GET /v2/"+route, "")
		answer.expect(t, http.StatusOK)
		expectSilentOn(t, answer.body, p.marker, "Tuesday", "Looking.")
	}
	expectProblem(t, errorOf(user.Result(ctx, p.turn.SemanticResult.ResultRef)), contracts.CodeResultExpired)
	expectProblem(t, errorOf(user.Undo(ctx, p.booked.CommandID, rand.Text())), contracts.CodeContentErased)
	expectProblem(t, errorOf(tryConfirm(t, user, prepare(t, user, "book", string(p.asked.Arguments)))), contracts.CodeEquivalentCommandOpen)

	next := sseTalk(t, at.As(token), p.conversation, contracts.TurnRequest{Text: "the second one"})
	if asked := s.asked("the second one"); len(asked) != 1 || len(asked[0].Messages) != 2 || len(next.Commands) > 0 {
		t.Fatalf("the model was asked %s, and the turn is %s", asText(t, asked), asText(t, next))
	}
	expectSilentOn(t, s.asked("the second one")[0].Body, p.marker, "Tuesday")
	if found := sseTalk(t, at.As(token), p.conversation, contracts.TurnRequest{Text: s.search()}); len(found.SemanticResult.Candidates) != 2 {
		t.Errorf("a new search gave %s", asText(t, found))
	}
	s.expectWrites(t, "/hold", 0)
	regExpectSame(t, "writes of the booking", s.writes()[p.booked.CommandID], 1)
	harness.Must(at.As(adminSecret).Verify(ctx))(t)
}

func TestGATE14_ContentPastItsTermIsBlankedUnlessItIsStillNeeded(t *testing.T) {
	t.Parallel()
	s, other := custodyStart(t)
	ctx, operator := t.Context(), s.As(operatorSecret)
	patient, busy, held, talker := s.patient("patient-1"), s.patient("patient-2"), s.patient("patient-3"), s.patient("patient-4")
	foreign := s.User(foreignSecret, contracts.TokenRequest{User: "patient-1"})
	elsewhere, underHold := book(t, foreign, slot(1)), book(t, held, slot(2))
	hold := harness.Must(operator.PlaceLegalHold(ctx, contracts.LegalHoldRequest{Subject: "patient-3", Reason: "Case 12"}))(t)
	harness.Must(operator.Revoke(ctx, contracts.RevocationRequest{User: "patient-5"}))(t)
	prepared, doubted, settled := prepare(t, busy, "book", slot(3)), s.inDoubt(t, busy, slot(4)), book(t, busy, slot(5))
	running, release := s.inFlight(t, busy, slot(6))
	talking := s.begin(t, talker, "talker", sseFormats[0])
	talking.say("Half ")
	past := s.leavePast(t, patient, other)

	s.publish(t, s.config.Catalog+retentionOfASecond)
	awaitErased(t, busy, settled)
	harness.Eventually(t, "all of the patient's content is blanked", func() bool {
		return len(cliSQL(t, s.config.Database, `
			select type from countersign.events where content is not null and subject = (select subject from countersign.events where stream = '`+past.booked.CommandID+`' limit 1)`)) == 0
	})
	s.publish(t, s.config.Catalog)
	regExpectSame(t, "whether each node's batches end with a round", cliSQL(t, s.config.Database, `
		select distinct (extract(microseconds from (convert_from(meta, 'UTF8')::json->>'before')::timestamptz) % 100000 = 0)::text
		from countersign.events where type = 'retention.applied'`), []string{"true"})
	regExpectSame(t, "blobs", cliSQL(t, s.config.Database, "select count(*)::text from countersign.blobs"), []string{"0"})
	expectKept(t, other.via(busy), prepared, doubted, running)
	expectKept(t, held, underHold)
	expectKept(t, foreign, elsewhere)
	sseExpectTurn(t, other.via(talker), talking.id, contracts.TurnRunning, "Half ")
	traces := harness.Must(operator.Traces(ctx, contracts.TraceFilter{}, contracts.Page{}))(t)
	if !slices.ContainsFunc(traces.Items, func(trace contracts.TraceSummary) bool { return trace.Type == "retention.applied" }) {
		t.Errorf("no trace records the retention: %s", asText(t, traces))
	}
	past.expectGone(t, s, other, patient.Credential)
	expectState(t, confirm(t, busy, prepared), contracts.StateSucceeded)
	sent := s.downstream.Ledger("/book")
	expectMentions(t, sent[len(sent)-1].Body, "s-3")

	release()
	talking.finish()
	harness.Check(t, operator.LiftLegalHold(ctx, hold.HoldID))
	s.publish(t, s.config.Catalog+retentionOfASecond)
	awaitErased(t, held, underHold)
	awaitErased(t, busy, running)
	harness.Eventually(t, "the ended turn is erased", func() bool { return harness.Must(talker.Turn(ctx, talking.id))(t).Erased })
	expectKept(t, busy, doubted)
	other.Stop()
	expectMentions(t, asText(t, harness.Must(other.config.Start(t).As(operatorSecret).Revocations(ctx))(t)), "patient-5")
}

func TestGATE14_ATaskKeepsWhatItNeedsToGiveItsHoldBack(t *testing.T) {
	t.Parallel()
	s := regStart(t, "", "\nclients:\n", retentionOfASecond+"clients:\n")
	p, later := s.admit(t, regLanguages[1], hospital.Options{}), s.admit(t, regLanguages[1], hospital.Options{})
	// The choice must come before the list is blanked, however slow the machine.
	operator := s.As(kioskSecret)
	hold := harness.Must(operator.PlaceLegalHold(t.Context(), contracts.LegalHoldRequest{Subject: p.name, Reason: "Case 12"}))(t)
	list, booking := p.reachBooking()
	harness.Check(t, operator.LiftLegalHold(t.Context(), hold.HoldID))
	marker := harness.Must(regRead(t, later.start(contracts.TurnRequest{Text: "Hello"})))(t)
	for turn, owner := range map[string]*regPatient{list.TurnID: p, marker.TurnID: later} {
		harness.Eventually(t, "the turn is erased", func() bool { return harness.Must(owner.Turn(t.Context(), turn))(t).Erased })
	}

	p.expectTask(contracts.TaskConfirming)
	harness.Must(p.Reject(t.Context(), booking.CommandID, contracts.RejectRequest{}))(t)
	p.expectLedger("hold "+list.slot(2), "release "+list.slot(2))
	harness.Eventually(t, "the task is forgotten", func() bool { return len(p.state().Tasks) == 0 })
}
