package choice

import (
	"slices"
	"strings"
)

// phrases is a vocabulary, indexed by first token.
type phrases map[string][]tokens

// newPhrases reads lists whose entries are parted by "|" or a line break.
func newPhrases(lists ...string) phrases {
	p := phrases{}
	for _, list := range lists {
		for entry := range strings.FieldsFuncSeq(list, func(r rune) bool { return r == '|' || r == '\n' }) {
			if phrase := tokenize(entry); len(phrase) > 0 {
				p[phrase[0]] = append(p[phrase[0]], phrase)
			}
		}
	}
	return p
}

// end returns where the longest phrase that starts at i ends, or i if none does.
func (p phrases) end(t tokens, i int) int {
	end := i
	for _, phrase := range p[t.at(i)] {
		if i+len(phrase) > end && shared(t[i:], phrase) == len(phrase) {
			end = i + len(phrase)
		}
	}
	return end
}

func (p phrases) startsAt(t tokens, i int) bool { return p.end(t, i) > i }

// skip steps over a run of phrases. The bound keeps a caller that tries every position linear.
func (p phrases) skip(t tokens, i int) int {
	for range 8 {
		i = p.end(t, i)
	}
	return i
}

// find returns the first position in [from, to) where a phrase starts, or -1.
func (p phrases) find(t tokens, from, to int) int {
	for i := max(from, 0); i < min(to, len(t)); i++ {
		if p.startsAt(t, i) {
			return i
		}
	}
	return -1
}

func (p phrases) within(t tokens, from, to int) bool { return p.find(t, from, to) >= 0 }
func (p phrases) in(t tokens) bool                   { return p.within(t, 0, len(t)) }

// endsAt reports whether a phrase of up to four tokens stops just before i.
func (p phrases) endsAt(t tokens, i int) bool {
	for start := max(i-4, 0); start < i; start++ {
		if slices.ContainsFunc(p[t[start]], func(phrase tokens) bool { return slices.Equal(phrase, t[start:i]) }) {
			return true
		}
	}
	return false
}

// shared counts the tokens that a and b begin with in common.
func shared(a, b tokens) int {
	n := 0
	for n < len(a) && n < len(b) && a[n] == b[n] {
		n++
	}
	return n
}
