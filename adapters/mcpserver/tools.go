package mcpserver

import (
	"cmp"
	"context"
	_ "embed"
	"encoding/json"
	"fmt"
	"net/http"
	"runtime/debug"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/countersign-engine/countersign/commands/access"
	"github.com/countersign-engine/countersign/commands/problem"
	"github.com/countersign-engine/countersign/contracts"
	"github.com/countersign-engine/countersign/domain/event"
	"github.com/countersign-engine/countersign/projections"
)

var (
	//go:embed tools.json
	toolsJSON []byte
	//go:embed result.schema.json
	resultSchema []byte
)

type result = contracts.CapabilityResult

// addTools uses the SDK's untyped handlers, since its typed ones round large integers.
func (s *Server) addTools() {
	handlers := map[string]mcp.ToolHandler{
		contracts.CapabilityPing: handler(s, "ping", func(ctx context.Context, c *call, _ struct{}) (result, error) {
			return result{}, s.capabilities.Admit(ctx, c.caller, "ping", nil)
		}),
		contracts.CapabilitySearch:   handler(s, "search", query(s.capabilities.Search)),
		contracts.CapabilityDescribe: handler(s, "describe", query(s.capabilities.Describe)),
		contracts.CapabilityInvoke: handler(s, "invoke", func(ctx context.Context, c *call, in contracts.Invocation) (result, error) {
			return s.capabilities.Invoke(ctx, c.caller, in, c)
		}),
	}
	var tools []*mcp.Tool
	if err := json.Unmarshal(toolsJSON, &tools); err != nil {
		panic(err)
	}
	for _, tool := range tools {
		tool.OutputSchema = json.RawMessage(resultSchema)
		s.protocol.AddTool(tool, handlers[tool.Name])
	}
}

func query[In, Out any](useCase func(context.Context, access.Caller, In) (Out, error)) func(context.Context, *call, In) (result, error) {
	return func(ctx context.Context, c *call, in In) (result, error) {
		out, err := useCase(ctx, c.caller, in)
		return result{Result: json.RawMessage(projections.Wire(out))}, err
	}
}

func handler[In any](s *Server, operation string, handle func(context.Context, *call, In) (result, error)) mcp.ToolHandler {
	return func(ctx context.Context, request *mcp.CallToolRequest) (answer *mcp.CallToolResult, _ error) {
		c := callOf(request)
		// The SDK runs this outside the HTTP server's own recovery.
		defer func() {
			if recover() != nil {
				answer = s.present(c.caller, result{}, fmt.Errorf("a panic at %s", debug.Stack()))
			}
		}()
		var in In
		if raw := request.Params.Arguments; len(raw) > 0 {
			if invalid := problem.Unmarshal(raw, &in); invalid != nil {
				return s.present(c.caller, result{}, s.capabilities.Admit(ctx, c.caller, operation, invalid)), nil
			}
		}
		r, err := handle(ctx, c, in)
		return s.present(c.caller, r, err), nil
	}
}

// present gives the result twice, since many hosts show a model only the text.
func (s *Server) present(caller access.Caller, r result, err error) *mcp.CallToolResult {
	if err != nil {
		p := problem.Of(err)
		r.ErrorCode, r.Message, r.Result, r.TraceID = string(p.Code), p.Detail, nil, cmp.Or(r.TraceID, p.TraceID)
	}
	r.RequestID, r.TraceID, r.Message = caller.RequestID.String(), cmp.Or(r.TraceID, event.TraceText(caller.Trace)), cmp.Or(r.Message, "OK")
	if err != nil && problem.Of(err).Status >= http.StatusInternalServerError {
		s.logger.Warn("an MCP call failed", "requestId", r.RequestID, "traceId", r.TraceID, "code", r.ErrorCode, "error", err)
	}
	raw := projections.Wire(r)
	return &mcp.CallToolResult{
		IsError: r.ErrorCode != "", StructuredContent: json.RawMessage(raw), Content: []mcp.Content{&mcp.TextContent{Text: string(raw)}},
	}
}
