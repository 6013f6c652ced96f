package catalog

import (
	"errors"
	"slices"
	"time"

	"github.com/countersign-engine/countersign/domain/arguments"
	"github.com/countersign-engine/countersign/domain/expression"
)

// Risk says what authorises a call of a tool.
type Risk string

const (
	// L0 reads.
	L0 Risk = "L0"
	// L1 is a reversible write that the user's explicit choice authorises.
	L1 Risk = "L1"
	// L2 is a write that needs a separate confirmation.
	L2 Risk = "L2"
)

// Tool is one read or write of an outside system, with its defaults filled in.
type Tool struct {
	Name, Tenant, Description string
	Risk                      Risk
	Input                     *arguments.Schema
	Source                    Source
	// Digest covers the published definition but for status, concurrency and startWithin,
	// which an operator must be able to tune without voiding what users were asked to confirm.
	Digest string
	// CallDigest covers the published call alone.
	CallDigest string
	// ConfirmWithin is how long a prepared command can be confirmed.
	ConfirmWithin time.Duration
	// StartWithin is how long a confirmed command may wait for a worker.
	StartWithin time.Duration
	// Concurrency bounds the calls in flight on each node.
	Concurrency int
	Call        Call
	// Check and Undo are nil for a tool that has none.
	Check     *Call
	Undo      *Undo
	Exclusive Exclusive
	// Status is nil when only an operator can settle a write in doubt.
	Status *Status

	summary *expression.Program
}

const (
	defaultConcurrency = 2048
	maxConcurrency     = 65536
	longestWait        = 30 * 24 * time.Hour
	noArguments        = `{"type":"object"}`
)

var (
	confirmWithin = span{5 * time.Minute, longestWait}
	startWithin   = span{time.Minute, longestWait}
	statusEvery   = span{5 * time.Second, longestWait}
	absentAfter   = span{0, longestWait}

	writeOnlyKeys = []string{"summary", "confirmWithin", "startWithin", "status", "check", "undo", "exclusive"}
)

func (c *compiler) addTool(entry ToolEntry, at position) {
	if entry.Call.Flow != nil {
		c.addFlowTool(entry, at)
		return
	}
	entry = entry.withRetrievalDefaults()
	tool := c.newTool(entry, at)
	tool.Tenant, tool.Risk = c.id(entry.Tenant, at.key("tenant")), c.risk(entry.Risk, at)
	tool.Input = c.input(string(entry.Input), at.key("input"))
	tool.Call = c.call(entry.Call, tool, at.key("call"))
	tool.Source = Source{Type: tool.Call.Binding, Key: string(tool.Call.Binding) + ":" + tool.Name}
	if entry.Check != nil {
		tool.Check = new(c.call(*entry.Check, tool, at.key("check")))
	}
	tool.Exclusive = c.exclusive(entry.Exclusive, tool.Input, at.key("exclusive"))
	tool.Status = c.status(entry.Status, tool, at.key("status"))
	tool.summary = c.summary(entry.Summary, tool.Input, at.key("summary"))
	tool.CallDigest = c.shortDigest(entry.Call, at)
	entry.Status, entry.Concurrency, entry.StartWithin = nil, nil, ""
	tool.Digest = c.shortDigest(entry, at)
	c.register(tool, at.key("name"))
}

// newTool compiles what does not depend on the binding.
func (c *compiler) newTool(entry ToolEntry, at position) *Tool {
	return &Tool{
		Name:          c.toolName(entry.Name, at.key("name")),
		Description:   c.expand(entry.Description, at.key("description")),
		ConfirmWithin: c.duration(entry.ConfirmWithin, at.key("confirmWithin"), confirmWithin),
		StartWithin:   c.duration(entry.StartWithin, at.key("startWithin"), startWithin),
		Concurrency:   count(c, entry.Concurrency, defaultConcurrency, maxConcurrency, at.key("concurrency")),
	}
}

func (c *compiler) register(tool *Tool, at position) {
	name := scopedName{tool.Tenant, tool.Name}
	if other, taken := c.catalog.toolsByName[name]; taken {
		c.failf(at, "%q is already the name of tools[%d] in this tenant; rename one", tool.Name, slices.Index(c.catalog.tools, other))
	}
	c.catalog.tools = append(c.catalog.tools, tool)
	c.catalog.toolsByName[name] = tool
}

func (c *compiler) risk(written string, tool position) Risk {
	risk := Risk(c.expand(written, tool.key("risk")))
	switch risk {
	case L0:
		for _, key := range writeOnlyKeys {
			if at := tool.key(key); at.node != nil {
				c.failf(at, "is only for writes, and an L0 tool reads; remove it, or make the risk L1 or L2")
			}
		}
	case L1, L2:
	default:
		c.failf(tool.key("risk"), "%.80q is not a risk; use L0 (read), L1 (reversible write) or L2 (confirmed write)", written)
	}
	return risk
}

// input compiles a schema once however many tenants declare it.
func (c *compiler) input(raw string, at position) *arguments.Schema {
	// An empty schema is left out of the published form, so the two must compile alike.
	if raw == "" || raw == "{}" {
		raw = noArguments
	}
	if schema, compiled := c.schemas[raw]; compiled {
		return schema
	}
	schema, err := arguments.CompileSchema([]byte(raw))
	if fault, ok := errors.AsType[*arguments.SchemaError](err); ok {
		c.failf(at.follow(fault.Path), "%s", fault.Reason)
	} else if err != nil {
		c.failf(at, "%v", err)
	}
	c.schemas[raw] = schema
	return schema
}

// toolNamed returns nil after a fault.
func (c *compiler) toolNamed(tenant, written string, at position) *Tool {
	tool, ok := c.catalog.Tool(tenant, c.expand(written, at))
	if !ok {
		c.failf(at, "the tenant %s has no tool %.80q; declare it", tenant, written)
	}
	return tool
}

// toolOfRisk returns nil after a fault.
func (c *compiler) toolOfRisk(tenant, written string, risk Risk, because string, at position) *Tool {
	switch tool := c.toolNamed(tenant, written, at); {
	case tool == nil:
	case tool.Risk != risk:
		c.failf(at, "%s is %s, but %s; name an %s tool", tool.Name, tool.Risk, because, risk)
	case tool.Call.Flow != nil:
		c.failf(at, "%s is a flow action, which a task cannot prepare; name another tool", tool.Name)
	default:
		return tool
	}
	return nil
}
