package catalog

import (
	"cmp"
	"slices"
)

// TargetEntry is a fallback as written.
type TargetEntry struct {
	Provider string `json:"provider" doc:"A provider of its tenant."`
	Model    string `json:"model,omitempty" doc:"One of the provider's models. Default: the first that the workspace allows."`
}

// wish is a provider and a model that an agent asks for. The workspace fills in what is empty.
type wish struct{ provider, model string }

// Target is a model at a provider. A FastGPT app chooses its own, so there Model is empty.
type Target struct {
	Provider *Provider
	Model    string
}

func (t Target) String() string {
	if t.Model == "" {
		return t.Provider.Name
	}
	return t.Provider.Name + "/" + t.Model
}

// Targets lists every model of a tenant's providers.
func (c *Catalog) Targets(tenant string) (targets []Target) {
	for _, p := range c.providers {
		if p.Tenant == tenant {
			targets = append(targets, p.targets()...)
		}
	}
	return targets
}

func (p *Provider) targets() (targets []Target) {
	if p.Kind == FastGPT {
		return []Target{{Provider: p}}
	}
	for _, name := range p.Models {
		targets = append(targets, Target{p, name})
	}
	return targets
}

// Route returns the agent's target and then those of its fallbacks that the workspace allows. It returns
// none if the workspace does not allow the first.
func (w *Workspace) Route(agent *Agent) (targets []Target) {
	for i, wanted := range agent.wishes {
		target, allowed := w.grant(wanted)
		if !allowed && i == 0 {
			return nil
		}
		if allowed && !slices.Contains(targets, target) {
			targets = append(targets, target)
		}
	}
	return targets
}

func (w *Workspace) grant(wanted wish) (Target, bool) {
	for _, o := range w.offers {
		switch {
		case o.provider.Name != cmp.Or(wanted.provider, w.standard):
		case o.provider.Kind == FastGPT:
			return Target{Provider: o.provider}, true
		case wanted.model == "" && len(o.models) > 0:
			return Target{o.provider, o.models[0]}, true
		default:
			return Target{o.provider, wanted.model}, slices.Contains(o.models, wanted.model)
		}
	}
	return Target{}, false
}

func (c *compiler) addWishes(a *Agent, entry AgentEntry, at position) {
	a.wishes = []wish{c.wish(a.Tenant, TargetEntry{entry.Provider, entry.Model}, at)}
	for i, fallback := range entry.Fallback {
		a.wishes = append(a.wishes, c.wish(a.Tenant, fallback, at.key("fallback").index(i)))
	}
	for name, w := range c.catalog.workspacesByName {
		if name.tenant == a.Tenant && len(w.Route(a)) > 0 {
			return
		}
	}
	if entry.Provider == "" {
		c.failf(at.key("provider"), "is required, since no workspace of %s has a default provider with the agent's model; add it", a.Tenant)
	}
	c.warnf(at.key("provider"), "every turn will be refused, because no workspace allows this provider and model")
}

func (c *compiler) wish(tenant string, entry TargetEntry, at position) (w wish) {
	w.model = c.expand(entry.Model, at.key("model"))
	if entry.Provider == "" {
		return w
	}
	if provider := c.providerNamed(tenant, entry.Provider, at.key("provider")); provider != nil {
		if w.provider = provider.Name; provider.Kind == OpenAI && (w.model != "" || len(provider.Models) == 0) {
			c.modelOf(provider, entry.Model, at.key("model"))
		}
	}
	return w
}

// providerNamed returns nil after a fault.
func (c *compiler) providerNamed(tenant, written string, at position) *Provider {
	provider, ok := c.catalog.Provider(tenant, c.expand(written, at))
	if !ok {
		c.failf(at, "the tenant %s has no provider %.80q; declare it", tenant, written)
	}
	return provider
}

func (c *compiler) modelOf(provider *Provider, written string, at position) string {
	name := c.expand(written, at)
	if !slices.Contains(provider.Models, name) {
		c.failf(at, "must be one of the models that the provider %s lists; add it there, or name another", provider.Name)
	}
	return name
}
