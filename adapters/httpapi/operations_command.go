package httpapi

import (
	"net/http"
	"reflect"

	"github.com/countersign-engine/countersign/contracts"
)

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
