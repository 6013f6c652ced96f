package e2e

import (
	"bufio"
	"encoding/json"
	"fmt"
	"net/http"
	"strings"
	"testing"

	"github.com/countersign-engine/countersign/cmd/internal/harness"
	"github.com/countersign-engine/countersign/contracts"
)

const (
	mcpInitialize = `{"jsonrpc":"2.0","id":0,"method":"initialize","params":` +
		`{"protocolVersion":"2025-06-18","capabilities":{"elicitation":{}},"clientInfo":{"name":"test","version":"1"}}}`
	mcpPing     = `{"jsonrpc":"2.0","id":1,"method":"ping"}`
	mcpToolPing = `{"jsonrpc":"2.0","id":1,"method":"tools/call","params":{"name":"capability.ping"}}`
)

// mcpWire is a host that sends messages exactly as they are written.
type mcpWire struct {
	t       *testing.T
	user    contracts.Client
	session string
}

func mcpRaw(t *testing.T, user contracts.Client) mcpWire {
	t.Helper()
	w := mcpWire{t: t, user: user}
	greeting := w.post(mcpInitialize)
	greeting.expect(t, http.StatusOK)
	w.session = greeting.header.Get("Mcp-Session-Id")
	w.post(`{"jsonrpc":"2.0","method":"notifications/initialized"}`).expect(t, http.StatusAccepted)
	return w
}

// as is the same session with another credential.
func (w mcpWire) as(user contracts.Client) mcpWire {
	w.user = user
	return w
}

func (w mcpWire) request(method, body string, edits ...func(*http.Request)) *http.Request {
	r := harness.Must(http.NewRequestWithContext(w.t.Context(), method, w.user.URL+"/mcp", strings.NewReader(body)))(w.t)
	r.Header = http.Header{"Content-Type": {"application/json"}, "Accept": {"application/json, text/event-stream"}}
	if w.user.Credential != "" {
		r.Header.Set("Authorization", "Bearer "+w.user.Credential)
	}
	if w.session != "" {
		r.Header.Set("Mcp-Session-Id", w.session)
	}
	for _, edit := range edits {
		edit(r)
	}
	return r
}

func (w mcpWire) send(method, body string, edits ...func(*http.Request)) wireAnswer {
	w.t.Helper()
	return answerTo(w.t, http.DefaultTransport, w.request(method, body, edits...))
}

func (w mcpWire) post(body string, edits ...func(*http.Request)) wireAnswer {
	w.t.Helper()
	return w.send(http.MethodPost, body, edits...)
}

// mcpCall is an invocation whose question has arrived. Its idempotency key is also its JSON-RPC id.
type mcpCall struct {
	t                         *testing.T
	stream                    *bufio.Scanner
	key, question, questionID string
}

type mcpMessage struct {
	ID     json.RawMessage
	Method string
	Params struct{ Message string }
	Result struct{ StructuredContent json.RawMessage }
}

func mcpInvoke(id, input string) string {
	return fmt.Sprintf(`{"jsonrpc":"2.0","id":%q,"method":"tools/call","params":{"name":"capability.invoke","arguments":%s}}`, id, input)
}

func (w mcpWire) cancel(id string) {
	w.t.Helper()
	w.post(fmt.Sprintf(`{"jsonrpc":"2.0","method":"notifications/cancelled","params":{"requestId":%q}}`, id)).expect(w.t, http.StatusAccepted)
}

func (w mcpWire) ask(in contracts.Invocation) *mcpCall {
	w.t.Helper()
	response, err := http.DefaultTransport.RoundTrip(w.request(http.MethodPost, mcpInvoke(in.IdempotencyKey, asText(w.t, in))))
	harness.Check(w.t, err)
	w.t.Cleanup(func() { _ = response.Body.Close() })
	call := &mcpCall{t: w.t, stream: bufio.NewScanner(response.Body), key: in.IdempotencyKey}
	question := call.next("elicitation/create")
	call.question, call.questionID = question.Params.Message, string(question.ID)
	return call
}

// next skips to a message with the method, or to the response for "".
func (c *mcpCall) next(method string) mcpMessage {
	c.t.Helper()
	for c.stream.Scan() {
		var m mcpMessage
		if data, ok := strings.CutPrefix(c.stream.Text(), "data:"); ok && json.Unmarshal([]byte(data), &m) == nil && m.Method == method {
			return m
		}
	}
	c.t.Fatalf("the stream ended without a message whose method is %q: %v", method, c.stream.Err())
	return mcpMessage{}
}

func (c *mcpCall) accept(from mcpWire) wireAnswer {
	c.t.Helper()
	return c.answer(from, `"result":{"action":"accept","content":{"confirm":true}}`)
}

// answer takes the response's result or error member.
func (c *mcpCall) answer(from mcpWire, member string) wireAnswer {
	c.t.Helper()
	return from.post(`{"jsonrpc":"2.0","id":` + c.questionID + `,` + member + `}`)
}

// result reads the structured content.
func (c *mcpCall) result() mcpResult {
	c.t.Helper()
	r := mcpResult{text: string(c.next("").Result.StructuredContent)}
	harness.Check(c.t, json.Unmarshal([]byte(r.text), &r.CapabilityResult))
	return r
}
