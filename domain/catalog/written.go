package catalog

import (
	"slices"
	"strings"

	"github.com/go-json-experiment/json"
)

// WrittenTool is a tool's entry, with what it was compiled to.
type WrittenTool struct {
	Entry ToolEntry
	Tool  *Tool
}

// Written returns one tenant's agents and tools with every ${NAME} unexpanded. env only tells whose each one is.
// A business object's tool has an entry with nothing but a name.
func (c *Catalog) Written(tenant string, env Env) (agents []AgentEntry, tools []WrittenTool, err error) {
	var file File
	if err := json.Unmarshal(c.Published, &file); err != nil {
		return nil, nil, err
	}
	expander := newCompiler(env)
	is := func(written, value string) bool { return expander.expand(written, position{}) == value }
	for i, tool := range c.tools {
		switch {
		case tool.Tenant != tenant:
		case i < len(file.Tools):
			tools = append(tools, WrittenTool{file.Tools[i], tool})
		default:
			at := slices.IndexFunc(file.Objects, func(o ObjectEntry) bool { return is(o.Tenant, tenant) && is(o.Code, tool.Source.Object) })
			tools = append(tools, WrittenTool{ToolEntry{Name: file.Objects[at].Code + strings.TrimPrefix(tool.Name, tool.Source.Object)}, tool})
		}
	}
	return slices.DeleteFunc(file.Agents, func(a AgentEntry) bool { return !is(a.Tenant, tenant) }), tools, nil
}
