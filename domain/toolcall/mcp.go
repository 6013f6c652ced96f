package toolcall

import (
	"errors"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
)

// Session is what an MCP server has agreed to. ID is empty for a server that keeps no sessions.
type Session struct{ ID, Version string }

// MCPVersion is the revision of the protocol that the engine asks for.
const MCPVersion = "2025-06-18"

// DraftMCP makes a message to a call's MCP server that is not the call itself, and so never counts as a write.
// A nil message ends the session.
func (r Request) DraftMCP(kind Kind, session Session, message *RPC) *Draft {
	call := r.Call(kind)
	server := call.MCP.Server
	d := &Draft{Kind: Read, Endpoint: &server, Timeout: call.Timeout, Shown: server.Parts[0].Written, request: r, url: server.Parts[0].Text}
	d.framing = map[string]string{
		"Accept": "application/json, text/event-stream", "Mcp-Session-Id": session.ID, "Mcp-Protocol-Version": session.Version,
	}
	if message == nil {
		server.Method = "DELETE"
		return d
	}
	d.Text = message.encode()
	d.body = d.Text
	return d
}

// DraftToolCall is Draft for a call whose binding is MCP. The id must be new to the session.
func (r Request) DraftToolCall(kind Kind, session Session, id jsontext.Value) (*Draft, error) {
	call := RPC{ID: id, Method: "tools/call"}
	arguments, err := r.mcpArguments(kind)
	if err == nil {
		call.Params, err = json.Marshal(struct {
			Name      string         `json:"name"`
			Arguments jsontext.Value `json:"arguments"`
		}{r.Call(kind).MCP.Tool, arguments})
	}
	d := r.DraftMCP(kind, session, &call)
	if d.Kind = kind; err != nil {
		return d, &BuildError{kind.key() + ".mcp.arguments", err}
	}
	return d, nil
}

func (r Request) mcpArguments(kind Kind) (jsontext.Value, error) {
	program := r.Call(kind).MCP.Arguments
	if program == nil {
		return r.Arguments, nil
	}
	values, err := r.values()
	if err != nil {
		return nil, err
	}
	arguments, err := program.JSON(values)
	if err == nil && arguments.Kind() != '{' {
		err = errors.New("must give a map")
	}
	return arguments, err
}

// OpenBy is the last moment at which a session that is opened now is of use to the call.
func (r Request) OpenBy(kind Kind, now time.Time) time.Time {
	by := now.Add(r.Call(kind).Timeout)
	if kind == Write && r.SendBy.Before(by) {
		return r.SendBy
	}
	return by
}
