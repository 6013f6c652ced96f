package catalog

import (
	"maps"
	"slices"

	"github.com/countersign-engine/countersign/domain/money"
)

// Decimal is a number that keeps the digits it was written with.
type Decimal string

// BudgetEntry is a tenant's budget as written.
type BudgetEntry struct {
	Day   *AllowanceEntry `json:"day,omitempty" doc:"The limit for a calendar day."`
	Month *AllowanceEntry `json:"month,omitempty" doc:"The limit for a calendar month."`
}

// AllowanceEntry is the limit for one period, as written.
type AllowanceEntry struct {
	Tokens *int64  `json:"tokens,omitempty" minimum:"1" doc:"Input and output tokens together."`
	Cost   Decimal `json:"cost,omitempty" doc:"In the tenant's currency. Every model then needs a price."`
}

// RateEntry is a rate as written.
type RateEntry struct {
	PerMinute int  `json:"perMinute" minimum:"1" doc:"The steady rate."`
	Burst     *int `json:"burst,omitempty" minimum:"1" doc:"How many may start at once. Default: perMinute."`
}

// PriceEntry is a model's price as written.
type PriceEntry struct {
	Input  Decimal `json:"input" doc:"For a million input tokens, in the tenant's currency."`
	Output Decimal `json:"output" doc:"For a million output tokens."`
}

// Allowance is what may be used in a period. A zero field has no limit.
type Allowance struct {
	Tokens int64
	Cost   money.Amount
}

// Rate is a steady rate with room for a burst. The zero Rate has no limit.
type Rate struct{ PerMinute, Burst int }

func (c *compiler) allowance(entry *AllowanceEntry, at position) (a Allowance) {
	if entry == nil {
		return a
	}
	if entry.Tokens == nil && entry.Cost == "" {
		c.failf(at, "limits nothing; give tokens or cost")
	}
	a.Tokens = count(c, entry.Tokens, 0, 1<<53, at.key("tokens"))
	if entry.Cost != "" {
		if a.Cost = c.amount(entry.Cost, at.key("cost")); a.Cost == 0 {
			c.failf(at.key("cost"), "must be above 0; to stop all calls, disable the workspace")
		}
	}
	return a
}

func (c *compiler) rate(entry *RateEntry, fallback Rate, at position) Rate {
	if entry == nil {
		return fallback
	}
	return Rate{count(c, &entry.PerMinute, 0, maxCount, at.key("perMinute")), count(c, entry.Burst, entry.PerMinute, maxCount, at.key("burst"))}
}

func (c *compiler) price(entry PriceEntry, at position) money.Price {
	price := money.Price{Input: c.amount(entry.Input, at.key("input")), Output: c.amount(entry.Output, at.key("output"))}
	if max(price.Input, price.Output) > money.MaxPrice {
		c.failf(at, "must be at most %s for a million tokens; lower it", money.MaxPrice)
	}
	return price
}

func (c *compiler) amount(written Decimal, at position) money.Amount {
	amount, err := money.Parse(c.expand(string(written), at))
	if err != nil {
		c.failf(at, "%.80q %v", written, err)
	} else if amount < 0 {
		c.failf(at, "must not be negative")
	}
	return amount
}

// addPrices wants one for every model where cost is limited, since a model without one would be free.
func (c *compiler) addPrices(p *Provider, entry ProviderEntry, at position) {
	p.prices = map[string]money.Price{}
	if entry.Price != nil {
		p.prices[""] = c.price(*entry.Price, at.key("price"))
	}
	for _, name := range slices.Sorted(maps.Keys(entry.Prices)) {
		in := at.key("prices").key(name)
		p.prices[c.modelOf(p, name, in)] = c.price(entry.Prices[name], in)
	}
	for _, target := range p.targets() {
		if _, given := p.Price(target.Model); !given && c.catalog.Tenant(p.Tenant).limitsCost() {
			c.failf(at.key("price"), "is required unless prices lists every model, since the tenant's budget limits cost; add it")
		}
	}
}
