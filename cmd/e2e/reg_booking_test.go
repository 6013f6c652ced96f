package e2e

import (
	"crypto/rand"
	"encoding/json"
	"testing"
	"time"

	"github.com/google/uuid"

	"github.com/countersign-engine/countersign/adapters/hospital"
	"github.com/countersign-engine/countersign/cmd/internal/harness"
	"github.com/countersign-engine/countersign/contracts"
)

func TestREG14_REG15_REG16_REG17_REG18_ABookingWaitsForItsConfirmation(t *testing.T) {
	t.Parallel()
	s := regStart(t, "")
	s.each(t, "confirmed twice with one key", func(t *testing.T, p *regPatient) {
		list, booking := p.reachBooking()
		confirm := func() contracts.Command {
			return harness.Must(p.Confirm(t.Context(), booking.CommandID, "one-key", contracts.ConfirmRequest{Digest: booking.Digest}))(t)
		}
		first := confirm()
		expectState(t, first, contracts.StateSucceeded)
		regExpectSame(t, "the second answer", confirm(), first)
		p.expectTask(contracts.TaskCompleted)
		for _, words := range []string{p.yes, p.no, p.second, p.third} {
			expectMentions(t, p.say(words).Text, p.in("办理成功", "All done"))
		}
		p.expectLedger("hold "+list.slot(2), "book "+list.slot(2))
		// The task has begun afresh, and the booking is not denied for that.
		expectSilentOn(t, p.say(p.aside).Text, p.in("还没有挂号", "Nothing has been booked"))
	})
	s.each(t, "confirmed in words twice with one key", func(t *testing.T, p *regPatient) {
		list, _ := p.reachBooking()
		say := func() regTurn {
			return harness.Must(regRead(t, p.StartTurn(t.Context(), p.conversation, "one-key", contracts.TurnRequest{Text: p.yes, Seen: &p.seen})))(t)
		}
		first, second := say(), say()
		regExpectSame(t, "the second answer", []any{second.TurnID, second.Text, second.commands}, []any{first.TurnID, first.Text, first.commands})
		regExpectSame(t, "the task", first.Task.State, contracts.TaskCompleted)
		p.expectLedger("hold "+list.slot(2), "book "+list.slot(2))
	})
	s.each(t, "rejected", func(t *testing.T, p *regPatient) {
		list, booking := p.reachBooking()
		expectState(t, harness.Must(p.Reject(t.Context(), booking.CommandID, contracts.RejectRequest{}))(t), contracts.StateRejected)
		p.expectLedger("hold "+list.slot(2), "release "+list.slot(2))
		regExpectInOrder(t, typesOf(s.steps(t, booking.TraceID)), "command.rejected", "task.reopened", "task.release_prepared")
		p.expectTask(contracts.TaskChoosing)
	})
	s.each(t, "expired with its hold", func(t *testing.T, p *regPatient) {
		p = s.admit(t, p.regWords, hospital.Options{HoldFor: 5 * time.Second})
		list, booking := p.reachBooking()
		var hold hospital.HoldAnswer
		harness.Check(t, json.Unmarshal(p.state().Commands[0].Result, &hold))
		if booking.ExpiresAt.After(hold.ExpiresAt) {
			t.Errorf("the booking lasts until %v, and its hold until %v", booking.ExpiresAt, hold.ExpiresAt)
		}
		p.expectLedger("hold "+list.slot(2), "release "+list.slot(2))
		expectProblem(t, errorOf(tryConfirm(t, p.Client, booking)), contracts.CodeCommandExpired)
		expectMentions(t, p.say(p.yes).Text, p.in("请重新选择", "choose again"))
		expectState(t, confirm(t, p.Client, p.say(p.second).prepared), contracts.StateSucceeded)
		p.expectLedger("hold "+list.slot(2), "release "+list.slot(2), "hold "+list.slot(2), "book "+list.slot(2))
	})
}

