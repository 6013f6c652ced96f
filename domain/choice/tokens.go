package choice

import (
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/width"
)

// tokens is a text as lower-case words, runs of digits, single Han characters and marks. Every pause is ",".
type tokens []string

// at returns "" beyond either end, so that a rule can look around without checking bounds.
func (t tokens) at(i int) string {
	if i < 0 || i >= len(t) {
		return ""
	}
	return t[i]
}

func (t tokens) is(i int, options ...string) bool { return slices.Contains(options, t.at(i)) }

// skip steps over the token at i if it is one of those given.
func (t tokens) skip(i int, options ...string) int {
	if t.is(i, options...) {
		return i + 1
	}
	return i
}

// clauses yields the stretches between pauses. A question keeps its mark.
func (t tokens) clauses(yield func(tokens) bool) {
	start := 0
	for i, token := range t {
		if token != "," && token != "?" {
			continue
		}
		if !yield(t[start:t.skip(i, "?")]) {
			return
		}
		start = i + 1
	}
	yield(t[start:])
}

var (
	traditional = []rune("個號點選確認預約兩這幫給謝繼續後數對請剛還嗎為兒媽訂時間來麼沒經掛們")
	simplified  = []rune("个号点选确认预约两这帮给谢继续后数对请刚还吗为儿妈订时间来么没经挂们")
	simpler     = func() map[rune]rune {
		pairs := map[rune]rune{}
		for i, r := range traditional {
			pairs[r] = simplified[i]
		}
		return pairs
	}()

	// possessive frees a name from its "'s". Other apostrophes are dropped, since people leave them out.
	possessive = strings.NewReplacer("'s ", " s ", "’s ", " s ")

	// titles maps each short form to the word that a speech recogniser may write instead.
	titles = map[string]string{"dr": "doctor", "prof": "professor", "mr": "mister", "mrs": "mrs", "ms": "ms"}
)

func fold(text string) string {
	return strings.Map(func(r rune) rune {
		switch {
		case r == '\'' || r == '’':
			return -1
		case r < utf8.RuneSelf:
			return unicode.ToLower(r)
		case r == '。':
			return '.'
		case r >= '①' && r <= '⑨':
			return '1' + r - '①'
		case simpler[r] != 0:
			return simpler[r]
		case unicode.Is(unicode.Cf, r):
			return -1
		}
		return unicode.ToLower(r)
	}, possessive.Replace(width.Fold.String(text)+" "))
}

// tokenize drops a final full stop or exclamation mark, but not an ellipsis, which shows that more was to come.
func tokenize(text string) tokens {
	text = strings.TrimSuffix(strings.TrimRight(strings.TrimSpace(fold(text)), "! "), ".")
	t := make(tokens, 0, len(text)/3+1)
	for i := 0; i < len(text); {
		r, size := utf8.DecodeRuneInString(text[i:])
		end := i + size
		switch {
		case isDigit(r):
			end = runEnd(text, i, isDigit)
			t = append(t, text[i:end])
		case isLetter(r):
			var word string
			word, end = readWord(text, i)
			t = append(t, word)
		case !unicode.IsSpace(r):
			if token := readMark(text, i, end); token != "" && (token != "," || t.at(len(t)-1) != ",") {
				t = append(t, token)
			}
		}
		i = end
	}
	return t
}

// readWord takes the dot of an abbreviation with it, since that dot is no pause.
func readWord(text string, start int) (word string, end int) {
	end = runEnd(text, start, isLetter)
	word = text[start:end]
	rest, dotted := strings.CutPrefix(text[end:], ".")
	title, titled := titles[word]
	switch {
	case titled:
		return title, len(text) - len(rest)
	case len(word) == 1:
		return word, len(text) - len(rest)
	case word == "no" && dotted && isDigits(strings.TrimPrefix(rest, " ")):
		return "number", end + 1
	}
	return word, end
}

func readMark(text string, start, end int) string {
	mark := text[start:end]
	before, _ := utf8.DecodeLastRuneInString(text[:start])
	after, _ := utf8.DecodeRuneInString(text[end:])
	switch {
	case (mark == ":" || mark == ".") && isDigit(before) && isDigit(after):
		return ":"
	case mark == "-" && (isLetter(before) || isDigit(before)) && isLetter(after):
		return ""
	case mark == "-" && !isDigit(after), strings.ContainsAny(mark, `.,:;!、…~—–"“”()「」`):
		return ","
	}
	return mark
}

func runEnd(text string, start int, within func(rune) bool) int {
	if n := strings.IndexFunc(text[start:], func(r rune) bool { return !within(r) }); n >= 0 {
		return start + n
	}
	return len(text)
}

func isDigit(r rune) bool  { return r >= '0' && r <= '9' }
func isHan(r rune) bool    { return r >= '⺀' && unicode.Is(unicode.Han, r) }
func isLetter(r rune) bool { return unicode.IsLetter(r) && !isHan(r) }

// A token is of one kind throughout, so its first character tells which.
func isDigits(token string) bool { return token != "" && isDigit(rune(token[0])) }
func isWord(token string) bool   { return isLetter(firstRune(token)) }
func isHanzi(token string) bool  { return isHan(firstRune(token)) }

func firstRune(text string) rune {
	r, _ := utf8.DecodeRuneInString(text)
	return r
}
