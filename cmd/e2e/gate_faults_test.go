package e2e

import (
	"fmt"
	"io"
	"log"
	"net"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/countersign-engine/countersign/adapters/provider/providertest"
	"github.com/countersign-engine/countersign/cmd/internal/harness"
	"github.com/countersign-engine/countersign/contracts"
	"github.com/countersign-engine/countersign/domain/model"
)

type (
	gateRequest = providertest.Request
	gateWriter  = providertest.Writer
)

// gateFault is something that a provider does, and what must come of it.
type gateFault struct {
	name, agent string
	script      providertest.Handler
	code        model.Code
	text        string
	attempts    int
	estimated   bool
}

func gateFaults() []gateFault {
	stall := func(_ *gateRequest, w *gateWriter) { w.Text("so far"); w.Wait(nil) }
	drip := func(pieces int) providertest.Handler {
		return func(_ *gateRequest, w *gateWriter) {
			for i := 0; i < pieces && w.Context().Err() == nil; i++ {
				w.Think(".")
				time.Sleep(50 * time.Millisecond)
			}
			w.Text("At last.")
		}
	}
	raw := func(text string) providertest.Handler {
		return func(_ *gateRequest, w *gateWriter) { w.Raw(text); w.End() }
	}
	uncounted := func(text string) providertest.Handler {
		return raw(`data: {"choices":[{"delta":{"content":"` + text + `"},"finish_reason":"stop"}]}` + "\n\ndata: [DONE]\n\n")
	}
	return []gateFault{
		{name: "DNS failure", agent: "nameless", code: model.Unreachable, attempts: 3},
		{name: "TLS failure", agent: "untrusted", code: model.Unreachable, attempts: 3},
		{name: "connect timeout", agent: "mute", code: model.Unreachable, attempts: 3},
		{name: "400", script: gateFail(400), code: model.Failed, attempts: 1},
		{name: "401", script: gateFail(401), code: model.Unauthorized, attempts: 1},
		{name: "403", script: gateFail(403), code: model.Unauthorized, attempts: 1},
		{name: "404", script: gateFail(404), code: model.Failed, attempts: 1},
		{name: "429 for good", script: gateFail(429, "Retry-After-Ms", "10"), code: model.RateLimited, attempts: 3},
		{name: "429 for too long", script: gateFail(429, "Retry-After", "3600"), code: model.RateLimited, attempts: 1},
		{name: "recovery", script: providertest.Script(gateFail(503), gateFail(500), providertest.Say("Back.")), text: "Back.", attempts: 3},
		{name: "first-byte timeout", agent: "first", script: func(_ *gateRequest, w *gateWriter) { w.Wait(nil) }, code: model.TimedOut, attempts: 1, estimated: true},
		{name: "gap timeout", agent: "gap", script: stall, code: model.TimedOut, text: "so far", attempts: 1, estimated: true},
		{name: "total timeout", agent: "total", script: drip(2000), code: model.TimedOut, attempts: 1, estimated: true},
		{name: "slow stream", script: drip(20), text: "At last.", attempts: 1},
		{name: "cut stream", script: func(_ *gateRequest, w *gateWriter) { w.Text("so far"); w.Drop() }, code: model.Broken, text: "so far", attempts: 1, estimated: true},
		{name: "cut after the prompt's count", code: model.Broken, text: "so far", attempts: 1, estimated: true,
			script: raw(`data: {"choices":[{"delta":{"content":"so far"}}],"usage":{"prompt_tokens":9,"completion_tokens":0}}` + "\n\n")},
		{name: "cut before any text", script: providertest.Script(raw(""), providertest.Say("Whole.")), text: "Whole.", attempts: 2},
		{name: "invalid UTF-8", script: uncounted("a\xffb"), text: "a\uFFFDb", attempts: 1, estimated: true},
		{name: "huge frame", agent: "once", script: uncounted(strings.Repeat("x", 5<<20)), code: model.Broken, attempts: 1, estimated: true},
		{name: "no usage", script: uncounted("Free."), text: "Free.", attempts: 1, estimated: true},
		{name: "empty answer", script: providertest.Say(), attempts: 1},
		{name: "content filter", script: func(_ *gateRequest, w *gateWriter) { w.FinishWith("content_filter") }, code: model.Filtered, attempts: 1},
	}
}

