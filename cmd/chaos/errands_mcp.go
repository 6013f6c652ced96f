//go:build chaos

package chaos

import (
	"context"
	"encoding/json"
	"net/http"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/countersign-engine/countersign/contracts"
)

// invoke writes through /mcp with the official client. One user in four declines.
func (c *client) invoke(o order) {
	answer := &mcp.ElicitResult{Action: "decline"}
	if c.IntN(4) > 0 {
		answer = &mcp.ElicitResult{Action: "accept", Content: map[string]any{"confirm": true}}
	}
	host := mcp.NewClient(&mcp.Implementation{Name: "chaos", Version: "1"}, &mcp.ClientOptions{
		ElicitationHandler: func(context.Context, *mcp.ElicitRequest) (*mcp.ElicitResult, error) {
			if answer.Action == "accept" {
				c.told.consent(c.user, "book", o.Ref)
			}
			return answer, nil
		},
	})
	result, _ := ask(c, func(ctx context.Context, api contracts.Client) (contracts.CapabilityResult, error) {
		return invoke(ctx, host, api, contracts.Invocation{CapabilityCode: "book", Arguments: o.json(), IdempotencyKey: o.Ref})
	})
	if c.told.state(result.CommandID, result.State); result.State == contracts.StateSucceeded {
		c.told.count("booked over MCP")
	}
}

// invoke makes one call in a session of its own, since a session dies with its node.
func invoke(ctx context.Context, host *mcp.Client, api contracts.Client, in contracts.Invocation) (result contracts.CapabilityResult, err error) {
	session, err := host.Connect(ctx, &mcp.StreamableClientTransport{
		Endpoint: api.URL + "/mcp", HTTPClient: &http.Client{Transport: bearer(api), Timeout: attemptPatience}, MaxRetries: -1, DisableStandaloneSSE: true,
	}, &mcp.ClientSessionOptions{ProtocolVersion: contracts.MCPVersion})
	if err != nil {
		return result, err
	}
	defer session.Close()
	answer, err := session.CallTool(ctx, &mcp.CallToolParams{Name: contracts.CapabilityInvoke, Arguments: in})
	if err != nil {
		return result, err
	}
	err = json.Unmarshal([]byte(answer.Content[0].(*mcp.TextContent).Text), &result)
	if code := contracts.Code(result.ErrorCode); contracts.Statuses[code] >= http.StatusInternalServerError {
		err = contracts.NewProblem(code, result.Message)
	}
	return result, err
}

// bearer adds a client's credential to each request.
type bearer contracts.Client

func (b bearer) RoundTrip(r *http.Request) (*http.Response, error) {
	r = r.Clone(r.Context())
	r.Header.Set("Authorization", "Bearer "+b.Credential)
	return b.HTTP.Transport.RoundTrip(r)
}
