package httpapi

import (
	"net/http"

	"github.com/countersign-engine/countersign/contracts"
)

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
