// Package privacy finds credentials and personal identifiers in text and JSON, as people type them, and masks them.
package privacy

import (
	"maps"
	"regexp"
	"slices"
)

// Class is a kind of thing that must not travel freely.
type Class string

// The built-in classes.
const (
	Credential Class = "credential"
	NationalID Class = "nationalId"
	Phone      Class = "phone"
	Bankcard   Class = "bankcard"
	Email      Class = "email"
)

var builtIn = []Class{Credential, NationalID, Phone, Bankcard, Email}

// BuiltIn reports whether the class is one of the engine's own.
func (c Class) BuiltIn() bool { return slices.Contains(builtIn, c) }

func (c Class) mask() string { return "[" + string(c) + "]" }

// MaxClassLength bounds the name of a class.
const MaxClassLength = 64

// Action is what a policy does about a class.
type Action string

// The actions.
const (
	Mask  Action = "mask"
	Block Action = "block"
	Allow Action = "allow"
)

// Pattern is a class that a tenant adds. What an allowed one matches is exempt from every other class.
type Pattern struct {
	Class Class
	Match *regexp.Regexp
}

// Policy says what is done about each class. A class with no action is masked, so the zero Policy is the default.
type Policy struct {
	Actions  map[Class]Action
	Patterns []Pattern
}

// Findings counts what was masked, by class. It never holds a value.
type Findings map[Class]int

// Plus adds other findings to these, in place unless there are none yet.
func (f Findings) Plus(other Findings) Findings {
	if f == nil {
		return maps.Clone(other)
	}
	for class, count := range other {
		f[class] += count
	}
	return f
}

// Blocked lists the classes among the findings that the policy blocks.
func (p Policy) Blocked(found Findings) []Class {
	return slices.DeleteFunc(slices.Sorted(maps.Keys(found)), func(c Class) bool { return p.Actions[c] != Block })
}

// Blocks reports whether a JSON value holds anything that the policy blocks.
func (p Policy) Blocks(value []byte) bool {
	if !slices.Contains(slices.Collect(maps.Values(p.Actions)), Block) {
		return false
	}
	_, found := p.MaskJSON(value)
	return len(p.Blocked(found)) > 0
}

// Allowing returns the policy with these classes allowed.
func (p Policy) Allowing(classes ...Class) Policy {
	actions := map[Class]Action{}
	maps.Copy(actions, p.Actions)
	for _, class := range classes {
		actions[class] = Allow
	}
	return Policy{actions, p.Patterns}
}

// Placeholders lists what Mask can put in a value's place.
func (p Policy) Placeholders() (all []string) {
	classes := slices.Clone(builtIn)
	for _, pattern := range p.Patterns {
		classes = append(classes, pattern.Class)
	}
	for _, class := range classes {
		if p.Actions[class] != Allow {
			all = append(all, class.mask())
		}
	}
	return all
}

// Mask puts the name of its class, such as [phone], in place of all that the policy masks or blocks.
// A JSON object, array or string stays valid JSON.
func (p Policy) Mask(text string) (string, Findings) {
	m := masker{Policy: p}
	return m.document(text, "", 0), m.found
}

// MaskJSON is Mask for a valid JSON value of any kind. A number that is masked becomes a string.
func (p Policy) MaskJSON(value []byte) ([]byte, Findings) {
	m := masker{Policy: p}
	if text := m.json(string(value), "", 0); len(m.found) > 0 {
		return []byte(text), m.found
	}
	return value, nil
}
