package catalog

import (
	"cmp"
	"regexp"
	"slices"
	"time"

	"github.com/countersign-engine/countersign/domain/privacy"
)

// TenantEntry is a tenant's settings as written.
type TenantEntry struct {
	Name        string        `json:"name" doc:"The tenant. One that has no entry gets the defaults."`
	TimeZone    string        `json:"timeZone,omitempty" doc:"Decides when its budgets' days and months begin. Default: UTC."`
	Currency    string        `json:"currency,omitempty" doc:"The three letters of the currency that its prices and budgets are in. Default: USD."`
	Budget      *BudgetEntry  `json:"budget,omitempty" doc:"What its model calls may use. Default: 100 million tokens a day."`
	Rate        *RateEntry    `json:"rate,omitempty" doc:"How fast turns that ask a model may start, in the whole tenant."`
	UserRate    *RateEntry    `json:"userRate,omitempty" doc:"The same for each user. Default: 1200 a minute."`
	Privacy     *PrivacyEntry `json:"privacy,omitempty" doc:"What is kept from model providers, and what checks a turn's content."`
	Retention   string        `json:"retention,omitempty" doc:"How long its people's content is kept, such as 90d. Default: for ever."`
	Concurrency *int          `json:"concurrency,omitempty" minimum:"1" doc:"Its requests in flight on each node, where each 16 KiB of body counts as one more. Default: 8192."`
}

// Tenant holds what applies to all of a tenant.
type Tenant struct {
	Name           string
	TimeZone       *time.Location
	Currency       string
	Day, Month     Allowance
	Rate, UserRate Rate
	requests       int
	Privacy        privacy.Policy
	ContentCheck   ContentCheck
	// Retention is 0 if content is kept for ever.
	Retention time.Duration
}

var standardTenant = Tenant{TimeZone: time.UTC, Currency: "USD", Day: Allowance{Tokens: 100_000_000}, UserRate: Rate{1200, 1200}}

var currencyPattern = regexp.MustCompile(`^[A-Z]{3}$`)

// Tenant returns a tenant's settings, which are the defaults if the catalog gives none.
func (c *Catalog) Tenant(name string) *Tenant {
	if tenant, ok := c.tenantsByName[name]; ok {
		return tenant
	}
	tenant := standardTenant
	tenant.Name = name
	return &tenant
}

// DefaultRequests is a tenant's share of a node where the catalog does not say.
const DefaultRequests = 8192

// Requests is how many requests a tenant may have in flight on each node.
func (c *Catalog) Requests(tenant string) int {
	if t, ok := c.tenantsByName[tenant]; ok {
		return t.requests
	}
	return DefaultRequests
}

// addTenant refuses a name that nothing else has, since a misspelt one would leave the real tenant without its limits.
func (c *compiler) addTenant(entry TenantEntry, at position) {
	t := c.catalog.Tenant(c.id(entry.Name, at.key("name")))
	if c.catalog.tenantsByName[t.Name] != nil {
		c.failf(at.key("name"), "%q already has an entry; merge the two", entry.Name)
	} else if !slices.ContainsFunc(c.catalog.clients, func(client *Client) bool { return client.Tenant == t.Name }) {
		c.failf(at.key("name"), "no client belongs to %q; correct the name, or remove the entry", entry.Name)
	}
	t.TimeZone = c.timeZone(entry.TimeZone, at.key("timeZone"))
	if t.Currency = cmp.Or(c.expand(entry.Currency, at.key("currency")), t.Currency); !currencyPattern.MatchString(t.Currency) {
		c.failf(at.key("currency"), "must be three capital letters, such as CNY or USD")
	}
	if entry.Budget != nil {
		t.Day = c.allowance(entry.Budget.Day, at.key("budget").key("day"))
		t.Month = c.allowance(entry.Budget.Month, at.key("budget").key("month"))
	}
	t.Rate, t.UserRate = c.rate(entry.Rate, t.Rate, at.key("rate")), c.rate(entry.UserRate, t.UserRate, at.key("userRate"))
	c.addPrivacy(t, entry.Privacy, at.key("privacy"))
	t.Retention = c.retention(entry.Retention, at.key("retention"))
	t.requests = count(c, entry.Concurrency, DefaultRequests, maxCount, at.key("concurrency"))
	c.catalog.tenantsByName[t.Name] = t
}

func (t *Tenant) limitsCost() bool { return t.Day.Cost > 0 || t.Month.Cost > 0 }
