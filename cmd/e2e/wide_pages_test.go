package e2e

import (
	"crypto/rand"
	"net/http"
	"net/url"

	"github.com/countersign-engine/countersign/cmd/internal/harness"
	"github.com/countersign-engine/countersign/contracts"
)

// wideTool is called in a new session.
func wideTool(name string, input func(w *wideSite) string) wideCase {
	return wideCase{name, func(w *wideSite, tool string) func() {
		w.awaitRebuild()
		host, text := mcpConnect(w.b, w.user(rand.Text()), mcpAccept), input(w)
		return func() {
			if answer := host.call(tool, text); answer.ErrorCode != "" {
				w.b.Fatal(answer.text)
			}
		}
	}}
}

func wideTools() []wideCase {
	return []wideCase{
		wideTool(contracts.CapabilityPing, func(*wideSite) string { return "{}" }),
		wideTool(contracts.CapabilitySearch, func(*wideSite) string { return `{"query":"change a record"}` }),
		wideTool(contracts.CapabilityDescribe, func(*wideSite) string { return `{"capabilityCode":"tool_1"}` }),
		wideTool(contracts.CapabilityInvoke+", a read", func(w *wideSite) string { return w.json(mcpInvocation("find", w.arguments())) }),
		wideTool(contracts.CapabilityInvoke+", a write", func(w *wideSite) string { return w.json(mcpInvocation("hold", w.arguments())) }),
	}
}

// widePageOf takes the id for the page's path, and the values of its form.
func widePageOf(name string, fill func(w *wideSite) (id string, form url.Values)) wideCase {
	return wideCase{name, func(w *wideSite, pattern string) func() {
		id, form := fill(w)
		call := wideCall{id: id}
		if form != nil {
			form.Set("csrf", w.browser.csrf)
			call.body = form.Encode()
		}
		r := w.request(pattern, call)
		r.Header = http.Header{"Content-Type": {"application/x-www-form-urlencoded"}, "Cookie": {w.browser.cookie}}
		return func() {
			if next, _ := url.Parse(w.succeed(r).header.Get("Location")); next.Query().Has("next") {
				w.b.Fatalf("%s asked for a sign-in", pattern)
			}
		}
	}}
}

// revealed is the address of the big trace with its content, after its path.
func (w *wideSite) revealed() string {
	return "?" + harness.Must(url.Parse(w.browser.post("/console/traces/"+w.bigTrace+"/reveal", nil).header.Get("Location")))(w.b).RawQuery
}

func widePages() (cases []wideCase) {
	for _, name := range []string{
		"GET /console/{$}", "GET /console/commands", "GET /console/security", "GET /console/health", "GET /console/usage", "GET /console/catalog",
		"GET /console/catalog/versions", "GET /console/catalog/versions/new", "GET /console/sign-in",
	} {
		cases = append(cases, widePageOf(name, func(*wideSite) (string, url.Values) { return "", nil }))
	}
	return append(cases,
		widePageOf("POST /console/{$}", func(*wideSite) (string, url.Values) { return "", url.Values{"subject": {"patient-1"}} }),
		widePageOf("POST /console/traces", func(w *wideSite) (string, url.Values) { return "", url.Values{"id": {w.bigTrace}} }),
		widePageOf("GET /console/traces/{id}", func(w *wideSite) (string, url.Values) { return w.bigTrace, nil }),
		widePageOf("GET /console/traces/{id}, with content", func(w *wideSite) (string, url.Values) { return w.bigTrace + w.revealed(), nil }),
		widePageOf("GET /console/traces/{id}, of a turn", func(w *wideSite) (string, url.Values) { return w.lastTurn.TraceID, nil }),
		widePageOf("GET /console/traces/{id}, of a conversation", func(w *wideSite) (string, url.Values) { return w.lastTurn.ConversationID, nil }),
		widePageOf("GET /console/traces/{id}/step", func(w *wideSite) (string, url.Values) { return w.bigTrace, nil }),
		widePageOf("POST /console/traces/{id}/reveal", func(w *wideSite) (string, url.Values) { return w.bigTrace, url.Values{} }),
		widePageOf("GET /console/commands/{id}", func(w *wideSite) (string, url.Values) { return w.booked.CommandID, nil }),
		widePageOf("POST /console/commands/{id}", func(w *wideSite) (string, url.Values) { return w.booked.CommandID, url.Values{"do": {"reveal"}} }),
		widePageOf("GET /console/catalog/versions/{version}", func(w *wideSite) (string, url.Values) { return w.unseenVersion(), nil }),
		widePageOf("POST /console/catalog/versions/new", func(w *wideSite) (string, url.Values) { return "", url.Values{"source": {w.catalog()}} }),
		widePageOf("POST /console/sign-in", func(*wideSite) (string, url.Values) { return "", url.Values{"credential": {adminSecret}} }),
		widePageOf("POST /console/sign-out", func(w *wideSite) (string, url.Values) {
			w.browser = consoleSignIn(w.b, w.URL, adminSecret)
			return "", url.Values{}
		}),
	)
}
