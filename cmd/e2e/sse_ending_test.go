package e2e

import (
	"crypto/rand"
	"net/http"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/countersign-engine/countersign/adapters/provider/providertest"
	"github.com/countersign-engine/countersign/cmd/internal/harness"
	"github.com/countersign-engine/countersign/contracts"
)

func TestSSE05_ATurnRunsOnThroughADrop(t *testing.T) {
	t.Parallel()
	s := sseStart(t)
	user := s.patient("patient-1")
	for _, format := range sseFormats {
		turn := s.begin(t, user, "talker", format)
		turn.say("One.")
		turn.drop()
		turn.pieces <- " Two."
		harness.Eventually(t, "the turn has gone on", func() bool { return harness.Must(user.Turn(t.Context(), turn.id))(t).Text == "One. Two." })
		close(turn.pieces)
		turn.sseStream = turn.resumed(user, turn.id)
		turn.expectDelta(" Two.")
		turn.expectRest(contracts.FrameSemanticResult, contracts.FrameTurnCompleted)
	}
	if s.model.Cancelled() > 0 {
		t.Error("a drop cancelled the provider")
	}
}

func TestSSE05_ACancelFromAnotherNodeStopsTheProviderAndLeaksNothing(t *testing.T) {
	t.Parallel()
	s, other, broker := sseStartPair(t)
	user := s.patient("patient-1")
	elsewhere := other.via(user)
	cancel := func(format sseFormat) {
		turn := s.begin(t, user, "talker", format)
		remote := sseFollow(t, elsewhere, format, turn.id)
		turn.say("One.")
		sseFollow(t, user, format, turn.id).drop()
		sseFollow(t, elsewhere, format, turn.id).drop()
		for range 2 {
			harness.Must(elsewhere.CancelTurn(t.Context(), turn.id))(t)
		}
		turn.expectEnd(contracts.FrameTurnCancelled, "CANCEL_REQUESTED")
		sseExpectSame(t, remote.all(), turn.frames)
		turn.awaitModelCancelled()
		sseExpectTurn(t, user, turn.id, contracts.TurnCancelled, "One.")
		sseExpectGoesOn(t, user, turn.conversation, 2)
	}
	goroutines := func() int { return sseGauge(t, s.Node, "go_goroutines") + sseGauge(t, other.Node, "go_goroutines") }
	cancel(sseEvents)
	const rounds = 16
	before := goroutines()
	for i := range rounds {
		cancel(sseFormats[i%2])
	}
	harness.Eventually(t, "the turns have left no goroutine each", func() bool { return goroutines() < before+rounds/2 })

	broker.Stop()
	cancel(sseEvents)
	broker.Start()
}

func TestSSE05_AModelThatNeverPausesCanBeReadAndCancelledOnASlowLog(t *testing.T) {
	t.Parallel()
	s, other, _ := sseStartPair(t)
	sseOnSaving(t, s, "perform pg_sleep(0.1)", "turn.delta")
	user := s.patient("patient-1")
	input := s.script(func(_ *providertest.Request, w *providertest.Writer) {
		for ; w.Context().Err() == nil; time.Sleep(5 * time.Millisecond) {
			w.Text("More. ")
		}
	})
	stream := ssePost(t, user, sseEvents, sseConverse(t, user, "talker"), rand.Text(), contracts.TurnRequest{Text: input})
	id := stream.started().TurnID
	stream.expect(contracts.FrameMessageDelta)
	remote := sseFollow(t, other.via(user), sseLines, id)
	cancelled := harness.Must(other.via(user).CancelTurn(t.Context(), id))(t)
	sseExpectSame(t, remote.all(), stream.all())
	if cancelled.State != contracts.TurnCancelled || cancelled.LastEventID != len(stream.frames) {
		t.Errorf("after %d frames the turn is %s", len(stream.frames), asText(t, cancelled))
	}
}

