package httpapi

import (
	"net/http"
	"strconv"

	"github.com/countersign-engine/countersign/contracts"
)

func (a *API) oversightOperations() []Operation {
	return []Operation{
		operation(Operation{
			Name: "gatherEvidence", Method: http.MethodPost, Path: "/v2/commands/{id}/evidence", Status: http.StatusOK,
			Summary: "Gather what is known of a command. Needs the scope operate, and traces.content for content.",
		}, func(x *exchange, in contracts.EvidenceRequest) (contracts.Evidence, error) {
			return a.Writes.Evidence(x.Context(), x.caller, x.id(), in)
		}),
		operation(Operation{
			Name: "getBacklog", Method: http.MethodGet, Path: "/v2/backlog", Status: http.StatusOK,
			Summary: "Count unsettled commands, and the events that the log's followers lack. Needs the scope operate.",
		}, func(x *exchange, _ none) (contracts.Backlog, error) {
			return a.Reports.Backlog(x.Context(), x.caller)
		}),
		operation(Operation{
			Name: "listSecurityEvents", Method: http.MethodGet, Path: "/v2/security-events", Status: http.StatusOK,
			Summary: "List the tenant's security events. Needs the scope operate.",
			Query:   []Parameter{{"type", "Only this type, such as security.denied.", text}, cursor, limit},
		}, func(x *exchange, _ none) (contracts.SecurityEventList, error) {
			return a.Reports.SecurityEvents(x.Context(), x.caller, x.query("type"), x.page())
		}),
		operation(Operation{
			Name: "getFunnel", Method: http.MethodGet, Path: "/v2/funnel", Status: http.StatusOK,
			Summary: "Say how far each agent's conversations came. Needs the scope operate, traces or admin.",
			Query:   []Parameter{{"from", "The first day, as for usage.", text}, {"to", "The last day, as for usage.", text}},
		}, func(x *exchange, _ none) (contracts.Funnel, error) {
			return a.Reports.Funnel(x.Context(), x.caller, x.query("from"), x.query("to"))
		}),
	}
}

func (a *API) catalogOperations() []Operation {
	return []Operation{
		operation(Operation{
			Name: "outlineCatalog", Method: http.MethodGet, Path: "/v2/catalog/outline", Status: http.StatusOK,
			Summary: "Show the tenant's agents and tools as they are written. Needs the scope operate or admin.",
		}, func(x *exchange, _ none) (contracts.CatalogOutline, error) {
			return a.Gate.Outline(x.Context(), x.caller)
		}),
		operation(Operation{
			Name: "listCatalogVersions", Method: http.MethodGet, Path: "/v2/catalog/versions", Status: http.StatusOK,
			Summary: "List the catalog's versions. Needs the scope admin.", Query: []Parameter{cursor, limit},
		}, func(x *exchange, _ none) (contracts.PublicationList, error) {
			return a.Gate.Versions(x.Context(), x.caller, x.page())
		}),
		operation(Operation{
			Name: "getCatalogVersion", Method: http.MethodGet, Path: "/v2/catalog/versions/{version}", Status: http.StatusOK,
			Summary: "Get a version of the whole catalog as YAML, with what it changed. Needs the scope admin.",
		}, func(x *exchange, _ none) (contracts.CatalogText, error) {
			version, _ := strconv.Atoi(x.PathValue("version")) // What is no number is no version.
			return a.Gate.Version(x.Context(), x.caller, version)
		}),
		operation(Operation{
			Name: "checkCatalog", Method: http.MethodPost, Path: "/v2/catalog/check", Status: http.StatusOK,
			Summary: "Check a catalog and compare it with a version, without publishing it. Needs the scope admin.",
		}, func(x *exchange, in contracts.CatalogCheckRequest) (contracts.CatalogCheck, error) {
			return a.Gate.Check(x.Context(), x.caller, in)
		}),
	}
}