func TestREG19_ABookingThatTimesOutKeepsItsHoldAndBlocksOtherChoices(t *testing.T) {
	t.Parallel()
	regStart(t, "", `/bookings", timeout: 60s`, `/bookings", timeout: 2s`).each(t, "until it is settled", func(t *testing.T, p *regPatient) {
		list, booking := p.reachBooking()
		p.ward.silent.Store(true)
		p.ward.fault(t, hospital.OperationBook, hospital.FaultCommitThenHang)
		for _, words := range []string{p.yes, p.yes, p.no, p.second, p.third, p.aside} {
			p.seen.Digest = booking.Digest
			expectMentions(t, p.say(words).Text, p.in("正在核实", "being checked"))
		}
		expectProblem(t, p.tryTap(list.tap(3)), contracts.CodeEquivalentCommandOpen)
		p.say(p.pay)
		expectMentions(t, p.say(p.yes).Text, p.in("正在核实", "being checked"))
		expectState(t, current(t, p.Client, booking), contracts.StateUnknown)
		p.ward.silent.Store(false)
		awaitState(t, p.Client, booking.CommandID, contracts.StateSucceeded)
		p.expectTask(contracts.TaskCompleted)
		p.expectLedger("hold "+list.slot(2), "book "+list.slot(2))
	})
}

func TestREG20_REG21_WhatIsAnothersLooksMadeUp(t *testing.T) {
	t.Parallel()
	s := regStart(t, "")
	s.each(t, "to another patient and another tenant", func(t *testing.T, p *regPatient) {
		ctx, other := t.Context(), s.admit(t, p.regWords, hospital.Options{})
		list, booking := p.reachBooking()
		refusal := expectProblem(t, errorOf(tryConfirm(t, other.Client, booking)), contracts.CodeForbidden)
		regExpectInOrder(t, regKinds(s.steps(t, refusal.TraceID)), contracts.KindSecurity)
		expectProblem(t, other.tryTap(list.tap(3)), contracts.CodeForbidden)
		for _, stranger := range []contracts.Client{
			other.Client, s.User(foreignSecret, contracts.TokenRequest{User: p.name}), s.User(kioskSecret, contracts.TokenRequest{User: p.name, Subject: "child-1"}),
		} {
			try := func(conversation, turn, result, command string) (problems []contracts.Problem) {
				for _, err := range []error{
					errorOf(stranger.Conversation(ctx, conversation)), errorOf(stranger.Turns(ctx, conversation, contracts.Page{})),
					errorOf(stranger.Choose(ctx, conversation, list.tap(3))),
					errorOf(regRead(t, stranger.StartTurn(ctx, conversation, rand.Text(), contracts.TurnRequest{Text: p.yes, Seen: &p.seen}))),
					errorOf(stranger.Call(ctx, "find_slots", contracts.CallRequest{ConversationID: conversation})),
					errorOf(stranger.Turn(ctx, turn)), errorOf(stranger.CancelTurn(ctx, turn)), errorOf(regRead(t, stranger.Events(ctx, turn))),
					errorOf(stranger.Result(ctx, result)), errorOf(stranger.Command(ctx, command)),
				} {
					problem := expectProblem(t, err, contracts.CodeForbidden)
					problem.TraceID = ""
					problems = append(problems, problem)
				}
				return problems
			}
			madeUp := uuid.NewString()
			regExpectSame(t, "the refusals", try(p.conversation, list.TurnID, list.ResultRef, booking.CommandID), try(madeUp, madeUp, madeUp, madeUp))
		}
		expectState(t, current(t, p.Client, booking), contracts.StatePrepared)
		p.expectLedger("hold " + list.slot(2))
	})
}

func TestREG24_REG25_REG37_WordsActOnlyOnWhatWasShown(t *testing.T) {
	t.Parallel()
	s := regStart(t, "")
	s.each(t, "a side question, and then a confirmation", func(t *testing.T, p *regPatient) {
		list, booking := p.reachBooking()
		before, aside := p.state(), p.say(p.aside)
		after := p.state()
		expectMentions(t, aside.Text, p.in("肺炎", "pneumonia"), p.in("尚未办理", "not done yet"))
		regExpectSame(t, "the state", []any{after.Tasks, after.Snapshot, after.Commands}, []any{before.Tasks, before.Snapshot, before.Commands})
		for _, digest := range []string{"", "made-up", before.Commands[0].Digest} {
			p.seen.Digest = digest
			regExpectSame(t, "what is presented", p.say(p.yes).prepared, booking)
		}
		regExpectSame(t, "what a bare yes presents", p.say(p.in("好的", "yes")).prepared, booking)
		p.expectLedger("hold " + list.slot(2))
		p.say(p.aside)
		p.seen.Digest = booking.Digest
		expectState(t, p.say(p.yes + p.in("。", ".")).commands[0], contracts.StateSucceeded)
	})
	s.each(t, "a side question, and then a rejection", func(t *testing.T, p *regPatient) {
		list, booking := p.reachBooking()
		p.say(p.aside)
		regExpectSame(t, "what is presented", p.say(p.no).prepared, booking)
		expectState(t, p.say(p.no).commands[0], contracts.StateRejected)
		p.expectLedger("hold "+list.slot(2), "release "+list.slot(2))
	})
	s.each(t, "the digest of an earlier choice", func(t *testing.T, p *regPatient) {
		_, earlier := p.reachBooking()
		booking := p.say(p.third).prepared
		for _, words := range []string{p.yes, p.no} {
			p.seen.Digest = earlier.Digest
			regExpectSame(t, "what is presented", p.say(words).prepared, booking)
		}
	})
	s.each(t, "a bill in between", func(t *testing.T, p *regPatient) {
		list, booking := p.reachBooking()
		bills := p.say(p.pay)
		expectMentions(t, bills.Text, p.in("挂号已暂停", "Your registration is paused"))
		regExpectSame(t, "being paused", p.registration().Paused, true)
		idle := p.say(p.yes).Text
		expectMentions(t, idle, p.in("尚未办理", "not done yet"))
		expectSilentOn(t, idle, p.in("没有需要确认", "Nothing is waiting"))
		p.say(p.in("第一个", "the first one"))
		p.say(p.yes)
		regExpectSame(t, "the booking, with its expiry", p.say(p.resume).prepared, booking)
		regExpectSame(t, "being paused", p.registration().Paused, false)
		p.say(p.yes)
		p.expectLedger("hold "+list.slot(2), "pay "+bills.slot(1), "book "+list.slot(2))
	})
}

