package e2e

import (
	"crypto/rand"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"strings"
	"testing"

	"github.com/countersign-engine/countersign/adapters/provider/providertest"
	"github.com/countersign-engine/countersign/cmd/internal/harness"
	"github.com/countersign-engine/countersign/contracts"
)

// privacyModerate is a stand-in for a moderation service, which acts on words in the text.
func privacyModerate(w http.ResponseWriter, r *http.Request) {
	body, _ := io.ReadAll(r.Body)
	switch text := string(body); {
	case strings.Contains(text, "OUTAGE"):
		w.WriteHeader(http.StatusInternalServerError)
	case strings.Contains(text, "GARBLED"):
		harness.Answer(http.StatusOK, `{"results":[]}`)(w, r)
	case strings.Contains(text, "SLOW"):
		harness.Hang(w, r)
	default:
		harness.Answer(http.StatusOK, fmt.Sprintf(`{"results":[{"flagged":%t}]}`, strings.Contains(text, "UNSAFE")))(w, r)
	}
}

func (c privacyChat) post(text string) (*sseStream, contracts.TurnStarted) {
	c.t.Helper()
	stream := ssePost(c.t, c.user, sseFormats[0], c.conversation, rand.Text(), contracts.TurnRequest{Text: text})
	return stream, stream.started()
}

// expectForgotten takes another turn, and requires the words to be in nothing that the model then gets.
func (c privacyChat) expectForgotten(words string) {
	c.t.Helper()
	next := c.script(providertest.Say("Fine."))
	c.say(next)
	_, bodies := c.prompts(next)
	expectSilentOn(c.t, bodies, words)
}

func (c privacyChat) moderated() (bodies string) {
	for _, r := range c.downstream.Ledger("/moderate") {
		bodies += r.Body
	}
	return bodies
}

func TestGATE05_AContentCheckStopsInputAndOutput(t *testing.T) {
	t.Parallel()
	tools, tenants, _ := strings.Cut(strings.TrimPrefix(edited(t, docFile(t, "moderation.yaml"), "timeout: 5s", "timeout: 60s"), "tools:\n"), "tenants:")
	s := privacyStart(t, tools, "tenants:"+tenants)
	s.downstream.On("/moderate", privacyModerate)
	s.each(t, "what passes", "talker", func(t *testing.T, c privacyChat) {
		mark := rand.Text()
		c.scripts.Store(mark+" [phone]", providertest.Say(mark+" is ", "fine, ", privacyID))
		stream, _ := c.post(mark + " 13812345678")
		stream.expectDelta(mark + " is fine, " + privacyID)
		stream.expectRest(contracts.FrameSemanticResult, contracts.FrameTurnCompleted)
		expectMentions(t, c.moderated(), mark+" [phone]", mark+" is fine, [nationalId]")
		_, bodies := c.prompts(mark)
		expectSilentOn(t, bodies, "moderate")
		expectProblem(t, errorOf(c.user.Call(t.Context(), "moderate", contracts.CallRequest{Arguments: json.RawMessage(`{"text":"a"}`)})), contracts.CodeForbidden)
	})
	for word, code := range map[string]string{"UNSAFE": "CONTENT_REJECTED", "OUTAGE": "CONTENT_CHECK_FAILED", "GARBLED": "CONTENT_CHECK_FAILED"} {
		s.each(t, "input "+word, "talker", func(t *testing.T, c privacyChat) {
			mark := rand.Text()
			stream, turn := c.post(mark + " " + word)
			stream.expectEnd(contracts.FrameTurnFailed, code)
			c.expectForgotten(mark)
			_, bodies := c.prompts(mark)
			regExpectSame(t, "what the model got", bodies, "")
			expectMentions(t, c.steps(turn.TraceID, contracts.KindSecurity), "security.stopped", `"source":"input"`, code)
		})
		s.each(t, "output "+word, "talker", func(t *testing.T, c privacyChat) {
			stream, turn := c.post(c.script(func(_ *providertest.Request, w *providertest.Writer) {
				w.Usage(70, 31)
				w.Text("A harmless start, ", word)
			}))
			stream.expectEnd(contracts.FrameTurnFailed, code)
			expectMentions(t, sseTranscript(stream.frames), `"outputTokens":31`)
			sseExpectTurn(t, c.user, turn.TurnID, contracts.TurnFailed, "")
			c.expectForgotten("harmless")
			expectMentions(t, c.steps(turn.TraceID, contracts.KindSecurity), "security.stopped", `"source":"output"`, code)
			expectMentions(t, c.steps(turn.TraceID, contracts.KindModel), `"outputTokens":31`)
		})
	}
	s.each(t, "input that is cancelled before its verdict", "talker", func(t *testing.T, c privacyChat) {
		mark := rand.Text()
		_, turn := c.post(mark + " SLOW")
		harness.Eventually(t, "the check has been asked", func() bool { return strings.Contains(c.moderated(), mark) })
		harness.Must(c.user.CancelTurn(t.Context(), turn.TurnID))(t)
		c.expectForgotten(mark)
	})
	s.each(t, "output that is cut short", "talker", func(t *testing.T, c privacyChat) {
		stream, turn := c.post(c.script(func(_ *providertest.Request, w *providertest.Writer) {
			w.Text("Half of it")
			w.End()
		}))
		stream.expectEnd(contracts.FrameTurnFailed, "PROVIDER_BROKEN_STREAM")
		sseExpectTurn(t, c.user, turn.TurnID, contracts.TurnFailed, "")
	})
	s.each(t, "output that nobody has seen is asked for again", "talker", func(t *testing.T, c privacyChat) {
		stream, _ := c.post(c.script(providertest.Script(func(_ *providertest.Request, w *providertest.Writer) {
			w.Text("Half of it")
			w.End()
		}, providertest.Say("All of it."))))
		stream.expectDelta("All of it.")
		stream.expectRest(contracts.FrameSemanticResult, contracts.FrameTurnCompleted)
	})
	s.each(t, "words from a closed list need no check", "desk", func(t *testing.T, c privacyChat) {
		c.say(c.search())
		prepared := c.say("the second one").Commands[0]
		c.say("never mind")
		expectState(t, current(t, c.user, prepared), contracts.StateRejected)
		expectSilentOn(t, c.moderated(), "the second one", "never mind")
		c.say("forget it\U000E0041")
		c.say("book it for my mother")
		expectMentions(t, c.moderated(), "forget it", "my mother")
	})
	s.each(t, "criteria", "desk", func(t *testing.T, c privacyChat) {
		stream, _ := c.post(c.script(regCall("find", `{"about":"UNSAFE"}`)))
		stream.expectEnd(contracts.FrameTurnFailed, "CONTENT_REJECTED")
		expectSilentOn(t, asText(t, harness.Must(c.user.Conversation(t.Context(), c.conversation))(t)), "UNSAFE")
	})
	s.each(t, "criteria by call-back", "app", func(t *testing.T, c privacyChat) {
		turn, _, body := c.callBack(`{"about":"UNSAFE"}`)
		expectMentions(t, body, "CONTENT_REJECTED")
		expectSilentOn(t, asText(t, turn), "UNSAFE")
	})
}
