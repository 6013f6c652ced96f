package e2e

import (
	"crypto/rand"
	"encoding/json"
	"net/http"
	"slices"
	"strings"
	"testing"

	"github.com/countersign-engine/countersign/adapters/provider/providertest"
	"github.com/countersign-engine/countersign/cmd/internal/harness"
	"github.com/countersign-engine/countersign/contracts"
	"github.com/countersign-engine/countersign/domain/model"
)

const (
	privacyID    = "11010519491231002X"
	privacyKey   = "sk-live0123456789abcdefgh"
	privacySlots = `{"slots":[{"slotId":"cardio-20270104-0900","label":"Dr. Wang, 13912345678","mobile":13712345678,"fee":50.5}]}`
)

// privacySite adds the agent "app", which is "desk" on FastGPT. Each search answers with the JSON in its argument "give".
type privacySite struct {
	*sseSite
	app *providertest.Server
}

func privacyStart(t *testing.T, tools, tenants string) privacySite {
	t.Helper()
	s := privacySite{sseSite: ssePlan(t, sseOrigin)}
	s.app = providertest.FastGPTv1(t, func(r *providertest.Request, w *providertest.Writer) {
		if script, ok := s.scripts.Load(r.Last().Text); ok {
			script.(providertest.Handler)(r, w)
		}
	})
	text := edited(t, usualCatalog, bookGrant, "tools: [find, hold, book, render]") + tools + edited(t, sseAgents,
		"models: [small]}\n", "models: [small]}\n  - {name: app, tenant: mercy, kind: fastgpt, url: \""+s.app.URL+"\", apiKey: \"${MODEL_KEY}\"}\n",
		"instructions: Answer., abandonAfter: 10m", "instructions: The desk is on 021-62345678., tools: [find]") + `
  - name: app
    tenant: mercy
    provider: app
    tools: [find]
    tasks: [{name: booking, search: find, candidates: {items: result.slots, id: item.slotId, label: item.label}, prepare: {tool: book, arguments: '{"slotId": item.slotId}'}}]
` + tenants
	s.config = harness.NewConfig(t, text, append(s.config.Env, "MODERATION_URL="+s.downstream.URL+"/moderate")...)
	s.downstream.On("/find", func(w http.ResponseWriter, r *http.Request) {
		var args struct{ Give string }
		_ = json.NewDecoder(r.Body).Decode(&args)
		harness.Answer(http.StatusOK, map[string]string{
			"": sseSlots, "phones": privacySlots, "key": `{"slots":[{"slotId":"s-9","label":"Ward 9","note":"` + privacyKey + `"}]}`,
		}[args.Give])(w, r)
	})
	s.Node = s.config.Start(t)
	return s
}

// privacyChat is one conversation of a new user.
type privacyChat struct {
	privacySite
	t            *testing.T
	user         contracts.Client
	conversation string
}

func (s privacySite) chat(t *testing.T, agent string) privacyChat {
	t.Helper()
	user := s.patient(rand.Text())
	return privacyChat{s, t, user, sseConverse(t, user, agent)}
}

func (c privacyChat) say(text string) contracts.Turn {
	c.t.Helper()
	return sseTalk(c.t, c.user, c.conversation, contracts.TurnRequest{Text: text})
}

// prompts returns what the model was sent in the conversation of which these words were part.
func (c privacyChat) prompts(words string) (requests []*providertest.Request, bodies string) {
	for _, r := range slices.Concat(c.model.Requests(), c.app.Requests()) {
		if slices.ContainsFunc(r.Messages, func(m model.Message) bool { return strings.Contains(m.Text, words) }) {
			requests, bodies = append(requests, r), bodies+string(r.Body)
		}
	}
	return requests, bodies
}

// steps returns a trace's steps of one kind as JSON, with their content.
func (c privacyChat) steps(trace string, kind contracts.StepKind) string {
	c.t.Helper()
	return asText(c.t, regOfKind(stepsOf(c.t, c.As(analystSecret), trace), kind))
}

func (c privacyChat) callBack(arguments string) (turn contracts.Turn, status int, body string) {
	c.t.Helper()
	done := make(chan struct{})
	turn = c.say(c.script(func(_ *providertest.Request, w *providertest.Writer) {
		defer close(done)
		status, body = w.CallBack(c.URL+"/v2/tools/find/calls", arguments)
		w.Text("Done.")
	}))
	<-done
	return turn, status, body
}

