package e2e

import (
	"context"
	"crypto/rand"
	"encoding/json"
	"net/http"
	"slices"
	"sync"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/countersign-engine/countersign/cmd/internal/harness"
	"github.com/countersign-engine/countersign/contracts"
)

// mcpAnswer is how a user answers the question whose text it is given.
type mcpAnswer func(ctx context.Context, question string) *mcp.ElicitResult

func mcpAccept(context.Context, string) *mcp.ElicitResult {
	return &mcp.ElicitResult{Action: "accept", Content: map[string]any{"confirm": true}}
}

// mcpHost is the official Go client, connected to /mcp.
type mcpHost struct {
	*mcp.ClientSession
	t          testing.TB
	credential string

	mu    sync.Mutex
	asked []string
}

// mcpConnect opens a session with the user's credential. With a nil answer, the host has no elicitation.
func mcpConnect(t testing.TB, user contracts.Client, answer mcpAnswer) *mcpHost {
	t.Helper()
	h, options := &mcpHost{t: t, credential: user.Credential}, &mcp.ClientOptions{}
	if answer != nil {
		options.ElicitationHandler = func(ctx context.Context, request *mcp.ElicitRequest) (*mcp.ElicitResult, error) {
			h.mu.Lock()
			h.asked = append(h.asked, request.Params.Message)
			h.mu.Unlock()
			return answer(ctx, request.Params.Message), nil
		}
	}
	transport := &mcp.StreamableClientTransport{Endpoint: user.URL + "/mcp", HTTPClient: &http.Client{Transport: h}, MaxRetries: -1}
	h.ClientSession = harness.Must(mcp.NewClient(&mcp.Implementation{Name: "test", Version: "1"}, options).Connect(t.Context(), transport, nil))(t)
	t.Cleanup(func() { _ = h.Close() })
	return h
}

func (h *mcpHost) RoundTrip(r *http.Request) (*http.Response, error) {
	r = r.Clone(r.Context())
	r.Header.Set("Authorization", "Bearer "+h.credential)
	return http.DefaultTransport.RoundTrip(r)
}

// questions returns what the user has been asked so far.
func (h *mcpHost) questions() []string {
	h.mu.Lock()
	defer h.mu.Unlock()
	return slices.Clone(h.asked)
}

// call sends a tool's input as it is written. It reads the text of the result, since the client rounds the
// integers of the structured one.
func (h *mcpHost) call(tool, input string) mcpResult {
	h.t.Helper()
	answer := harness.Must(h.CallTool(h.t.Context(), &mcp.CallToolParams{Name: tool, Arguments: json.RawMessage(input)}))(h.t)
	r := mcpResult{text: answer.Content[0].(*mcp.TextContent).Text}
	harness.Check(h.t, json.Unmarshal([]byte(r.text), &r.CapabilityResult))
	if r.RequestID == "" || len(r.TraceID) != 32 || r.Message == "" || answer.IsError != (r.ErrorCode != "") {
		h.t.Errorf("%s is not a whole result, or disagrees with isError %t", r.text, answer.IsError)
	}
	return r
}

func (h *mcpHost) invokeWith(in contracts.Invocation) mcpResult {
	h.t.Helper()
	return h.call(contracts.CapabilityInvoke, asText(h.t, in))
}

// invoke uses a new idempotency key.
func (h *mcpHost) invoke(capability, arguments string) mcpResult {
	h.t.Helper()
	return h.invokeWith(mcpInvocation(capability, arguments))
}

func mcpInvocation(capability, arguments string) contracts.Invocation {
	return contracts.Invocation{CapabilityCode: capability, Arguments: json.RawMessage(arguments), IdempotencyKey: rand.Text()}
}

func (h *mcpHost) search(query contracts.CapabilityQuery) (list contracts.CapabilityList) {
	h.t.Helper()
	harness.Check(h.t, json.Unmarshal(h.call(contracts.CapabilitySearch, asText(h.t, query)).expect(h.t, "", "").Result, &list))
	return list
}

func (h *mcpHost) describe(capability string) (described contracts.Capability) {
	h.t.Helper()
	r := h.call(contracts.CapabilityDescribe, asText(h.t, contracts.CapabilityName{CapabilityCode: capability}))
	harness.Check(h.t, json.Unmarshal(r.expect(h.t, "", "").Result, &described))
	return described
}

type mcpResult struct {
	contracts.CapabilityResult
	text string
}

// expect takes "" for no command, and for no error.
func (r mcpResult) expect(t testing.TB, state contracts.State, code contracts.Code, words ...string) mcpResult {
	t.Helper()
	if r.State != state || r.ErrorCode != string(code) {
		t.Fatalf("got %s, want the state %q and the error code %q", r.text, state, code)
	}
	expectMentions(t, r.text, words...)
	return r
}
