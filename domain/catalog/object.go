package catalog

import (
	"bytes"
	"cmp"
	"slices"
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/countersign-engine/countersign/domain/expression"
)

// Object is a kind of business record that goes through a workflow.
type Object struct {
	Code, Tenant, Name string
	Record             Record
	Engine             *FlowEngine
	// ProcessKey, Version and EngineTenant select the process definition. Version is 0 unless it is pinned.
	ProcessKey, EngineTenant string
	Version                  int

	disabled      bool
	organisations []string
	// decisions are the variables with which APPROVE and REJECT complete a task.
	decisions map[Operation]jsontext.Value
	// policy and destination are digests: of all that a confirmation rests on, and of where actions go.
	policy, destination string
	tools               map[Operation]*Tool
}

// Record is how one of an object's records is read, and what is taken from it.
type Record struct {
	// Read is an L0 tool that nobody can be granted. Its result is the variable record.
	Read         *Tool
	Organisation *expression.Program
	// ID, Label and Variables are nil unless the catalog gives them.
	ID, Label, Variables *expression.Program
}

// BusinessKey names a record's process in the engine.
func (o *Object) BusinessKey(recordID string) string { return o.Code + ":" + recordID }

func (c *compiler) addObject(entry ObjectEntry, at position) {
	o := &Object{
		Code: c.id(entry.Code, at.key("code")), Tenant: c.id(entry.Tenant, at.key("tenant")),
		disabled: entry.Disabled, tools: map[Operation]*Tool{},
	}
	o.Name = cmp.Or(strings.Join(strings.Fields(c.expand(entry.Name, at.key("name"))), " "), o.Code)
	if at.key("organisations").node != nil && len(entry.Organisations) == 0 {
		c.failf(at.key("organisations"), "is empty; list some, leave the key out for all, or write disabled: true")
	}
	for i, organisation := range entry.Organisations {
		o.organisations = append(o.organisations, c.expand(organisation, at.key("organisations").index(i)))
	}
	o.Record = c.record(entry.Record, o, at.key("record"))
	if c.bindProcess(o, entry.Flow, at.key("flow")); c.fault != nil {
		return
	}
	c.reserveBusinessKeys(o, at.key("code"))
	o.policy = c.shortDigest(entry, at) + c.shortDigest(o.Engine.policy, at)
	o.destination = c.shortDigest(map[string]string{"url": o.Engine.policy.URL, "tenantId": entry.Flow.TenantID}, at)
	c.objects = append(c.objects, o)
}

func (c *compiler) record(entry RecordEntry, o *Object, at position) Record {
	read := &Tool{Name: o.Code + ".record", Tenant: o.Tenant, Risk: L0, Input: c.input(startInput, at)}
	read.Call = c.call(entry.CallEntry, read, at)
	rule := func(key, source string, want expression.Type) *expression.Program {
		return c.expression(source, at.key(key), want, inputVariables(read.Input, expression.Variable{Name: "record"}))
	}
	if h := read.Call.HTTP; h != nil && !h.PostsArguments && !h.Reads("args") {
		c.failf(at.key("http").key("url"), "must say which record it reads; put {args.recordId} in it")
	}
	return Record{
		Read:         read,
		Organisation: rule("organisation", entry.Organisation, expression.Scalar),
		ID:           rule("id", entry.ID, expression.Scalar),
		Label:        rule("label", entry.Label, expression.Scalar),
		Variables:    rule("variables", entry.Variables, expression.Object),
	}
}

func (c *compiler) bindProcess(o *Object, entry ObjectFlowEntry, at position) {
	if o.Engine = c.flowEngines[scopedName{o.Tenant, c.expand(entry.Engine, at.key("engine"))}]; o.Engine == nil {
		c.failf(at.key("engine"), "the tenant %s has no flow engine %.80q; declare it under flowEngines", o.Tenant, entry.Engine)
	}
	o.ProcessKey, o.EngineTenant = c.expand(entry.ProcessKey, at.key("processKey")), c.expand(entry.TenantID, at.key("tenantId"))
	if entry.Version != nil {
		if o.Version = *entry.Version; o.Version < 1 {
			c.failf(at.key("version"), "must be at least 1; leave it out for the latest")
		}
	}
	o.decisions = map[Operation]jsontext.Value{
		Approve: c.decision(cmp.Or(entry.Approve, `{"approved": true}`), at.key("approve")),
		Reject:  c.decision(cmp.Or(entry.Reject, `{"approved": false}`), at.key("reject")),
	}
	if bytes.Equal(o.decisions[Approve], o.decisions[Reject]) {
		c.failf(at.key("reject"), "gives the same variables as approve, so the process could not tell them apart; change one")
	}
}

func (c *compiler) decision(source string, at position) jsontext.Value {
	program := c.expression(source, at, expression.Object, nil)
	if program == nil {
		return nil
	}
	variables, err := program.JSON(nil)
	if err != nil || variables.Kind() != '{' {
		c.failf(at, `must give a map of variables, such as '{"approved": true}'`)
	}
	return variables
}

// reserveBusinessKeys also keeps two tenants from acting on each other's processes.
func (c *compiler) reserveBusinessKeys(o *Object, at position) {
	for _, other := range c.objects {
		switch {
		case other.Code != o.Code:
		case other.Tenant == o.Tenant:
			c.failf(at, "%q is already the code of an object in this tenant; rename one", o.Code)
		case other.EngineTenant == o.EngineTenant && strings.TrimRight(other.Engine.root.URL, "/") == strings.TrimRight(o.Engine.root.URL, "/"):
			c.failf(at, "would share its business keys with the tenant %s in one engine; give each its own flow.tenantId", other.Tenant)
		}
	}
}

// OpenTo reports whether a user in the organisation may use the tool, given a grant.
func (t *Tool) OpenTo(organisation string) bool {
	if t.Call.Flow == nil {
		return true
	}
	o := t.Call.Flow.Object
	return !o.disabled && (o.organisations == nil || slices.Contains(o.organisations, organisation))
}
