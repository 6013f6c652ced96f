package hospital

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"maps"
	"net/http"
	"net/url"
	"regexp"
	"slices"
	"sync/atomic"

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
	properties := map[string]json.RawMessage{}
	for _, field := range o.fields {
		properties[field] = json.RawMessage(`{"type":"string"}`)
	}
	schema := map[string]any{"type": "object", "properties": properties}
	if o.writes {
		schema["required"] = o.fields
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

// postponed is the context's key for where a relayed write leaves its fault, which must spoil the MCP answer and not the route's.
type postponed struct{}

func (h *Hospital) serveMCP(w http.ResponseWriter, r *http.Request) {
	var fault atomic.Value
	answer := capture(h.mcp(), r.WithContext(context.WithValue(r.Context(), postponed{}, &fault)))
	fired, _ := fault.Load().(Fault)
	fired.deliver(w, r, answer.send)
}

// unlessRelayed returns the fault that the route itself must deliver.
func (f Fault) unlessRelayed(r *http.Request) Fault {
	if later, relayed := r.Context().Value(postponed{}).(*atomic.Value); relayed {
		later.Store(f)
		return ""
	}
	return f
}

// held is an answer that has been written but not sent.
type held struct {
	bytes.Buffer
	header http.Header
	status int
}

func capture(handler http.Handler, r *http.Request) *held {
	answer := &held{header: http.Header{}, status: http.StatusOK}
	handler.ServeHTTP(answer, r)
	return answer
}

func (a *held) Header() http.Header    { return a.header }
func (a *held) WriteHeader(status int) { a.status = status }

func (a *held) send(w http.ResponseWriter) {
	maps.Copy(w.Header(), a.header)
	w.WriteHeader(a.status)
	_, _ = a.WriteTo(w) // fails only when the caller has left
}
