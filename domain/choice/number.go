package choice

import (
	"strconv"
	"strings"
)

var (
	hanDigits = numbered(0, "零 一 二 三 四 五 六 七 八 九")
	cardinals = numbered(1, `one two three four five six seven eight nine ten eleven twelve thirteen fourteen fifteen
		sixteen seventeen eighteen nineteen`)
	tens     = numbered(2, "twenty thirty forty fifty sixty")
	ordinals = numbered(1, `first second third fourth fifth sixth seventh eighth ninth tenth eleventh twelfth thirteenth
		fourteenth fifteenth sixteenth seventeenth eighteenth nineteenth twentieth`)
)

func numbered(first int, words string) map[string]int {
	values := map[string]int{}
	for i, word := range strings.Fields(words) {
		values[word] = first + i
	}
	return values
}

// cardinal reads a number under 100, in digits or in either language. Like every reader of tokens here, it returns
// i as the end when there is nothing to read.
func cardinal(t tokens, i int) (n, end int) {
	token := t.at(i)
	switch {
	case isDigits(token) && len(token) <= 2:
		n, _ = strconv.Atoi(token)
		return n, i + 1
	case cardinals[token] > 0:
		return cardinals[token], i + 1
	case tens[token] > 0:
		if unit := cardinals[t.at(i+1)]; unit > 0 && unit < 10 {
			return tens[token]*10 + unit, i + 2
		}
		return tens[token] * 10, i + 1
	case token == "两":
		return 2, i + 1
	}
	return hanCardinal(t, i)
}

func hanCardinal(t tokens, i int) (n, end int) {
	n, end = 1, i
	if digit, ok := hanDigits[t.at(i)]; ok {
		n, end = digit, i+1
	}
	if t.at(end) != "十" {
		return n, end
	}
	if unit := hanDigits[t.at(end+1)]; unit > 0 {
		return n*10 + unit, end + 2
	}
	return n * 10, end + 1
}

// nth reads an English ordinal, such as "2nd" or "twenty-first".
func nth(t tokens, i int) (n, end int) {
	token := t.at(i)
	switch {
	case ordinals[token] > 0:
		return ordinals[token], i + 1
	case token == "thirtieth":
		return 30, i + 1
	case tens[token] > 0 && ordinals[t.at(i+1)] > 0:
		return tens[token]*10 + ordinals[t.at(i+1)], i + 2
	case isDigits(token) && len(token) <= 2 && t.is(i+1, "st", "nd", "rd", "th"):
		n, _ = strconv.Atoi(token)
		return n, i + 2
	}
	return 0, i
}

// digits reads a token of exactly so many digits.
func digits(token string, length int) (int, bool) {
	if len(token) != length || !isDigits(token) {
		return 0, false
	}
	n, err := strconv.Atoi(token)
	return n, err == nil
}
