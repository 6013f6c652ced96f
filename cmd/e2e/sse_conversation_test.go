package e2e

import (
	"crypto/rand"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"testing"

	"github.com/countersign-engine/countersign/adapters/provider/providertest"
	"github.com/countersign-engine/countersign/cmd/internal/harness"
	"github.com/countersign-engine/countersign/contracts"
)

func TestBadInputGetsAClearErrorAndLeavesTheConversationUnharmed(t *testing.T) {
	t.Parallel()
	s := sseStart(t)
	user := s.patient("patient-1")
	conversation, key := sseConverse(t, user, "talker"), rand.Text()
	route := "/v2/conversations/" + conversation + "/turns"
	saying := func(bytes int) string { return `{"text":"` + strings.Repeat("a", bytes) + `"}` }
	for _, c := range []struct {
		body   string
		code   contracts.Code
		detail string
	}{
		{``, contracts.CodeInvalidArgument, "is empty"},
		{`{}`, contracts.CodeInvalidArgument, "is empty"},
		{`{"text":""}`, contracts.CodeInvalidArgument, "is empty"},
		{`{"text":" \n\t\u3000"}`, contracts.CodeInvalidArgument, "is empty"},
		{`{"text":"Hello","interaction":{}}`, contracts.CodeInvalidArgument, "give one of them"},
		{`{"text":"Hello`, contracts.CodeMalformedRequest, "cannot be read"},
		{"{\"text\":\"\xff\"}", contracts.CodeMalformedRequest, "cannot be read"},
		{`{"text":"a","text":"b"}`, contracts.CodeMalformedRequest, "cannot be read"},
		{`{"text":7}`, contracts.CodeMalformedRequest, "wrong type"},
		{`{"txet":"Hello"}`, contracts.CodeMalformedRequest, "no such field"},
		{`["Hello"]`, contracts.CodeMalformedRequest, "JSON object"},
		{saying(contracts.MaxTextBytes + 1), contracts.CodeTooLarge, "64 KiB"},
		{saying(2 << 20), contracts.CodeTooLarge, "1 MiB"},
	} {
		for _, format := range sseFormats {
			postText(t, user, route, key, c.body, sseHeader("Accept", string(format))).expect(t, contracts.Statuses[c.code], string(c.code), c.detail)
		}
	}
	postText(t, user, route, "", saying(1)).expect(t, http.StatusBadRequest, "IDEMPOTENCY_KEY_REQUIRED")
	if calls := len(s.model.Requests()); calls > 0 {
		t.Errorf("the provider had %d calls", calls)
	}
	postText(t, user, route, key, saying(contracts.MaxTextBytes)).expect(t, http.StatusOK, "turn_completed")
	sseExpectGoesOn(t, user, conversation, 2)
}

func TestATurnsKeyServesOneInputInOneConversation(t *testing.T) {
	t.Parallel()
	s := sseStart(t)
	user := s.patient("patient-1")
	turn, second := s.begin(t, user, "talker", sseEvents), sseConverse(t, user, "talker")
	expectRefused := func() {
		for conversation, text := range map[string]string{turn.conversation: "Something else", second: turn.input} {
			ssePost(t, user, sseEvents, conversation, turn.key, contracts.TurnRequest{Text: text}).answer().
				expect(t, http.StatusUnprocessableEntity, "IDEMPOTENCY_KEY_REUSED")
		}
	}
	expectRefused()
	turn.say("One.")
	turn.finish()
	expectRefused()
	sseExpectGoesOn(t, user, turn.conversation, 2)
	sseExpectGoesOn(t, user, second, 0)
}

func TestAConversationRunsOneTurnAtATime(t *testing.T) {
	t.Parallel()
	s, other, _ := sseStartPair(t)
	user := s.patient("patient-1")
	nodes := []contracts.Client{user, other.via(user)}
	turn, rivals := s.plan(t, user, "talker"), make([]*sseStream, 8)
	together(len(rivals), func(i int) {
		rivals[i] = ssePost(t, nodes[i%2], sseEvents, turn.conversation, rand.Text(), contracts.TurnRequest{Text: turn.input})
	})
	slices.SortFunc(rivals, func(a, b *sseStream) int { return a.status - b.status })
	turn.sseStream = rivals[0]
	id := turn.started().TurnID
	for _, refused := range rivals[1:] {
		refused.answer().expect(t, http.StatusConflict, "TURN_IN_PROGRESS", id)
	}
	turn.say("One.")
	turn.finish()
	sseExpectGoesOn(t, nodes[1], turn.conversation, 2)
}

func TestANewTurnSupersedesOneThatOnlyWaitsForItsPresentation(t *testing.T) {
	t.Parallel()
	s, other, _ := sseStartPair(t)
	s.downstream.On("/render", harness.Hang)
	user := s.patient("patient-1")
	for i, next := range []contracts.Client{user, other.via(user)} {
		conversation := sseConverse(t, user, "desk")
		waiting := ssePost(t, user, sseFormats[i], conversation, rand.Text(), contracts.TurnRequest{Text: s.search()})
		waiting.started()
		waiting.expectDelta("Looking.")
		waiting.expectDelta("Noted.")
		waiting.expect(contracts.FrameSemanticResult)

		chosen := sseTalk(t, next, conversation, contracts.TurnRequest{Text: "the second one"})
		expectMentions(t, asText(t, chosen.Commands), "PREPARED", "s-2")
		waiting.expectEnd(contracts.FrameTurnCompleted, "")
		sseExpectGoesOn(t, user, conversation, 4)
	}
}

