package bill

import (
	"cmp"
	"maps"
	"math/big"
	"slices"
	"strings"
)

// decimals is how fine the ledger is.
const decimals = 9

// Verdict says how the two sides of a day and model stand.
type Verdict string

// The verdicts.
const (
	Same       Verdict = "same"
	Differs    Verdict = "differs"
	BillOnly   Verdict = "bill only"
	LedgerOnly Verdict = "ledger only"
)

// Difference is one day of one model on both sides.
type Difference struct {
	Day     string           `json:"day,omitempty"`
	Model   string           `json:"model,omitempty"`
	Verdict Verdict          `json:"verdict"`
	Sides   map[Column]Sides `json:"measures"`
	// Estimated is those of the ledger's tokens that no provider counted, which may explain a difference.
	Estimated string `json:"estimatedTokens"`
}

// Sides are exact decimals. Difference is the bill less the ledger.
type Sides struct {
	Ledger     string `json:"ledger"`
	Bill       string `json:"bill"`
	Difference string `json:"difference"`
}

// Comparison is a bill beside the ledger, by day and then model.
type Comparison struct {
	Rows  []Difference `json:"rows"`
	Total Difference   `json:"total"`
}

// Days returns the bill's first and last day.
func (b Bill) Days() (first, last string) {
	byDay := func(a, b Line) int { return cmp.Compare(a.Day, b.Day) }
	return slices.MinFunc(b.Lines, byDay).Day, slices.MaxFunc(b.Lines, byDay).Day
}

// Within leaves out the lines of other days.
func (b Bill) Within(first, last string) Bill {
	b.Lines = slices.DeleteFunc(slices.Clone(b.Lines), func(l Line) bool { return l.Day < first || l.Day > last })
	return b
}

// Compare adds up each side by day and model, whatever the letter case. ours maps the bill's names of models to the catalog's.
func (b Bill) Compare(ledger []Line, ours map[string]string) (Comparison, error) {
	if err := b.checkCurrency(ledger); err != nil {
		return Comparison{}, err
	}
	renamed := map[string]string{}
	for theirs, name := range ours {
		renamed[strings.ToLower(theirs)] = name
	}
	var all pair
	pairs := map[string]*pair{}
	at := func(day, model string) *pair {
		key := day + strings.ToLower(model)
		pairs[key] = cmp.Or(pairs[key], &pair{day: day, model: model})
		return pairs[key]
	}
	for _, line := range ledger {
		addLine(line, &all.ledger, &at(line.Day, line.Model).ledger)
	}
	for _, line := range b.Lines {
		addLine(line, &all.bill, &at(line.Day, cmp.Or(renamed[strings.ToLower(line.Model)], line.Model)).bill)
	}
	c := Comparison{Rows: []Difference{}, Total: all.difference(b.Measures)}
	for _, key := range slices.Sorted(maps.Keys(pairs)) {
		c.Rows = append(c.Rows, pairs[key].difference(b.Measures))
	}
	return c, nil
}

type pair struct {
	day, model string
	// A side that has no line is nil.
	ledger, bill Amounts
}

// Amounts are exact, by measure.
type Amounts map[Column]*big.Rat

func (a Amounts) of(measure Column) *big.Rat { return cmp.Or(a[measure], new(big.Rat)) }

func (a Amounts) add(measure Column, amount *big.Rat) {
	a[measure] = new(big.Rat).Add(a.of(measure), amount)
}

func addLine(line Line, sums ...*Amounts) {
	for _, sum := range sums {
		if *sum == nil {
			*sum = Amounts{}
		}
		for measure, amount := range line.Amounts {
			sum.add(measure, amount)
		}
	}
}

func (p *pair) difference(measures []Column) Difference {
	d := Difference{Day: p.day, Model: p.model, Verdict: Same, Sides: map[Column]Sides{}, Estimated: decimal(p.ledger.of(Estimated))}
	for _, measure := range measures {
		ledger, bill := p.ledger.of(measure), p.bill.of(measure)
		if d.Sides[measure] = (Sides{decimal(ledger), decimal(bill), decimal(new(big.Rat).Sub(bill, ledger))}); d.Sides[measure].Difference != "0" {
			d.Verdict = Differs
		}
	}
	if p.ledger == nil && p.bill != nil {
		d.Verdict = BillOnly
	} else if p.bill == nil && p.ledger != nil {
		d.Verdict = LedgerOnly
	}
	return d
}

func decimal(amount *big.Rat) string {
	text := strings.TrimSuffix(strings.TrimRight(amount.FloatString(decimals), "0"), ".")
	if text == "-0" {
		return "0"
	}
	return text
}
