package hospital

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"net/http"
	"net/url"
	"regexp"
	"slices"

	"github.com/modelcontextprotocol/go-sdk/mcp"
)

// An offer is a route as an MCP tool. A write also has the tool NAME_status.
type offer struct {
	name, description, path string
	// fields are strings. A write requires them all.
	fields []string
	writes bool
}

var offers = []offer{
	{"find_slots", "List free appointment slots", "/slots/search", []string{"department", "date", "title", "doctor"}, false},
	{"list_bills", "List the patient's unpaid bills", "/bills/search", nil, false},
	{"hold_slot", "Hold a slot for a few minutes", "/holds", []string{"slotId"}, true},
	{"release_hold", "Give up a held slot", "/releases", []string{"holdId"}, true},
	{"book", "Book a held slot", "/bookings", []string{"slotId", "holdId"}, true},
	{"pay_bill", "Pay a bill", "/payments", []string{"billId"}, true},
}

var httpCall = regexp.MustCompile(`http: \{url: "\$\{DEMO_HOSPITAL_URL\}(/[a-z/]+?)(/\{commandId\})?"(.*)`)

// CatalogOverMCP is Catalog with every call of the hospital made over MCP.
func CatalogOverMCP() []byte {
	return httpCall.ReplaceAllFunc(Catalog, func(line []byte) []byte {
		parts := httpCall.FindStringSubmatch(string(line))
		o := offers[slices.IndexFunc(offers, func(o offer) bool { return o.path == parts[1] })]
		call, rest := `mcp: {url: "${DEMO_HOSPITAL_URL}/mcp", tool: `+o.name, parts[3]
		if isStatus := parts[2] != ""; isStatus {
			call += "_status"
		} else if o.writes {
			rest += "\n      succeeded: response.status == 200\n      failed: response.isError || response.status in [400, 401, 403, 404]"
		}
		return []byte(call + rest)
	})
}

// mcpHandler keeps no sessions, since the hospital knows its patient by each request's headers.
func (h *Hospital) mcpHandler() http.Handler {
	server := mcp.NewServer(&mcp.Implementation{Name: "demo-hospital", Version: "1"}, nil)
	for _, o := range offers {
		server.AddTool(o.tool(), func(ctx context.Context, call *mcp.CallToolRequest) (*mcp.CallToolResult, error) {
			return h.relay(ctx, call, http.MethodPost, o.path)
		})
		if o.writes {
			status := offer{name: o.name + "_status", description: "Say what became of a call of " + o.name, fields: []string{"commandId"}}
			server.AddTool(status.tool(), h.relayStatus(o.path))
		}
	}
	return mcp.NewStreamableHTTPHandler(func(*http.Request) *mcp.Server { return server }, &mcp.StreamableHTTPOptions{Stateless: true})
}

func (o offer) tool() *mcp.Tool {
	schema := struct {
		Type       string                     `json:"type"`
		Properties map[string]json.RawMessage `json:"properties"`
		Required   []string                   `json:"required,omitempty"`
	}{Type: "object", Properties: map[string]json.RawMessage{}}
	for _, field := range o.fields {
		schema.Properties[field] = json.RawMessage(`{"type":"string"}`)
	}
	if o.writes {
		schema.Required = o.fields
	}
	return &mcp.Tool{Name: o.name, Description: o.description, InputSchema: schema, Annotations: &mcp.ToolAnnotations{ReadOnlyHint: !o.writes}}
}

func (h *Hospital) relayStatus(path string) mcp.ToolHandler {
	return func(ctx context.Context, call *mcp.CallToolRequest) (*mcp.CallToolResult, error) {
		var asked struct {
			CommandID string `json:"commandId"`
		}
		if json.Unmarshal(call.Params.Arguments, &asked) != nil || asked.CommandID == "" {
			return nil, errors.New("commandId must be a string that is not empty")
		}
		return h.relay(ctx, call, http.MethodGet, path+"/"+url.PathEscape(asked.CommandID))
	}
}

// relay serves a tool by its route. It sets isError only for a refusal, which had no effect.
func (h *Hospital) relay(ctx context.Context, call *mcp.CallToolRequest, method, path string) (*mcp.CallToolResult, error) {
	r, err := http.NewRequestWithContext(ctx, method, path, bytes.NewReader(call.Params.Arguments))
	if err != nil {
		return nil, err
	}
	r.Header = call.Extra.Header
	answer := capture(h.mux, r)
	if !json.Valid(answer.Bytes()) || answer.status >= http.StatusInternalServerError {
		return nil, errors.New("something went wrong")
	}
	return &mcp.CallToolResult{
		Content: []mcp.Content{&mcp.TextContent{Text: answer.String()}}, StructuredContent: json.RawMessage(answer.Bytes()),
		IsError: answer.status != http.StatusOK,
	}, nil
}
