package mcptool_test

import (
	"cmp"
	"context"
	"encoding/json"
	"io"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/google/uuid"
	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/countersign-engine/countersign/adapters/httptool"
	"github.com/countersign-engine/countersign/adapters/mcptool"
	"github.com/countersign-engine/countersign/domain/catalog"
	"github.com/countersign-engine/countersign/domain/identity"
	"github.com/countersign-engine/countersign/domain/toolcall"
)

const usualCall = `call: {mcp: {url: "${SERVER}", tool: act, timeout: 1m}}`

// server is the official SDK's, with sessions and one tool, behind a gateway that notes each request.
type server struct {
	*httptest.Server
	binding *mcptool.Binding
	tool    mcp.ToolHandler
	runs    atomic.Int32
	sdk     atomic.Pointer[mcp.StreamableHTTPHandler]
	// instead answers in the SDK's place, by JSON-RPC method.
	instead sync.Map

	mu       sync.Mutex
	received []received
}

type received struct {
	// method is the JSON-RPC method, or else the HTTP one.
	method, body string
	header       http.Header
}

func newServer(t *testing.T, tool mcp.ToolHandler) *server {
	s := &server{binding: mcptool.New(&httptool.Binding{Observe: func(string, toolcall.Report) {}}), tool: tool}
	s.restart()
	s.Server = httptest.NewServer(http.HandlerFunc(s.receive))
	t.Cleanup(s.Close)
	return s
}

// restart forgets every session.
func (s *server) restart() {
	sdk := mcp.NewServer(&mcp.Implementation{Name: "stand-in"}, nil)
	sdk.AddTool(&mcp.Tool{Name: "act", InputSchema: json.RawMessage(`{"type":"object"}`)}, func(ctx context.Context, call *mcp.CallToolRequest) (*mcp.CallToolResult, error) {
		s.runs.Add(1)
		return s.tool(ctx, call)
	})
	s.sdk.Store(mcp.NewStreamableHTTPHandler(func(*http.Request) *mcp.Server { return sdk }, nil))
}

func (s *server) receive(w http.ResponseWriter, r *http.Request) {
	body, _ := io.ReadAll(r.Body) // The SDK refuses half a body.
	r.Body = io.NopCloser(strings.NewReader(string(body)))
	message := toolcall.ParseRPC(body)
	method := cmp.Or(message.Method, r.Method)
	s.mu.Lock()
	s.received = append(s.received, received{method, string(body), r.Header.Clone()})
	s.mu.Unlock()
	if answer, replaced := s.instead.Load(method); replaced {
		answer.(script).play(w, string(message.ID))
	} else {
		s.sdk.Load().ServeHTTP(w, r)
	}
}

// A script is an answer, in whose body ID stands for the request's. One that starts with data: or id: is a stream.
type script struct {
	status int
	body   string
}

func (s script) play(w http.ResponseWriter, id string) {
	if strings.HasPrefix(s.body, "data:") || strings.HasPrefix(s.body, "id:") {
		w.Header().Set("Content-Type", "text/event-stream; charset=utf-8")
	}
	w.WriteHeader(s.status)
	_, _ = io.WriteString(w, strings.ReplaceAll(s.body, `"id":ID`, `"id":`+id))
}

func (s *server) requests(method string) []received {
	s.mu.Lock()
	defer s.mu.Unlock()
	return slices.DeleteFunc(slices.Clone(s.received), func(r received) bool { return r.method != method })
}

func (s *server) expectRequests(t *testing.T, method string, want int) {
	t.Helper()
	if got := len(s.requests(method)); got != want {
		t.Errorf("the server received %s %d times, want %d", method, got, want)
	}
}

func echo(_ context.Context, call *mcp.CallToolRequest) (*mcp.CallToolResult, error) {
	return &mcp.CallToolResult{StructuredContent: call.Params.Arguments}, nil
}

// request is for a tool that ends with the entry.
func (s *server) request(t *testing.T, entry string) toolcall.Request {
	t.Helper()
	source := "egress: {allow: [127.0.0.1]}\ntools:\n  - name: book\n    tenant: mercy\n    risk: L2\n    input: {type: object, additionalProperties: true}\n    " + entry
	variables := map[string]string{"SERVER": s.URL, "KEY": "PRIVATE-key"}
	parsed, err := catalog.Parse([]byte(source), func(name string) (string, bool) { return variables[name], true })
	if err != nil {
		t.Fatal(err)
	}
	return toolcall.Request{
		Tool: parsed.Tools()[0], Catalog: parsed, Principal: &identity.Principal{Tenant: "mercy", Person: identity.Person{User: "u1", Subject: "p1"}},
		Arguments: []byte(`{"n":9007199254740993}`), Trace: uuid.New(), Command: uuid.New(), SendBy: time.Now().Add(time.Minute),
	}
}

func (s *server) expect(t *testing.T, kind toolcall.Kind, request toolcall.Request, want toolcall.Verdict) (toolcall.Report, toolcall.Outcome) {
	t.Helper()
	report := s.binding.Call(t.Context(), kind, request)
	outcome, _ := toolcall.Explain(kind, request, report)
	if outcome.Verdict != want {
		t.Errorf("the %s is %s, not %s: %s %s %d %s %s", kind, outcome.Verdict, want, report.Delivery, report.Cause, report.Status, report.Body, report.Fault)
	}
	return report, outcome
}
