package privacy

import (
	"slices"
	"sort"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"
)

const (
	// masked stands in folded text for a mask, so that its name is never read as a word.
	masked = '\x1a'
	// invisible is what a character with no width folds to.
	invisible = -1
)

// view is a text with every way of typing a character folded to one.
type view struct {
	text   string
	shifts []shift
}

// shift pairs an offset in the view with its place in the source. They run in step until the next shift.
type shift struct{ at, source int }

func (v view) source(at int) int {
	i := sort.Search(len(v.shifts), func(i int) bool { return v.shifts[i].at > at })
	if i == 0 {
		return at
	}
	return v.shifts[i-1].source + at - v.shifts[i-1].at
}

func (p Policy) fold(text string) view {
	var (
		v      view
		out    []byte
		copied int
	)
	for i := 0; i < len(text); {
		if c := text[i]; c < utf8.RuneSelf && c != '\\' && c != '%' && c != '[' {
			i++
			continue
		}
		r, size := p.read(text[i:])
		if r = plain(r); r == invisible || r < utf8.RuneSelf && size > 1 || text[i] == '\\' && size > 1 {
			if out = append(slices.Grow(out, len(text)-copied), text[copied:i]...); r != invisible {
				out = utf8.AppendRune(out, r)
			}
			copied = i + size
			v.shifts = append(v.shifts, shift{len(out), copied})
		}
		i += size
	}
	if v.text = text; copied > 0 {
		v.text = string(append(out, text[copied:]...))
	}
	return v
}

// read returns the character, escape or mask with which the text begins.
func (p Policy) read(text string) (r rune, size int) {
	switch text[0] {
	case '[':
		if name, _, closed := strings.Cut(text[1:min(len(text), MaxClassLength+2)], "]"); closed && p.knows(Class(name)) {
			return masked, len(name) + 2
		}
	case '%':
		if code, err := strconv.ParseUint(text[1:min(len(text), 3)], 16, 8); err == nil && strings.ContainsRune(" +@", rune(code)) {
			return rune(code), 3
		}
	case '\\':
		if len(text) > 1 && strings.IndexByte(`unrt"`, text[1]) >= 0 {
			if r, _, rest, err := strconv.UnquoteChar(text, '"'); err == nil {
				return r, len(text) - len(rest)
			}
		}
	}
	return utf8.DecodeRuneInString(text)
}

func (p Policy) knows(class Class) bool {
	return class.BuiltIn() || slices.ContainsFunc(p.Patterns, func(pattern Pattern) bool { return pattern.Class == class })
}

// plain returns the ASCII character that another stands for, or else that one itself.
func plain(r rune) rune {
	switch {
	case r < utf8.RuneSelf, '一' <= r && r <= '鿿', r == '。':
		return r
	case '！' <= r && r <= '～':
		return r - '！' + '!'
	case r == '、':
		return ','
	case r == '“', r == '”', r == '「', r == '」':
		return '"'
	case r == '×':
		return 'x'
	case r == '·', r == '・':
		return '.'
	case r == '−', unicode.Is(unicode.Pd, r):
		return '-'
	case unicode.IsSpace(r):
		return ' '
	case unicode.In(r, unicode.Cf, unicode.Variation_Selector, unicode.Me):
		return invisible
	case unicode.IsDigit(r):
		// Unicode keeps each script's digits together, from zero to nine.
		zero := r
		for unicode.IsDigit(zero - 1) {
			zero--
		}
		return '0' + (r-zero)%10
	}
	return r
}
