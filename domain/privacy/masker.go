package privacy

import (
	"cmp"
	"slices"
	"strings"
)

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
