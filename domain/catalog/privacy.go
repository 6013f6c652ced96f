package catalog

import (
	"cmp"
	"encoding/json"
	"regexp"
	"slices"

	"github.com/countersign-engine/countersign/domain/privacy"
)

const (
	maxPatterns      = 32
	maxPatternLength = 512
)

// PrivacyEntry is a tenant's privacy policy as written.
type PrivacyEntry struct {
	Credential   string             `json:"credential,omitempty" enum:"mask,block,allow" doc:"API keys, tokens, private keys and passwords. Default: mask."`
	NationalID   string             `json:"nationalId,omitempty" enum:"mask,block,allow" doc:"National id numbers. Default: mask."`
	Phone        string             `json:"phone,omitempty" enum:"mask,block,allow" doc:"Phone numbers. Default: mask."`
	Bankcard     string             `json:"bankcard,omitempty" enum:"mask,block,allow" doc:"Debit and credit card numbers. Default: mask."`
	Email        string             `json:"email,omitempty" enum:"mask,block,allow" doc:"E-mail addresses. Default: mask."`
	Patterns     []PatternEntry     `json:"patterns,omitempty" doc:"The tenant's own classes."`
	ContentCheck *ContentCheckEntry `json:"contentCheck,omitempty" doc:"A service that can stop a turn's input or output."`
}

// PatternEntry is a tenant's own class as written.
type PatternEntry struct {
	Name   string `json:"name" doc:"Names the class, in its mask and in the audit."`
	Match  string `json:"match" doc:"A regular expression, in RE2's syntax."`
	Action string `json:"action,omitempty" enum:"mask,block,allow" doc:"What is allowed here is exempt from the other classes. Default: mask."`
}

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

func (c *compiler) addPrivacy(t *Tenant, entry *PrivacyEntry, at position) {
	if entry == nil {
		return
	}
	t.Privacy.Actions = map[privacy.Class]privacy.Action{
		privacy.Credential: c.action(entry.Credential, at.key("credential")), privacy.NationalID: c.action(entry.NationalID, at.key("nationalId")),
		privacy.Phone: c.action(entry.Phone, at.key("phone")), privacy.Bankcard: c.action(entry.Bankcard, at.key("bankcard")),
		privacy.Email: c.action(entry.Email, at.key("email")),
	}
	if len(entry.Patterns) > maxPatterns {
		c.failf(at.key("patterns"), "must have at most %d items; join some with |", maxPatterns)
	}
	for i := 0; i < len(entry.Patterns) && c.fault == nil; i++ {
		c.addPattern(&t.Privacy, entry.Patterns[i], at.key("patterns").index(i))
	}
	if entry.ContentCheck != nil {
		t.ContentCheck = c.contentCheck(t.Name, *entry.ContentCheck, at.key("contentCheck"))
	}
}

func (c *compiler) action(written string, at position) privacy.Action {
	action := cmp.Or(privacy.Action(c.expand(written, at)), privacy.Mask)
	if action != privacy.Mask && action != privacy.Block && action != privacy.Allow {
		c.failf(at, "%.80q is not an action; use mask, block or allow", written)
	}
	return action
}

func (c *compiler) addPattern(policy *privacy.Policy, entry PatternEntry, at position) {
	class, source := privacy.Class(c.id(entry.Name, at.key("name"))), c.expand(entry.Match, at.key("match"))
	if len(source) > maxPatternLength {
		c.failf(at.key("match"), "must be at most %d bytes; split it into several patterns", maxPatternLength)
		return
	}
	match, err := regexp.Compile(source)
	switch {
	case policy.Actions[class] != "":
		c.failf(at.key("name"), "%q is already the name of a class; choose another", entry.Name)
	case err != nil && source != entry.Match:
		c.failf(at.key("match"), "is not a regular expression once its variables are filled in; correct it")
	case err != nil:
		c.failf(at.key("match"), "%v; write it in RE2's syntax", err)
	case match.MatchString(""):
		c.failf(at.key("match"), "matches an empty text; make it need at least one character")
	}
	policy.Actions[class] = c.action(entry.Action, at.key("action"))
	policy.Patterns = append(policy.Patterns, privacy.Pattern{Class: class, Match: match})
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
	takes := func() bool {
		return !slices.ContainsFunc([]string{"input", "output"}, func(direction string) bool {
			return check.Tool.Input.Validate(check.Arguments("Hello.", direction)) != nil
		})
	}
	check.directed = true
	if check.directed = takes(); !takes() {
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
