package privacy

import "strings"

// at returns 0 outside the text.
func at(text string, i int) byte {
	if i < 0 || i >= len(text) {
		return 0
	}
	return text[i]
}

func isDigit(c byte) bool { return '0' <= c && c <= '9' }

func isUpper(c byte) bool { return 'A' <= c && c <= 'Z' }

func isLetter(c byte) bool { return isUpper(c &^ ' ') }

func isAlnum(c byte) bool { return isLetter(c) || isDigit(c) }

// skip returns the first offset from i whose byte does not belong.
func skip(text string, i int, belongs func(byte) bool) int {
	for i < len(text) && belongs(text[i]) {
		i++
	}
	return i
}

func among(set string) func(byte) bool {
	return func(c byte) bool { return strings.IndexByte(set, c) >= 0 }
}

func alnumOr(set string) func(byte) bool {
	var belongs [256]bool
	for c := range belongs {
		belongs[c] = isAlnum(byte(c)) || among(set)(byte(c))
	}
	return func(c byte) bool { return belongs[c] }
}
