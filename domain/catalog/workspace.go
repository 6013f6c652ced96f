package catalog

import (
	"cmp"
	"slices"
	"strconv"

	"github.com/countersign-engine/countersign/domain/model"
)

// DefaultWorkspace is the workspace of a token that names none.
const DefaultWorkspace = "default"

// WorkspaceEntry is a workspace as written.
type WorkspaceEntry struct {
	Name          string           `json:"name" doc:"Names the workspace within its tenant. Tokens that name none are in the one called default."`
	Tenant        string           `json:"tenant" doc:"The tenant that the workspace belongs to."`
	Disabled      bool             `json:"disabled,omitempty" doc:"Refuses its users' turns, reads and commands."`
	Providers     []OfferEntry     `json:"providers,omitempty" doc:"The providers that it may use. Default: all of its tenant's."`
	Parameters    *ParametersEntry `json:"parameters,omitempty" doc:"What is sent with each model call."`
	Rate          *RateEntry       `json:"rate,omitempty" doc:"How fast turns that ask a model may start."`
	Concurrency   *int             `json:"concurrency,omitempty" minimum:"1" doc:"Model calls in flight, on all nodes together."`
	MaxTurnTokens *int             `json:"maxTurnTokens,omitempty" minimum:"1" doc:"What one turn's model calls may use together. Default: 2000000."`
}

// OfferEntry is one of a workspace's providers, as written.
type OfferEntry struct {
	Name    string   `json:"name" doc:"A provider of its tenant."`
	Default bool     `json:"default,omitempty" doc:"Serves the agents that name no provider. A lone provider is the default."`
	Models  []string `json:"models,omitempty" doc:"The allowlist. The first serves agents that name no model. Default: all of the provider's."`
}

// ParametersEntry is a workspace's parameters as written.
type ParametersEntry struct {
	Temperature     Decimal `json:"temperature,omitempty" doc:"From 0 to 2. Default: the provider's own."`
	TopP            Decimal `json:"topP,omitempty" doc:"From 0 to 1. Default: the provider's own."`
	MaxOutputTokens *int    `json:"maxOutputTokens,omitempty" minimum:"1" doc:"The longest reply, thinking included. Default: 4096."`
}

// Workspace is a part of a tenant, with its own providers and limits.
type Workspace struct {
	Name       string
	Disabled   bool
	Parameters model.Parameters
	Rate       Rate
	// Concurrency is 0 for no limit.
	Concurrency, TurnTokens int

	offers []offer
	// standard is the name of the default provider, if there is one.
	standard string
}

type offer struct {
	provider *Provider
	models   []string
}

const (
	// DefaultOutputTokens caps a reply where a workspace does not say.
	DefaultOutputTokens = 4096
	defaultTurnTokens   = 2_000_000
	mostTokens          = 1_000_000_000
)

// Workspace finds the workspace that a token names, or the default one if it names none.
func (c *Catalog) Workspace(tenant, name string) (*Workspace, bool) {
	workspace, ok := c.workspacesByName[scopedName{tenant, cmp.Or(name, DefaultWorkspace)}]
	return workspace, ok
}

// addWorkspaces gives a default workspace to each tenant that has providers and declares none.
func (c *compiler) addWorkspaces(entries []WorkspaceEntry, at position) {
	declares := map[string]bool{}
	each(c, entries, at, func(entry WorkspaceEntry, at position) { declares[c.addWorkspace(entry, at)] = true })
	for _, p := range c.catalog.providers {
		if !declares[p.Tenant] && c.fault == nil {
			declares[c.addWorkspace(WorkspaceEntry{Name: DefaultWorkspace, Tenant: p.Tenant}, position{})] = true
		}
	}
}

func (c *compiler) addWorkspace(entry WorkspaceEntry, at position) (tenant string) {
	w := &Workspace{
		Name: c.id(entry.Name, at.key("name")), Disabled: entry.Disabled,
		Parameters:  c.parameters(*cmp.Or(entry.Parameters, new(ParametersEntry)), at.key("parameters")),
		Rate:        c.rate(entry.Rate, Rate{}, at.key("rate")),
		Concurrency: count(c, entry.Concurrency, 0, maxCount, at.key("concurrency")),
		TurnTokens:  count(c, entry.MaxTurnTokens, defaultTurnTokens, mostTokens, at.key("maxTurnTokens")),
	}
	tenant = c.id(entry.Tenant, at.key("tenant"))
	c.addOffers(w, tenant, entry.Providers, at.key("providers"))
	if w.TurnTokens <= w.Parameters.MaxOutputTokens {
		c.failf(at.key("maxTurnTokens"), "must be above parameters.maxOutputTokens, which is %d, or no turn can start", w.Parameters.MaxOutputTokens)
	}
	if _, taken := c.catalog.Workspace(tenant, w.Name); taken {
		c.failf(at.key("name"), "%q is already the name of a workspace in this tenant; rename one", entry.Name)
	}
	c.catalog.workspacesByName[scopedName{tenant, w.Name}] = w
	return tenant
}

func (c *compiler) addOffers(w *Workspace, tenant string, entries []OfferEntry, at position) {
	each(c, entries, at, func(entry OfferEntry, at position) { c.addOffer(w, tenant, entry, at) })
	if at.node != nil && len(entries) == 0 {
		c.failf(at, "is empty, which would allow every provider; list some, or disable the workspace")
	}
	for _, p := range c.catalog.providers {
		if p.Tenant == tenant && len(entries) == 0 {
			w.offers = append(w.offers, offer{p, p.Models})
		}
	}
	if len(w.offers) == 1 {
		w.standard = w.offers[0].provider.Name
	}
}

func (c *compiler) addOffer(w *Workspace, tenant string, entry OfferEntry, at position) {
	provider := c.providerNamed(tenant, entry.Name, at.key("name"))
	if provider == nil {
		return
	}
	o := offer{provider, provider.Models}
	if at.key("models").node != nil {
		if o.models = nil; len(entry.Models) == 0 {
			c.failf(at.key("models"), "is empty; list some, or remove the provider")
		}
	}
	for i, written := range entry.Models {
		o.models = append(o.models, c.modelOf(provider, written, at.key("models").index(i)))
	}
	switch {
	case slices.ContainsFunc(w.offers, func(other offer) bool { return other.provider == provider }):
		c.failf(at.key("name"), "%.80q is listed twice; keep one", entry.Name)
	case entry.Default && w.standard != "":
		c.failf(at.key("default"), "%s is already the default provider; keep one", w.standard)
	case entry.Default:
		w.standard = provider.Name
	}
	w.offers = append(w.offers, o)
}

func (c *compiler) parameters(entry ParametersEntry, at position) model.Parameters {
	return model.Parameters{
		Temperature: c.fraction(entry.Temperature, 2, at.key("temperature")), TopP: c.fraction(entry.TopP, 1, at.key("topP")),
		MaxOutputTokens: count(c, entry.MaxOutputTokens, DefaultOutputTokens, mostTokens, at.key("maxOutputTokens")),
	}
}

func (c *compiler) fraction(written Decimal, most float64, at position) *float64 {
	if written == "" {
		return nil
	}
	value, err := strconv.ParseFloat(c.expand(string(written), at), 64)
	if inRange := value >= 0 && value <= most; err != nil || !inRange {
		c.failf(at, "must be a number from 0 to %g", most)
	}
	return &value
}
