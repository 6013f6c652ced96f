// Package privacy finds credentials and personal identifiers in text and JSON, as people type them, and masks them.
package privacy

import (
	"cmp"
	"maps"
	"regexp"
	"slices"
	"strings"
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

type masker struct {
	Policy
	found Findings
}

func (m *masker) count(class Class) string {
	if m.found == nil {
		m.found = Findings{}
	}
	m.found[class]++
	return class.mask()
}

// span is a stretch of folded text that belongs to a class.
type span struct {
	from, to int
	class    Class
}

// maxPasses keeps the time linear. A second pass finds only what a mask has laid bare by cutting a word or a number in two.
const maxPasses = 4

// text masks plain text. The key is the JSON name that the text is the value of, if any.
func (m *masker) text(text, key string) string {
	for range maxPasses {
		v := m.fold(text)
		spans := m.settle(m.find(v.text, key))
		if len(spans) == 0 {
			break
		}
		var out strings.Builder
		copied := 0
		for _, s := range spans {
			out.WriteString(text[copied:v.source(s.from)])
			out.WriteString(m.count(s.class))
			copied = v.source(s.to)
		}
		text = out.String() + text[copied:]
	}
	return text
}

// find lists the spans that matter: those to hide, and those of allowed patterns.
func (m *masker) find(text, key string) []span {
	spans := findNumbers(findEmails(findCredentials(nil, text), text), text, key)
	spans = slices.DeleteFunc(spans, func(s span) bool { return m.Actions[s.class] == Allow })
	for _, pattern := range m.Patterns {
		for _, at := range pattern.Match.FindAllStringIndex(text, -1) {
			if strings.Trim(text[at[0]:at[1]], string(masked)) != "" {
				spans = append(spans, span{at[0], at[1], pattern.Class})
			}
		}
	}
	return spans
}

// settle drops what is exempt, and joins spans that overlap. A joined span keeps a class that is blocked.
func (m *masker) settle(spans []span) (settled []span) {
	// Backwards, so that of two equal spans a tenant's pattern comes first.
	slices.Reverse(spans)
	slices.SortStableFunc(spans, func(a, b span) int { return cmp.Or(a.from-b.from, b.to-a.to) })
	exemptTo := 0
	for _, s := range spans {
		last := len(settled) - 1
		switch {
		case m.Actions[s.class] == Allow:
			exemptTo = max(exemptTo, s.to)
		case s.to <= exemptTo:
		case last < 0 || s.from >= settled[last].to:
			settled = append(settled, s)
		default:
			if settled[last].to = max(settled[last].to, s.to); m.Actions[s.class] == Block {
				settled[last].class = s.class
			}
		}
	}
	return settled
}