func (s privacySite) each(t *testing.T, name, agent string, run func(*testing.T, privacyChat)) {
	t.Helper()
	t.Run(name, func(t *testing.T) {
		t.Parallel()
		run(t, s.chat(t, agent))
	})
}

func TestGATE04_IdentifiersAreMaskedByDefault(t *testing.T) {
	t.Parallel()
	s := privacyStart(t, "", "")
	s.each(t, "in words and history", "talker", func(t *testing.T, c privacyChat) {
		mark := rand.Text()
		first := c.say(mark + " 手机１３８ １２３４ ５６７８，身份证" + privacyID + "，card 4111-1111-1111-1111, " + privacyKey + " for s-20270104-0900 on 2027-01-04")
		second := c.say("And then?")
		requests, bodies := c.prompts(mark)
		want := mark + " 手机[phone]，身份证[nationalId]，card [bankcard], [credential] for s-20270104-0900 on 2027-01-04"
		regExpectSame(t, "the words", []any{len(requests), requests[0].Last().Text, requests[1].Messages[1].Text}, []any{2, want, want})
		expectMentions(t, requests[0].Messages[0].Text, "021-62345678")
		audit, steps := c.steps(first.TraceID, contracts.KindSecurity), c.steps(first.TraceID, contracts.KindModel)+c.steps(second.TraceID, contracts.KindModel)
		expectMentions(t, audit, "security.masked", `"source":"input"`, `"phone":1`, `"nationalId":1`, `"bankcard":1`, `"credential":1`)
		expectMentions(t, steps, want)
		expectSilentOn(t, bodies+audit+steps+c.Stderr.String(), privacyID, privacyKey, "4111-", "５６７８")
		expectSilentOn(t, c.steps(second.TraceID, contracts.KindSecurity), "security.masked")
	})
	s.each(t, "in a tool's result and the task's state", "desk", func(t *testing.T, c privacyChat) {
		input := c.script(regCall("find", `{"give":"phones","near":"13612345678"}`))
		turn := c.say(input)
		c.say("Who is that?")
		requests, bodies := c.prompts(input)
		regExpectSame(t, "the result", json.RawMessage(requests[1].Last().Text), json.RawMessage(
			`{"candidates":[{"number":1,"label":"Dr. Wang, [phone]","data":{"fee":50.5,"label":"Dr. Wang, [phone]","mobile":"[phone]","slotId":"cardio-20270104-0900"}}]}`))
		expectMentions(t, requests[2].Messages[0].Text, `"near":"[phone]"`, "cardio-20270104-0900")
		expectSilentOn(t, bodies, "12345678")
		expectMentions(t, turn.SemanticResult.Text, "13912345678")
		expectMentions(t, c.steps(turn.TraceID, contracts.KindSecurity), `"source":"toolResult"`, `"tool":"find"`, `"found":{"phone":2}`)
	})
	s.each(t, "a placeholder is explained, and is no argument", "desk", func(t *testing.T, c privacyChat) {
		input := c.script(regCall("find", `{"near":"[phone]"}`))
		c.say(input)
		c.say("I am on 13812345678")
		requests, _ := c.prompts(input)
		expectSilentOn(t, requests[0].Messages[0].Text, "hidden from you")
		expectMentions(t, requests[1].Last().Text, `"error"`, "leave it out")
		regExpectSame(t, "explanations", strings.Count(requests[len(requests)-1].Messages[0].Text, "hidden from you"), 1)
		expectSilentOn(t, asText(t, c.downstream.Ledger("/find")), "[phone]")
	})
	s.each(t, "in FastGPT's call-backs and variables", "app", func(t *testing.T, c privacyChat) {
		turn, status, body := c.callBack(`{"give":"phones"}`)
		regExpectSame(t, "the status", status, http.StatusOK)
		expectMentions(t, body, `"mobile":"[phone]"`, `"snapshot"`, `"candidateId":"cardio-20270104-0900"`)
		expectMentions(t, c.steps(turn.TraceID, contracts.KindSecurity), `"found":{"phone":2}`)
		input := c.script(providertest.Say("Yes."))
		c.say(input)
		requests, bodies := c.prompts(input)
		expectMentions(t, requests[0].Variables["taskState"], "Dr. Wang, [phone]")
		expectSilentOn(t, body+bodies, "12345678")
	})
	s.each(t, "in steps that a backend reports", "talker", func(t *testing.T, c privacyChat) {
		trace := newTraceID()
		harness.Check(t, c.user.ReportSteps(t.Context(), trace,
			contracts.ModelStep{Model: "own", Prompt: json.RawMessage(`[{"text":"I am\n` + privacyID + `"}]`)}, contracts.ModelStep{Model: "own", Answer: "Hello, " + privacyID}))
		expectMentions(t, c.steps(trace, contracts.KindModel), `I am\n[nationalId]`, "Hello, [nationalId]")
		expectMentions(t, c.steps(trace, contracts.KindSecurity), `"source":"report"`, `"nationalId":2`)
	})
}

