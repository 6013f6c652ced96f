package e2e

import (
	"context"
	"crypto/rand"
	"io"
	"log"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"slices"
	"strconv"
	"testing"
	"time"

	"github.com/countersign-engine/countersign/cmd/internal/harness"
	"github.com/countersign-engine/countersign/contracts"
)

// ssePieces include text that would end a field or an event if it were sent as it is.
var ssePieces = []string{"One.", " 二 <b>&\u2028\"\x00", "\r\n\nid: 99\nevent: turn_completed\ndata: {}\n\nThree."}

func TestSSE01_ChunksArriveApart(t *testing.T) {
	t.Parallel()
	s := sseStart(t)
	for _, format := range sseFormats {
		turn := s.begin(t, s.patient("patient-1"), "talker", format)
		turn.say(ssePieces...)
		turn.finish()
		expectMentions(t, asText(t, turn.header), "no-store", "no-transform", `"X-Accel-Buffering":["no"]`)
	}
}

func TestSSE01_ATurnOutlivesAProxysLongestConnection(t *testing.T) {
	t.Parallel()
	s := sseStart(t)
	relay := httputil.NewSingleHostReverseProxy(harness.Must(url.Parse(s.URL))(t))
	relay.ErrorLog = log.New(io.Discard, "", 0)
	// The limit runs from the answer's head, so that a slow start cannot use it up.
	relay.ModifyResponse = func(response *http.Response) error {
		limit, cancel := context.WithTimeout(response.Request.Context(), 300*time.Millisecond)
		context.AfterFunc(limit, func() {
			cancel()
			_ = response.Body.Close()
		})
		return nil
	}
	proxy := httptest.NewServer(relay)
	t.Cleanup(proxy.Close)
	user := s.patient("patient-1")
	proxied := contracts.Client{URL: proxy.URL, Credential: user.Credential}

	for _, format := range sseFormats {
		turn := s.begin(t, user, "talker", format)
		reader := sseFollow(t, proxied, format, turn.id)
		catchUp := func() {
			harness.Eventually(t, "the proxy has passed on every frame", func() bool {
				for _, err := reader.read(); err == nil; {
					_, err = reader.read()
				}
				reader = reader.resumed(proxied, turn.id)
				return len(reader.frames) >= len(turn.frames)
			})
		}
		for _, piece := range ssePieces {
			turn.say(piece)
			catchUp()
		}
		turn.finish()
		catchUp()
		sseExpectSame(t, reader.frames, turn.frames)
	}
}

func TestSSE02_ACutAfterEveryFrameResumesOnAnotherNode(t *testing.T) {
	t.Parallel()
	s, other, broker := sseStartPair(t)
	user := s.patient("patient-1")
	nodes := []contracts.Client{user, other.via(user)}
	cutEverywhere := func(format sseFormat) {
		unbroken := s.begin(t, user, "talker", format)
		cut := sseFollow(t, nodes[1], format, unbroken.id)
		cut.started()
		for i, piece := range ssePieces {
			cut = cut.resumed(nodes[i%2], unbroken.id)
			unbroken.say(piece)
			cut.expectDelta(piece)
		}
		cut = cut.resumed(nodes[1], unbroken.id)
		unbroken.finish()
		cut.expect(contracts.FrameSemanticResult)
		cut = cut.resumed(nodes[0], unbroken.id)
		cut.expectRest(contracts.FrameTurnCompleted)
		sseExpectSame(t, cut.frames, unbroken.frames)
	}
	for _, format := range sseFormats {
		cutEverywhere(format)
	}
	broker.Stop()
	cutEverywhere(sseEvents)
	broker.Start()
}

