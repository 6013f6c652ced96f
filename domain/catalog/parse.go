package catalog

import (
	"crypto/sha256"
	"encoding/hex"
	"reflect"

	"github.com/go-json-experiment/json"

	"github.com/countersign-engine/countersign/domain/arguments"
)

// Parse compiles a catalog from YAML or JSON. Its error is an *Error.
func Parse(source []byte, env Env) (*Catalog, error) {
	document, err := read(source)
	if err != nil {
		return nil, err
	}
	if document.kind == kindNull {
		return nil, errorAtLine(document.line, "the catalog is empty; declare clients and tools")
	}
	root := position{node: document, line: document.line}
	var file File
	if err := decode(root, reflect.ValueOf(&file).Elem()); err != nil {
		return nil, err
	}
	c := newCompiler(env)
	c.compile(&file, root)
	if c.fault != nil {
		return nil, c.fault
	}
	return c.catalog, nil
}

// A compiler keeps the first fault and carries on with zero values, so that each rule reads as one line.
type compiler struct {
	env         Env
	catalog     *Catalog
	schemas     map[string]*arguments.Schema
	credentials map[scopedName]*Credential
	flowEngines map[scopedName]*FlowEngine
	objects     []*Object
	// clientSecrets has the index of the client that each secret or signing secret belongs to, by digest.
	clientSecrets map[[sha256.Size]byte]int
	fault         *Error
}

func newCompiler(env Env) *compiler {
	if env == nil {
		env = func(string) (string, bool) { return "", false }
	}
	return &compiler{env: env, schemas: map[string]*arguments.Schema{}, credentials: map[scopedName]*Credential{}, flowEngines: map[scopedName]*FlowEngine{}, clientSecrets: map[[sha256.Size]byte]int{}, catalog: &Catalog{
		clientsByID:       map[scopedName]*Client{},
		clientsBySecret:   map[[sha256.Size]byte]*Client{},
		clientsByAudience: map[audience]*Client{},
		toolsByName:       map[scopedName]*Tool{},
		workspacesByName:  map[scopedName]*Workspace{},
		tenantsByName:     map[string]*Tenant{},
		agentsByName:      map[scopedName]*Agent{},
	}}
}

func (c *compiler) failf(at position, format string, args ...any) {
	if c.fault == nil {
		c.fault = at.errorf(format, args...)
	}
}

func (c *compiler) warnf(at position, format string, args ...any) {
	c.catalog.Warnings = append(c.catalog.Warnings, at.errorf(format, args...).Error())
}

// compile goes in this order because tools are checked against egress and credentials, and grants against tools.
func (c *compiler) compile(file *File, root position) {
	if file.Egress != nil {
		c.addEgress(file.Egress.Allow, root.key("egress").key("allow"))
	}
	for i := 0; i < len(file.Credentials) && c.fault == nil; i++ {
		c.addCredential(file.Credentials[i], root.key("credentials").index(i))
	}
	for i := 0; i < len(file.FlowEngines) && c.fault == nil; i++ {
		c.addFlowEngine(file.FlowEngines[i], root.key("flowEngines").index(i))
	}
	for i := 0; i < len(file.Objects) && c.fault == nil; i++ {
		c.addObject(file.Objects[i], root.key("objects").index(i))
	}
	for i := 0; i < len(file.Tools) && c.fault == nil; i++ {
		c.addTool(file.Tools[i], root.key("tools").index(i))
	}
	for i := 0; i < len(c.objects) && c.fault == nil; i++ {
		c.yieldCapabilities(c.objects[i], root.key("objects").index(i))
	}
	for i := 0; i < len(file.Tools) && c.fault == nil; i++ {
		c.linkUndo(c.catalog.tools[i], file.Tools[i].Undo, root.key("tools").index(i).key("undo"))
	}
	for i := 0; i < len(file.Clients) && c.fault == nil; i++ {
		c.addClient(&file.Clients[i], root.key("clients").index(i))
	}
	for i := 0; i < len(file.Tenants) && c.fault == nil; i++ {
		c.addTenant(file.Tenants[i], root.key("tenants").index(i))
	}
	for i := 0; i < len(file.Providers) && c.fault == nil; i++ {
		c.addProvider(file.Providers[i], root.key("providers").index(i))
	}
	c.addWorkspaces(file.Workspaces, root.key("workspaces"))
	for i := 0; i < len(file.Agents) && c.fault == nil; i++ {
		c.addAgent(file.Agents[i], root.key("agents").index(i))
	}
	c.addOrigins(file.Origins, root.key("origins"))
	c.publish(file, root)
}

func (c *compiler) publish(file *File, root position) {
	published := c.canonical(file, root)
	if len(published) > MaxSize {
		c.failf(root, "the catalog is over 1 MiB once it is written as JSON; remove some of it")
	}
	sum := sha256.Sum256(published)
	c.catalog.Published, c.catalog.Digest = published, hex.EncodeToString(sum[:])
}

func (c *compiler) canonical(entry any, at position) []byte {
	raw, err := json.Marshal(entry)
	if err == nil {
		raw, err = arguments.Canonical(raw)
	}
	if err != nil {
		c.failf(at, "cannot be published: %v", err)
	}
	return raw
}

func (c *compiler) shortDigest(entry any, at position) string {
	sum := sha256.Sum256(c.canonical(entry, at))
	return hex.EncodeToString(sum[:16])
}
