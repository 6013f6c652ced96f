package httpapi

import (
	"cmp"
	"net/http"
	"reflect"
	"slices"
	"time"

	"github.com/countersign-engine/countersign/commands/access"
	"github.com/countersign-engine/countersign/commands/trace"
	"github.com/countersign-engine/countersign/contracts"
	"github.com/countersign-engine/countersign/domain/event"
)

var (
	text   = reflect.TypeFor[string]()
	cursor = Parameter{"cursor", "The nextCursor of the page before.", text}
	limit  = Parameter{"limit", "At most this many items: 50 by default, and up to 500.", reflect.TypeFor[int]()}
)

// Operations lists every route under /v2.
func (a *API) Operations() []Operation {
	return slices.Concat(
		a.commandOperations(),
		a.conversationOperations(),
		a.turnOperations(),
		a.toolOperations(),
		a.providerOperations(),
		a.keyOperations(),
		a.custodyOperations(), a.logOperations(),
		a.traceOperations(),
		a.usageOperations(),
		a.oversightOperations(),
		a.catalogOperations(),
		a.accessOperations(),
		a.knowledgeOperations(),
	)
}

func (a *API) commandOperations() []Operation {
	return []Operation{
		operation(Operation{
			Name: "prepare", Method: http.MethodPost, Path: "/v2/commands", Status: http.StatusCreated, Waits: true,
			Summary: "Prepare a write. An L2 command waits to be confirmed, and an L1 command runs at once.",
		}, func(x *exchange, in contracts.PrepareRequest) (contracts.Command, error) {
			return x.awaited(a.Writes.Prepare(x.Context(), x.caller, in, x.terms()))
		}),
		operation(Operation{
			Name: "confirm", Method: http.MethodPost, Path: "/v2/commands/{id}/confirm", Status: http.StatusOK, Waits: true,
			Summary: "Confirm a prepared command, and wait for its outcome.",
		}, func(x *exchange, in contracts.ConfirmRequest) (contracts.Command, error) {
			return x.awaited(a.Writes.Confirm(x.Context(), x.caller, x.id(), in, x.terms()))
		}),
		operation(Operation{
			Name: "reject", Method: http.MethodPost, Path: "/v2/commands/{id}/reject", Status: http.StatusOK,
			Summary: "Reject a prepared command.",
		}, func(x *exchange, in contracts.RejectRequest) (contracts.Command, error) {
			return a.Writes.Reject(x.Context(), x.caller, x.id(), in)
		}),
		operation(Operation{
			Name: "undo", Method: http.MethodPost, Path: "/v2/commands/{id}/undo", Status: http.StatusCreated, Waits: true,
			Summary: "Prepare the command that reverses one that succeeded. It runs at once if it is L1.",
		}, func(x *exchange, _ none) (contracts.Command, error) {
			return x.awaited(a.Writes.Undo(x.Context(), x.caller, x.id(), x.terms()))
		}),
		operation(Operation{
			Name: "resolve", Method: http.MethodPost, Path: "/v2/commands/{id}/resolve", Status: http.StatusOK,
			Summary: "Settle an UNKNOWN command. Needs the scope operate.",
		}, func(x *exchange, in contracts.ResolveRequest) (contracts.Command, error) {
			return a.Writes.Resolve(x.Context(), x.caller, x.id(), in)
		}),
		operation(Operation{
			Name: "getCommand", Method: http.MethodGet, Path: "/v2/commands/{id}", Status: http.StatusOK,
			Summary: "Get a command in its present state.",
		}, func(x *exchange, _ none) (contracts.Command, error) {
			return a.Writes.Get(x.Context(), x.caller, x.id())
		}),
		operation(Operation{
			Name: "listCommands", Method: http.MethodGet, Path: "/v2/commands", Status: http.StatusOK,
			Summary: "List the caller's commands, or with the scope operate the tenant's.",
			Query:   []Parameter{{"state", "Only commands in this state.", reflect.TypeFor[contracts.State]()}, cursor, limit},
		}, func(x *exchange, _ none) (contracts.CommandList, error) {
			return a.Writes.List(x.Context(), x.caller, contracts.State(x.query("state")), x.page())
		}),
	}
}

func (a *API) toolOperations() []Operation {
	return []Operation{
		operation(Operation{
			Name: "listTools", Method: http.MethodGet, Path: "/v2/tools", Status: http.StatusOK,
			Summary: "List the tools that the caller may use.",
		}, func(x *exchange, _ none) (contracts.ToolList, error) {
			return a.Reads.Tools(x.Context(), x.caller)
		}),
		operation(Operation{
			Name: "callTool", Method: http.MethodPost, Path: "/v2/tools/{name}/calls", Status: http.StatusOK,
			Summary: "Call an L0 tool. In a conversation, a task's search also makes a snapshot.", pass: turnToken, use: access.ToCallBack,
		}, func(x *exchange, in contracts.CallRequest) (contracts.CallResult, error) {
			if x.pass != "" {
				return a.Turns.CallBack(x.Context(), x.pass, x.PathValue("name"), in)
			}
			return a.Tasks.Call(x.Context(), x.caller, x.PathValue("name"), in)
		}),
	}
}

