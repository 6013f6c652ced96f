// Package choice decides, without a model, what a user's words choose or confirm, and which of a model's words are
// safe to repeat. It reads Chinese and English, typed or from a speech recogniser. When in doubt it does not pick.
package choice

import "slices"

// Intent is what an utterance asks of the engine.
type Intent int

// The intents.
const (
	// Other is anything that the model should hear: a question, a negation, a new search.
	Other Intent = iota
	// Pick chooses exactly one candidate.
	Pick
	// Unclear is shaped like a pick, but does not single out a candidate.
	Unclear
	// Confirm is a whole phrase that can only mean to go ahead with what was presented.
	Confirm
	// Assent is a bare yes, which may answer any question and so never confirms.
	Assent
	// Reject is a whole phrase that can only mean not to go ahead.
	Reject
	// Resume asks to go back to a paused task.
	Resume
	// OtherPerson asks to act for somebody else.
	OtherPerson
)

// Reading is the meaning of an utterance. Index, from 0, is set with Pick.
type Reading struct {
	Intent Intent
	Index  int
}

// maxPhrase bounds, in tokens, an utterance that is read as a whole. Nobody picks or confirms at greater length.
const maxPhrase = 64

// Read decides what an utterance means, given each candidate's names in the order offered.
// With no candidates, or more than 64, nothing is a Pick or Unclear.
func Read(text string, candidates [][]string) Reading {
	said := tokenize(text)
	if forOtherPerson(said) {
		return Reading{Intent: OtherPerson}
	}
	if len(said) == 0 || len(said) > maxPhrase || slices.Contains(said, "?") {
		return Reading{}
	}
	if intent := answer(said); intent != Other {
		return Reading{Intent: intent}
	}
	offered := newOffer(candidates)
	if target, ok := resumption(said); ok {
		// "Go back to the first one" may mean a task or a candidate.
		if readPick(target, offered).Intent == Pick {
			return Reading{Intent: Unclear}
		}
		return Reading{Intent: Resume}
	}
	return readPick(said, offered)
}
