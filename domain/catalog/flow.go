package catalog

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/go-json-experiment/json/jsontext"
)

// Flow is one operation on the workflow of an object's records.
type Flow struct {
	Object    *Object
	Operation Operation
}

// Decision is the variables with which the operation completes a task, or nil for START.
func (f *Flow) Decision() jsontext.Value { return f.Object.decisions[f.Operation] }

// The schemas are fixed and closed: who acts, and on which process, never comes from a caller.
const (
	recordProperty = `"recordId":{"type":"string","pattern":"^[A-Za-z0-9][A-Za-z0-9_.:-]{0,127}$","description":"The id of the business record"}`
	startInput     = `{"type":"object","required":["recordId"],"properties":{` + recordProperty + `}}`
	decisionInput  = `{"type":"object","required":["recordId"],"properties":{` + recordProperty + `,` +
		`"taskId":{"type":"string","pattern":"^[A-Za-z0-9_-]{1,64}$","description":"Needed only if the user has claimed several of the record's tasks"},` +
		`"comment":{"type":"string","minLength":1,"maxLength":4000,"description":"The user's own words, which are added to the task"}}}`
)

// An operationForm is what publishing fixes for an operation.
type operationForm struct{ input, verb, description string }

var (
	operations     = []Operation{Start, Approve, Reject}
	operationForms = map[Operation]operationForm{
		Start:   {startInput, "Start the workflow for", "Start the workflow for one %s"},
		Approve: {decisionInput, "Approve", "Approve one %s, in the workflow task that the user has claimed"},
		Reject:  {decisionInput, "Reject", "Reject one %s, in the workflow task that the user has claimed"},
	}
	fixedFlowKeys = [][]string{
		{"input"}, {"summary"}, {"exclusive"}, {"check"}, {"undo"}, {"status"},
		{"call", "succeeded"}, {"call", "failed"}, {"call", "result"}, {"call", "reason"},
	}
)

// addFlowTool compiles a tool that is written with the flow binding.
func (c *compiler) addFlowTool(entry ToolEntry, at position) {
	c.binding(at.key("call"))
	for _, path := range fixedFlowKeys {
		if fixed := at.follow(path); fixed.node != nil {
			c.failf(fixed, "is fixed for a flow action; remove it")
		}
	}
	if c.risk(entry.Risk, at) != L2 {
		c.failf(at.key("risk"), "must be L2, since every flow action needs a confirmation")
	}
	bound := at.key("call").key("flow")
	tenant, code := c.id(entry.Tenant, at.key("tenant")), c.expand(entry.Call.Flow.Object, bound.key("object"))
	operation := Operation(c.expand(entry.Call.Flow.Operation, bound.key("operation")))
	switch i := slices.IndexFunc(c.objects, func(o *Object) bool { return o.Tenant == tenant && o.Code == code }); {
	case i < 0:
		c.failf(bound.key("object"), "the tenant %s has no object %.80q; declare it under objects", tenant, entry.Call.Flow.Object)
	case !slices.Contains(operations, operation):
		c.failf(bound.key("operation"), "%.80q is not an operation; use START, APPROVE or REJECT", entry.Call.Flow.Operation)
	case c.objects[i].tools[operation] != nil:
		c.failf(bound, "is already the tool %s; keep one", c.objects[i].tools[operation].Name)
	default:
		c.addCapability(&Flow{c.objects[i], operation}, entry, at)
	}
}

// yieldCapabilities gives each operation a tool, unless one is written for it.
func (c *compiler) yieldCapabilities(o *Object, at position) {
	for _, operation := range operations {
		if o.tools[operation] == nil {
			c.addCapability(&Flow{o, operation}, ToolEntry{Name: o.Code + "." + strings.ToLower(string(operation))}, at)
		}
	}
}

func (c *compiler) addCapability(flow *Flow, entry ToolEntry, at position) {
	o, form := flow.Object, operationForms[flow.Operation]
	tool := c.newTool(entry, at)
	tool.Tenant, tool.Risk, tool.Input = o.Tenant, L2, c.input(form.input, at)
	tool.Description = cmp.Or(tool.Description, fmt.Sprintf(form.description, o.Name))
	tool.Source = Source{Type: ViaFlow, Key: fmt.Sprintf("%s:%s:%s", ViaFlow, o.Code, flow.Operation), Object: o.Code, Operation: flow.Operation}
	tool.Call = Call{Binding: ViaFlow, Timeout: o.Engine.timeout, Flow: flow}
	tool.Check = &tool.Call
	tool.Status = &Status{Call: tool.Call, Every: o.Engine.statusEvery, AbsentAfter: o.Engine.absentAfter}
	tool.CallDigest = o.destination
	tool.Digest = c.shortDigest(map[string]string{
		"source": tool.Source.Key, "object": o.policy, "input": form.input, "description": entry.Description, "confirmWithin": entry.ConfirmWithin,
	}, at)
	o.tools[flow.Operation] = tool
	c.register(tool, at.key("name"))
}

// Summary words what a user is asked to confirm. It says that there is a comment, and never quotes it.
func (f *Flow) Summary(recordID, label, step string, commented bool) string {
	var line strings.Builder
	line.WriteString(operationForms[f.Operation].verb + " " + f.Object.Name + " ")
	writeName(&line, recordID)
	if label != "" {
		line.WriteString(", ")
		writeQuoted(&line, label)
	}
	if step != "" {
		line.WriteString(", at the step ")
		writeQuoted(&line, step)
	}
	if commented {
		line.WriteString(", with a comment")
	}
	return Reveal(line.String() + ".")
}
