package wording_test

import (
	"slices"
	"testing"

	"github.com/countersign-engine/countersign/domain/wording"
)

func TestEveryPhraseSaysTheSameInBothLanguages(t *testing.T) {
	t.Parallel()
	for _, phrase := range wording.Phrases() {
		en, zh := wording.Voice{Language: wording.English}.Text(phrase), wording.Voice{Language: wording.Chinese}.Text(phrase)
		if en == "" || zh == "" || en == zh || !slices.Equal(wording.Placeholders(en), wording.Placeholders(zh)) {
			t.Errorf("%s is %q and %q", phrase, en, zh)
		}
	}
}

func TestAVoice(t *testing.T) {
	t.Parallel()
	en := wording.Voice{Language: wording.English, Own: map[string]string{"held": "Kept: {label}.", "task.room": "Your room"}}
	zh := wording.Voice{Language: wording.Chinese}
	for want, got := range map[string]string{
		"Kept: a.":     en.Say(wording.Held, "{label}", "a"),
		"1. {number}.": en.Say(wording.Candidate, "{label}", "{number}", "{number}", "1"),
		"Your room":    en.Name(wording.TaskName, "room"),
		"room":         zh.Name(wording.TaskName, "room"),
		"a and b":      en.List([]string{"a", "b"}),
		"A. B.":        en.Join("A.", "", "B."),
		"甲。乙。":         zh.Join("甲。", "", "乙。"),
	} {
		if got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}