func TestREG26_REG27_QueriesAndTracesRecoverEverything(t *testing.T) {
	t.Parallel()
	s := regStart(t, "")
	s.each(t, "every stream drops", func(t *testing.T, p *regPatient) {
		dropped := func(text string, seen contracts.Seen) (turn contracts.Turn) {
			for _, err := range p.start(contracts.TurnRequest{Text: text, Seen: &seen}) {
				harness.Check(t, err)
				break
			}
			id := p.state().LatestTurn.TurnID
			harness.Eventually(t, "the turn has completed", func() bool {
				turn = harness.Must(p.Turn(t.Context(), id))(t)
				return turn.State == contracts.TurnCompleted
			})
			regExpectSame(t, "the replayed answer", harness.Must(regRead(t, p.Events(t.Context(), id, contracts.After(1))))(t).SemanticResult, turn.SemanticResult)
			return turn
		}
		list := dropped(p.search, contracts.Seen{}).SemanticResult
		booking := dropped(p.second, contracts.Seen{ResultVersion: list.ResultVersion}).Commands[1]
		expectState(t, dropped(p.yes, contracts.Seen{Digest: booking.Digest}).Commands[0], contracts.StateSucceeded)
		expectState(t, current(t, p.Client, booking), contracts.StateSucceeded)
		p.expectLedger("hold "+list.Candidates[1].CandidateID, "book "+list.Candidates[1].CandidateID)
	})
	s.each(t, "the traces", func(t *testing.T, p *regPatient) {
		list, booking := p.reachBooking()
		done := p.say(p.yes)
		regExpectInOrder(t, regKinds(s.steps(t, list.TraceID)),
			contracts.KindInput, contracts.KindModel, contracts.KindTool, contracts.KindResult, contracts.KindModel, contracts.KindPresentation)
		steps := s.steps(t, booking.TraceID)
		regExpectInOrder(t, regKinds(steps), contracts.KindInput, contracts.KindTask, contracts.KindExecution, contracts.KindCommand, contracts.KindConfirmation, contracts.KindExecution)
		expectMentions(t, asText(t, regOfKind(steps, contracts.KindConfirmation)), `"`+p.second+`"`, `"`+p.yes+`"`)
		regExpectInOrder(t, harness.Must(s.As(kioskSecret).Trace(t.Context(), list.TraceID, ""))(t).RelatedTraceIDs, booking.TraceID, done.TraceID)
		regExpectInOrder(t, harness.Must(s.As(kioskSecret).Trace(t.Context(), done.TraceID, ""))(t).RelatedTraceIDs, list.TraceID, booking.TraceID)
	})
	s.each(t, "no prompt has the patient's attributes", func(t *testing.T, p *regPatient) {
		_, booking := p.reachBooking()
		expectMentions(t, booking.Summary, regAttribute)
		for _, words := range []string{p.aside, p.yes, p.yes, p.aside, p.pay} {
			p.say(words)
		}
		for prompt := range s.prompts.Range {
			expectSilentOn(t, prompt.(string), regAttribute, p.name, p.Credential)
		}
		expectSilentOn(t, s.Stderr.String(), regAttribute)
	})
}
