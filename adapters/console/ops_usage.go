package console

import (
	"strconv"
	"time"

	"github.com/countersign-engine/countersign/contracts"
)

const monthLayout = "2006-01"

var usagePage = newPage[usageView]("ops.html", "ops_usage.html")

type usageView struct {
	Month, Earlier, Later string
	Meters                []budgetMeter
	Charts                []dayChart
	Days, Models          []contracts.ModelUsage
	Funnels               []funnelChart
}

func (o Operations) usage(x *exchange) error {
	filter := contracts.UsageFilter{Tenant: x.caller.Tenant, By: []string{"day"}}
	if asked := x.Form.Get("month"); asked != "" {
		month, err := time.Parse(monthLayout, asked)
		if err != nil {
			return contracts.InvalidArgument("month", "must be a month such as 2030-01")
		}
		filter.To = month.AddDate(0, 1, -1).Format(time.DateOnly)
	}
	daily, err := o.Reports.Usage(x.Context(), x.caller, filter)
	if err != nil {
		return err
	}
	filter.To, filter.By = daily.To, []string{"provider", "model"}
	byModel, err := o.Reports.Usage(x.Context(), x.caller, filter)
	if err != nil {
		return err
	}
	funnel, err := o.Reports.Funnel(x.Context(), x.caller, daily.From, daily.To)
	if err != nil {
		return err
	}
	view := drawUsage(daily)
	view.Models = byModel.Models
	for _, agent := range funnel.Agents {
		view.Funnels = append(view.Funnels, drawFunnel(agent))
	}
	return usagePage.show(x, "Usage", view)
}

// drawUsage takes one tenant's month by day, whose budgets are today's and then this month's.
func drawUsage(r contracts.UsageReport) usageView {
	first, _ := time.Parse(time.DateOnly, r.From)
	today, month := r.Budgets[0], r.Budgets[1]
	view := usageView{Month: first.Format("January 2006"), Earlier: first.AddDate(0, -1, 0).Format(monthLayout), Days: r.Models}
	if later := first.AddDate(0, 1, 0).Format(monthLayout); later <= month.Period {
		view.Later = later
	}
	view.Meters = []budgetMeter{
		{"Tokens today", tokenAmount(today.Tokens), tokenAmount(today.TokenLimit)},
		{"Tokens this month", tokenAmount(month.Tokens), tokenAmount(month.TokenLimit)},
		{"Cost today", costAmount(today.Cost, today.Currency), costAmount(today.CostLimit, today.Currency)},
		{"Cost this month", costAmount(month.Cost, month.Currency), costAmount(month.CostLimit, month.Currency)},
	}
	tokens, costs := map[string]chartAmount{}, map[string]chartAmount{}
	for _, row := range r.Models {
		tokens[row.Day] = tokenAmount(int64(tokens[row.Day].Value) + row.InputTokens + row.OutputTokens)
		// Costs in a currency that the tenant has left cannot share an axis with the rest. The table has them.
		if row.Currency == today.Currency {
			costs[row.Day] = costAmount(row.Cost, row.Currency)
		}
	}
	view.Charts = []dayChart{drawDays("Tokens by day", first, tokens, view.Meters[0].Limit), drawDays("Cost by day", first, costs, view.Meters[2].Limit)}
	return view
}

func tokenAmount(n int64) chartAmount { return chartAmount{float64(n), grouped(n)} }

func costAmount(decimal, currency string) chartAmount {
	value, _ := strconv.ParseFloat(decimal, 64) // No limit is 0.
	return chartAmount{value, decimal + " " + currency}
}
