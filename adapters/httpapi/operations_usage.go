package httpapi

import (
	"net/http"
	"strings"

	"github.com/countersign-engine/countersign/contracts"
)

func (a *API) usageOperations() []Operation {
	return []Operation{
		operation(Operation{
			Name: "getUsage", Method: http.MethodGet, Path: "/v2/usage", Status: http.StatusOK,
			Summary: "Report tokens, cost, commands and budgets. Needs the scope operate or traces, or admin for every tenant.",
			Query: []Parameter{
				{"from", "The first day, such as 2030-01-01. By default the first of the last day's month.", text},
				{"to", "The last day. By default the end of this month.", text},
				{"by", "Some of " + strings.Join(contracts.UsageGroups, ", ") + ", between commas. By default all but month and provider.", text},
				{"tenant", "Only this tenant.", text}, {"provider", "Only this provider's models.", text},
				{"timeZone", "Where days begin, such as UTC. By default in each tenant's own time zone.", text},
			},
		}, func(x *exchange, _ none) (contracts.UsageReport, error) {
			return a.Reports.Usage(x.Context(), x.caller, contracts.UsageFilter{
				From: x.query("from"), To: x.query("to"), Tenant: x.query("tenant"), Provider: x.query("provider"), TimeZone: x.query("timeZone"),
				By: strings.FieldsFunc(x.query("by"), func(r rune) bool { return r == ',' || r == ' ' }),
			})
		}),
	}
}
