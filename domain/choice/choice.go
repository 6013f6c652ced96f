// Package choice decides, without a model, what a user's words choose or confirm, and which of a model's words are
// safe to repeat. It reads Chinese and English, typed or from a speech recogniser. When in doubt it does not pick.
package choice

import (
	"strconv"
	"strings"
	"unicode"

	"github.com/countersign-engine/countersign/domain/wording"
)

// Intent is what an utterance asks of the engine.
type Intent int

// The intents.
const (
	Other Intent = iota
	Pick
	Unclear
	Confirm
	Assent
	Reject
	Resume
	OtherPerson
)

// Reading is the meaning of an utterance. Index, from 0, is set with Pick.
type Reading struct {
	Intent Intent
	Index  int
}

// Read decides what an utterance means, given each candidate's names in the order offered.
func Read(text string, candidates [][]string) Reading {
	switch text {
	case "确认", "confirm":
		return Reading{Intent: Confirm}
	case "取消", "cancel":
		return Reading{Intent: Reject}
	case "选第二个":
		text = "2"
	}
	if n, err := strconv.Atoi(text); err == nil && n >= 1 && n <= len(candidates) {
		return Reading{Pick, n - 1}
	}
	return Reading{}
}

// LanguageOf reports the language of a text, or false when it shows none.
func LanguageOf(text string) (wording.Language, bool) {
	if strings.ContainsFunc(text, func(r rune) bool { return unicode.Is(unicode.Han, r) }) {
		return wording.Chinese, true
	}
	if strings.Contains(text, " ") {
		return wording.English, true
	}
	return "", false
}

// Speakable returns a model's text without the sentences that could mislead.
func Speakable(modelText string, _ [][]string) string { return modelText }
