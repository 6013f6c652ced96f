package e2e

import (
	"net/http"
	"strings"
	"testing"

	"github.com/countersign-engine/countersign/cmd/internal/harness"
	"github.com/countersign-engine/countersign/contracts"
)

func TestAnEventsURLOpensOneTurnsStreamUntilTheVisitEnds(t *testing.T) {
	t.Parallel()
	s := sseStart(t)
	user := s.patient("patient-1")
	turn, another := s.begin(t, user, "talker", sseEvents), s.begin(t, user, "talker", sseEvents)
	turn.say("One.")
	turn.finish()
	eventsURL := sseExpectTurn(t, user, turn.id, contracts.TurnCompleted, "One.").EventsURL
	_, ticket, _ := strings.Cut(eventsURL, "?ticket=")
	get := func(route string) *sseStream { return sseOpen(t, s.As(""), sseEvents, http.MethodGet, route, "") }
	sseExpectSame(t, get(eventsURL).all(), turn.frames)

	get(strings.Replace(eventsURL, turn.id, another.id, 1)).answer().expect(t, http.StatusForbidden)
	for _, route := range []string{
		eventsURL[:len(eventsURL)-4], "/v2/turns/" + turn.id + "/events", "/v2/turns/" + turn.id + "?ticket=" + ticket, "/v2/conversations?ticket=" + ticket,
	} {
		get(route).answer().expect(t, http.StatusUnauthorized)
	}
	holder := s.As(ticket)
	sseFollow(t, holder, sseEvents, turn.id).answer().expect(t, http.StatusUnauthorized)
	for _, err := range []error{
		errorOf(holder.Turn(t.Context(), turn.id)), errorOf(holder.CancelTurn(t.Context(), turn.id)),
		errorOf(holder.Conversation(t.Context(), turn.conversation)), errorOf(callTool(t, holder, "find", `{}`)),
	} {
		expectProblem(t, err, contracts.CodeUnauthenticated)
	}

	harness.Check(t, user.SignOut(t.Context()))
	get(eventsURL).answer().expect(t, http.StatusUnauthorized)
}

func TestTheEndOfAVisitCancelsItsTurnsAndClosesItsStreams(t *testing.T) {
	t.Parallel()
	s, other, _ := sseStartPair(t)
	atKiosk := func(name string) contracts.Client {
		return s.User(kioskSecret, contracts.TokenRequest{User: name, DeviceID: "kiosk-1"})
	}
	for i, end := range []func(contracts.Client){
		func(user contracts.Client) { harness.Check(t, other.via(user).SignOut(t.Context())) },
		func(contracts.Client) { atKiosk("patient-2") },
	} {
		user, atHome := atKiosk("patient-1"), s.patient("patient-1")
		own, watched := s.begin(t, user, "talker", sseFormats[i]), s.begin(t, atHome, "talker", sseFormats[i])
		own.say("One.")
		remote, watcher := sseFollow(t, other.via(user), sseFormats[i], own.id), sseFollow(t, user, sseFormats[i], watched.id)
		watcher.started()

		end(user)
		own.expectEnd(contracts.FrameTurnCancelled, "ACCESS_ENDED")
		sseExpectSame(t, remote.all(), own.frames)
		own.awaitModelCancelled()
		watcher.expectRest()
		watched.say("Still here.")
		watched.finish()
		sseExpectGoesOn(t, atHome, own.conversation, 2)
	}
}

func TestARevocationClosesStreamsAndLetsNoMoreTextThrough(t *testing.T) {
	t.Parallel()
	s := sseStart(t)
	user := s.patient("patient-1")
	silent, speaking := s.begin(t, user, "talker", sseLines), s.begin(t, user, "talker", sseEvents)
	eventsURL := sseExpectTurn(t, user, silent.id, contracts.TurnRunning, "").EventsURL
	harness.Must(s.As(operatorSecret).Revoke(t.Context(), contracts.RevocationRequest{User: "patient-1"}))(t)

	speaking.pieces <- "Too late."
	speaking.expectEnd(contracts.FrameTurnCancelled, "ACCESS_ENDED")
	speaking.awaitModelCancelled()
	silent.expectRest()
	silent.resumed(user, silent.id).answer().expect(t, http.StatusForbidden)
	sseOpen(t, s.As(""), sseEvents, http.MethodGet, eventsURL, "").answer().expect(t, http.StatusForbidden)
	close(silent.pieces)
}

func TestOnlyAListedOriginGetsPermission(t *testing.T) {
	t.Parallel()
	s := sseStart(t)
	user := s.patient("patient-1")
	turn := sseTalk(t, user, sseConverse(t, user, "talker"), contracts.TurnRequest{Text: "Hello"})
	for origin, want := range map[string]string{
		sseOrigin: sseOrigin, "http://kiosk.example": "", sseOrigin + ":8443": "", sseOrigin + ".other.example": "", "null": "",
	} {
		from := sseHeader("Origin", origin)
		preflight := sseOpen(t, s.As(""), sseEvents, http.MethodOptions, "/v2/conversations/"+turn.ConversationID+"/turns", "", from)
		for _, answer := range []*sseStream{preflight, sseFollow(t, user, sseEvents, turn.TurnID, from), sseFollow(t, s.As(""), sseEvents, turn.TurnID, from)} {
			if got := answer.header.Get("Access-Control-Allow-Origin"); got != want || answer.header.Get("Access-Control-Allow-Credentials") != "" {
				t.Errorf("%s got the headers %v", origin, answer.header)
			}
		}
		if want != "" {
			expectMentions(t, preflight.header.Get("Access-Control-Allow-Headers"), "Authorization", "Idempotency-Key", "Last-Event-ID")
		}
	}
}
