package catalog

import "reflect"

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

// compile goes in this order because tools are checked against egress and credentials, and grants against tools.
func (c *compiler) compile(file *File, root position) {
	if file.Egress != nil {
		c.addEgress(file.Egress.Allow, root.key("egress").key("allow"))
	}
	each(c, file.Credentials, root.key("credentials"), c.addCredential)
	each(c, file.FlowEngines, root.key("flowEngines"), c.addFlowEngine)
	each(c, file.Objects, root.key("objects"), c.addObject)
	each(c, file.Tools, root.key("tools"), c.addTool)
	each(c, c.objects, root.key("objects"), c.yieldCapabilities)
	for i, at := range c.places(len(file.Tools), root.key("tools")) {
		c.linkUndo(c.catalog.tools[i], file.Tools[i].Undo, at.key("undo"))
	}
	for i, at := range c.places(len(file.Clients), root.key("clients")) {
		c.addClient(&file.Clients[i], at)
	}
	each(c, file.Tenants, root.key("tenants"), c.addTenant)
	each(c, file.Providers, root.key("providers"), c.addProvider)
	c.addWorkspaces(file.Workspaces, root.key("workspaces"))
	each(c, file.Agents, root.key("agents"), c.addAgent)
	c.addOrigins(file.Origins, root.key("origins"))
	c.publish(file, root)
}
