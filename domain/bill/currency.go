package bill

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
)

// signs lists the ways of writing a currency other than its code. Any that is not here may be written with $.
var signs = map[string]string{"EUR": "€", "GBP": "£", "CNY": "¥ CN¥ 元 RMB", "JPY": "¥ JP¥", "INR": "₹", "KRW": "₩"}

func stands(written, code string) bool {
	known, listed := signs[code]
	return written == code || slices.Contains(strings.Fields(known), written) || !listed && strings.HasSuffix(written, "$")
}

// checkCurrency refuses to add or compare amounts in two currencies.
func (b Bill) checkCurrency(ledger []Line) error {
	if !slices.Contains(b.Measures, Cost) {
		return nil
	}
	var ours string
	for _, line := range ledger {
		if ours = cmp.Or(ours, line.Currency); line.Currency != "" && line.Currency != ours {
			return fmt.Errorf("the ledger has both %s and %s on its days; choose a --tenant or fewer days", ours, line.Currency)
		}
	}
	for _, line := range b.Lines {
		if ours != "" && line.Currency != "" && !stands(line.Currency, ours) {
			return fmt.Errorf("line %d: it is in %.20q, and the ledger in %s; convert it first", line.Number, line.Currency, ours)
		}
	}
	return nil
}
