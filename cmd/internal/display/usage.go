package display

import (
	"slices"
	"strconv"

	"github.com/countersign-engine/countersign/contracts"
	"github.com/countersign-engine/countersign/domain/bill"
)

func count[T any](name string, value func(T) int64) field[T] {
	return figure(name, func(item T) string { return strconv.FormatInt(value(item), 10) })
}

// grouped returns the columns that the report is grouped by.
func grouped[T any](by []string, group func(T) contracts.UsageGroup, own ...field[T]) []field[T] {
	return slices.DeleteFunc(append([]field[T]{
		words("month", func(u T) string { return group(u).Month }), words("day", func(u T) string { return group(u).Day }),
		words("tenant", func(u T) string { return group(u).Tenant }), words("workspace", func(u T) string { return group(u).Workspace }),
	}, own...), func(f field[T]) bool { return !slices.Contains(by, f.Name) })
}

// Models tabulates a report's model calls.
func Models(report contracts.UsageReport) Table {
	type row = contracts.ModelUsage
	return tableOf(report.Models, append(
		grouped(report.By, func(u row) contracts.UsageGroup { return u.UsageGroup },
			words("provider", func(u row) string { return u.Provider }), words("model", func(u row) string { return u.Model })),
		count("attempts", func(u row) int64 { return u.Attempts }),
		count("failed", func(u row) int64 { return u.Failed }),
		count("input_tokens", func(u row) int64 { return u.InputTokens }),
		count("output_tokens", func(u row) int64 { return u.OutputTokens }),
		count("estimated_tokens", func(u row) int64 { return u.EstimatedTokens }),
		figure("cost", func(u row) string { return u.Cost }),
		figure("estimated_cost", func(u row) string { return u.EstimatedCost }),
		words("currency", func(u row) string { return u.Currency }),
	))
}

// Commands tabulates a report's commands.
func Commands(report contracts.UsageReport) Table {
	type row = contracts.CommandUsage
	return tableOf(report.Commands, append(
		grouped(report.By, func(u row) contracts.UsageGroup { return u.UsageGroup }, words("tool", func(u row) string { return u.Tool })),
		count("prepared", func(u row) int64 { return u.Prepared }),
		count("executed", func(u row) int64 { return u.Executed }),
	))
}

// Budgets tabulates a report's budgets. A limit that is not set is an empty cell.
func Budgets(report contracts.UsageReport) Table {
	type row = contracts.Budget
	return tableOf(report.Budgets, []field[row]{
		words("tenant", func(b row) string { return b.Tenant }),
		words("period", func(b row) string { return b.Period }),
		count("tokens", func(b row) int64 { return b.Tokens }),
		figure("token_limit", func(b row) string {
			if b.TokenLimit == 0 {
				return ""
			}
			return strconv.FormatInt(b.TokenLimit, 10)
		}),
		figure("cost", func(b row) string { return b.Cost }),
		figure("cost_limit", func(b row) string { return b.CostLimit }),
		words("currency", func(b row) string { return b.Currency }),
	})
}

// Differences tabulates a bill beside the ledger.
func Differences(rows []bill.Difference, measures []bill.Column) Table {
	type row = bill.Difference
	fields := []field[row]{
		words("day", func(d row) string { return d.Day }),
		words("model", func(d row) string { return d.Model }),
		words("verdict", func(d row) string { return string(d.Verdict) }),
	}
	for _, measure := range measures {
		fields = append(fields,
			figure("ledger_"+string(measure), func(d row) string { return d.Sides[measure].Ledger }),
			figure("bill_"+string(measure), func(d row) string { return d.Sides[measure].Bill }),
			figure(string(measure)+"_difference", func(d row) string { return d.Sides[measure].Difference }))
	}
	return tableOf(rows, append(fields, figure("estimated_tokens", func(d row) string { return d.Estimated })))
}
