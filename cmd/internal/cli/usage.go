package cli

import (
	"context"
	"os"

	"github.com/countersign-engine/countersign/cmd/internal/display"
	"github.com/countersign-engine/countersign/contracts"
)

type usageCommand struct {
	From     string   `placeholder:"DAY" help:"The first day, such as 2030-01-01. By default the first of the month."`
	To       string   `placeholder:"DAY" help:"The last day. By default the end of this month."`
	By       []string `placeholder:"GROUP" xor:"by" help:"Group by some of month, day, tenant, workspace, provider, model and tool. By default all but month and provider."`
	Tenant   string   `placeholder:"NAME" help:"Only this tenant."`
	Provider string   `placeholder:"NAME" help:"Only this provider's models."`
	TimeZone string   `placeholder:"ZONE" help:"Where days begin, such as UTC. By default in each tenant's own time zone."`
	Only     *string  `enum:"models,commands,budgets" placeholder:"TABLE" xor:"only" help:"Print only models, commands or budgets."`
	CSV      bool     `xor:"format" help:"Print one table as CSV: the models, unless --only names another."`
	JSON     bool     `xor:"format" help:"Print everything, as JSON."`
	billFlags
	serverFlags
}

var usageTables = []struct {
	name string
	of   func(contracts.UsageReport) display.Table
}{{"models", display.Models}, {"commands", display.Commands}, {"budgets", display.Budgets}}

func (c *usageCommand) Run(ctx context.Context) error {
	filter := contracts.UsageFilter{From: c.From, To: c.To, Tenant: c.Tenant, Provider: c.Provider, TimeZone: c.TimeZone, By: c.By}
	if c.Bill != "" {
		return c.compare(ctx, filter)
	}
	report, err := c.client().Usage(ctx, filter)
	if err != nil {
		return c.explain(err)
	}
	if c.JSON {
		return printJSON(report)
	}
	if !c.CSV {
		display.Printf(os.Stdout, "Usage from %s to %s", report.From, report.To)
	}
	for _, table := range usageTables {
		switch {
		case c.Only != nil && *c.Only != table.name:
		case c.CSV:
			return table.of(report).CSV(os.Stdout)
		default:
			printTable(table.name, table.of(report))
		}
	}
	return nil
}

func printTable(name string, table display.Table) {
	display.Printf(os.Stdout, "")
	if len(table.Rows) == 0 {
		display.Printf(os.Stdout, "%s: none", name)
		return
	}
	display.Printf(os.Stdout, "%s:", name)
	table.Text(os.Stdout)
}
