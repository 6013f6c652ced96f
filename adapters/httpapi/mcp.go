package httpapi

import (
	"net/http"

	"github.com/countersign-engine/countersign/commands/access"
	"github.com/countersign-engine/countersign/contracts"
)

var errForeignOrigin = contracts.NewProblem(contracts.CodeForbidden, "the catalog's origins do not list this page's origin")

// MCP speaks the Model Context Protocol to an authenticated caller.
type MCP interface {
	// Serve returns the status of its answer. With an error it has written nothing.
	Serve(w http.ResponseWriter, r *http.Request, caller access.Caller, body []byte) (status int, err error)
}

func (a *API) serveMCP(w http.ResponseWriter, r *http.Request) {
	x := &exchange{Request: r, caller: access.Caller{Trace: traceOf(r), Channel: "mcp"}}
	defer a.watch(Operation{Name: "mcp", Method: r.Method, Path: "/mcp"}, x)()
	defer x.release()
	if err := a.answerMCP(w, x); err != nil {
		x.status = a.refuse(w, r, x.caller.Trace, err)
	}
}

// answerMCP refuses a foreign origin itself, as the protocol asks, where the other routes leave that to the browser.
func (a *API) answerMCP(w http.ResponseWriter, x *exchange) (err error) {
	if x.Header.Get("Origin") != "" && w.Header().Get(allowOrigin) == "" {
		return errForeignOrigin
	}
	if x.caller.Principal, err = a.Gate.Authenticate(x.Context(), bearer(x.Request)); err != nil {
		return err
	}
	if err := a.admit(x, x.caller.Principal); err != nil {
		return err
	}
	body, err := readBody(x.Request)
	if err == nil {
		x.status, err = a.MCP.Serve(w, x.Request, x.caller, body)
	}
	return err
}
