package mcpserver

import (
	"context"
	"encoding/json"
	"errors"
	"time"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/countersign-engine/countersign/commands/capability"
)

// heartbeat keeps proxies from closing a stream while its user makes up their mind.
const heartbeat = 15 * time.Second

var confirmation = json.RawMessage(`{"type":"object","required":["confirm"],` +
	`"properties":{"confirm":{"type":"boolean","title":"Confirm","description":"Yes, do this."}}}`)

// question tells the connection, through the context, on which stream the SDK's own messages go.
type question struct {
	reply *reply
	// withdraw ends the wait for an answer that cannot come.
	withdraw context.CancelFunc
}

type questionKey struct{}

// The reasons for a rejection. None quotes the host.
var (
	errWithdrawn = errors.New("the call or its session ended before the user answered")
	errNoAnswer  = errors.New("the host gave no valid answer")
	errDeclined  = errors.New("the user declined")
	errDismissed = errors.New("the user dismissed the question")
	errNoYes     = errors.New("the answer did not say confirm: true")
)

// Confirm implements capability.User by elicitation.
func (c *call) Confirm(ctx context.Context, summary string) error {
	if host := c.session.protocol.InitializeParams().Capabilities; host == nil || !showsForms(host.Elicitation) {
		return capability.ErrCannotAsk
	}
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	defer context.AfterFunc(c.session.life, cancel)()
	go c.keepAlive(ctx)

	answer, err := c.session.protocol.Elicit(context.WithValue(ctx, questionKey{}, question{c.reply, cancel}), &mcp.ElicitParams{Message: summary})
	switch {
	case err != nil && ctx.Err() != nil:
		return errWithdrawn
	case err != nil:
		return errNoAnswer
	case answer.Action == "decline":
		return errDeclined
	case answer.Action == "cancel":
		return errDismissed
	case answer.Action != "accept" || answer.Content["confirm"] != true:
		return errNoYes
	}
	return nil
}

// showsForms is false for a host that can only open a URL.
func showsForms(can *mcp.ElicitationCapabilities) bool {
	return can != nil && (can.Form != nil || can.URL == nil)
}

// withSchema adds the form to a question as it leaves. Given the form, Elicit would compile it again for every
// answer, which Confirm checks anyway.
func withSchema(next mcp.MethodHandler) mcp.MethodHandler {
	return func(ctx context.Context, method string, request mcp.Request) (mcp.Result, error) {
		if asked, ok := request.GetParams().(*mcp.ElicitParams); ok {
			whole := *asked
			whole.RequestedSchema = confirmation
			request = &mcp.ServerRequest[*mcp.ElicitParams]{Session: request.GetSession().(*mcp.ServerSession), Params: &whole}
		}
		return next(ctx, method, request)
	}
}

func (c *call) keepAlive(ctx context.Context) {
	for beat := time.Tick(heartbeat); ; {
		select {
		case <-beat:
			_ = c.reply.interject([]byte(":\n\n")) // A disconnect is not a cancellation.
		case <-ctx.Done():
			return
		}
	}
}
