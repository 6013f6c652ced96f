package contracts

import (
	"context"
	"net/http"
	"net/url"
	"strconv"
	"time"
)

// MintToken makes a user's token. It needs a client's secret or signature.
func (c Client) MintToken(ctx context.Context, request TokenRequest, options ...Option) (Token, error) {
	return send[Token](ctx, c, http.MethodPost, "/v2/tokens", request, options...)
}

// SignOut ends the visit that the client's token belongs to.
func (c Client) SignOut(ctx context.Context) error {
	_, err := send[noBody](ctx, c, http.MethodDelete, "/v2/tokens/current", noBody{})
	return err
}

// Tools lists the tools that the credential may use.
func (c Client) Tools(ctx context.Context) (ToolList, error) {
	return send[ToolList](ctx, c, http.MethodGet, "/v2/tools", noBody{})
}

// Call runs an L0 tool.
func (c Client) Call(ctx context.Context, tool string, request CallRequest, options ...Option) (CallResult, error) {
	return send[CallResult](ctx, c, http.MethodPost, "/v2/tools/"+url.PathEscape(tool)+"/calls", request, options...)
}

// Prepare makes a command, which runs at once if it is L1. After any error, it is safe to call again with the same key.
func (c Client) Prepare(ctx context.Context, key string, request PrepareRequest, options ...Option) (Command, error) {
	return send[Command](ctx, c, http.MethodPost, "/v2/commands", request, withKey(key, options)...)
}

// Confirm runs a prepared command and waits for its outcome. After any error, it is safe to call again with the same key.
func (c Client) Confirm(ctx context.Context, id, key string, request ConfirmRequest, options ...Option) (Command, error) {
	return send[Command](ctx, c, http.MethodPost, commandPath(id)+"/confirm", request, withKey(key, options)...)
}

// Reject declines a prepared command.
func (c Client) Reject(ctx context.Context, id string, request RejectRequest, options ...Option) (Command, error) {
	return send[Command](ctx, c, http.MethodPost, commandPath(id)+"/reject", request, options...)
}

// Undo returns the command that reverses one that succeeded. It runs at once if it is L1.
func (c Client) Undo(ctx context.Context, id, key string, options ...Option) (Command, error) {
	return send[Command](ctx, c, http.MethodPost, commandPath(id)+"/undo", noBody{}, withKey(key, options)...)
}

// Resolve settles an UNKNOWN command. It needs the scope operate.
func (c Client) Resolve(ctx context.Context, id string, request ResolveRequest, options ...Option) (Command, error) {
	return send[Command](ctx, c, http.MethodPost, commandPath(id)+"/resolve", request, options...)
}

// Command returns a command in its present state.
func (c Client) Command(ctx context.Context, id string, options ...Option) (Command, error) {
	return send[Command](ctx, c, http.MethodGet, commandPath(id), noBody{}, options...)
}

func commandPath(id string) string { return "/v2/commands/" + url.PathEscape(id) }

// Page selects part of a list. Its zero value is the first page, at the default size.
type Page struct {
	Cursor string
	Limit  int
}

func (p Page) query(filters map[string]string) string {
	filters["cursor"] = p.Cursor
	if p.Limit != 0 {
		filters["limit"] = strconv.Itoa(p.Limit)
	}
	values := url.Values{}
	for name, value := range filters {
		if value != "" {
			values.Set(name, value)
		}
	}
	return "?" + values.Encode()
}

// Commands lists the caller's commands, or with the scope operate the tenant's. An empty state matches all.
func (c Client) Commands(ctx context.Context, state State, page Page) (CommandList, error) {
	return send[CommandList](ctx, c, http.MethodGet, "/v2/commands"+page.query(map[string]string{"state": string(state)}), noBody{})
}

// Trace returns a trace's steps from the cursor on, or from the start if it is empty.
func (c Client) Trace(ctx context.Context, traceID, cursor string) (Trace, error) {
	query := Page{Cursor: cursor}.query(map[string]string{})
	return send[Trace](ctx, c, http.MethodGet, "/v2/traces/"+url.PathEscape(traceID)+query, noBody{})
}

// TraceFilter narrows a list of traces. A zero field matches all. From is inclusive, and To exclusive.
type TraceFilter struct {
	Subject, DeviceID  string
	Agent, Tool, State string
	From, To           time.Time
}

// Traces lists the tenant's traces.
func (c Client) Traces(ctx context.Context, filter TraceFilter, page Page) (TraceList, error) {
	filters := map[string]string{"subject": filter.Subject, "deviceId": filter.DeviceID, "agent": filter.Agent, "tool": filter.Tool, "state": filter.State}
	for name, at := range map[string]time.Time{"from": filter.From, "to": filter.To} {
		if !at.IsZero() {
			filters[name] = at.Format(time.RFC3339Nano)
		}
	}
	return send[TraceList](ctx, c, http.MethodGet, "/v2/traces"+page.query(filters), noBody{})
}

// Revoke withdraws a user's or a client's access. It needs the scope operate.
func (c Client) Revoke(ctx context.Context, request RevocationRequest) (Revocation, error) {
	return send[Revocation](ctx, c, http.MethodPost, "/v2/revocations", request)
}

// Revocations lists those in force.
func (c Client) Revocations(ctx context.Context) (RevocationList, error) {
	return send[RevocationList](ctx, c, http.MethodGet, "/v2/revocations", noBody{})
}

// Reinstate lifts a revocation.
func (c Client) Reinstate(ctx context.Context, id string) error {
	_, err := send[noBody](ctx, c, http.MethodDelete, "/v2/revocations/"+url.PathEscape(id), noBody{})
	return err
}

// PublishCatalog puts a catalog in force on every node. It needs the scope admin.
func (c Client) PublishCatalog(ctx context.Context, source string) (CatalogVersion, error) {
	return send[CatalogVersion](ctx, c, http.MethodPut, "/v2/catalog", CatalogRequest{Source: source})
}
