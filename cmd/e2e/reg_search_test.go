package e2e

import (
	"encoding/json"
	"net/http"
	"slices"
	"testing"

	"github.com/countersign-engine/countersign/adapters/hospital"
	"github.com/countersign-engine/countersign/cmd/internal/harness"
	"github.com/countersign-engine/countersign/contracts"
)

func TestREG01_REG02_REG03_ASearchOffersWhatTheToolFoundOrDeclaredAlternatives(t *testing.T) {
	t.Parallel()
	s := regStart(t, "")
	s.each(t, "one sentence is enough", func(t *testing.T, p *regPatient) {
		list := p.say(p.search)
		var live hospital.FindSlotsAnswer
		harness.Check(t, json.Unmarshal(p.ward.ask(t, http.MethodPost, "/slots/search", regCriteria("respiratory")), &live))
		if len(list.Candidates) != len(live.Slots) || len(list.Relaxed) > 0 {
			t.Fatalf("got %+v, want %+v", list.SemanticResult, live)
		}
		for i, slot := range live.Slots {
			regExpectSame(t, "the candidate", list.slot(i+1), slot.SlotID)
		}
		regExpectSame(t, "the criteria", list.Task.Criteria, regCriteria("respiratory"))
		p.expectReadOut(list)
		p.expectNoWrite()
	})
	for department, c := range map[string]struct{ zh, en, relaxed, saidZh, saidEn, data string }{
		"cardiology":  {"明天心内科主任医师", "a chief physician in cardiology tomorrow", "date", "放宽了日期", "differ in date", regDay(2)},
		"dermatology": {"明天皮肤科主任医师", "a chief physician in dermatology tomorrow", "title", "放宽了医生职称", "differ in the doctor's title", "associate_chief"},
	} {
		s.each(t, "another "+c.relaxed, func(t *testing.T, p *regPatient) {
			list := p.say(p.in(c.zh, c.en))
			p.expectReadOut(list)
			regExpectSame(t, "what was loosened", list.Relaxed, []string{c.relaxed})
			expectMentions(t, list.Text, p.in(c.saidZh, c.saidEn))
			expectMentions(t, list.Candidates[0].Data, c.data, department)
			regExpectSame(t, "the criteria", p.registration().Criteria, regCriteria(department))
			p.expectNoWrite()
			p.say(p.second)
			p.expectLedger("hold " + list.slot(2))
		})
	}
}

func TestREG04_REG05_REG06_REG07_REG34_REG35_PresentationDecidesNothing(t *testing.T) {
	t.Parallel()
	s := regStart(t, "", regRenderer...)
	rendered := harness.Answer(http.StatusOK, `{"rendered":"as-a-table"}`)
	s.each(t, "a slow one comes after the answer", func(t *testing.T, p *regPatient) {
		held, release := harness.Held(rendered)
		defer release()
		p.ward.instead.Store("/render", held)
		var turn regTurn
		for f, err := range p.start(contracts.TurnRequest{Text: p.search}) {
			harness.Check(t, err)
			if turn.add(t, f); f.Kind == contracts.FrameSemanticResult {
				release()
			}
		}
		regExpectInOrder(t, turn.kinds, contracts.FrameMessageDelta, contracts.FrameSemanticResult, contracts.FramePresentation, contracts.FrameTurnCompleted)
		regExpectSame(t, "the view's list", turn.view.ResultRef, turn.ResultRef)
		regExpectSame(t, "the task", p.registration(), turn.Task)
		p.expectNoWrite()
	})
	for name, c := range map[string]struct {
		render        http.HandlerFunc
		wanted, shown bool
	}{
		"shown": {rendered, true, true}, "failed": {harness.Answer(http.StatusInternalServerError, ""), true, false}, "not wanted": {rendered, false, false},
	} {
		s.each(t, "the task's events are the same when it is "+name, func(t *testing.T, p *regPatient) {
			p.ward.instead.Store("/render", c.render)
			p.capabilities = &contracts.Capabilities{Presentation: &c.wanted}
			list := regBookInOneTrace(t, p)
			steps := s.steps(t, list.TraceID)
			if slices.Contains(list.kinds, contracts.FramePresentation) != c.shown || slices.Contains(regKinds(steps), contracts.KindPresentation) != c.wanted {
				t.Errorf("got the frames %v and the steps %v", list.kinds, typesOf(steps))
			}
			expectSilentOn(t, asText(t, regOfKind(steps, contracts.KindTask)), "as-a-table", `"rows"`)
		})
	}
}

// regBookInOneTrace books by words alone, and returns the search's turn.
func regBookInOneTrace(t *testing.T, p *regPatient) regTurn {
	t.Helper()
	trace := contracts.InTrace(newTraceID())
	list := p.say(p.search, trace)
	p.expectReadOut(list)
	p.say(p.second, trace)
	p.say(p.yes, trace)
	regExpectOneBooking(t, p, list.TraceID, list.slot(2))
	return list
}

// regExpectOneBooking is what every way of booking must leave behind.
func regExpectOneBooking(t *testing.T, p *regPatient, traceID, slot string) {
	t.Helper()
	p.expectTask(contracts.TaskCompleted)
	p.expectLedger("hold "+slot, "book "+slot)
	regExpectSame(t, "the criteria", p.registration().Criteria, regCriteria("respiratory"))
	steps := p.site.steps(t, traceID)
	regExpectSame(t, "the task's events", typesOf(regOfKind(steps, contracts.KindTask)),
		[]string{"task.searched", "task.chosen", "task.hold_prepared", "task.proposed", "task.completed"})
	regExpectInOrder(t, typesOf(steps), "result.taken", "command.prepared", "command.succeeded", "command.prepared", "command.confirmed", "command.claimed", "command.succeeded")
	regExpectInOrder(t, regKinds(steps), contracts.KindModel, contracts.KindConfirmation)
	regExpectInOrder(t, regKinds(steps), contracts.KindTool, contracts.KindConfirmation)
}

func regKinds(steps []contracts.Step) (kinds []contracts.StepKind) {
	for _, step := range steps {
		kinds = append(kinds, step.Kind)
	}
	return kinds
}

func regOfKind(steps []contracts.Step, kind contracts.StepKind) []contracts.Step {
	return slices.DeleteFunc(slices.Clone(steps), func(s contracts.Step) bool { return s.Kind != kind })
}

func TestREG11_AnExpiredListIsSearchedAgain(t *testing.T) {
	t.Parallel()
	regStart(t, "", "limit: 6", "limit: 6\n          expiresIn: 3s").each(t, "tap and words", func(t *testing.T, p *regPatient) {
		list := p.say(p.search)
		harness.Eventually(t, "the list has expired", func() bool {
			return hasCode(errorOf(p.Result(t.Context(), list.ResultRef)), contracts.CodeResultExpired)
		})
		expectProblem(t, p.tryTap(list.tap(2)), contracts.CodeResultExpired)
		regExpectSame(t, "the latest turn", p.state().LatestTurn.TurnID, list.TurnID)
		fresh := p.say(p.second)
		expectMentions(t, fresh.Text, p.in("已过期", "have expired"))
		p.expectReadOut(fresh)
		regExpectSame(t, "the version", fresh.ResultVersion, list.ResultVersion+1)
		p.expectNoWrite()
	})
}
