package e2e

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/countersign-engine/countersign/adapters/provider/providertest"
	"github.com/countersign-engine/countersign/cmd/internal/harness"
	"github.com/countersign-engine/countersign/contracts"
)

// unresolvable has a label too long for DNS, so its look-up fails without a query.
var unresolvable = "http://" + strings.Repeat("n", 70) + ".invalid/v1"

func TestGATE01_AWorkspaceDecidesWhatMayBeAsked(t *testing.T) {
	t.Parallel()
	more := "providers:" + gateProvider("main", "${MODEL_URL}", "") + gateProvider("spare", "${SPARE_URL}", "limitField: max_completion_tokens") + `
workspaces:
  - {name: ward, tenant: mercy, providers: [{name: main, default: true, models: [small]}, {name: spare}], parameters: {temperature: 0, topP: 0.5, maxOutputTokens: 99}}
  - {name: lab, tenant: mercy, providers: [{name: spare, models: [large, small]}]}
  - {name: shut, tenant: mercy, disabled: true}
agents:
  - {name: any, tenant: mercy}
  - {name: big, tenant: mercy, provider: main, model: large}
`
	s := gateStart(t, more)
	for _, refused := range []struct{ workspace, agent string }{{"", "any"}, {"nowhere", "any"}, {"ward", "big"}, {"lab", "big"}} {
		expectProblem(t, gateAsk(t, s.member("p", refused.workspace), refused.agent, "Hello").refusal, contracts.CodeForbidden)
	}
	expectProblem(t, errorOf(s.member("p", "shut").OpenConversation(t.Context(), "any")), contracts.CodeForbidden)
	gateExpect(t, "provider calls", len(s.model.Requests())+len(s.spare.Requests()), 0)

	ward := s.member("p", "ward")
	conversation, booking := sseConverse(t, ward, "any"), prepare(t, ward, "book", slot(1))
	gateSay(t, ward, conversation, "Hello").expect(t, "", "Noted.")
	expectMentions(t, s.model.Requests()[0].Body, `"model":"small"`, `"temperature":0,`, `"top_p":0.5`, `"max_tokens":99`)
	gateAsk(t, s.member("p", "lab"), "any", "Hello").expect(t, "", "From the spare.")
	expectMentions(t, s.spare.Requests()[0].Body, `"model":"large"`, `"max_completion_tokens":4096`)
	expectSilentOn(t, s.spare.Requests()[0].Body, "temperature", "max_tokens")

	_, err := s.As(adminSecret).PublishCatalog(t.Context(), usualCatalog+edited(t, more, "{name: spare}]", "{name: spare, default: true}]"))
	expectMentions(t, expectProblem(t, err, contracts.CodeInvalidArgument).Detail, "main is already the default provider")

	s.publish(t, usualCatalog+edited(t, more, "name: ward,", "name: ward, disabled: true,"))
	expectProblem(t, gateSay(t, ward, conversation, "Hello").refusal, contracts.CodeForbidden)
	expectProblem(t, errorOf(tryConfirm(t, ward, booking)), contracts.CodeForbidden)
	gateExpect(t, "provider calls", len(s.model.Requests()), 1)
	s.expectWrites(t, "/book", 0)
}

