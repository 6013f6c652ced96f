// Package catalog compiles the document that declares an installation: its clients, tools, providers and agents.
//
// Parse reads YAML or JSON into nodes that know their lines, decodes those into the Entry types of File, and has a
// compiler check each entry and build what the engine uses.
package catalog

import (
	"crypto/sha256"
	"slices"

	"github.com/countersign-engine/countersign/domain/skill"
)

// Env looks up the value of a ${NAME}. A nil Env has no variables.
type Env func(name string) (string, bool)

// Catalog is one compiled version. It never changes, so it is safe for concurrent use.
type Catalog struct {
	// Published is the document as canonical JSON, with every ${NAME} unexpanded and no secret's value.
	// Parsing it gives this catalog again, but for Warnings, which describe the source.
	Published []byte
	// Digest is the SHA-256 of Published, in hex.
	Digest string
	// Warnings name, one to a line, what is valid but probably a mistake.
	Warnings []string
	Egress   Egress
	// Skills are those that were published with it. They are no part of Published, and Parse leaves them nil.
	Skills skill.Set

	clients           []*Client
	clientsByID       map[scopedName]*Client
	clientsBySecret   map[[sha256.Size]byte]*Client
	clientsByAudience map[audience]*Client
	tools             []*Tool
	toolsByName       map[scopedName]*Tool
	skillUses         []skillUse
	origins           []string
	providers         []*Provider
	workspacesByName  map[scopedName]*Workspace
	tenantsByName     map[string]*Tenant
	agentsByName      map[scopedName]*Agent
}

type scopedName struct{ tenant, name string }

// Client finds a client within a tenant.
func (c *Catalog) Client(tenant, id string) (*Client, bool) {
	client, ok := c.clientsByID[scopedName{tenant, id}]
	return client, ok
}

// ClientBySecret finds the client that owns a secret. Only digests are compared, so timing says nothing about a secret.
func (c *Catalog) ClientBySecret(secret string) (*Client, bool) {
	client, ok := c.clientsBySecret[sha256.Sum256([]byte(secret))]
	return client, ok
}

// Tool finds a tool within a tenant.
func (c *Catalog) Tool(tenant, name string) (*Tool, bool) {
	tool, ok := c.toolsByName[scopedName{tenant, name}]
	return tool, ok
}

// Tools lists every tenant's tools in the document's order.
func (c *Catalog) Tools() []*Tool { return slices.Clone(c.tools) }

// Clients lists every tenant's clients in the document's order.
func (c *Catalog) Clients() []*Client { return slices.Clone(c.clients) }
