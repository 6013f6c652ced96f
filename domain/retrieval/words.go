package retrieval

import (
	"iter"
	"strings"
	"unicode"

	"github.com/blevesearch/snowballstem"
	"github.com/blevesearch/snowballstem/english"
	"golang.org/x/text/unicode/norm"
)

// maxWord is in bytes. What is longer is no word that anybody asks for.
const maxWord = 64

var stopWords = setOf(strings.Fields(`a about am an and any are as at be been but by can could d did do does for from had has have he her
	him his how i if in into is it its ll m me my of on or our please re s she should so t tell than that the their them then there these they
	this those to ve was we were what when where which who whom whose why will with would you your`))

func setOf(words []string) map[string]bool {
	set := make(map[string]bool, len(words))
	for _, word := range words {
		set[word] = true
	}
	return set
}

// plain evens out case and width.
func plain(text string) string { return strings.ToLower(norm.NFKC.String(text)) }

type script int

const (
	neither script = iota
	spaced
	// unspaced scripts do not show where a word ends.
	unspaced
)

func scriptOf(r rune) script {
	switch {
	case r > unicode.MaxLatin1 && unicode.In(r, unicode.Han, unicode.Hiragana, unicode.Katakana, unicode.Hangul):
		return unspaced
	case unicode.IsLetter(r) || unicode.IsNumber(r) || unicode.IsMark(r):
		return spaced
	}
	return neither
}

// runs yields each stretch of plain text that is all in one kind of script, such as a word or a Chinese clause.
func runs(text string) iter.Seq2[string, script] {
	return func(yield func(string, script) bool) {
		start, current := 0, neither
		for at, r := range text + " " {
			if next := scriptOf(r); next != current {
				if current != neither && !yield(text[start:at], current) {
					return
				}
				start, current = at, next
			}
		}
	}
}

// stem returns "" for a word that is not searched by.
func stem(word string) string {
	if stopWords[word] || len(word) > maxWord {
		return ""
	}
	env := snowballstem.NewEnv(word)
	english.Stem(env)
	return env.Current()
}

// terms yields the stem of each word, and of unspaced text each character and each pair of neighbours.
func terms(text string) iter.Seq[string] {
	return func(yield func(string) bool) {
		for run, script := range runs(plain(text)) {
			for _, term := range termsOfRun(run, script) {
				if term != "" && !yield(term) {
					return
				}
			}
		}
	}
}

func termsOfRun(run string, in script) []string {
	if in == spaced {
		return []string{stem(run)}
	}
	all := strings.Split(run, "")
	for i := range len(all) - 1 {
		all = append(all, all[i]+all[i+1])
	}
	return all
}
