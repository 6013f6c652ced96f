package retrieval

import (
	"strings"
	"unicode/utf8"
)

// MaxQuestion is how many characters of a question are searched by.
const MaxQuestion = 300

// The evidence of a term.
const (
	whole = 1
	// faint is for a pair that is probably no word, and for a character until it gets its share.
	faint = 0
)

var questionWords = strings.NewReplacer(
	"为什么", " ", "什么", " ", "怎么样", " ", "怎么", " ", "怎样", " ", "如何", " ", "哪些", " ", "哪个", " ", "哪位", " ", "哪里", " ", "哪儿", " ",
	"请问", " ", "多少", " ", "是不是", " ", "有没有", " ", "能不能", " ", "可以", " ", "一下", " ",
	"為什麼", " ", "什麼", " ", "怎麼", " ", "請問", " ")

const particles = "的了吗嗎呢吧啊呀是在有和与我你您他她它们这那哪谁啥"

func isParticle(r rune) bool { return strings.ContainsRune(particles, r) }

// Ask gives the terms of a question, without the words that only make it one. With each comes its evidence: a passage
// is found if that of its terms adds up to over a half. So a word or a pair of characters is enough, but single
// characters, which many words share, are only if most of them are there.
func Ask(question string) map[string]float32 {
	evidence := map[string]float32{}
	for run, script := range runs(questionWords.Replace(firstCharacters(plain(question), MaxQuestion))) {
		alone := utf8.RuneCountInString(strings.TrimFunc(run, isParticle)) == 1
		for _, term := range termsOfRun(run, script) {
			switch {
			case strings.TrimFunc(term, isParticle) == "" || evidence[term] == whole:
			case script == spaced:
				evidence[term] = whole
			case strings.ContainsFunc(term, isParticle) && len(term) < len(run), isCharacter(term) && !alone:
				evidence[term] = faint
			default:
				evidence[term] = whole
			}
		}
	}
	shareEvidence(evidence)
	return evidence
}

func isCharacter(term string) bool { return utf8.RuneCountInString(term) == 1 }

func shareEvidence(evidence map[string]float32) {
	var characters []string
	for term, given := range evidence {
		if given == faint && isCharacter(term) {
			characters = append(characters, term)
		}
	}
	for _, term := range characters {
		evidence[term] = 1 / float32(len(characters))
	}
}
