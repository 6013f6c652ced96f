package e2e

import (
	"crypto/rand"
	"io"
	"net/http"
	"regexp"
	"strconv"
	"sync"
	"testing"

	"github.com/countersign-engine/countersign/adapters/provider/providertest"
	"github.com/countersign-engine/countersign/cmd/internal/harness"
	"github.com/countersign-engine/countersign/contracts"
)

const (
	sseOrigin   = "https://kiosk.example"
	sseModelKey = "model-key-0123456789"
	sseSlots    = `{"slots":[{"slotId":"s-1","label":"Monday <9:00> \u00e9\u2028","fee":1.50},{"slotId":"s-2","label":"Tuesday"}]}`
)

// sseAgents follows the usual catalog's tools.
const sseAgents = `
  - name: render
    tenant: mercy
    risk: L0
    input: {type: object, additionalProperties: true}
    call: {http: {url: "${DOWNSTREAM}/render"}}
origins: ["${ORIGIN}"]
providers:
  - {name: main, tenant: mercy, kind: openai, url: "${MODEL_URL}", apiKey: "${MODEL_KEY}", models: [small]}
agents:
  - {name: talker, tenant: mercy, provider: main, model: small, instructions: Answer., abandonAfter: 10m}
  - {name: hasty, tenant: mercy, provider: main, model: small, instructions: Answer., abandonAfter: 2s}
  - name: desk
    tenant: mercy
    provider: main
    model: small
    tools: [find]
    tasks:
      - name: booking
        search: find
        candidates: {items: result.slots, id: item.slotId, label: item.label}
        prepare: {tool: book, arguments: '{"slotId": item.slotId}'}
        presentation: {view: '{"rows": candidates}', tool: render}
`

// sseSite is an installation whose model does what the test has scripted for each input.
type sseSite struct {
	*site
	model   *providertest.Server
	scripts sync.Map
}

// ssePlan leaves the node to be started.
func ssePlan(t *testing.T, origin string) *sseSite {
	t.Helper()
	s := &sseSite{site: planSite(t, edited(t, usualCatalog, bookGrant, "tools: [find, hold, book, render]")+sseAgents)}
	s.model = providertest.OpenAI(t, func(r *providertest.Request, w *providertest.Writer) {
		if script, ok := s.scripts.Load(r.Last().Text); ok {
			script.(providertest.Handler)(r, w)
		} else {
			w.Text("Noted.")
		}
	})
	s.config.Env = append(s.config.Env, "MODEL_URL="+s.model.URL, "MODEL_KEY="+sseModelKey, "ORIGIN="+origin)
	s.downstream.On("/find", harness.Answer(http.StatusOK, sseSlots))
	s.downstream.On("/render", harness.Answer(http.StatusOK, sseSlots))
	return s
}

func sseStart(t *testing.T) *sseSite {
	t.Helper()
	s := ssePlan(t, sseOrigin)
	s.Node = s.config.Start(t)
	return s
}

func sseStartPair(t *testing.T) (s *sseSite, other *site, broker *harness.NATS) {
	t.Helper()
	s, broker = ssePlan(t, sseOrigin), harness.NewNATS(t)
	s.config.NATS = broker.URL
	s.Node = s.config.Start(t)
	return s, s.peer(t), broker
}

// script returns a new input, which the model answers with the handler.
func (s *sseSite) script(handler providertest.Handler) string {
	input := "question " + rand.Text()
	s.scripts.Store(input, handler)
	return input
}

func (s *sseSite) search() string {
	return s.script(func(_ *providertest.Request, w *providertest.Writer) {
		w.Text("Looking.")
		w.Call("find", `{}`)
	})
}

// asked returns the model's requests that end with the input.
func (s *sseSite) asked(input string) (requests []*providertest.Request) {
	for _, r := range s.model.Requests() {
		if r.Last().Text == input {
			requests = append(requests, r)
		}
	}
	return requests
}

// sseTurn is a turn whose model says each piece only when the test gives it.
type sseTurn struct {
	*sseStream
	site                     *sseSite
	user                     contracts.Client
	conversation, key, input string
	id, trace                string
	pieces                   chan string
}

