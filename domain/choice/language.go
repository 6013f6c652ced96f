package choice

import (
	"strings"

	"github.com/countersign-engine/countersign/domain/wording"
)

// commonWords are English words that show the language even alone, and that never stand for a name they are part of.
var commonWords = func() map[string]bool {
	words := map[string]bool{}
	for word := range strings.FieldsSeq(`the a an and or but if of to in on at for with without from by about as than then
		i im ill id ive me my we our you your he she it its they them this that these those there here
		is are was were be been do does did dont doesnt not no none never neither nothing nope can cant cannot could will
		would should have has had what whats which who when where why how yes yeah yep sure fine good great right wrong
		please thanks thank sorry hello help wait stop confirm confirmed cancel continue resume back go again
		want need like take book pay find show search change choose pick see tell give get make
		any all some more less other another else next last new only just too very same different
		one two three four five six seven eight nine ten first second third fourth fifth number option
		today tomorrow tonight morning afternoon evening day week time earlier later earliest
		monday tuesday wednesday thursday friday saturday sunday`) {
		words[word] = true
	}
	return words
}()

// neutralWords are written by speakers of either language.
var neutralWords = newPhrases(`ok|okay|am|pm|a|i|id|hi|um|uh|hmm|doctor|professor|mister|mrs|ms`)

// LanguageOf reports the language of a text, or false when it shows none, as with "2", "ok", a name or an id.
func LanguageOf(text string) (wording.Language, bool) {
	if strings.ContainsFunc(text, isHan) {
		return wording.Chinese, true
	}
	plain := 0
	for field := range strings.FieldsSeq(text) {
		t := tokenize(strings.Trim(field, `.,;:!?"()`))
		if len(t) == 0 || strings.ContainsAny(field, "0123456789_@/") || neutralWords.startsAt(t, 0) && len(t) == 1 {
			continue
		}
		if commonWords[t[0]] {
			return wording.English, true
		}
		// A capital may mark a name, which shows nothing.
		if r := firstRune(field); r >= 'a' && r <= 'z' {
			plain++
		}
	}
	if plain > 1 || plain == 1 && len(strings.Fields(text)) > 2 || hasEnglishEnding(text) {
		return wording.English, true
	}
	return "", false
}

// hasEnglishEnding recognises longer words, which no short list could hold, by endings that names seldom have.
func hasEnglishEnding(text string) bool {
	for field := range strings.FieldsSeq(fold(text)) {
		word := strings.TrimRight(field, ".,!?")
		if len(word) < 7 || runEnd(word, 0, isLetter) < len(word) {
			continue
		}
		for _, ending := range []string{"tion", "ment", "ology", "ory", "ics", "able", "ache", "ness", "ical"} {
			if strings.HasSuffix(word, ending) {
				return true
			}
		}
	}
	return false
}
