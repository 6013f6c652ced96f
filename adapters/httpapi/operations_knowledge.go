package httpapi

import (
	"net/http"

	"github.com/countersign-engine/countersign/contracts"
)

func (a *API) knowledgeOperations() []Operation {
	return []Operation{
		operation(Operation{
			Name: "reloadSkills", Method: http.MethodPut, Path: "/v2/skills", Status: http.StatusOK,
			Summary: "Replace every tenant's skills, on every node. Needs the scope admin.",
		}, func(x *exchange, in contracts.SkillsRequest) (contracts.SkillsVersion, error) {
			return a.Knowledge.ReloadSkills(x.Context(), x.caller, in)
		}),
		operation(Operation{
			Name: "putDocument", Method: http.MethodPut, Path: "/v2/documents/{name}", Status: http.StatusOK,
			Summary: "Add a document, or replace the one of that name. Needs the scope documents.",
		}, func(x *exchange, in contracts.DocumentRequest) (contracts.Document, error) {
			return a.Knowledge.Put(x.Context(), x.caller, x.PathValue("name"), in)
		}),
		operation(Operation{
			Name: "deleteDocument", Method: http.MethodDelete, Path: "/v2/documents/{name}", Status: http.StatusNoContent,
			Summary: "Withdraw a document. Needs the scope documents.",
		}, func(x *exchange, _ none) (none, error) {
			return none{}, a.Knowledge.Delete(x.Context(), x.caller, x.PathValue("name"))
		}),
		operation(Operation{
			Name: "listDocuments", Method: http.MethodGet, Path: "/v2/documents", Status: http.StatusOK, Query: []Parameter{cursor, limit},
			Summary: "List the tenant's documents. Needs the scope documents.",
		}, func(x *exchange, _ none) (contracts.DocumentList, error) {
			return a.Knowledge.List(x.Context(), x.caller, x.page())
		}),
		operation(Operation{
			Name: "rebuildIndex", Method: http.MethodPost, Path: "/v2/index/rebuild", Status: http.StatusOK,
			Summary: "Make the tenant's search index anew from the log, and wait for it. Needs the scope documents.",
		}, func(x *exchange, _ none) (contracts.Index, error) {
			return a.Knowledge.Rebuild(x.Context(), x.caller)
		}),
	}
}