func (a *API) providerOperations() []Operation {
	return []Operation{
		operation(Operation{
			Name: "listProviders", Method: http.MethodGet, Path: "/v2/providers", Status: http.StatusOK,
			Summary: "Say how each of the tenant's models has answered this node. Needs the scope operate.",
		}, func(x *exchange, _ none) (contracts.ProviderList, error) {
			return a.Models.Health(x.Context(), x.caller)
		}),
	}
}

func (a *API) traceOperations() []Operation {
	instant := reflect.TypeFor[time.Time]()
	return []Operation{
		operation(Operation{
			Name: "getTrace", Method: http.MethodGet, Path: "/v2/traces/{traceId}", Status: http.StatusOK, Query: []Parameter{cursor},
			Summary: "Read a trace. Needs the scope traces; traces.content adds content.",
		}, func(x *exchange, _ none) (contracts.Trace, error) {
			return a.Traces.Read(x.Context(), x.caller, event.ParseTrace(x.PathValue("traceId")), x.query("cursor"))
		}),
		operation(Operation{
			Name: "listTraces", Method: http.MethodGet, Path: "/v2/traces", Status: http.StatusOK,
			Summary: "List the tenant's traces. Needs the scope traces.",
			Query: []Parameter{
				{"subject", "Only traces about this subject.", text}, {"deviceId", "Only traces from this device.", text},
				{"agent", "Only traces of this agent.", text}, {"tool", "Only traces that used this tool.", text},
				{"state", "Only traces with a command or a turn that is now in this state. With tool, a command of that tool.", text},
				{"from", "Only from this time on.", instant}, {"to", "Only before this time.", instant}, cursor, limit,
			},
		}, func(x *exchange, _ none) (contracts.TraceList, error) {
			from, badFrom := x.instant("from")
			to, badTo := x.instant("to")
			if err := cmp.Or(badFrom, badTo); err != nil {
				return contracts.TraceList{}, err
			}
			filter := contracts.TraceFilter{
				Subject: x.query("subject"), DeviceID: x.query("deviceId"), From: from, To: to,
				Agent: x.query("agent"), Tool: x.query("tool"), State: x.query("state"),
			}
			return a.Traces.List(x.Context(), x.caller, trace.Filter{TraceFilter: filter}, x.page())
		}),
	}
}

func (a *API) accessOperations() []Operation {
	return []Operation{
		operation(Operation{
			Name: "mintToken", Method: http.MethodPost, Path: "/v2/tokens", Status: http.StatusCreated,
			Summary: "Make a user's token. Needs a client's secret or signature.",
		}, func(x *exchange, in contracts.TokenRequest) (contracts.Token, error) {
			return a.SignIn.In(x.Context(), x.caller, in)
		}),
		operation(Operation{
			Name: "signOut", Method: http.MethodDelete, Path: "/v2/tokens/current", Status: http.StatusNoContent,
			Summary: "End the token's visit, and reject the commands that it left unconfirmed.",
		}, func(x *exchange, _ none) (none, error) {
			return none{}, a.SignIn.Out(x.Context(), x.caller)
		}),
		operation(Operation{
			Name: "revoke", Method: http.MethodPost, Path: "/v2/revocations", Status: http.StatusCreated,
			Summary: "Withdraw a user's or a client's access. Needs the scope operate.",
		}, func(x *exchange, in contracts.RevocationRequest) (contracts.Revocation, error) {
			return a.Gate.Revoke(x.Context(), x.caller, in)
		}),
		operation(Operation{
			Name: "listRevocations", Method: http.MethodGet, Path: "/v2/revocations", Status: http.StatusOK,
			Summary: "List the revocations in force. Needs the scope operate.",
		}, func(x *exchange, _ none) (contracts.RevocationList, error) {
			return a.Gate.Revocations(x.Context(), x.caller)
		}),
		operation(Operation{
			Name: "reinstate", Method: http.MethodDelete, Path: "/v2/revocations/{id}", Status: http.StatusNoContent,
			Summary: "Lift a revocation. Needs the scope operate.",
		}, func(x *exchange, _ none) (none, error) {
			return none{}, a.Gate.Reinstate(x.Context(), x.caller, x.id())
		}),
		operation(Operation{
			Name: "publishCatalog", Method: http.MethodPut, Path: "/v2/catalog", Status: http.StatusOK,
			Summary: "Put a catalog in force on every node. Needs the scope admin.",
		}, func(x *exchange, in contracts.CatalogRequest) (contracts.CatalogVersion, error) {
			return a.Gate.Publish(x.Context(), x.caller, in)
		}),
	}
}
