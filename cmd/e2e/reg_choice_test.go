package e2e

import (
	"net/http"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/countersign-engine/countersign/adapters/hospital"
	"github.com/countersign-engine/countersign/cmd/internal/harness"
	"github.com/countersign-engine/countersign/contracts"
)

func TestREG08_REG09_REG13_REG14_REG39_OnlyAnExplicitChoiceHolds(t *testing.T) {
	t.Parallel()
	s := regStart(t, "")
	s.each(t, "a tap and words are one choice", func(t *testing.T, p *regPatient) {
		first, list := p.say(p.search), p.say(p.search)
		regExpectSame(t, "the candidates of the same search", list.Candidates, first.Candidates)
		chosen := p.tap(list.tap(2))
		hold, booking := chosen.commands[0], chosen.prepared
		expectState(t, hold, contracts.StateSucceeded)
		expectState(t, booking, contracts.StatePrepared)
		regExpectSame(t, "the risks", []string{hold.Risk, booking.Risk}, []string{"L1", "L2"})
		expectMentions(t, booking.Arguments, list.slot(2), "hold-1")
		expectMentions(t, chosen.Text, list.Candidates[1].Label, booking.Summary)
		for _, again := range []regTurn{p.say(p.second), p.say(p.in("２", "number two")), p.tap(list.tap(2))} {
			regExpectSame(t, "the booking", again.prepared, booking)
		}
		p.expectLedger("hold " + list.slot(2))

		expectMentions(t, p.say(p.third).prepared.Arguments, list.slot(3), "hold-2")
		p.expectLedger("hold "+list.slot(2), "release "+list.slot(2), "hold "+list.slot(3))
		expectProblem(t, errorOf(tryConfirm(t, p.Client, booking)), contracts.CodeCommandNotPending)
	})
	s.each(t, "a mention is none", func(t *testing.T, p *regPatient) {
		list := p.say(p.search)
		for _, words := range []string{p.in("不要第二个", "not the second one"), p.aside, p.in("第九个", "the ninth one"), p.yes} {
			p.say(words)
		}
		expectProblem(t, p.tryTap(contracts.Interaction{ResultRef: list.ResultRef, ResultVersion: list.ResultVersion, CandidateID: "made-up"}), contracts.CodeInvalidArgument)
		p.expectNoWrite()
	})
	s.each(t, "another patient must be selected first", func(t *testing.T, p *regPatient) {
		p.say(p.search)
		for _, words := range []string{p.in("帮我儿子挂这个号", "Book it for my son"), p.in("给我儿子挂第二个", "the second one for my son")} {
			expectMentions(t, p.say(words).Text, p.in("请先切换就诊人", "select that patient first"))
		}
		p.expectNoWrite()
	})
}

func TestREG10_REG12_ASnapshotIsNeverTrusted(t *testing.T) {
	t.Parallel()
	s := regStart(t, "")
	s.each(t, "an old version", func(t *testing.T, p *regPatient) {
		old, list := p.say(p.search), p.say(p.in("皮肤科", "dermatology"))
		expectMentions(t, expectProblem(t, p.tryTap(old.tap(2)), contracts.CodeResultVersionConflict).Detail, "refresh")
		p.seen.ResultVersion = old.ResultVersion
		again := p.say(p.second)
		expectMentions(t, again.Text, p.in("已经更新", "have changed"))
		regExpectSame(t, "the candidates", again.Candidates, list.Candidates)
		p.expectReadOut(again)
		p.expectNoWrite()
	})
	s.each(t, "a slot that has gone", func(t *testing.T, p *regPatient) {
		list := p.say(p.search)
		p.ward.ask(t, http.MethodPost, "/faults/take", hospital.TakeRequest{SlotID: list.slot(2)})
		fresh := p.say(p.second)
		expectState(t, fresh.commands[0], contracts.StateFailed)
		expectMentions(t, fresh.Text, p.in("未能保留", "could not hold ")+list.Candidates[1].Label)
		expectSilentOn(t, asText(t, fresh.Candidates), list.slot(2))
		p.expectReadOut(fresh)
		p.say(p.second)
		p.expectLedger("hold "+list.slot(2), "hold "+fresh.slot(2))
	})
	s.each(t, "a search for another task while the hold is under way", func(t *testing.T, p *regPatient) {
		list := p.say(p.search)
		p.ward.instead.Store("/holds", http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			if _, err := p.Call(r.Context(), "list_bills", contracts.CallRequest{ConversationID: p.conversation}); err != nil {
				t.Error(err)
			}
			p.ward.ServeHTTP(w, r)
		}))
		expectMentions(t, p.say(p.second).prepared.Arguments, list.slot(2))
	})
}

