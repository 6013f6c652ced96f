package catalog

import (
	"github.com/go-json-experiment/json/jsontext"

	"github.com/countersign-engine/countersign/domain/arguments"
	"github.com/countersign-engine/countersign/domain/expression"
)

// UndoEntry is a tool's undo section as written.
type UndoEntry struct {
	Tool      string `json:"tool" doc:"The L1 or L2 tool of the same tenant that reverses this one."`
	Arguments string `json:"arguments,omitempty" doc:"CEL over the original's result, args, user, subject, attributes and commandId. Default: the fields of the result that the undoing tool's input names."`
}

// Undo is how a command that succeeded is reversed.
type Undo struct {
	Tool      *Tool
	arguments *expression.Program
}

// Arguments returns the undoing command's arguments, in canonical form, from the original's inputs and result.
// An error can quote them.
func (u *Undo) Arguments(original Inputs, result jsontext.Value) (jsontext.Value, error) {
	if result == nil {
		result = jsontext.Value("null")
	}
	if u.arguments == nil {
		return arguments.Pick(result, u.Tool.Input)
	}
	values, err := original.Values()
	if err != nil {
		return nil, err
	}
	if values["result"], err = expression.JSON(result); err != nil {
		return nil, err
	}
	raw, err := u.arguments.JSON(values)
	if err != nil {
		return nil, err
	}
	return arguments.Canonical(raw)
}

// linkUndo runs once every tool is known, since the undoing one may be declared later.
func (c *compiler) linkUndo(tool *Tool, entry *UndoEntry, at position) {
	if entry == nil {
		return
	}
	undoing := c.toolNamed(tool.Tenant, entry.Tool, at.key("tool"))
	switch {
	case undoing == nil:
	case undoing.Risk == L0:
		c.failf(at.key("tool"), "%s only reads, so it cannot undo a write; name an L1 or L2 tool", undoing.Name)
	case undoing.Call.Flow != nil:
		c.failf(at.key("tool"), "%s is a flow action, which only a user can ask for; name another tool", undoing.Name)
	}
	variables := inputVariables(tool.Input, commandIDVariable, expression.Variable{Name: "result"})
	tool.Undo = &Undo{undoing, c.expression(entry.Arguments, at.key("arguments"), expression.Object, variables)}
}

func (c *compiler) warnOfUndoNotGranted(client *Client, at position) {
	for _, name := range client.Tools {
		if tool, ok := c.catalog.Tool(client.Tenant, name); ok && tool.Undo != nil && !client.Granted(tool.Undo.Tool.Name) {
			c.warnf(at, "%s cannot be undone through this client; grant %s too", name, tool.Undo.Tool.Name)
		}
	}
}
