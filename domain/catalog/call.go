package catalog

import (
	"time"

	"github.com/countersign-engine/countersign/domain/expression"
)

// CallEntry is a tool's call or check as written.
type CallEntry struct {
	BindingEntry
	Succeeded string `json:"succeeded,omitempty" doc:"CEL over response: the answer is a success. Giving it or failed turns the default rules off."`
	Failed    string `json:"failed,omitempty" doc:"CEL over response: the answer is a refusal, and nothing took effect."`
	Result    string `json:"result,omitempty" doc:"CEL over response that gives the result of a success. Default: the whole body."`
	Reason    string `json:"reason,omitempty" doc:"CEL over response that gives the reason for a refusal, in words fit for the user."`
}

// StatusEntry is a tool's status call as written.
type StatusEntry struct {
	BindingEntry
	Succeeded   string `json:"succeeded,omitempty" doc:"CEL over response: the write took effect. Giving it, failed or absent turns the default rules off."`
	Failed      string `json:"failed,omitempty" doc:"CEL over response: the write did not take effect, and never will."`
	Absent      string `json:"absent,omitempty" doc:"CEL over response: the system has no record of the write, so far."`
	Result      string `json:"result,omitempty" doc:"CEL over response that gives the write's result."`
	Reason      string `json:"reason,omitempty" doc:"CEL over response that gives the reason for a failure, in words fit for the user."`
	Every       string `json:"every,omitempty" doc:"The time between status calls. Default: 5s."`
	AbsentAfter string `json:"absentAfter,omitempty" doc:"How long after its lease a write can still land. Without it, the answer absent settles nothing."`
}

// Call is how a system is asked, and how its answer is read.
type Call struct {
	Binding Binding
	Timeout time.Duration
	// Of the following, only the binding's own is not nil.
	HTTP      *HTTP
	MCP       *MCP
	Retrieval *Retrieval
	Flow      *Flow

	Rules
}

// Drafted reports whether the call is one request, which the catalog maps.
func (c *Call) Drafted() bool { return c.HTTP != nil || c.MCP != nil }

// Rules say what an answer means. Each is nil unless the catalog gives it.
type Rules struct {
	Succeeded, Failed, Absent *expression.Program
	Result, Reason            *expression.Program
}

// Decide reports whether the rules take the place of the default ones.
func (r Rules) Decide() bool { return r.Succeeded != nil || r.Failed != nil || r.Absent != nil }

// Status is how to find out whether a write landed.
type Status struct {
	Call
	Every time.Duration
	// AbsentAfter is how long after its lease a write can still land, or 0 if the catalog does not say.
	AbsentAfter time.Duration
}

var responseVariable = expression.Variable{Name: "response", Type: expression.Object, Fields: map[string]expression.Type{
	"status": expression.Int, "headers": expression.Object, "body": expression.Any, "isError": expression.Bool,
}}

func usageOf(tool *Tool, method string) usage {
	return usage{
		tenant: tool.Tenant, input: tool.Input, method: method, variables: inputVariables(tool.Input, commandIDVariable),
		hasArguments: true, hasCommand: tool.Risk != L0,
	}
}

func (c *compiler) call(entry CallEntry, tool *Tool, at position) Call {
	call := c.endpoint(StatusEntry{
		BindingEntry: entry.BindingEntry, Succeeded: entry.Succeeded, Failed: entry.Failed, Result: entry.Result, Reason: entry.Reason,
	}, usageOf(tool, methodPost), at)
	if call.Decide() && call.Succeeded == nil {
		c.warnf(at.key("failed"), "turns the default rules off, so no answer will be a success; add succeeded")
	}
	return call
}

// endpoint takes a status call's entry, since that has every rule.
func (c *compiler) endpoint(entry StatusEntry, u usage, at position) Call {
	rule := func(key, source string, want expression.Type) *expression.Program {
		return c.mapping(source, at.key(key), want, u, responseVariable)
	}
	call := c.bind(entry.BindingEntry, u, at)
	call.Rules = Rules{
		Succeeded: rule("succeeded", entry.Succeeded, expression.Bool),
		Failed:    rule("failed", entry.Failed, expression.Bool),
		Absent:    rule("absent", entry.Absent, expression.Bool),
		Result:    rule("result", entry.Result, expression.Any),
		Reason:    rule("reason", entry.Reason, expression.String),
	}
	return call
}

func (c *compiler) status(entry *StatusEntry, tool *Tool, at position) *Status {
	if entry == nil {
		return nil
	}
	call := c.endpoint(*entry, usageOf(tool, methodGet), at)
	if call.HTTP != nil && !call.dependsOnCommand() {
		c.failf(at.key("http").key("url"), "must say which command it asks about; put {commandId} in it, or use args, subject or attributes in the request or its rules")
	}
	if call.MCP != nil && !call.dependsOnCommand() {
		c.failf(at.key("mcp").key("arguments"), "must say which command it asks about; use commandId, args, subject or attributes in it or in the rules")
	}
	return &Status{
		Call:        call,
		Every:       c.duration(entry.Every, at.key("every"), statusEvery),
		AbsentAfter: c.duration(entry.AbsentAfter, at.key("absentAfter"), absentAfter),
	}
}

func (c Call) dependsOnCommand() bool {
	inputs := []string{"commandId", "args", "user", "subject", "attributes"}
	asks := c.HTTP != nil && (c.HTTP.PostsArguments || c.HTTP.Reads(inputs...)) || c.MCP != nil && c.MCP.Arguments.Reads(inputs...)
	return asks || c.Succeeded.Reads(inputs...) || c.Failed.Reads(inputs...) || c.Absent.Reads(inputs...)
}
