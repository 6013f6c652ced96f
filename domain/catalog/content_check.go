package catalog

import (
	"encoding/json"
	"slices"
)

// ContentCheckEntry is a content check as written.
type ContentCheckEntry struct {
	Tool   string   `json:"tool" doc:"An L0 tool that takes text, and whose result has allowed: true or false."`
	Checks []string `json:"checks,omitempty" enum:"input,output" doc:"What it is asked about. Default: both."`
}

// ContentCheck is the tool that judges a tenant's turns. The zero value checks nothing.
type ContentCheck struct {
	Tool          *Tool
	Input, Output bool

	// directed is true if the tool takes a direction.
	directed bool
}

// Arguments asks the tool about a text that is an input or an output.
func (k ContentCheck) Arguments(text, direction string) []byte {
	args := map[string]string{"text": text}
	if k.directed {
		args["direction"] = direction
	}
	raw, _ := json.Marshal(args) // Any strings can be written.
	return raw
}

// takes reports whether the tool's input accepts a text, with its direction or without.
func (k ContentCheck) takes(directed bool) bool {
	k.directed = directed
	return k.Tool.Input.Validate(k.Arguments("Hello.", "input")) == nil && k.Tool.Input.Validate(k.Arguments("Hello.", "output")) == nil
}

func (c *compiler) contentCheck(tenant string, entry ContentCheckEntry, at position) ContentCheck {
	both := len(entry.Checks) == 0
	check := ContentCheck{Tool: c.toolOfRisk(tenant, entry.Tool, L0, "a content check may only read", at.key("tool")), Input: both, Output: both}
	for i, written := range entry.Checks {
		switch c.expand(written, at.key("checks").index(i)) {
		case "input":
			check.Input = true
		case "output":
			check.Output = true
		default:
			c.failf(at.key("checks").index(i), "%.80q cannot be checked; use input or output", written)
		}
	}
	if c.fault != nil {
		return check
	}
	check.directed = check.takes(true)
	if !check.takes(check.directed) {
		c.failf(at.key("tool"), "%s must take text, and may take direction; give it input: {type: object, properties: {text: {type: string}}}", check.Tool.Name)
	}
	return check
}

// keepFromModel refuses an agent its tenant's content check, which a model could use to try out what passes.
func (c *compiler) keepFromModel(a *Agent, at position) {
	if check := c.catalog.Tenant(a.Tenant).ContentCheck.Tool; slices.Contains(a.Tools, check) {
		c.failf(at, "%s is the tenant's content check, which a model may not call; remove it", check.Name)
	}
}