func TestREG13_REG15_RacingChoicesAndConfirmsBookAtMostOnce(t *testing.T) {
	t.Parallel()
	s := regStart(t, "")
	s.each(t, "the same choice", func(t *testing.T, p *regPatient) {
		list := p.say(p.search)
		together(6, func(int) {
			if _, err := p.Choose(t.Context(), p.conversation, list.tap(2)); err != nil {
				t.Error(err)
			}
		})
		p.expectTask(contracts.TaskConfirming)
		p.expectLedger("hold " + list.slot(2))
	})
	s.each(t, "different choices, each confirmed", func(t *testing.T, p *regPatient) {
		list, first := p.reachBooking()
		var booked atomic.Value
		settle := func(c contracts.Command) {
			if c, err := tryConfirm(t, p.Client, c); err == nil && c.State == contracts.StateSucceeded {
				booked.Store(c)
			}
		}
		together(6, func(i int) {
			if i == 0 {
				settle(first)
			} else if chosen, err := p.Choose(t.Context(), p.conversation, list.tap(i)); err == nil && len(chosen.Commands) > 0 {
				settle(chosen.Commands[len(chosen.Commands)-1])
			} else if err != nil && !hasCode(err, contracts.CodeEquivalentCommandOpen) && !hasCode(err, contracts.CodeResultVersionConflict) {
				t.Error(err)
			}
		})
		p.expectTask(contracts.TaskCompleted)
		slot, writes := p.registration().Choice.CandidateID, strings.Join(p.ward.ledger(t), "\n")
		expectMentions(t, booked.Load().(contracts.Command).Arguments, slot)
		if strings.Count(writes, "book ") != 1 || !strings.HasSuffix(writes, "hold "+slot+"\nbook "+slot) || strings.Count(writes, "hold ") != strings.Count(writes, "release ")+1 {
			t.Errorf("the hospital received:\n%s", writes)
		}
	})
}

func TestREG14_AHoldIsFollowedUpOutsideAnyTurn(t *testing.T) {
	t.Parallel()
	s := regStart(t, "")
	inDoubt := func(t *testing.T, p *regPatient) regTurn {
		list := p.say(p.search)
		p.ward.silent.Store(true)
		p.ward.fault(t, hospital.OperationHold, hospital.FaultCommitThenHangUp)
		doubt := p.say(p.second)
		expectState(t, doubt.commands[0], contracts.StateUnknown)
		expectMentions(t, doubt.Text, p.in("正在核实", "still finding out"))
		regExpectSame(t, "the booking", doubt.prepared.CommandID, "")
		return list
	}
	s.each(t, "one in doubt that succeeded leads to the booking", func(t *testing.T, p *regPatient) {
		list := inDoubt(t, p)
		p.ward.silent.Store(false)
		// Unlike a look at the conversation, this list moves no task on.
		harness.Eventually(t, "the booking is prepared", func() bool {
			return len(harness.Must(p.Commands(t.Context(), contracts.StatePrepared, contracts.Page{}))(t).Items) == 1
		})
		expectState(t, p.say(p.yes).prepared, contracts.StatePrepared)
		p.expectLedger("hold " + list.slot(2))
		p.say(p.yes)
		p.expectLedger("hold "+list.slot(2), "book "+list.slot(2))
	})
	s.each(t, "one in doubt that was given up is released", func(t *testing.T, p *regPatient) {
		list := inDoubt(t, p)
		p.say(p.third)
		p.ward.silent.Store(false)
		p.expectLedger("hold "+list.slot(2), "hold "+list.slot(3), "release "+list.slot(2))
	})
	s.each(t, "an idle one is released when the visit ends", func(t *testing.T, p *regPatient) {
		list, _ := p.reachBooking()
		harness.Check(t, p.SignOut(t.Context()))
		p.expectLedger("hold "+list.slot(2), "release "+list.slot(2))
	})
}
