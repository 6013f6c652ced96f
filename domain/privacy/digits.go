package privacy

import (
	"strings"
	"unicode/utf8"
)

// group is digits typed with nothing between them, or one Chinese numeral.
type group struct {
	from, to int
	digits   string
	// joint is how it follows the group before: one of the joints below.
	joint  byte
	spoken bool
}

// The joints.
const (
	space   = ' '
	bracket = ')'
	comma   = ','
	dash    = '-'
	dot     = '.'
)

const (
	longestJoint = 4
	// wholeNumber is the length of a group that is a number in itself, whatever joins it to the next.
	wholeNumber = 11
)

// digitAt reads a digit or a Chinese numeral. Its size is 0 if there is none.
func digitAt(text string, i int) (digit string, size int) {
	if c := at(text, i); isDigit(c) {
		return text[i : i+1], 1
	} else if c < 0xE3 {
		return "", 0
	}
	r, size := utf8.DecodeRuneInString(text[i:])
	if digit = numeral(r); digit == "" {
		return "", 0
	}
	return digit, size
}

func numeral(r rune) string {
	switch r {
	case '零', '〇', '洞':
		return "0"
	case '一', '幺', '壹':
		return "1"
	case '二', '两', '贰':
		return "2"
	case '三', '叁':
		return "3"
	case '四', '肆':
		return "4"
	case '五', '伍':
		return "5"
	case '六', '陆':
		return "6"
	case '七', '柒':
		return "7"
	case '八', '捌':
		return "8"
	case '九', '玖':
		return "9"
	}
	return ""
}

// readGroups appends the run of groups that begins at i. The hours of a time of day end a run.
func readGroups(groups []group, text string, i int) []group {
	for joint := byte(space); joint != 0; {
		digit, size := digitAt(text, i)
		if size == 0 {
			break
		}
		g := group{from: i, to: i + size, digits: digit, joint: joint, spoken: size > 1}
		if !g.spoken {
			g.to = skip(text, i, isDigit)
			g.digits = text[i:g.to]
		}
		if len(groups) > 0 && len(g.digits) <= 2 && at(text, g.to) == ':' && isDigit(at(text, g.to+1)) {
			break
		}
		groups = append(groups, g)
		i = skip(text[:min(len(text), g.to+longestJoint)], g.to, inJoint)
		joint = jointOf(text[g.to:i], g.spoken)
	}
	return groups
}

var inJoint = among(" \t\r\n-_.,/()")

// jointOf returns 0 for what ends a run, such as the end of a sentence.
func jointOf(between string, spoken bool) byte {
	switch {
	case spoken:
		return space
	case between == "_":
		return dash
	case len(between) == 1 && among("-.,")(between[0]):
		return between[0]
	case strings.Contains(between, ",") || strings.HasPrefix(between, "."):
		return 0
	case strings.Contains(between, ")"):
		return bracket
	}
	return space
}

// breaks reports whether a number may end before the group at i, and another begin with it. It may not in the
// middle of a date, a decimal or a code.
func breaks(groups []group, i int) bool {
	if i == 0 || i == len(groups) {
		return true
	}
	switch before, g := groups[i-1], groups[i]; g.joint {
	case dash:
		return g.spoken || len(before.digits) >= wholeNumber || len(g.digits) == wholeNumber
	case dot:
		// An item of a list, as in "1.138…", is likelier than a decimal of just that length.
		return g.spoken || len(before.digits) == 1 && before.digits != "0" && len(g.digits) == wholeNumber
	}
	return true
}

// spell returns the digits of some groups, alone and with their joints. Digits that are given one by one have no
// joints. The dots of a decimal stay, and any others become dashes.
func spell(groups []group) (digits, spelling string) {
	if len(groups) == 1 {
		return groups[0].digits, groups[0].digits
	}
	var bare, joined []byte
	oneByOne, spoken := true, false
	for i, g := range groups {
		if joint := g.joint; i > 0 {
			if joint == dot && len(groups) > 2 {
				joint = dash
			}
			joined, oneByOne = append(joined, joint), oneByOne && joint != comma
		}
		bare, joined = append(bare, g.digits...), append(joined, g.digits...)
		oneByOne, spoken = oneByOne && len(g.digits) == 1, spoken || g.spoken
	}
	if oneByOne || spoken {
		joined = bare
	}
	return string(bare), string(joined)
}
