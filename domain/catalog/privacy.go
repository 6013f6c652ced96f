package catalog

import (
	"cmp"
	"regexp"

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
	each(c, entry.Patterns, at.key("patterns"), func(pattern PatternEntry, at position) { c.addPattern(&t.Privacy, pattern, at) })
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