// plan opens a conversation, and does not start the turn.
func (s *sseSite) plan(t *testing.T, user contracts.Client, agent string) *sseTurn {
	t.Helper()
	turn := &sseTurn{site: s, user: user, conversation: sseConverse(t, user, agent), key: rand.Text(), pieces: make(chan string, 64)}
	turn.input = s.script(func(_ *providertest.Request, w *providertest.Writer) {
		for open := true; open; {
			var piece string
			select {
			case piece, open = <-turn.pieces:
				w.Text(piece)
			case <-w.Context().Done():
				return
			}
		}
	})
	return turn
}

// begin returns once the reader has the first frame, and the model has been asked.
func (s *sseSite) begin(t *testing.T, user contracts.Client, agent string, format sseFormat) *sseTurn {
	t.Helper()
	turn := s.plan(t, user, agent)
	turn.sseStream = turn.post(t, user, format)
	started := turn.started()
	turn.id, turn.trace = started.TurnID, started.TraceID
	harness.Eventually(t, "the model has been asked", func() bool { return len(s.asked(turn.input)) > 0 })
	return turn
}

func (turn *sseTurn) post(t *testing.T, user contracts.Client, format sseFormat, options ...contracts.Option) *sseStream {
	t.Helper()
	return ssePost(t, user, format, turn.conversation, turn.key, contracts.TurnRequest{Text: turn.input}, options...)
}

// say returns once the reader has each piece. The model says none before the reader has the one before.
func (turn *sseTurn) say(pieces ...string) {
	turn.t.Helper()
	for _, piece := range pieces {
		turn.pieces <- piece
		turn.expectDelta(piece)
	}
}

func (turn *sseTurn) finish() {
	turn.t.Helper()
	close(turn.pieces)
	turn.expectRest(contracts.FrameSemanticResult, contracts.FrameTurnCompleted)
}

func (turn *sseTurn) awaitModelCancelled() {
	turn.t.Helper()
	harness.Eventually(turn.t, "the provider is cancelled", turn.site.asked(turn.input)[0].Cancelled)
}

func sseConverse(t *testing.T, user contracts.Client, agent string) string {
	t.Helper()
	return harness.Must(user.OpenConversation(t.Context(), agent))(t).ConversationID
}

// sseTalk runs a whole turn through the Go client, and requires it to complete.
func sseTalk(t *testing.T, user contracts.Client, conversation string, input contracts.TurnRequest) contracts.Turn {
	t.Helper()
	var frames []contracts.Frame
	for frame, err := range user.StartTurn(t.Context(), conversation, rand.Text(), input) {
		harness.Check(t, err)
		frames = append(frames, frame)
	}
	turn := harness.Must(user.Turn(t.Context(), harness.Must(contracts.Decode[contracts.TurnStarted](frames[0]))(t).TurnID))(t)
	if turn.State != contracts.TurnCompleted || turn.LastEventID != len(frames) {
		t.Fatalf("after %d frames the turn is %s", len(frames), asText(t, turn))
	}
	return turn
}

func sseExpectTurn(t *testing.T, user contracts.Client, id string, state contracts.TurnState, text string) contracts.Turn {
	t.Helper()
	turn := harness.Must(user.Turn(t.Context(), id))(t)
	if turn.State != state || turn.Text != text {
		t.Fatalf("the turn is %s, want %s with the text %q", asText(t, turn), state, text)
	}
	return turn
}

// sseExpectGoesOn requires the conversation to have so many messages, and then to take another turn.
func sseExpectGoesOn(t *testing.T, user contracts.Client, conversation string, messages int) {
	t.Helper()
	count := func() int { return harness.Must(user.Conversation(t.Context(), conversation))(t).MessageCount }
	before := count()
	sseTalk(t, user, conversation, contracts.TurnRequest{Text: "And then?"})
	if after := count(); before != messages || after != messages+2 {
		t.Fatalf("the conversation had %d messages and then %d, want %d and %d", before, after, messages, messages+2)
	}
}

func sseGauge(t *testing.T, node *harness.Node, name string) int {
	t.Helper()
	response, err := sseClient.Get(node.URL + "/metrics")
	harness.Check(t, err)
	defer response.Body.Close()
	found := regexp.MustCompile(`(?m)^` + name + ` (.+)$`).FindSubmatch(harness.Must(io.ReadAll(response.Body))(t))
	if found == nil {
		t.Fatalf("there is no metric %s", name)
	}
	return int(harness.Must(strconv.ParseFloat(string(found[1]), 64))(t))
}
