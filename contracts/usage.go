package contracts

import (
	"context"
	"net/http"
	"strings"
)

// UsageFilter selects usage. A zero field has the default that GET /v2/usage documents.
type UsageFilter struct {
	// From and To are days such as 2030-01-31, and both are included.
	From, To         string
	Tenant, Provider string
	TimeZone         string
	By               []string
}

// UsageGroups are what usage can be grouped by, in the order that rows are sorted in.
var UsageGroups = []string{"month", "day", "tenant", "workspace", "provider", "model", "tool"}

// UsageReport is what was used on some days.
type UsageReport struct {
	From     string         `json:"from"`
	To       string         `json:"to"`
	By       []string       `json:"by"`
	Models   []ModelUsage   `json:"models"`
	Commands []CommandUsage `json:"commands"`
	Budgets  []Budget       `json:"budgets" doc:"Today and this month, whatever days were asked for."`
}

// UsageGroup names a row. It has only what the report is grouped by.
type UsageGroup struct {
	Month     string `json:"month,omitempty"`
	Day       string `json:"day,omitempty"`
	Tenant    string `json:"tenant,omitempty"`
	Workspace string `json:"workspace,omitempty"`
}

// ModelUsage sums the attempts at model calls. Each estimated figure is a part of the total before it.
type ModelUsage struct {
	UsageGroup
	Provider        string `json:"provider,omitempty"`
	Model           string `json:"model,omitempty"`
	Attempts        int64  `json:"attempts"`
	Failed          int64  `json:"failed"`
	InputTokens     int64  `json:"inputTokens"`
	OutputTokens    int64  `json:"outputTokens"`
	EstimatedTokens int64  `json:"estimatedTokens" doc:"Those of the tokens that no provider counted."`
	Cost            string `json:"cost" doc:"An exact decimal."`
	EstimatedCost   string `json:"estimatedCost" doc:"The part of the cost that is for estimated tokens."`
	Currency        string `json:"currency"`
}

// CommandUsage counts commands.
type CommandUsage struct {
	UsageGroup
	Tool     string `json:"tool,omitempty"`
	Prepared int64  `json:"prepared"`
	Executed int64  `json:"executed" doc:"Those that a worker took up to send, whatever came of it."`
}

// Budget is what a tenant has spent, or reserved for calls in flight, in a day or a month.
type Budget struct {
	Tenant     string `json:"tenant"`
	Period     string `json:"period" doc:"A day such as 2030-01-31, or a month such as 2030-01."`
	Tokens     int64  `json:"tokens"`
	TokenLimit int64  `json:"tokenLimit,omitempty"`
	Cost       string `json:"cost"`
	CostLimit  string `json:"costLimit,omitempty"`
	Currency   string `json:"currency"`
}

// Usage reports on the caller's tenant with the scope operate or traces, and on every tenant with admin.
func (c Client) Usage(ctx context.Context, filter UsageFilter) (UsageReport, error) {
	query := Page{}.query(map[string]string{
		"from": filter.From, "to": filter.To, "tenant": filter.Tenant, "provider": filter.Provider,
		"timeZone": filter.TimeZone, "by": strings.Join(filter.By, ","),
	})
	return send[UsageReport](ctx, c, http.MethodGet, "/v2/usage"+query, noBody{})
}
