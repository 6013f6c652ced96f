package httpapi

import (
	"net/http"

	"github.com/countersign-engine/countersign/commands/access"
	"github.com/countersign-engine/countersign/contracts"
)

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
