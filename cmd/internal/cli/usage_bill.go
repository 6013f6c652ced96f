package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math/big"
	"os"

	"github.com/countersign-engine/countersign/cmd/internal/display"
	"github.com/countersign-engine/countersign/contracts"
	"github.com/countersign-engine/countersign/domain/bill"
)

type billFlags struct {
	Bill        string                 `placeholder:"FILE" xor:"by,only" help:"Compare with a provider's bill in CSV, on the days that it covers."`
	BillColumn  map[bill.Column]string `placeholder:"KIND=HEADER" help:"Name the bill's day, model, cost, input, output or currency column."`
	BillModel   map[string]string      `placeholder:"THEIRS=OURS" help:"Say which model of the catalog a name in the bill stands for."`
	BillDecimal *bill.Mark             `enum:"point,comma" placeholder:"MARK" help:"Whether a point or a comma marks fractions, if the bill does not show it."`
	BillDates   *bill.Order            `enum:"dmy,mdy" placeholder:"ORDER" help:"Whether dates are dmy or mdy, if the bill does not show it."`
}

func (f billFlags) read() (bill.Bill, error) {
	text, err := readPast(f.Bill, bill.MaxBytes)
	if err != nil {
		return bill.Bill{}, err
	}
	return bill.Read(text, bill.Options{Columns: f.BillColumn, Decimal: *cmp.Or(f.BillDecimal, new(bill.Mark)), Dates: *cmp.Or(f.BillDates, new(bill.Order))})
}

func (c *usageCommand) compare(ctx context.Context, filter contracts.UsageFilter) error {
	charged, err := c.read()
	if err != nil {
		return fmt.Errorf("cannot read the bill: %w", err)
	}
	first, last := charged.Days()
	filter.From, filter.To, filter.By = cmp.Or(filter.From, first), cmp.Or(filter.To, last), []string{"day", "model"}
	report, err := c.client().Usage(ctx, filter)
	if err != nil {
		return c.explain(err)
	}
	ledger, err := ledgerLines(report.Models)
	if err != nil {
		return err
	}
	comparison, err := charged.Within(report.From, report.To).Compare(ledger, c.BillModel)
	switch {
	case err != nil:
		return fmt.Errorf("cannot compare the bill: %w", err)
	case c.JSON:
		return printJSON(comparison)
	case c.CSV:
		return display.Differences(comparison.Rows, charged.Measures).CSV(os.Stdout)
	}
	display.Printf(os.Stdout, "The bill less the ledger, from %s to %s", report.From, report.To)
	comparison.Total.Day = "total"
	display.Differences(append(comparison.Rows, comparison.Total), charged.Measures).Text(os.Stdout)
	return nil
}

// ledgerLines leaves out attempts that used nothing, which no bill shows.
func ledgerLines(models []contracts.ModelUsage) (lines []bill.Line, err error) {
	for _, u := range models {
		cost, ok := new(big.Rat).SetString(u.Cost)
		if !ok {
			return nil, errors.New("the server gave a cost that is no number; check --url")
		}
		if u.InputTokens+u.OutputTokens > 0 {
			lines = append(lines, bill.Line{Day: u.Day, Model: u.Model, Currency: u.Currency, Amounts: bill.Amounts{
				bill.Cost: cost, bill.Input: big.NewRat(u.InputTokens, 1), bill.Output: big.NewRat(u.OutputTokens, 1),
				bill.Estimated: big.NewRat(u.EstimatedTokens, 1),
			}})
		}
	}
	return lines, nil
}