func TestATerminalRecoversItsConversationsAfterARestart(t *testing.T) {
	t.Parallel()
	s := sseStart(t)
	user := s.patient("patient-1")
	empty, chat, desk := sseConverse(t, user, "talker"), sseConverse(t, user, "talker"), sseConverse(t, user, "desk")
	var inputs []string
	for i := range 5 {
		inputs = slices.Insert(inputs, 0, sseTalk(t, user, chat, contracts.TurnRequest{Text: fmt.Sprint("Question ", i)}).Input.Text)
	}
	sseTalk(t, user, desk, contracts.TurnRequest{Text: s.search()})
	chosen := sseTalk(t, user, desk, contracts.TurnRequest{Text: "the second one"})
	s.Kill()
	s.Node = s.config.Start(t)
	user = s.patient("patient-1")

	first := harness.Must(user.Conversations(t.Context(), contracts.Page{Limit: 2}))(t)
	rest := harness.Must(user.Conversations(t.Context(), contracts.Page{Limit: 2, Cursor: first.NextCursor}))(t)
	var listed []string
	for _, c := range slices.Concat(first.Items, rest.Items) {
		listed = append(listed, fmt.Sprint(c.ConversationID, c.MessageCount))
	}
	if want := []string{desk + "4", chat + "10", empty + "0"}; !slices.Equal(listed, want) || rest.NextCursor != "" {
		t.Errorf("the conversations and their counts are %v, want %v", listed, want)
	}

	var history []string
	page := contracts.Page{Limit: 2}
	for range 3 {
		list := harness.Must(user.Turns(t.Context(), chat, page))(t)
		for _, turn := range list.Items {
			history = append(history, turn.Input.Text)
		}
		page.Cursor = list.NextCursor
	}
	if !slices.Equal(history, inputs) || page.Cursor != "" {
		t.Errorf("the history is %v with the cursor %q, want %v", history, page.Cursor, inputs)
	}
	expectProblem(t, errorOf(user.Turns(t.Context(), chat, contracts.Page{Cursor: "x"})), contracts.CodeInvalidArgument)

	recovered := harness.Must(user.Conversation(t.Context(), desk))(t)
	expectMentions(t, asText(t, recovered.LatestTurn), chosen.TurnID, asText(t, chosen.Text))
	expectMentions(t, asText(t, recovered.Tasks), "CONFIRMING", chosen.Commands[0].CommandID)
	expectMentions(t, asText(t, recovered.Commands), "PREPARED", chosen.Commands[0].Digest)
	expectMentions(t, asText(t, recovered.Snapshot), "s-1", "s-2")
	sseExpectGoesOn(t, user, chat, 10)
	expectMentions(t, s.asked("And then?")[0].Body, inputs...)

	stranger := s.patient("patient-2")
	expectSilentOn(t, asText(t, harness.Must(stranger.Conversations(t.Context(), contracts.Page{}))(t)), empty, chat, desk)
	for _, err := range []error{
		errorOf(stranger.Conversation(t.Context(), desk)), errorOf(stranger.Turns(t.Context(), desk, contracts.Page{})),
		errorOf(stranger.Turn(t.Context(), chosen.TurnID)), errorOf(stranger.CancelTurn(t.Context(), chosen.TurnID)),
	} {
		expectProblem(t, err, contracts.CodeForbidden)
	}
}

func TestLogsAndFactsHoldNothingThatWasSaid(t *testing.T) {
	t.Parallel()
	s, other, broker := sseStartPair(t)
	user := s.patient("patient-1")
	answered := s.begin(t, user, "talker", sseEvents)
	answered.say("A private answer.")
	answered.finish()
	desk := sseConverse(t, user, "desk")
	sseTalk(t, user, desk, contracts.TurnRequest{Text: s.search()})
	chosen := sseTalk(t, other.via(user), desk, contracts.TurnRequest{Text: "the second one"})
	failing := s.script(func(_ *providertest.Request, w *providertest.Writer) {
		w.Text("A private start.")
		w.Drop()
	})
	ssePost(t, user, sseLines, desk, rand.Text(), contracts.TurnRequest{Text: failing}).all()
	sseOpen(t, other.As(""), sseEvents, http.MethodGet, chosen.EventsURL, "").all()

	kept := asText(t, s.awaitFacts(t, broker)) + s.Stderr.String() + other.Stderr.String()
	expectMentions(t, kept, "turn.delta", "turn.presented", "a turn failed")
	expectSilentOn(t, kept, "question ", "A private", "second one", "Looking.", "Tuesday", "patient-1", "watch_", sseModelKey)
}
