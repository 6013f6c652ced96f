package catalog

import (
	"crypto/sha256"
	"slices"
	"strings"
)

// Scope is a kind of act that a client may perform. None implies another.
type Scope string

// The scopes.
const (
	ScopeTurns         Scope = "turns"
	ScopeCommands      Scope = "commands"
	ScopeTraces        Scope = "traces"
	ScopeTracesContent Scope = "traces.content"
	ScopeOperate       Scope = "operate"
	ScopeAdmin         Scope = "admin"
)

// Scopes lists every scope.
var Scopes = []Scope{ScopeTurns, ScopeCommands, ScopeTraces, ScopeTracesContent, ScopeOperate, ScopeAdmin}

// Client is a backend with a secret, in one tenant.
type Client struct {
	ID, Tenant   string
	SecretDigest [sha256.Size]byte
	Scopes       []Scope
	// Tools is the client's grant. Each is a tool of its tenant.
	Tools []string
}

// Granted reports whether the client may use the tool of that name in its own tenant.
func (c *Client) Granted(tool string) bool { return slices.Contains(c.Tools, tool) }

// addClient also replaces a literal secret in the entry with the form that can be published.
func (c *compiler) addClient(entry *ClientEntry, at position) {
	client := &Client{ID: c.id(entry.ID, at.key("id")), Tenant: c.id(entry.Tenant, at.key("tenant"))}
	client.SecretDigest, entry.Secret = c.secret(entry.Secret, at.key("secret"))
	client.Scopes = c.scopes(entry.Scopes, at.key("scopes"))
	client.Tools = c.grant(client.Tenant, entry.Tools, at.key("tools"))
	c.warnOfUndoNotGranted(client, at.key("tools"))

	name := scopedName{client.Tenant, client.ID}
	if other, taken := c.catalog.clientsByID[name]; taken {
		c.failf(at.key("id"), "%q is already the id of clients[%d] in this tenant; rename one", entry.ID, slices.Index(c.catalog.clients, other))
	}
	if other, taken := c.catalog.clientsBySecret[client.SecretDigest]; taken {
		c.failf(at.key("secret"), "is also the secret of clients[%d]; give each client its own", slices.Index(c.catalog.clients, other))
	}
	c.catalog.clients = append(c.catalog.clients, client)
	c.catalog.clientsByID[name] = client
	c.catalog.clientsBySecret[client.SecretDigest] = client
}

func (c *compiler) scopes(written []string, at position) []Scope {
	var scopes []Scope
	for i, text := range written {
		scope := Scope(c.expand(text, at.index(i)))
		if !slices.Contains(Scopes, scope) {
			c.failf(at.index(i), "%.80q is not a scope; use %s", text, scopeNames())
		}
		if slices.Contains(scopes, scope) {
			c.failf(at.index(i), "%.80q is listed twice; keep one", text)
		}
		if c.fault != nil {
			return nil
		}
		scopes = append(scopes, scope)
	}
	return scopes
}

func scopeNames() string {
	names := make([]string, len(Scopes))
	for i, scope := range Scopes {
		names[i] = string(scope)
	}
	return strings.Join(names, ", ")
}

func (c *compiler) grant(tenant string, written []string, at position) []string {
	var tools []string
	listed := make(map[string]bool, len(written))
	for i, text := range written {
		name := c.expand(text, at.index(i))
		if _, declared := c.catalog.Tool(tenant, name); !declared {
			c.failf(at.index(i), "this client's tenant has no tool %.80q; declare it under tools, or remove the grant", text)
		}
		if listed[name] {
			c.failf(at.index(i), "%.80q is listed twice; keep one", text)
		}
		listed[name] = true
		tools = append(tools, name)
	}
	return tools
}