func TestSSE05_OnlyATurnThatNobodyWantsIsCancelledAfterTheGracePeriod(t *testing.T) {
	t.Parallel()
	s, other, _ := sseStartPair(t)
	user := s.patient("patient-1")
	elsewhere := other.via(user)
	read, readElsewhere := s.begin(t, user, "hasty", sseEvents), s.begin(t, user, "hasty", sseLines)
	readElsewhere.sseStream = readElsewhere.resumed(elsewhere, readElsewhere.id)
	polled := s.begin(t, user, "hasty", sseEvents)
	polled.drop()
	left := []*sseTurn{s.begin(t, user, "hasty", sseEvents), s.begin(t, user, "hasty", sseLines)}
	for _, turn := range left {
		turn.say("One.")
		turn.drop()
	}
	harness.Eventually(t, "the provider is cancelled", func() bool {
		sseExpectTurn(t, elsewhere, polled.id, contracts.TurnRunning, "")
		return s.asked(left[0].input)[0].Cancelled() && s.asked(left[1].input)[0].Cancelled()
	})

	polled.sseStream = polled.resumed(user, polled.id)
	for _, turn := range []*sseTurn{read, readElsewhere, polled} {
		turn.say("Still here.")
		turn.finish()
	}
	for _, turn := range left {
		turn.resumed(elsewhere, turn.id).expectEnd(contracts.FrameTurnCancelled, "ABANDONED")
		sseExpectTurn(t, user, turn.id, contracts.TurnCancelled, "One.")
		sseExpectGoesOn(t, user, turn.conversation, 2)
	}
}

func TestSSE05_ACancelAbortsNoWriteThatWasSent(t *testing.T) {
	t.Parallel()
	s, other, _ := sseStartPair(t)
	for i, format := range sseFormats {
		user := s.patient("patient-" + rand.Text())
		conversation := sseConverse(t, user, "desk")
		sseTalk(t, user, conversation, contracts.TurnRequest{Text: s.search()})
		booking := sseTalk(t, user, conversation, contracts.TurnRequest{Text: "the second one"}).Commands[0]
		held, release := harness.Held(answerOK)
		s.downstream.On("/book", held)
		stream := ssePost(t, user, format, conversation, rand.Text(), contracts.TurnRequest{Text: "confirm", Seen: &contracts.Seen{Digest: booking.Digest}})
		id := stream.started().TurnID
		harness.Eventually(t, "the write has arrived", func() bool { return s.writes()[booking.CommandID] > 0 })

		harness.Must(other.via(user).CancelTurn(t.Context(), id))(t)
		stream.expectEnd(contracts.FrameTurnCancelled, "CANCEL_REQUESTED")
		expectState(t, current(t, user, booking), contracts.StateExecuting)
		release()
		awaitState(t, user, booking.CommandID, contracts.StateSucceeded)
		s.expectWrites(t, "/book", i+1)
		expectMentions(t, asText(t, harness.Must(user.Conversation(t.Context(), conversation))(t).Commands), booking.CommandID, "SUCCEEDED")
	}
}

func TestSSE06_ATurnWhoseNodeDiesFailsWithWhatItHad(t *testing.T) {
	t.Parallel()
	s, other, _ := sseStartPair(t)
	user := s.patient("patient-1")
	elsewhere := other.via(user)
	// This turn is older than the others, so their leases cannot run out before an unrenewed one of its own.
	survivor := s.begin(t, elsewhere, "talker", sseEvents)
	said := map[*sseTurn][]string{}
	for _, format := range sseFormats {
		silent, halfway := s.begin(t, user, "talker", format), s.begin(t, user, "talker", format)
		halfway.say("One.")
		said[silent], said[halfway] = nil, []string{"One."}
	}
	s.Kill()
	for turn, pieces := range said {
		turn.resumed(elsewhere, turn.id).expectEnd(contracts.FrameTurnFailed, "INTERRUPTED")
		failed := sseExpectTurn(t, elsewhere, turn.id, contracts.TurnFailed, strings.Join(pieces, ""))
		if replayed := turn.post(t, elsewhere, turn.format).all(); len(replayed) != failed.LastEventID || len(s.asked(turn.input)) != 1 {
			t.Errorf("the same key gave\n%s", sseTranscript(replayed))
		}
		sseExpectGoesOn(t, elsewhere, turn.conversation, 1+len(pieces))
	}
	survivor.say("Still here.")
	survivor.finish()
}

// sseOnSaving makes the site's database run a statement before it stores an event of any of the types.
func sseOnSaving(t *testing.T, s *sseSite, statement string, types ...string) (undo func()) {
	t.Helper()
	runSQL(t, s.config.Database, `create function fault() returns trigger language plpgsql as $$ begin `+statement+`; return new; end $$;
		create trigger fault before insert on countersign.events for each row
		when (new.type in ('`+strings.Join(types, "','")+`')) execute function fault()`)
	return func() { runSQL(t, s.config.Database, "drop function fault cascade") }
}

