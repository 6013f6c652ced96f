package contracts

import (
	"context"
	"net/http"
	"net/url"
)

// OpenConversation starts a conversation with an agent.
func (c Client) OpenConversation(ctx context.Context, agent string, options ...Option) (Conversation, error) {
	return send[Conversation](ctx, c, http.MethodPost, "/v2/conversations", ConversationRequest{Agent: agent}, options...)
}

// Conversations lists the caller's conversations.
func (c Client) Conversations(ctx context.Context, page Page) (ConversationList, error) {
	return send[ConversationList](ctx, c, http.MethodGet, "/v2/conversations"+page.query(map[string]string{}), noBody{})
}

// Conversation returns all that a terminal needs after a restart.
func (c Client) Conversation(ctx context.Context, id string) (Conversation, error) {
	return send[Conversation](ctx, c, http.MethodGet, conversationPath(id), noBody{})
}

// Turns lists a conversation's turns.
func (c Client) Turns(ctx context.Context, conversationID string, page Page) (TurnList, error) {
	return send[TurnList](ctx, c, http.MethodGet, conversationPath(conversationID)+"/turns"+page.query(map[string]string{}), noBody{})
}

// Turn returns a turn as it now stands.
func (c Client) Turn(ctx context.Context, id string) (Turn, error) {
	return send[Turn](ctx, c, http.MethodGet, turnPath(id), noBody{})
}

// CancelTurn stops a turn. A write that it has started is not aborted.
func (c Client) CancelTurn(ctx context.Context, id string) (Turn, error) {
	return send[Turn](ctx, c, http.MethodPost, turnPath(id)+"/cancel", noBody{})
}

// Result returns a snapshot of candidates.
func (c Client) Result(ctx context.Context, resultRef string) (Snapshot, error) {
	return send[Snapshot](ctx, c, http.MethodGet, "/v2/results/"+url.PathEscape(resultRef), noBody{})
}

// Choose acts on a user's choice without a turn. After any error, it is safe to call again.
func (c Client) Choose(ctx context.Context, conversationID string, choice Interaction, options ...Option) (ChoiceResult, error) {
	return send[ChoiceResult](ctx, c, http.MethodPost, conversationPath(conversationID)+"/choices", choice, options...)
}

// ReportSteps adds a backend's own model calls to a trace.
func (c Client) ReportSteps(ctx context.Context, traceID string, steps ...ModelStep) error {
	_, err := send[noBody](ctx, c, http.MethodPost, "/v2/traces/"+url.PathEscape(traceID)+"/steps", StepReport{Steps: steps})
	return err
}

func conversationPath(id string) string { return "/v2/conversations/" + url.PathEscape(id) }
func turnPath(id string) string         { return "/v2/turns/" + url.PathEscape(id) }
