package httpapi

import (
	"net/http"

	"github.com/countersign-engine/countersign/contracts"
)

func (a *API) logOperations() []Operation {
	return []Operation{
		operation(Operation{
			Name: "getCheckpoint", Method: http.MethodGet, Path: "/v2/log/checkpoint", Status: http.StatusOK,
			Summary: "Sign the present end of the log, to keep outside the database. Needs the scope admin.",
		}, func(x *exchange, _ none) (contracts.Checkpoint, error) {
			return a.Upkeep.Checkpoint(x.Context(), x.caller)
		}),
		operation(Operation{
			Name: "verifyLog", Method: http.MethodPost, Path: "/v2/log/verification", Status: http.StatusOK,
			Summary: "Recompute the log's hash chain, and compare it with checkpoints. Any finding is CHAIN_BROKEN. Needs the scope admin.",
		}, func(x *exchange, in contracts.VerificationRequest) (contracts.Verification, error) {
			return a.Upkeep.Verify(x.Context(), x.caller, in)
		}),
		operation(Operation{
			Name: "startRebuild", Method: http.MethodPost, Path: "/v2/projections/rebuild", Status: http.StatusAccepted,
			Summary: "Rebuild the projections from the log while serving, unless a rebuild is running. Needs the scope admin.",
		}, func(x *exchange, _ none) (contracts.Rebuild, error) {
			return a.Upkeep.StartRebuild(x.Context(), x.caller)
		}),
		operation(Operation{
			Name: "getRebuild", Method: http.MethodGet, Path: "/v2/projections/rebuild", Status: http.StatusOK,
			Summary: "Give the progress of the latest rebuild. Needs the scope admin.",
		}, func(x *exchange, _ none) (contracts.Rebuild, error) {
			return a.Upkeep.Rebuild(x.Context(), x.caller)
		}),
	}
}
