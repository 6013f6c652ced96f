package httpapi

import (
	"net/http"
	"strings"

	"github.com/countersign-engine/countersign/commands/access"
	"github.com/countersign-engine/countersign/commands/turn"
	"github.com/countersign-engine/countersign/contracts"
	"github.com/countersign-engine/countersign/domain/event"
)

func (a *API) conversationOperations() []Operation {
	return []Operation{
		operation(Operation{
			Name: "openConversation", Method: http.MethodPost, Path: "/v2/conversations", Status: http.StatusCreated,
			Summary: "Open a conversation with an agent.",
		}, func(x *exchange, in contracts.ConversationRequest) (contracts.Conversation, error) {
			return a.Conversations.Open(x.Context(), x.caller, in)
		}),
		operation(Operation{
			Name: "listConversations", Method: http.MethodGet, Path: "/v2/conversations", Status: http.StatusOK, Query: []Parameter{cursor, limit},
			Summary: "List the caller's conversations.",
		}, func(x *exchange, _ none) (contracts.ConversationList, error) {
			return a.Conversations.List(x.Context(), x.caller, x.page())
		}),
		operation(Operation{
			Name: "getConversation", Method: http.MethodGet, Path: "/v2/conversations/{id}", Status: http.StatusOK,
			Summary: "Get all that a terminal needs after a restart.",
		}, func(x *exchange, _ none) (contracts.Conversation, error) {
			return a.Turns.Recover(x.Context(), x.caller, x.id())
		}),
		operation(Operation{
			Name: "listTurns", Method: http.MethodGet, Path: "/v2/conversations/{id}/turns", Status: http.StatusOK, Query: []Parameter{cursor, limit},
			Summary: "List a conversation's turns.",
		}, func(x *exchange, _ none) (contracts.TurnList, error) {
			return a.Turns.History(x.Context(), x.caller, x.id(), x.page())
		}),
		operation(Operation{
			Name: "choose", Method: http.MethodPost, Path: "/v2/conversations/{id}/choices", Status: http.StatusOK,
			Summary: "Act on a user's choice, for a backend that runs its own model loop. Repeating it changes nothing.",
		}, func(x *exchange, in contracts.Interaction) (contracts.ChoiceResult, error) {
			return a.Tasks.ChooseDirectly(x.Context(), x.caller, x.id(), in, x.terms().Wait)
		}),
		operation(Operation{
			Name: "getResult", Method: http.MethodGet, Path: "/v2/results/{id}", Status: http.StatusOK,
			Summary: "Get a snapshot of candidates by its resultRef.",
		}, func(x *exchange, _ none) (contracts.Snapshot, error) {
			return a.Tasks.Result(x.Context(), x.caller, x.id())
		}),
		operation(Operation{
			Name: "reportSteps", Method: http.MethodPost, Path: "/v2/traces/{traceId}/steps", Status: http.StatusNoContent,
			Summary: "Add a backend's own model calls to a trace.",
		}, func(x *exchange, in contracts.StepReport) (none, error) {
			return none{}, a.Turns.Report(x.Context(), x.caller, event.ParseTrace(x.PathValue("traceId")), in)
		}),
	}
}

func (a *API) turnOperations() []Operation {
	return []Operation{
		streaming(Operation{
			Name: "startTurn", Method: http.MethodPost, Path: "/v2/conversations/{id}/turns", Status: http.StatusOK, Keyed: true,
			Summary: "Send a user's input, and stream the frames that answer it. The same key joins the same turn.",
		}, func(x *exchange, in contracts.TurnRequest) (*turn.Stream, error) {
			return a.Turns.Start(x.Context(), x.caller, x.id(), in, x.terms().Key, x.cursor())
		}),
		streaming(Operation{
			Name: "getTurnEvents", Method: http.MethodGet, Path: "/v2/turns/{id}/events", Status: http.StatusOK,
			Summary: "Stream a turn's frames from a cursor on.", pass: func(x *exchange) string { return x.query("ticket") }, use: access.ToWatch,
			Query: []Parameter{{"after", "The id of the last frame received.", text}, {"ticket", "Part of a turn's eventsUrl, in place of a credential.", text}},
		}, func(x *exchange, _ none) (*turn.Stream, error) {
			if x.pass != "" {
				return a.Turns.EventsByPass(x.Context(), x.caller, x.pass, x.id(), x.cursor())
			}
			return a.Turns.Events(x.Context(), x.caller, x.id(), x.cursor())
		}),
		operation(Operation{
			Name: "getTurn", Method: http.MethodGet, Path: "/v2/turns/{id}", Status: http.StatusOK,
			Summary: "Get a turn as it now stands.",
		}, func(x *exchange, _ none) (contracts.Turn, error) {
			return a.Turns.Get(x.Context(), x.caller, x.id())
		}),
		operation(Operation{
			Name: "cancelTurn", Method: http.MethodPost, Path: "/v2/turns/{id}/cancel", Status: http.StatusOK,
			Summary: "Stop a turn and its provider. A write that it has started is not aborted.",
		}, func(x *exchange, _ none) (contracts.Turn, error) {
			return a.Turns.Cancel(x.Context(), x.caller, x.id())
		}),
	}
}

// turnToken is the bearer credential, if that is the kind which a provider calls back with.
func turnToken(x *exchange) string {
	if token := bearer(x.Request); strings.HasPrefix(token, string(access.ToCallBack)) {
		return token
	}
	return ""
}
