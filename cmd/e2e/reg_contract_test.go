package e2e

import (
	"net/http"
	"testing"

	"github.com/countersign-engine/countersign/adapters/hospital"
	"github.com/countersign-engine/countersign/adapters/provider/providertest"
	"github.com/countersign-engine/countersign/cmd/internal/harness"
	"github.com/countersign-engine/countersign/contracts"
)

func TestREG28_EveryAnswerAndFrameFitsTheOpenAPIFile(t *testing.T) {
	t.Parallel()
	scripts, ctx := &regScripts{}, t.Context()
	s := regStart(t, providertest.OpenAI(t, scripts.answer).URL)
	w := httpWatch(t, s.site)
	for _, words := range regLanguages {
		p := s.admit(t, words, hospital.Options{})
		p.Client = w.as(p.Credential)
		p.conversation = harness.Must(p.OpenConversation(ctx, "registration"))(t).ConversationID
		queries := func() {
			harness.Must(p.Conversations(ctx, contracts.Page{Limit: 1}))(t)
			harness.Must(p.Turns(ctx, p.conversation, contracts.Page{Limit: 2}))(t)
			if turn := p.state().LatestTurn; turn != nil {
				harness.Must(p.Turn(ctx, turn.TurnID))(t)
				events := w.send("", "GET "+turn.EventsURL, "")
				events.expect(t, http.StatusOK)
				expectSilentOn(t, events.body, "nextCard", "card_created")
				harness.Must(regRead(t, p.Events(ctx, turn.TurnID, contracts.After(turn.LastEventID))))(t)
				harness.Must(w.as(kioskSecret).Trace(ctx, turn.TraceID, ""))(t)
			}
		}
		queries()
		for _, step := range []providertest.Handler{
			func(_ *providertest.Request, out *providertest.Writer) { out.Fail(http.StatusBadRequest) },
			func(_ *providertest.Request, out *providertest.Writer) { regCancelLatest(t, p); out.Wait(nil) },
		} {
			text, _ := scripts.words(p, step)
			harness.Must(regRead(t, p.start(contracts.TurnRequest{Text: text})))(t)
			queries()
		}
		empty := harness.Must(p.Call(ctx, "find_slots", contracts.CallRequest{Arguments: []byte(`{"doctor":"nobody"}`), ConversationID: p.conversation}))(t)
		harness.Must(p.Result(ctx, empty.Snapshot.ResultRef))(t)
		queries()
		list, _ := scripts.say(p, regFind("cardiology"), providertest.Say(p.in("查到了。", "Found.")))
		harness.Must(p.Result(ctx, list.ResultRef))(t)
		harness.Must(p.Choose(ctx, p.conversation, list.tap(1)))(t)
		harness.Check(t, p.ReportSteps(ctx, list.TraceID, contracts.ModelStep{Model: "own"}))
		for _, text := range []string{p.second, p.no, p.third, p.yes} {
			p.say(text)
			queries()
		}
		for _, after := range []int{0, 3} {
			harness.Must(regRead(t, p.StartTurn(ctx, p.conversation, "one-key", contracts.TurnRequest{Text: p.in("帮我儿子挂这个号", "Book it for my son")}, contracts.After(after))))(t)
		}
		expectProblem(t, p.tryTap(list.tap(1)), contracts.CodeResultVersionConflict)
	}
	w.expectEverySuccessSeen(true)
	for _, kind := range []contracts.FrameKind{
		contracts.FrameTurnStarted, contracts.FrameMessageDelta, contracts.FrameSemanticResult, contracts.FramePresentation, contracts.FrameCommandPrepared,
		contracts.FrameCommandUpdated, contracts.FrameTurnCompleted, contracts.FrameTurnFailed, contracts.FrameTurnCancelled,
	} {
		if !w.frames[string(kind)] {
			t.Errorf("no frame was %s", kind)
		}
	}
}

func regCancelLatest(t *testing.T, p *regPatient) {
	c, err := p.Conversation(t.Context(), p.conversation)
	if err == nil {
		_, err = p.CancelTurn(t.Context(), c.LatestTurn.TurnID)
	}
	if err != nil {
		t.Error(err)
	}
}
