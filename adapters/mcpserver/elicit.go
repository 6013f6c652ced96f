package mcpserver

import (
	"context"
	"errors"
	"time"

	"github.com/google/jsonschema-go/jsonschema"
	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/countersign-engine/countersign/commands/capability"
)

// heartbeat keeps proxies from closing a stream while its user makes up their mind.
const heartbeat = 15 * time.Second

// confirmation has no default, which the SDK would fill in.
var confirmation = &jsonschema.Schema{
	Type: "object", Required: []string{"confirm"},
	Properties: map[string]*jsonschema.Schema{"confirm": {Type: "boolean", Title: "Confirm", Description: "Yes, do this."}},
}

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
	if host := c.session.protocol.InitializeParams().Capabilities; host == nil || host.Elicitation == nil {
		return capability.ErrCannotAsk
	}
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	defer context.AfterFunc(c.session.life, cancel)()
	c.reply.setLive(true)
	defer c.reply.setLive(false)
	go c.keepAlive(ctx)

	answer, err := c.session.protocol.Elicit(ctx, &mcp.ElicitParams{Message: summary, RequestedSchema: confirmation})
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

func (c *call) keepAlive(ctx context.Context) {
	for beat := time.Tick(heartbeat); ; {
		select {
		case <-beat:
			_, _ = c.reply.Write([]byte(":\n\n")) // A disconnect is not a cancellation.
		case <-ctx.Done():
			return
		}
	}
}
