package choice

import (
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"
)

// sentences splits a line so that the pieces, each with the space after it, add up to the line.
func sentences(line string) []string {
	var pieces []string
	start, item := 0, 0
	for i, r := range line {
		if i < start || !strings.ContainsRune(".!?。！？", r) {
			continue
		}
		if r == '.' {
			if n, ok := itemNumber(line[start:i], item); ok {
				item = n
				continue
			}
			if !isFullStop(line[start:i], line[i+1:]) {
				continue
			}
		}
		end := runEnd(line, i, func(r rune) bool { return unicode.IsSpace(r) || strings.ContainsRune(`.!?。！？"”’)）」`, r) })
		pieces, start = append(pieces, line[start:end]), end
	}
	if start < len(line) {
		pieces = append(pieces, line[start:])
	}
	return pieces
}

// itemNumber reports whether a text ends in the number of a list's item: the next one, or any that opens a clause.
func itemNumber(text string, previous int) (int, bool) {
	rest := strings.TrimRightFunc(text, isDigit)
	if length := len(text) - len(rest); length == 0 || length > 2 {
		return 0, false
	}
	n, _ := strconv.Atoi(text[len(rest):])
	before := strings.TrimRight(rest, " \t*#")
	last, _ := utf8.DecodeLastRuneInString(before)
	opens := before == "" || strings.ContainsRune("：，；", last) || before != rest && strings.ContainsRune(":,;", last)
	return n, opens || previous > 0 && n == previous+1 && before != rest
}

var abbreviations = newPhrases(`st|vs|approx|jr|sr|jan|feb|aug|sept|oct|nov|dec`)

func isFullStop(before, after string) bool {
	if next := firstRune(after); isDigit(next) || isLetter(next) {
		return false
	}
	word := before[len(strings.TrimRightFunc(before, isLetter)):]
	lower := strings.ToLower(word)
	next := firstRune(strings.TrimLeft(after, " "))
	switch {
	case titles[lower] != "", abbreviations[lower] != nil && word != lower, lower == "no" && isDigit(next):
		return false
	case len(word) == 1:
		// A capital is an initial. "p.m." ends a sentence only if another begins, and "e.g." never does.
		return word == "m" && unicode.IsUpper(next)
	}
	return true
}