func TestSSE06_ATurnWhoseAnswerCannotBeSavedFailsWithWhatItHad(t *testing.T) {
	t.Parallel()
	s := sseStart(t)
	user := s.patient("patient-1")
	const refuse = "raise exception 'no room' using errcode = 'disk_full'"
	for _, format := range sseFormats {
		repair := sseOnSaving(t, s, refuse, "turn.answered")
		turn := s.begin(t, user, "talker", format)
		turn.say("One.")
		close(turn.pieces)
		turn.expectEnd(contracts.FrameTurnFailed, "UNAVAILABLE")
		repair()
		sseExpectTurn(t, user, turn.id, contracts.TurnFailed, "One.")
		sseExpectGoesOn(t, user, turn.conversation, 2)
	}

	repair := sseOnSaving(t, s, refuse, "turn.answered", "turn.failed")
	turn := s.begin(t, user, "talker", sseEvents)
	turn.say("One.")
	close(turn.pieces)
	harness.Eventually(t, "not even the sweep can end the turn", func() bool { return strings.Contains(s.Stderr.String(), "the sweep is held up") })
	repair()
	turn.expectEnd(contracts.FrameTurnFailed, "INTERRUPTED")
	sseExpectGoesOn(t, user, turn.conversation, 2)
}

func TestAProvidersFailureEndsTheTurnWithACodeAndNothingOfTheProviders(t *testing.T) {
	t.Parallel()
	s := sseStart(t)
	user := s.patient("patient-1")
	hidden := []string{sseModelKey, strings.TrimPrefix(s.model.URL, "http://"), "told to fail", "oops"}
	for _, c := range []struct {
		code, said string
		fail       func(*providertest.Writer)
	}{
		{"PROVIDER_UNAUTHORIZED", "", func(w *providertest.Writer) { w.Fail(http.StatusUnauthorized) }},
		{"PROVIDER_RATE_LIMITED", "", func(w *providertest.Writer) { w.Fail(http.StatusTooManyRequests) }},
		{"PROVIDER_FAILED", "One.", func(w *providertest.Writer) { w.Fail(http.StatusInternalServerError) }},
		{"PROVIDER_BROKEN_STREAM", "One.", (*providertest.Writer).Drop},
		{"PROVIDER_BROKEN_STREAM", "One.", func(w *providertest.Writer) { w.Raw("data: {oops\n\n") }},
		{"PROVIDER_TRUNCATED", "One.", func(w *providertest.Writer) { w.FinishWith("length") }},
	} {
		input := s.script(func(_ *providertest.Request, w *providertest.Writer) {
			if c.said != "" {
				w.Text(c.said)
			}
			c.fail(w)
		})
		for _, format := range sseFormats {
			conversation, messages := sseConverse(t, user, "talker"), 1
			stream := ssePost(t, user, format, conversation, rand.Text(), contracts.TurnRequest{Text: input})
			id := stream.started().TurnID
			if c.said != "" {
				stream.expectDelta(c.said)
				messages++
			}
			stream.expectEnd(contracts.FrameTurnFailed, c.code)
			failed := asText(t, sseExpectTurn(t, user, id, contracts.TurnFailed, c.said))
			expectMentions(t, failed, c.code)
			expectSilentOn(t, sseTranscript(stream.frames)+failed, hidden...)
			sseExpectGoesOn(t, user, conversation, messages)
		}
	}
	s.model.Close()
	stream := ssePost(t, user, sseEvents, sseConverse(t, user, "talker"), rand.Text(), contracts.TurnRequest{Text: "Anybody?"})
	stream.started()
	stream.expectEnd(contracts.FrameTurnFailed, "PROVIDER_UNREACHABLE")
	expectSilentOn(t, sseTranscript(stream.frames)+s.Stderr.String(), hidden...)
}

func TestAGracefulStopLetsARunningTurnFinish(t *testing.T) {
	t.Parallel()
	s, other, _ := sseStartPair(t)
	user := s.patient("patient-1")
	turns := []*sseTurn{s.begin(t, user, "talker", sseEvents), s.begin(t, user, "talker", sseLines)}
	foreign := s.begin(t, other.via(user), "talker", sseEvents)
	foreign.sseStream = foreign.resumed(user, foreign.id)
	s.Signal(syscall.SIGTERM)
	harness.Eventually(t, "the node takes no more requests", func() bool { return errorOf(user.Turn(t.Context(), foreign.id)) != nil })
	for _, turn := range turns {
		turn.say("One.", " Two.")
		turn.finish()
	}
	foreign.expectRest()
	if code := s.Wait(); code != 0 {
		t.Errorf("the node exited with %d", code)
	}
	foreign.sseStream = foreign.resumed(other.via(user), foreign.id)
	foreign.say("Still here.")
	foreign.finish()
}
