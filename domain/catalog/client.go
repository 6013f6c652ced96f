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
	ScopeDocuments     Scope = "documents"
	ScopeAdmin         Scope = "admin"
)

// Scopes lists every scope.
var Scopes = []Scope{ScopeTurns, ScopeCommands, ScopeTraces, ScopeTracesContent, ScopeOperate, ScopeDocuments, ScopeAdmin}

// Client is a backend, or an issuer's users, in one tenant.
type Client struct {
	ID, Tenant string
	// SecretDigest changes whenever the secret or the signing secret does. It is zero if the client has neither.
	SecretDigest [sha256.Size]byte
	// SigningSecret is empty, and OIDC nil, for a client that has none.
	SigningSecret string
	OIDC          *OIDC
	Scopes        []Scope
	// Tools is the client's grant. Each is a tool of its tenant.
	Tools   []string
	granted map[string]bool
}

// Granted reports whether the client may use the tool of that name in its own tenant.
func (c *Client) Granted(tool string) bool { return c.granted[tool] }

// Honours reports whether a credential that rests on this digest is still the client's.
func (c *Client) Honours(digest [sha256.Size]byte) bool {
	return digest != [sha256.Size]byte{} && digest == c.SecretDigest || c.OIDC != nil && digest == c.OIDC.Digest
}

// addClient also replaces a literal secret in the entry with the form that can be published.
func (c *compiler) addClient(entry *ClientEntry, at position) {
	client := &Client{ID: c.id(entry.ID, at.key("id")), Tenant: c.id(entry.Tenant, at.key("tenant"))}
	if entry.Secret == "" && entry.SigningSecret == "" && entry.OIDC == nil {
		c.failf(at.key("secret"), "is required, unless the client has signingSecret or oidc; add one")
	}
	entry.Secret = c.addSecret(client, entry.Secret, at.key("secret"))
	c.addSigningSecret(client, entry.SigningSecret, at.key("signingSecret"))
	c.addOIDC(client, entry.OIDC, at.key("oidc"))
	client.Scopes = c.scopes(entry.Scopes, at.key("scopes"))
	c.addGrant(client, entry.Tools, at.key("tools"))
	c.warnOfUndoNotGranted(client, at.key("tools"))

	name := scopedName{client.Tenant, client.ID}
	if other, taken := c.catalog.clientsByID[name]; taken {
		c.failf(at.key("id"), "%q is already the id of clients[%d] in this tenant; rename one", entry.ID, slices.Index(c.catalog.clients, other))
	}
	c.catalog.clients = append(c.catalog.clients, client)
	c.catalog.clientsByID[name] = client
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

func (c *compiler) addGrant(client *Client, written []string, at position) {
	client.granted = make(map[string]bool, len(written))
	for i, text := range written {
		name := c.expand(text, at.index(i))
		if _, declared := c.catalog.Tool(client.Tenant, name); !declared {
			c.failf(at.index(i), "this client's tenant has no tool %.80q; declare it under tools, or remove the grant", text)
		}
		if client.Granted(name) {
			c.failf(at.index(i), "%.80q is listed twice; keep one", text)
		}
		client.Tools, client.granted[name] = append(client.Tools, name), true
	}
}
