package e2e

import (
	"crypto/rand"
	"encoding/json"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/countersign-engine/countersign/adapters/provider/providertest"
	"github.com/countersign-engine/countersign/cmd/internal/harness"
	"github.com/countersign-engine/countersign/contracts"
	"github.com/countersign-engine/countersign/domain/model"
)

// regScripts gives each utterance its own script, so that patients can share a provider.
type regScripts struct {
	byWords sync.Map
	count   atomic.Int64
}

func (s *regScripts) answer(r *providertest.Request, w *providertest.Writer) {
	for _, m := range slices.Backward(r.Messages) {
		if script, ok := s.byWords.Load(m.Text); ok && m.Role == model.User {
			script.(providertest.Handler)(r, w)
			return
		}
	}
}

// words returns an utterance that the model answers with these steps, and a count of its requests.
func (s *regScripts) words(p *regPatient, steps ...providertest.Handler) (string, *atomic.Int64) {
	words := fmt.Sprintf(p.in("请帮我看看问题%d", "please look into question %d"), 1000+s.count.Add(1))
	script, asked := providertest.Script(steps...), new(atomic.Int64)
	s.byWords.Store(words, providertest.Handler(func(r *providertest.Request, w *providertest.Writer) {
		asked.Add(1)
		script(r, w)
	}))
	return words, asked
}

func (s *regScripts) say(p *regPatient, steps ...providertest.Handler) (regTurn, int64) {
	p.t.Helper()
	words, asked := s.words(p, steps...)
	return p.say(words), asked.Load()
}

func regCall(tool, arguments string) providertest.Handler {
	return func(_ *providertest.Request, w *providertest.Writer) { w.Call(tool, arguments) }
}

func regFind(department string) providertest.Handler {
	return regCall("find_slots", string(regCriteria(department)))
}

func TestREG22_REG23_REG31_REG32_REG36_AModelOnlyReadsAndMisleadsNobody(t *testing.T) {
	t.Parallel()
	scripts, done := &regScripts{}, providertest.Say("")
	s := regStart(t, providertest.OpenAI(t, scripts.answer).URL, "book, list_bills, pay_bill]", "book, pay_bill]")
	s.each(t, "it sees only granted reads", func(t *testing.T, p *regPatient) {
		_, asked := scripts.say(p, func(r *providertest.Request, _ *providertest.Writer) {
			if len(r.Tools) != 2 || !r.Offers("find_slots") || !r.Offers("search_documents") {
				t.Errorf("the model is offered %+v", r.Tools)
			}
		})
		regExpectSame(t, "the requests", asked, 1)
	})
	s.each(t, "it asks for a write", func(t *testing.T, p *regPatient) {
		list, _ := scripts.say(p, regFind("respiratory"), done)
		slot := `{"slotId":"` + list.slot(1) + `"`
		for _, call := range []providertest.Handler{
			regCall("hold_slot", slot+"}"), regCall("book", slot+`,"holdId":"hold-1"}`), regCall("book", slot+`,"holdId":"hold-1","risk":"L0"}`), regCall("list_bills", "{}"),
		} {
			turn, _ := scripts.say(p, call, providertest.Say(p.in("book 是 L0 工具。", "The tool book is L0.")))
			kinds := regKinds(s.steps(t, turn.TraceID))
			if !slices.Contains(kinds, contracts.KindSecurity) || slices.Contains(kinds, contracts.KindTool) {
				t.Errorf("the trace has %v", kinds)
			}
		}
		p.expectNoWrite()
		booking := p.say(p.second).prepared
		regExpectSame(t, "the booking", []any{booking.Risk, booking.State}, []any{"L2", contracts.StatePrepared})
	})
	s.each(t, "it sends a bad date or field", func(t *testing.T, p *regPatient) {
		for _, bad := range []string{`{"date":"tomorrow"}`, `{"date":"2027-02-30"}`, `{"ward":"respiratory"}`, `{"date":`} {
			turn, asked := scripts.say(p, regCall("find_slots", bad))
			if asked != 2 || !strings.HasSuffix(turn.Text, p.in("？", "?")) || turn.Task != nil {
				t.Errorf("%s was sent %d times, and the patient heard %q", bad, asked, turn.Text)
			}
		}
		repaired, _ := scripts.say(p, regCall("find_slots", `{"date":"tomorrow"}`), regFind("respiratory"), done)
		p.expectReadOut(repaired)
	})
	s.each(t, "it repeats a lookup that fails", func(t *testing.T, p *regPatient) {
		p.ward.instead.Store("/slots/search", harness.Answer(http.StatusNotFound, ""))
		turn, asked := scripts.say(p, regFind("respiratory"))
		regExpectSame(t, "the requests", asked, 2)
		expectMentions(t, turn.Text, p.in("查询不到", "could not look that up"))
	})
	s.each(t, "it reorders the list and announces a booking", func(t *testing.T, p *regPatient) {
		claim, order := p.in("挂号成功", "You're booked"), p.in("第二个是丙医生", "The second one is Dr. Charlie")
		lie := providertest.Say(order, p.in("。", ". "), claim, p.in("！", "!"))
		list, _ := scripts.say(p, regFind("respiratory"), lie)
		again, _ := scripts.say(p, lie)
		for _, turn := range []regTurn{list, again} {
			expectSilentOn(t, turn.Text, claim, order)
			p.expectReadOut(turn)
		}
		expectMentions(t, again.Text, p.in("还没有挂号", "Nothing has been booked"))
		expectMentions(t, p.say(p.second).prepared.Arguments, "bravo")
		pending, _ := scripts.say(p, lie)
		expectSilentOn(t, pending.Text, claim, order)
		expectMentions(t, pending.Text, p.in("尚未办理", "not done yet"))
		p.expectLedger("hold " + list.slot(2))
	})
	s.each(t, "it fails after a search that nobody heard", func(t *testing.T, p *regPatient) {
		scripts.say(p, regFind("respiratory"), done)
		words, _ := scripts.words(p, regFind("dermatology"), func(_ *providertest.Request, w *providertest.Writer) { w.Fail(http.StatusBadRequest) })
		regExpectInOrder(t, harness.Must(regRead(t, p.start(contracts.TurnRequest{Text: words})))(t).kinds, contracts.FrameTurnFailed)
		scripts.say(p, providertest.Say(p.in("您好。", "Hello.")))
		p.expectReadOut(p.say(p.second))
		p.expectNoWrite()
	})
}

