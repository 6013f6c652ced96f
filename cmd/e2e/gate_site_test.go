package e2e

import (
	"crypto/rand"
	"encoding/json"
	"fmt"
	"testing"

	"github.com/countersign-engine/countersign/adapters/provider/providertest"
	"github.com/countersign-engine/countersign/cmd/internal/harness"
	"github.com/countersign-engine/countersign/contracts"
	"github.com/countersign-engine/countersign/domain/usage"
)

const gateKey = "gate-key-0123456789"

// gateSite is an installation with two fake providers. The main one follows scripts, and the spare one always answers.
type gateSite struct {
	*sseSite
	spare *providertest.Server
}

// gatePlan leaves the node to be started. The catalog is the usual one and then more.
func gatePlan(t *testing.T, more string) *gateSite {
	t.Helper()
	s := &gateSite{sseSite: ssePlan(t, sseOrigin), spare: providertest.OpenAI(t, providertest.Say("From the spare."))}
	s.config.Catalog = usualCatalog + more
	s.config.Env = append(s.config.Env, "SPARE_URL="+s.spare.URL, "KEY="+gateKey)
	return s
}

func gateStart(t *testing.T, more string) *gateSite {
	t.Helper()
	s := gatePlan(t, more)
	s.Node = s.config.Start(t)
	return s
}

// gateProvider is an entry under providers, with more keys if any are given.
func gateProvider(name, url, more string) string {
	return fmt.Sprintf("\n  - {name: %s, tenant: mercy, kind: openai, url: %q, apiKey: \"${KEY}\", models: [small, large], %s}", name, url, more)
}

func (s *gateSite) member(name, workspace string) contracts.Client {
	return s.User(kioskSecret, contracts.TokenRequest{User: name, Workspace: workspace})
}

// gateTurn is a turn that has ended, or the refusal of one.
type gateTurn struct {
	contracts.TurnStarted
	contracts.TurnEnded
	refusal      error
	kind         contracts.FrameKind
	text, frames string
}

// gateSay may be called from any goroutine.
func gateSay(t *testing.T, user contracts.Client, conversation, text string) (turn gateTurn) {
	for frame, err := range user.StartTurn(t.Context(), conversation, rand.Text(), contracts.TurnRequest{Text: text}) {
		if err != nil {
			return gateTurn{refusal: err}
		}
		turn.kind, turn.frames = frame.Kind, turn.frames+string(frame.Data)
		delta, _ := contracts.Decode[contracts.MessageDelta](frame)
		switch frame.Kind {
		case contracts.FrameTurnStarted:
			turn.TurnStarted, _ = contracts.Decode[contracts.TurnStarted](frame)
		case contracts.FrameMessageDelta:
			turn.text += delta.Text
		default:
			turn.TurnEnded, _ = contracts.Decode[contracts.TurnEnded](frame)
		}
	}
	return turn
}

func gateAsk(t *testing.T, user contracts.Client, agent, text string) gateTurn {
	t.Helper()
	return gateSay(t, user, sseConverse(t, user, agent), text)
}

// expect requires a turn that failed with the code, or with none that completed.
func (turn gateTurn) expect(t *testing.T, code, text string) gateTurn {
	t.Helper()
	if turn.refusal != nil || turn.Code != code || turn.text != text || (turn.kind == contracts.FrameTurnCompleted) != (code == "") {
		t.Fatalf("the turn ended with %v %s %q and said %.80q, want %q and %.80q", turn.refusal, turn.kind, turn.Code, turn.text, code, text)
	}
	return turn
}

// attempts reads a trace's lines in the ledger.
func (s *gateSite) attempts(t *testing.T, traceID string) (all []usage.Called) {
	t.Helper()
	for _, step := range stepsOf(t, s.As(operatorSecret), traceID) {
		if step.Kind == contracts.KindModel {
			var called usage.Called
			harness.Check(t, json.Unmarshal(step.Details, &called))
			all = append(all, called)
		}
	}
	return all
}

func gateFail(status int, header ...string) providertest.Handler {
	return func(_ *providertest.Request, w *providertest.Writer) {
		if len(header) > 0 {
			w.Header().Set(header[0], header[1])
		}
		w.Fail(status)
	}
}

// gateHold answers once it is let go, and reports so many tokens.
func gateHold(input, output int) (handler providertest.Handler, release func()) {
	gate := make(chan struct{})
	return func(_ *providertest.Request, w *providertest.Writer) {
		w.Wait(gate)
		w.Text("Done.")
		w.Usage(input, output)
	}, func() { close(gate) }
}

func gateExpect[T comparable](t *testing.T, what string, got, want T) {
	t.Helper()
	if got != want {
		t.Fatalf("%s: got %+v, want %+v", what, got, want)
	}
}
