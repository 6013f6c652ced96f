package httpapi

import (
	"net/http"

	"github.com/countersign-engine/countersign/contracts"
)

func (a *API) keyOperations() []Operation {
	return []Operation{
		operation(Operation{
			Name: "setSecret", Method: http.MethodPut, Path: "/v2/secrets/{name}", Status: http.StatusOK,
			Summary: "Store a provider's key, and destroy any that it replaces. Needs the scope admin.",
		}, func(x *exchange, in contracts.SecretRequest) (contracts.Secret, error) {
			return a.Vault.Set(x.Context(), x.caller, x.PathValue("name"), in)
		}),
		operation(Operation{
			Name: "listSecrets", Method: http.MethodGet, Path: "/v2/secrets", Status: http.StatusOK,
			Summary: "List the stored keys, without their values. Needs the scope admin.",
		}, func(x *exchange, _ none) (contracts.SecretList, error) {
			return a.Vault.List(x.Context(), x.caller)
		}),
		operation(Operation{
			Name: "deleteSecret", Method: http.MethodDelete, Path: "/v2/secrets/{name}", Status: http.StatusNoContent,
			Summary: "Destroy a stored key. Needs the scope admin.", Query: []Parameter{{"tenant", "The caller's own by default.", text}},
		}, func(x *exchange, _ none) (none, error) {
			return none{}, a.Vault.Delete(x.Context(), x.caller, x.query("tenant"), x.PathValue("name"))
		}),
		operation(Operation{
			Name: "getKeyRing", Method: http.MethodGet, Path: "/v2/keyring", Status: http.StatusOK,
			Summary: "Say which keys of the key ring are in use. Needs the scope admin.",
		}, func(x *exchange, _ none) (contracts.KeyRing, error) {
			return a.Vault.Ring(x.Context(), x.caller)
		}),
		operation(Operation{
			Name: "rotateKeyRing", Method: http.MethodPost, Path: "/v2/keyring/rotation", Status: http.StatusOK,
			Summary: "Wrap everything under the key ring's newest key, once every running node has it. Needs the scope admin.",
		}, func(x *exchange, _ none) (contracts.KeyRing, error) {
			return a.Vault.Rotate(x.Context(), x.caller, x.terms().Wait)
		}),
	}
}

func (a *API) custodyOperations() []Operation {
	return []Operation{
		operation(Operation{
			Name: "erase", Method: http.MethodPost, Path: "/v2/erasures", Status: http.StatusOK,
			Summary: "Close what a subject has open, and destroy their content. Needs the scope operate.",
		}, func(x *exchange, in contracts.ErasureRequest) (contracts.Erasure, error) {
			return a.Custody.Erase(x.Context(), x.caller, in, x.terms().Wait)
		}),
		operation(Operation{
			Name: "placeLegalHold", Method: http.MethodPost, Path: "/v2/legal-holds", Status: http.StatusCreated,
			Summary: "Keep a subject's content, or the whole tenant's, from erasure and retention. Needs the scope operate.",
		}, func(x *exchange, in contracts.LegalHoldRequest) (contracts.LegalHold, error) {
			return a.Custody.Place(x.Context(), x.caller, in)
		}),
		operation(Operation{
			Name: "listLegalHolds", Method: http.MethodGet, Path: "/v2/legal-holds", Status: http.StatusOK,
			Summary: "List the legal holds in force. Needs the scope operate.",
		}, func(x *exchange, _ none) (contracts.LegalHoldList, error) {
			return a.Custody.Holds(x.Context(), x.caller)
		}),
		operation(Operation{
			Name: "liftLegalHold", Method: http.MethodDelete, Path: "/v2/legal-holds/{id}", Status: http.StatusNoContent,
			Summary: "Lift a legal hold. Needs the scope operate.",
		}, func(x *exchange, _ none) (none, error) {
			return none{}, a.Custody.Lift(x.Context(), x.caller, x.id())
		}),
	}
}
