package catalog

import (
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"
	"unicode"
)

// endsQuote holds the backslash, and every mark that a reader could take for the closing quote.
const endsQuote = "\\\"“”„‟″‶ʺ˝ˮ״❝❞〃〝〞〟＂"

func writeMembers(line *strings.Builder, members map[string]any) {
	for i, name := range slices.Sorted(maps.Keys(members)) {
		if i > 0 {
			line.WriteString(", ")
		}
		writeName(line, name)
		line.WriteByte(' ')
		writeValue(line, members[name])
	}
}

func writeValue(line *strings.Builder, value any) {
	switch value := value.(type) {
	case map[string]any:
		line.WriteByte('(')
		writeMembers(line, value)
		line.WriteByte(')')
	case []any:
		writeItems(line, value)
	case string:
		writeQuoted(line, value)
	case json.Number, bool:
		fmt.Fprint(line, value)
	default:
		line.WriteString("none")
	}
}

func writeItems(line *strings.Builder, items []any) {
	line.WriteByte('[')
	for i, item := range items {
		if i > 0 {
			line.WriteString(", ")
		}
		writeValue(line, item)
	}
	line.WriteByte(']')
}

// writeName leaves a name bare only if it is a single word.
func writeName(line *strings.Builder, name string) {
	breaksWord := func(r rune) bool {
		return !unicode.IsLetter(r) && !unicode.IsDigit(r) && !strings.ContainsRune("_-.@", r) || strings.ContainsRune(endsQuote, r)
	}
	if name == "" || strings.ContainsFunc(name, breaksWord) {
		writeQuoted(line, name)
	} else {
		line.WriteString(name)
	}
}

func writeQuoted(line *strings.Builder, text string) {
	line.WriteByte('"')
	for _, r := range text {
		if strings.ContainsRune(endsQuote, r) {
			line.WriteByte('\\')
		}
		line.WriteRune(r)
	}
	line.WriteByte('"')
}

// Reveal spells out the characters that break a line, reorder it or show as nothing.
// Dropping them would give different arguments the same summary.
func Reveal(text string) string {
	var line strings.Builder
	line.Grow(len(text))
	for _, r := range text {
		switch {
		case !hidden(r):
			line.WriteRune(r)
		case r == '\n':
			line.WriteString(`\n`)
		case r > 0xFFFF:
			fmt.Fprintf(&line, `\U%08x`, r)
		default:
			fmt.Fprintf(&line, `\u%04x`, r)
		}
	}
	return line.String()
}

func hidden(r rune) bool {
	const emojiStyle = '\uFE0F'
	if r < unicode.MaxASCII {
		return r < ' '
	}
	return !unicode.IsGraphic(r) || r != emojiStyle && unicode.In(r, unicode.Other_Default_Ignorable_Code_Point, unicode.Variation_Selector)
}
