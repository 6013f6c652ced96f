package mcpserver

import (
	"context"
	"net/http"

	"github.com/modelcontextprotocol/go-sdk/auth"
	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/countersign-engine/countersign/commands/access"
)

const callKey = "call"

// call is one message on its way through the SDK.
type call struct {
	caller  access.Caller
	session *session
	reply   *reply
	// answer has room for the response, so that the SDK never waits for a host.
	answer chan []byte
}

// deliver hands the message to the SDK, and waits for the response if it is a request. Hanging up cancels nothing.
func (c *call) deliver(ctx context.Context, m message) error {
	switch {
	case m.Method == "":
		return c.tell(m.response())
	case m.ID == nil:
		return c.tell(&jsonrpc.Request{Method: m.Method, Params: []byte(m.Params)})
	}
	connection, id := c.session.connection, m.id()
	if c.answer = make(chan []byte, 1); !connection.expect(id, c) {
		c.reply.fail(http.StatusBadRequest, m.ID, fault(jsonrpc.CodeInvalidRequest, "a request with this id is still running"))
		return nil
	}
	// The token's extras are the SDK's only place for a value of one request. It is shown no credential.
	extra := &mcp.RequestExtra{TokenInfo: &auth.TokenInfo{Extra: map[string]any{callKey: c}}}
	if err := connection.deliver(&jsonrpc.Request{ID: id, Method: m.Method, Params: []byte(m.Params), Extra: extra}); err != nil {
		return err
	}
	select {
	case response := <-c.answer:
		c.reply.conclude(frame(response))
	case <-connection.closed:
	case <-ctx.Done():
	}
	return nil
}

func (c *call) tell(m jsonrpc.Message) error {
	err := c.session.connection.deliver(m)
	if err == nil {
		c.reply.empty(http.StatusAccepted)
	}
	return err
}

func callOf(request *mcp.CallToolRequest) *call {
	return request.Extra.TokenInfo.Extra[callKey].(*call)
}
