package catalog

import (
	"slices"
	"strings"
	"time"
)

// ProviderKind is the wire format that a provider speaks.
type ProviderKind string

// The kinds of provider.
const (
	OpenAI ProviderKind = "openai"
	// FastGPT runs an app that calls tools itself.
	FastGPT ProviderKind = "fastgpt"
)

var providerTimeout = span{time.Minute, 10 * time.Minute}

// Provider is a service that runs models.
type Provider struct {
	Name, Tenant string
	Kind         ProviderKind
	// URL has no final slash.
	URL, APIKey, AppID string
	Models             []string
	// Timeout bounds a silence: before the first token, or between two.
	Timeout time.Duration
}

// Provider finds a provider within a tenant.
func (c *Catalog) Provider(tenant, name string) (*Provider, bool) {
	i := slices.IndexFunc(c.providers, func(p *Provider) bool { return p.Tenant == tenant && p.Name == name })
	if i < 0 {
		return nil, false
	}
	return c.providers[i], true
}

// Providers lists every tenant's providers in the document's order.
func (c *Catalog) Providers() []*Provider { return slices.Clone(c.providers) }

func (c *compiler) addProvider(entry ProviderEntry, at position) {
	p := &Provider{
		Name: c.id(entry.Name, at.key("name")), Tenant: c.id(entry.Tenant, at.key("tenant")),
		Kind: ProviderKind(c.expand(entry.Kind, at.key("kind"))), URL: c.providerURL(entry.URL, at.key("url")),
		AppID: c.expand(entry.AppID, at.key("appId")), Timeout: c.duration(entry.Timeout, at.key("timeout"), providerTimeout),
	}
	if entry.APIKey != "" {
		if p.APIKey = c.fromEnvironment(entry.APIKey, at.key("apiKey")); !FitsHeader(p.APIKey) {
			c.failf(at.key("apiKey"), "holds a line end, a control character or an outer space; remove it from %s", entry.APIKey)
		}
	}
	for i, name := range entry.Models {
		p.Models = append(p.Models, c.expand(name, at.key("models").index(i)))
	}
	_, taken := c.catalog.Provider(p.Tenant, p.Name)
	switch {
	case p.Kind != OpenAI && p.Kind != FastGPT:
		c.failf(at.key("kind"), "%.80q is not a kind of provider; use openai or fastgpt", entry.Kind)
	case p.Kind == OpenAI && p.AppID != "":
		c.failf(at.key("appId"), "is only for fastgpt; remove it")
	case taken:
		c.failf(at.key("name"), "%q is already the name of a provider in this tenant; rename one", entry.Name)
	case p.Kind == FastGPT && p.AppID == "" && strings.HasSuffix(p.URL, "/v2"):
		c.warnf(at.key("url"), "a cancelled turn cannot stop this FastGPT run without the app's id; add appId")
	}
	c.catalog.providers = append(c.catalog.providers, p)
}

func (c *compiler) providerURL(written string, at position) string {
	address := strings.TrimSuffix(strings.TrimRight(c.expand(written, at), "/"), "/chat/completions")
	if parsed, fault := parseURL(address); fault != "" || strings.Contains(address, "?") {
		c.failf(at, "must be an http or https URL with no user name or query, such as https://models.example/v1")
	} else if c.catalog.Egress.surelyRefuses(parsed.Hostname()) {
		c.warnf(at, "every call will be refused, because %s is not a public address; add it to egress.allow", parsed.Hostname())
	}
	return address
}
