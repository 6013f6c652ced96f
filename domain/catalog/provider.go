package catalog

import (
	"cmp"
	"net/url"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/countersign-engine/countersign/domain/money"
)

// ProviderKind is the wire format that a provider speaks.
type ProviderKind string

// The kinds of provider.
const (
	OpenAI ProviderKind = "openai"
	// FastGPT runs an app that calls tools itself.
	FastGPT ProviderKind = "fastgpt"
)

// The fields that can cap a reply.
const (
	MaxTokens           = "max_tokens"
	MaxCompletionTokens = "max_completion_tokens"
)

var (
	connectTimeout = span{3 * time.Second, time.Minute}
	silenceTimeout = span{time.Minute, 10 * time.Minute}
	totalTimeout   = span{5 * time.Minute, 10 * time.Minute}
	openFor        = span{10 * time.Second, time.Hour}
)

const (
	defaultRetries, maxRetries = 2, 10
	defaultFailures            = 10
	defaultModelCalls          = 2048
)

// Provider is a service that runs models.
type Provider struct {
	Name, Tenant string
	Kind         ProviderKind
	// URL has no final slash.
	URL, APIKey, AppID string
	// StoredKey names the key that takes the place of APIKey, if any.
	StoredKey string
	Models    []string
	Region    string
	// Proxy is nil for a direct connection.
	Proxy *url.URL
	// LimitField is the field of a request that caps the reply.
	LimitField string
	Timeouts   Timeouts
	Circuit    Circuit
	// Concurrency bounds the calls in flight on each node.
	Retries, Concurrency int
	// Digest covers the published definition.
	Digest string

	// prices has the price of unlisted models under the empty name.
	prices map[string]money.Price
}

// Timeouts bound the parts of one attempt.
type Timeouts struct{ Connect, FirstToken, Gap, Total time.Duration }

// Circuit says how many failures in a row stop calls to a model, and for how long.
type Circuit struct {
	Failures int
	OpenFor  time.Duration
}

// Price returns a model's price, and whether the catalog gives one.
func (p *Provider) Price(model string) (price money.Price, given bool) {
	if price, given = p.prices[model]; !given {
		price, given = p.prices[""]
	}
	return price, given
}

// Provider finds a provider within a tenant.
func (c *Catalog) Provider(tenant, name string) (*Provider, bool) {
	provider := find(c.providers, func(p *Provider) bool { return p.Tenant == tenant && p.Name == name })
	return provider, provider != nil
}

// Providers lists every tenant's providers in the document's order.
func (c *Catalog) Providers() []*Provider { return slices.Clone(c.providers) }

func (c *compiler) addProvider(entry ProviderEntry, at position) {
	p := &Provider{
		Name: c.id(entry.Name, at.key("name")), Tenant: c.id(entry.Tenant, at.key("tenant")),
		Kind: ProviderKind(c.expand(entry.Kind, at.key("kind"))), URL: c.providerURL(entry.URL, at.key("url")),
		AppID: c.expand(entry.AppID, at.key("appId")), Proxy: c.proxy(entry.Proxy, at.key("proxy")), Digest: c.shortDigest(entry, at),
	}
	c.addKey(p, entry, at)
	for i, name := range entry.Models {
		p.Models = append(p.Models, c.expand(name, at.key("models").index(i)))
	}
	if entry.Region != "" {
		p.Region = c.id(entry.Region, at.key("region"))
	}
	p.LimitField = c.limitField(entry.LimitField, p.URL, at.key("limitField"))
	c.addResilience(p, entry, at)
	c.addPrices(p, entry, at)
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

func (c *compiler) addKey(p *Provider, entry ProviderEntry, at position) {
	if entry.APIKey != "" {
		p.APIKey = c.forHeader(c.fromEnvironment(entry.APIKey, at.key("apiKey")), entry.APIKey, at.key("apiKey"))
	}
	if entry.StoredKey != "" {
		if p.StoredKey = c.id(entry.StoredKey, at.key("storedKey")); entry.APIKey != "" {
			c.failf(at.key("storedKey"), "cannot go with apiKey; remove one")
		}
	}
}

func (c *compiler) providerURL(written string, at position) string {
	address := strings.TrimSuffix(strings.TrimRight(c.expand(written, at), "/"), "/chat/completions")
	if parsed, fault := parseURL(address); fault != "" || strings.Contains(address, "?") {
		c.failf(at, "must be an http or https URL with no user name or query, such as https://models.example/v1")
	} else {
		c.warnIfRefused(parsed, at)
	}
	return address
}

func (c *compiler) proxy(written string, at position) *url.URL {
	if written == "" {
		return nil
	}
	proxy, err := url.Parse(c.expand(written, at))
	switch {
	case err != nil || proxy.Hostname() == "" || proxy.Scheme != "http" && proxy.Scheme != "https":
		c.failf(at, "must be an http or https URL, such as http://proxy.example:3128")
	case proxy.User != nil && !onlyVariables.MatchString(written):
		c.failf(at, "holds a user name, and the catalog is published; put the whole URL in one ${NAME}")
	case c.catalog.Egress.surelyRefuses(proxy.Hostname()):
		c.warnf(at, "every call will be refused, because the proxy is not at a public address; add it to egress.allow")
	}
	return proxy
}

// newerField matches the hosts whose reasoning models refuse max_tokens. Many others know no other field.
var newerField = regexp.MustCompile(`(?i)^https://[^/]+\.(openai\.com|azure\.com)(/|$)`)

func (c *compiler) limitField(written, address string, at position) string {
	switch field := c.expand(written, at); {
	case field == "" && newerField.MatchString(address), field == MaxCompletionTokens:
		return MaxCompletionTokens
	case field != "" && field != MaxTokens:
		c.failf(at, "must be %s or %s", MaxTokens, MaxCompletionTokens)
	}
	return MaxTokens
}

func (c *compiler) addResilience(p *Provider, entry ProviderEntry, at position) {
	timeouts, in := cmp.Or(entry.Timeouts, new(TimeoutsEntry)), at.key("timeouts")
	p.Timeouts = Timeouts{
		Connect: c.duration(timeouts.Connect, in.key("connect"), connectTimeout), Total: c.duration(timeouts.Total, in.key("total"), totalTimeout),
		FirstToken: c.duration(timeouts.FirstToken, in.key("firstToken"), silenceTimeout), Gap: c.duration(timeouts.Gap, in.key("gap"), silenceTimeout),
	}
	circuit, in := cmp.Or(entry.Circuit, new(CircuitEntry)), at.key("circuit")
	p.Circuit = Circuit{count(c, circuit.Failures, defaultFailures, maxCount, in.key("failures")), c.duration(circuit.OpenFor, in.key("openFor"), openFor)}
	p.Concurrency = count(c, entry.Concurrency, defaultModelCalls, maxConcurrency, at.key("concurrency"))
	if p.Retries = *cmp.Or(entry.Retries, new(defaultRetries)); p.Retries < 0 || p.Retries > maxRetries {
		c.failf(at.key("retries"), "must be from 0 to %d", maxRetries)
	}
}