func TestGATE03_OnlyListedAddressesAreReached(t *testing.T) {
	t.Parallel()
	s := gatePlan(t, "")
	spare := harness.Must(url.Parse(s.spare.URL))(t)
	var proxied atomic.Int32
	proxy := httptest.NewServer(&httputil.ReverseProxy{Rewrite: func(r *httputil.ProxyRequest) {
		proxied.Add(1)
		r.Out.URL.Host = spare.Host
	}})
	defer proxy.Close()
	mover := httptest.NewServer(http.RedirectHandler(s.spare.URL+"/chat/completions", http.StatusTemporaryRedirect))
	defer mover.Close()
	byName := func(address string) string { return strings.Replace(address, "127.0.0.1", "localhost", 1) }
	more := "providers:" + gateProvider("named", byName(s.spare.URL), "") + gateProvider("moved", byName(mover.URL), "") +
		gateProvider("outer", unresolvable, "proxy: '"+byName(proxy.URL)+"'") + gateProvider("inner", s.spare.URL, "proxy: '"+byName(proxy.URL)+"'") + `
agents:
  - {name: named, tenant: mercy, provider: named}
  - {name: moved, tenant: mercy, provider: moved}
  - {name: outer, tenant: mercy, provider: outer}
  - {name: inner, tenant: mercy, provider: inner}`
	s.config.Catalog = edited(t, usualCatalog, "[127.0.0.1]", "[]") + more
	s.Node = s.config.Start(t)
	user := s.patient("p")
	for _, agent := range []string{"named", "outer"} {
		gateAsk(t, user, agent, "Hello").expect(t, "PROVIDER_UNREACHABLE", "")
	}

	// The name is listed now, and the address by itself still is not.
	s.publish(t, edited(t, usualCatalog, "[127.0.0.1]", "[localhost]")+more)
	gateAsk(t, user, "moved", "Hello").expect(t, "PROVIDER_FAILED", "")
	gateAsk(t, user, "inner", "Hello").expect(t, "PROVIDER_UNREACHABLE", "")
	gateExpect(t, "connections to the provider and requests to the proxy", s.spare.Connections()+int(proxied.Load()), 0)
	gateAsk(t, user, "outer", "Hello").expect(t, "", "From the spare.")
	gateExpect(t, "requests to the proxy", proxied.Load(), 1)
	gateAsk(t, user, "named", "Hello").expect(t, "", "From the spare.")
}

func TestGATE10_AChangeBuildsOneNewClient(t *testing.T) {
	t.Parallel()
	more := "providers:" + gateProvider("main", "${MODEL_URL}", "") + "\nagents: [{name: talker, tenant: mercy, model: small}]"
	s := gateStart(t, more)
	user, built := s.patient("p"), 0
	for _, change := range [][]string{nil, {"model: small", "model: large"}, {"${KEY}", "${MODEL_KEY}"}, {"${MODEL_URL}", "${SPARE_URL}"}} {
		more = edited(t, more, change...)
		s.publish(t, usualCatalog+more)
		conversations := make([]string, 20)
		for i := range conversations {
			conversations[i] = sseConverse(t, user, "talker")
		}
		together(len(conversations), func(i int) { gateSay(t, user, conversations[i], "Hello") })
		built++
		gateExpect(t, "clients built", sseGauge(t, s.Node, `countersign_model_client_lookups_total\{result="built"\}`), built)
	}
	last := s.spare.Requests()[19]
	gateExpect(t, "the last request", last.Model+" "+last.Header.Get("Authorization"), "large Bearer "+sseModelKey)
}

func TestGATE15_ALongHistoryGivesABoundedWindowAndTheTasksState(t *testing.T) {
	t.Parallel()
	s := sseStart(t)
	user := s.patient("p")
	conversation := sseConverse(t, user, "desk")
	sseTalk(t, user, conversation, contracts.TurnRequest{Text: s.search()})
	for i := 2; i <= 250; i++ {
		gateSay(t, user, conversation, fmt.Sprintf("Question q%d?", i)).expect(t, "", "Noted.")
	}
	gateExpect(t, "messages", harness.Must(user.Conversation(t.Context(), conversation))(t).MessageCount, 500)
	latest := func(text string) *providertest.Request {
		gateSay(t, user, conversation, text).expect(t, "", "Noted.")
		return s.model.Requests()[len(s.model.Requests())-1]
	}
	asked := latest("And now?")
	gateExpect(t, "messages given to the model", len(asked.Messages), 1+2*20+1)
	gateExpect(t, "the oldest of them", asked.Messages[1].Text, "Question q231?")
	expectMentions(t, asked.Messages[0].Text, `"active":"booking"`, "Tuesday")

	for range 4 {
		asked = latest(strings.Repeat("long ", 12_000))
	}
	gateExpect(t, "long messages given to the model", len(asked.Messages), 1+2*2+1)
}