func gateFaultySite(t *testing.T) *gateSite {
	untrusted := httptest.NewUnstartedServer(http.NotFoundHandler())
	untrusted.Config.ErrorLog = log.New(io.Discard, "", 0)
	untrusted.StartTLS()
	t.Cleanup(untrusted.Close)
	// Nothing accepts here, so the handshake gets no answer.
	mute := harness.Must(net.Listen("tcp", "127.0.0.1:0"))(t)
	t.Cleanup(func() { _ = mute.Close() })
	providers, agents := "providers:", "\nagents:"
	for _, p := range [][3]string{
		{"main", "${MODEL_URL}", "circuit: {failures: 1000}"}, {"once", "${MODEL_URL}", "retries: 0"}, {"narrow", "${MODEL_URL}", "concurrency: 1"},
		{"nameless", unresolvable}, {"untrusted", untrusted.URL}, {"mute", "https://" + mute.Addr().String(), "timeouts: {connect: 100ms}"},
		{"first", "${MODEL_URL}", "timeouts: {firstToken: 1s}"}, {"gap", "${MODEL_URL}", "timeouts: {gap: 200ms}"}, {"total", "${MODEL_URL}", "timeouts: {total: 1s}"},
	} {
		providers, agents = providers+gateProvider(p[0], p[1], p[2]), agents+fmt.Sprintf("\n  - {name: %s, tenant: mercy, provider: %[1]s}", p[0])
	}
	return gateStart(t, providers+agents)
}

func TestGATE06_EachFaultGivesAStableCodeOrARightAnswer(t *testing.T) {
	t.Parallel()
	s := gateFaultySite(t)
	user, faults := s.patient("p"), gateFaults()
	turns, conversations := make([]gateTurn, len(faults)), make([]string, len(faults))
	for i, fault := range faults {
		if fault.agent == "" {
			fault.agent = "main"
		}
		conversations[i] = sseConverse(t, user, fault.agent)
	}
	together(len(faults), func(i int) { turns[i] = gateSay(t, user, conversations[i], s.script(faults[i].script)) })
	for i, fault := range faults {
		t.Run(fault.name, func(t *testing.T) {
			attempts := s.attempts(t, turns[i].expect(t, string(fault.code), fault.text).TraceID)
			gateExpect(t, "attempts", len(attempts), fault.attempts)
			last := attempts[len(attempts)-1]
			gateExpect(t, "the last attempt's number, code and mark", fmt.Sprint(last.Attempt, last.Code, last.Estimated), fmt.Sprint(fault.attempts, fault.code, fault.estimated))
			gateExpect(t, "whether it was charged", last.Usage.Total() > 0, fault.estimated || fault.code == "" || fault.code == model.Filtered)
			expectSilentOn(t, turns[i].frames+asText(t, attempts), gateKey, "127.0.0.1", ".invalid", "told to fail")
		})
	}
	expectSilentOn(t, s.Stderr.String(), gateKey, s.model.URL, "told to fail", "so far")

	t.Run("429 with Retry-After", func(t *testing.T) {
		var refusedAt atomic.Pointer[time.Time]
		gateAsk(t, user, "main", s.script(providertest.Script(
			func(r *gateRequest, w *gateWriter) {
				refusedAt.Store(new(time.Now()))
				gateFail(429, "Retry-After", "1")(r, w)
			},
			func(_ *gateRequest, w *gateWriter) {
				w.Text(fmt.Sprint("waited: ", time.Since(*refusedAt.Load()) >= time.Second))
			},
		))).expect(t, "", "waited: true")
	})
	t.Run("exhausted pool", func(t *testing.T) {
		holder := s.begin(t, user, "narrow", sseEvents)
		gateAsk(t, user, "narrow", "Hello").expect(t, string(model.Busy), "")
		holder.finish()
		gateAsk(t, user, "narrow", "Hello").expect(t, "", "Noted.")
	})
}

