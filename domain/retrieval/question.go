package retrieval

import (
	"strings"
	"unicode/utf8"
)

// MaxQuestion is how many characters of a question are searched by.
const MaxQuestion = 300

// Clue is what a term of a question says about a passage that has it.
type Clue struct {
	// Weight scales the term's part in a passage's score.
	Weight float32
	// Evidence adds up over a passage's terms, and the passage is found if that comes to over a half. So a word or a pair
	// of characters is enough, but single characters, which many words share, are only if most of them are there.
	Evidence float32
}

var (
	whole = Clue{Weight: 1, Evidence: 1}
	// faint is for one character, or a pair that is probably no word.
	faint = Clue{Weight: 0.5}

	questionWords = strings.NewReplacer(
		"为什么", " ", "什么", " ", "怎么样", " ", "怎么", " ", "怎样", " ", "如何", " ", "哪些", " ", "哪个", " ", "哪位", " ", "哪里", " ", "哪儿", " ",
		"请问", " ", "多少", " ", "是不是", " ", "有没有", " ", "能不能", " ", "可以", " ", "一下", " ",
		"為什麼", " ", "什麼", " ", "怎麼", " ", "請問", " ")
)

const particles = "的了吗嗎呢吧啊呀是在有和与我你您他她它们这那哪谁啥"

func isParticle(r rune) bool { return strings.ContainsRune(particles, r) }

// Ask gives the terms of a question, without the words that only make it one.
func Ask(question string) map[string]Clue {
	clues := map[string]Clue{}
	for run, script := range runs(questionWords.Replace(firstCharacters(plain(question), MaxQuestion))) {
		alone := utf8.RuneCountInString(strings.TrimFunc(run, isParticle)) == 1
		for _, term := range termsOfRun(run, script) {
			switch {
			case strings.TrimFunc(term, isParticle) == "" || clues[term] == whole:
			case script == spaced:
				clues[term] = whole
			case strings.ContainsFunc(term, isParticle) && len(term) < len(run), isCharacter(term) && !alone:
				clues[term] = faint
			default:
				clues[term] = whole
			}
		}
	}
	shareEvidence(clues)
	return clues
}

func isCharacter(term string) bool { return utf8.RuneCountInString(term) == 1 }

func shareEvidence(clues map[string]Clue) {
	var characters []string
	for term, clue := range clues {
		if clue == faint && isCharacter(term) {
			characters = append(characters, term)
		}
	}
	for _, term := range characters {
		clues[term] = Clue{Weight: faint.Weight, Evidence: 1 / float32(len(characters))}
	}
}