func TestGATE04_ATenantBlocksAllowsAndAddsClasses(t *testing.T) {
	t.Parallel()
	s := privacyStart(t, "", docFile(t, "policy.yaml"))
	s.each(t, "its own classes", "talker", func(t *testing.T, c privacyChat) {
		mark := rand.Text()
		c.say(mark + " ＭＲＮ－１２３４５６７, li@example.com, 010-65551234 or 010-65559999")
		requests, _ := c.prompts(mark)
		regExpectSame(t, "the words", requests[0].Last().Text, mark+" [recordNumber], li@example.com, 010-65551234 or [phone]")
	})
	s.each(t, "a blocked input starts no turn", "talker", func(t *testing.T, c privacyChat) {
		mark := rand.Text()
		_, err := regRead(t, c.user.StartTurn(t.Context(), c.conversation, rand.Text(), contracts.TurnRequest{Text: mark + " 密码是hunter22"}))
		refusal := expectProblem(t, err, contracts.CodeSensitiveData)
		sseExpectGoesOn(t, c.user, c.conversation, 0)
		_, bodies := c.prompts(mark)
		regExpectSame(t, "what the model got", bodies, "")
		steps := asText(t, stepsOf(t, c.As(analystSecret), refusal.TraceID))
		expectMentions(t, steps, "security.blocked", `"blocked":["credential"]`)
		expectSilentOn(t, steps+refusal.Detail, "hunter22")
	})
	s.each(t, "a blocked result reaches no model", "desk", func(t *testing.T, c privacyChat) {
		input := c.script(regCall("find", `{"give":"key"}`))
		turn := c.say(input)
		c.say("Which is that?")
		requests, bodies := c.prompts(input)
		expectMentions(t, requests[1].Last().Text, `"error"`, "credential")
		expectSilentOn(t, bodies, privacyKey, "s-9")
		expectMentions(t, turn.SemanticResult.Text, "Ward 9")
		expectMentions(t, c.steps(turn.TraceID, contracts.KindSecurity), "security.blocked", `"tool":"find"`)
	})
	s.each(t, "nor FastGPT", "app", func(t *testing.T, c privacyChat) {
		_, status, body := c.callBack(`{"give":"key"}`)
		regExpectSame(t, "the status", status, http.StatusUnprocessableEntity)
		expectMentions(t, body, "SENSITIVE_DATA")
		expectSilentOn(t, body, privacyKey, "Ward 9")
	})
	s.each(t, "the history is masked and not blocked", "talker", func(t *testing.T, c privacyChat) {
		input := c.script(providertest.Say("Try " + privacyKey))
		c.say(input)
		c.say("Thanks.")
		requests, _ := c.prompts(input)
		regExpectSame(t, "the earlier answer", requests[1].Messages[2].Text, "Try [credential]")
	})
}

func TestGATE04_DocumentsAreMaskedUnlessTheirContactsArePublic(t *testing.T) {
	t.Parallel()
	s := gatePlan(t, "")
	s.config.Catalog = edited(t, edited(t, knowledgeCatalog, "commands], tools: [search]", "commands], tools: [search, guide]"), "tools:\n",
		"tools:\n  - {name: guide, tenant: mercy, risk: L0, call: {retrieval: {publicContacts: true, timeout: 60s}}}\n") +
		"egress: {allow: [127.0.0.1]}\nproviders:" + gateProvider("main", "${MODEL_URL}", "") + "\nagents: [{name: talker, tenant: mercy, tools: [search, guide]}]"
	s.Node = s.config.Start(t)
	knowledgePut(t, s.As(operatorSecret), "desk.md", "The desk is on 010-65551234, desk@example.com, "+privacyKey)
	for tool, want := range map[string]string{"search": "[phone], [email], [credential]", "guide": "010-65551234, desk@example.com, [credential]"} {
		gateAsk(t, s.patient("p"), "talker", s.script(regCall(tool, `{"query":"desk"}`))).expect(t, "", "Noted.")
		requests := s.model.Requests()
		expectMentions(t, requests[len(requests)-1].Last().Text, want)
	}
}