func TestGATE07_TheCircuitOpensAndClosesAndFallbackIsRecorded(t *testing.T) {
	t.Parallel()
	s := gateStart(t, "providers:"+gateProvider("main", "${MODEL_URL}", "retries: 0, circuit: {failures: 3, openFor: 3s}")+gateProvider("spare", "${SPARE_URL}", "")+`
  - {name: unkeyed, tenant: mercy, kind: openai, url: "${MODEL_URL}", storedKey: unset, models: [small]}
workspaces:
  - {name: default, tenant: mercy}
  - {name: strict, tenant: mercy, providers: [{name: main}]}
agents: [{name: talker, tenant: mercy, provider: main, tools: [find], fallback: [{provider: spare, model: large}]}, {name: unkeyed, tenant: mercy, provider: unkeyed, fallback: [{provider: spare}]}]`)
	user, strict := s.patient("p"), s.member("q", "strict")
	health := func() contracts.ProviderHealth {
		return harness.Must(s.As(operatorSecret).Providers(t.Context()))(t).Items[0]
	}

	gateAsk(t, user, "talker", s.script(func(_ *gateRequest, w *gateWriter) { w.Text("so far"); w.Drop() })).expect(t, string(model.Broken), "so far")
	s.downstream.On("/find", harness.Answer(http.StatusOK, `"then fail"`))
	s.scripts.Store(`"then fail"`, gateFail(500))
	gateAsk(t, user, "talker", s.search()).expect(t, string(model.Failed), "Looking.")
	gateAsk(t, strict, "talker", s.script(gateFail(500))).expect(t, string(model.Failed), "")
	for range 3 {
		gateAsk(t, user, "talker", s.script(gateFail(400))).expect(t, string(model.Failed), "")
	}
	gateExpect(t, "calls of the spare after text, outside the workspace or for a bad prompt", len(s.spare.Requests()), 0)
	gateExpect(t, "the circuit", fmt.Sprint(health().Circuit, " ", health().Failures), "closed 2")

	conversation := sseConverse(t, strict, "talker")
	fell := gateAsk(t, user, "talker", s.script(gateFail(500))).expect(t, "", "From the spare.")
	gateSay(t, strict, conversation, "Unasked").expect(t, string(model.CircuitOpen), "")
	gateExpect(t, "calls while it is open", len(s.asked("Unasked")), 0)
	gateExpect(t, "whether it is closed, and why", fmt.Sprint(health().Circuit == "closed", " ", health().LastCode), "false PROVIDER_FAILED")
	attempts := s.attempts(t, fell.TraceID)
	gateExpect(t, "the record", fmt.Sprintln(len(attempts), attempts[0].Code, attempts[1].Provider, attempts[1].Model, attempts[1].FallbackFrom), "2 PROVIDER_FAILED spare large main/small\n")

	harness.Eventually(t, "the circuit lets a call through", func() bool { return health().Circuit == "half-open" })
	gateAsk(t, user, "talker", "Hello").expect(t, "", "Noted.")
	gateExpect(t, "the circuit", health().Circuit+health().LastCode, "closed")
	unkeyed := gateAsk(t, user, "unkeyed", "Without a key").expect(t, "", "From the spare.")
	gateExpect(t, "calls with no key", fmt.Sprintln(s.attempts(t, unkeyed.TraceID)[0].Code, len(s.asked("Without a key"))), "PROVIDER_KEY_UNAVAILABLE 0\n")
	gateExpect(t, "fallbacks", metricSum(t, getText(t, s.URL+"/metrics"), "model_fallbacks_total"), 2)
	s.expectBudgetsMatchLedger(t)
	expectProblem(t, errorOf(user.Providers(t.Context())), contracts.CodeForbidden)
	gateExpect(t, "another tenant's models", len(harness.Must(s.As(foreignSecret).Providers(t.Context()))(t).Items), 0)
}