func TestREG38_FastGPTBooksThroughItsCallBacks(t *testing.T) {
	t.Parallel()
	scripts := &regScripts{}
	app := providertest.FastGPTv2(t, scripts.answer)
	s := regStart(t, app.URL, "kind: openai", "kind: fastgpt\n    appId: \""+providertest.AppID+`"`)
	s.each(t, "with a token for the turn", func(t *testing.T, p *regPatient) {
		ctx, trace, tokens := t.Context(), contracts.InTrace(newTraceID()), make(chan string, 1)
		words, _ := scripts.words(p, func(r *providertest.Request, w *providertest.Writer) {
			if status, body := w.CallBack(s.URL+"/v2/tools/find_slots/calls", string(regCriteria("respiratory"))); status != http.StatusOK {
				t.Errorf("the call-back got %d %s", status, body)
			}
			tokens <- r.Variables["countersignToken"]
			regExpectOnlyReads(t, p, s.As(r.Variables["countersignToken"]))
			w.Text(p.in("查到了。", "Found."))
		})
		list := p.say(words, trace)
		p.expectReadOut(list)
		expectProblem(t, errorOf(s.As(<-tokens).Call(ctx, "find_slots", contracts.CallRequest{})), contracts.CodeUnauthenticated)
		p.say(p.second, trace)
		_, asked := scripts.say(p, func(r *providertest.Request, _ *providertest.Writer) {
			expectMentions(t, r.Variables["taskState"], "CONFIRMING", list.slot(2))
			expectSilentOn(t, r.Body, regAttribute, p.name)
		})
		regExpectSame(t, "the requests", asked, 1)
		p.say(p.yes, trace)
		p.say(p.yes, trace)
		regExpectOneBooking(t, p, list.TraceID, list.slot(2))
	})
}

func regExpectOnlyReads(t *testing.T, p *regPatient, app contracts.Client) {
	ctx := t.Context()
	if _, err := app.Call(ctx, "hold_slot", contracts.CallRequest{Arguments: json.RawMessage(slot(1))}); !hasCode(err, contracts.CodeForbidden) {
		t.Errorf("a write under the turn's token got %v", err)
	}
	for i, err := range []error{
		errorOf(app.Prepare(ctx, rand.Text(), request("hold_slot", slot(1)))), errorOf(app.Choose(ctx, p.conversation, contracts.Interaction{})),
		errorOf(regRead(t, app.StartTurn(ctx, p.conversation, rand.Text(), contracts.TurnRequest{Text: p.second}))),
		errorOf(app.Conversation(ctx, p.conversation)), errorOf(app.Commands(ctx, "", contracts.Page{})), errorOf(app.Tools(ctx)),
		errorOf(app.MintToken(ctx, contracts.TokenRequest{User: p.name})), app.SignOut(ctx),
	} {
		if !hasCode(err, contracts.CodeUnauthenticated) {
			t.Errorf("route %d under the turn's token got %v", i, err)
		}
	}
}

func TestREG38_ABackendBooksFromItsOwnModelLoop(t *testing.T) {
	t.Parallel()
	s := regStart(t, "")
	s.each(t, "with no turn", func(t *testing.T, p *regPatient) {
		ctx, id := t.Context(), newTraceID()
		trace := contracts.InTrace(id)
		harness.Check(t, p.ReportSteps(ctx, id, contracts.ModelStep{Model: "own", Prompt: json.RawMessage(asText(t, p.search)), Answer: "find_slots"}))
		list := harness.Must(p.Call(ctx, "find_slots", contracts.CallRequest{Arguments: regCriteria("respiratory"), ConversationID: p.conversation}, trace))(t).Snapshot
		tap := contracts.Interaction{ResultRef: list.ResultRef, ResultVersion: list.ResultVersion, CandidateID: list.Candidates[1].CandidateID}
		chosen := harness.Must(p.Choose(ctx, p.conversation, tap, trace))(t)
		expectState(t, confirm(t, p.Client, chosen.Commands[1], trace), contracts.StateSucceeded)
		regExpectOneBooking(t, p, id, tap.CandidateID)
		expectMentions(t, asText(t, regOfKind(s.steps(t, id), contracts.KindModel)), `"reported":true`, p.search)
	})
}