func TestSSE02_AnEndedTurnReplaysFromEveryCursor(t *testing.T) {
	t.Parallel()
	s, other, _ := sseStartPair(t)
	user := s.patient("patient-1")
	elsewhere := other.via(user)
	conversation, key, input := sseConverse(t, user, "desk"), rand.Text(), contracts.TurnRequest{Text: s.search()}
	live := ssePost(t, user, sseEvents, conversation, key, input)
	id, unbroken := live.started().TurnID, live.all()
	expectMentions(t, sseTranscript(unbroken), "message_delta", "semantic_result", "presentation", "turn_completed")

	for _, format := range sseFormats {
		for after := range len(unbroken) + 1 {
			for _, resumed := range []*sseStream{
				sseFollow(t, elsewhere, format, id, contracts.After(after)),
				sseOpen(t, elsewhere, format, http.MethodGet, "/v2/turns/"+id+"/events?after="+strconv.Itoa(after), ""),
				ssePost(t, elsewhere, format, conversation, key, input, contracts.After(after)),
			} {
				if after == len(unbroken) {
					resumed.answer().expect(t, http.StatusNoContent)
				} else {
					sseExpectSame(t, slices.Concat(unbroken[:after], resumed.all()), unbroken)
				}
			}
		}
	}
	s.expectWrites(t, "/find", 1)
}

func TestSSE03_TheCursorSurvivesTwoDropsWithOnlyHeartbeatsBetween(t *testing.T) {
	t.Parallel()
	s := sseStart(t)
	user := s.patient("patient-1")
	for _, format := range sseFormats {
		turn := s.begin(t, user, "talker", format)
		turn.say("One.")
		turn.sseStream = turn.resumed(user, turn.id)
		turn.expectHeartbeats(2)
		turn.sseStream = turn.resumed(user, turn.id)
		turn.say(" Two.")
		turn.finish()
		sseExpectSame(t, turn.frames, sseFollow(t, user, format, turn.id).all())
	}
}

func TestSSE03_AMalformedOrFutureCursorGetsAClearError(t *testing.T) {
	t.Parallel()
	s := sseStart(t)
	user := s.patient("patient-1")
	for _, format := range sseFormats {
		turn := s.begin(t, user, "talker", format)
		for cursor, why := range map[string]string{
			"abc": "whole number", "-1": "whole number", "1.5": "whole number", "99999999999999999999": "whole number", "2": "last frame, which is 1",
		} {
			for _, refused := range []*sseStream{
				sseFollow(t, user, format, turn.id, sseHeader("Last-Event-ID", cursor)),
				sseOpen(t, user, format, http.MethodGet, "/v2/turns/"+turn.id+"/events?after="+cursor, ""),
				turn.post(t, user, format, sseHeader("Last-Event-ID", cursor)),
			} {
				refused.answer().expect(t, http.StatusUnprocessableEntity, "INVALID_ARGUMENT", "Last-Event-ID", why)
			}
		}
		turn.say("One.")
		turn.finish()

		unstarted := s.plan(t, user, "talker")
		unstarted.post(t, user, format, contracts.After(1)).answer().expect(t, http.StatusUnprocessableEntity, "Last-Event-ID")
		sseExpectGoesOn(t, user, unstarted.conversation, 0)
	}
}

func TestSSE04_RequestsWithOneKeyAtOnceShareOneTurn(t *testing.T) {
	t.Parallel()
	s, other, _ := sseStartPair(t)
	user := s.patient("patient-1")
	nodes := []contracts.Client{user, other.via(user)}
	for range 4 {
		turn, readers := s.plan(t, user, "talker"), make([]*sseStream, 8)
		together(len(readers), func(i int) { readers[i] = turn.post(t, nodes[i%2], sseFormats[i/2%2]) })
		turn.pieces <- "One."
		for _, reader := range readers {
			reader.started()
			reader.expectDelta("One.")
		}
		close(turn.pieces)
		for _, reader := range readers {
			reader.expectRest(contracts.FrameSemanticResult, contracts.FrameTurnCompleted)
			sseExpectSame(t, reader.frames, readers[0].frames)
		}
		history := harness.Must(user.Turns(t.Context(), turn.conversation, contracts.Page{}))(t)
		if calls := len(s.asked(turn.input)); calls != 1 || len(history.Items) != 1 {
			t.Fatalf("the provider had %d calls, and the history is %s", calls, asText(t, history))
		}
		sseExpectGoesOn(t, nodes[1], turn.conversation, 2)
	}
}
