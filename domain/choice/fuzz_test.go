package choice_test

import (
	"math/rand/v2"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/countersign-engine/countersign/domain/choice"
	"github.com/countersign-engine/countersign/domain/wording"
)

func FuzzRead(f *testing.F) {
	for _, cases := range []table{picks, answers, persons} {
		for _, list := range cases {
			for _, text := range entries(list)[:5] {
				f.Add(text, "Dr. Delta")
			}
		}
	}
	f.Fuzz(func(t *testing.T, text, name string) {
		candidates := append([][]string{{name}}, slots...)
		got := choice.Read(text, candidates)
		if got.Index < 0 || got.Index >= len(candidates) || got.Intent != choice.Pick && got.Index != 0 {
			t.Fatalf("Read(%q) = %v", text, got)
		}
		for _, spoiled := range []string{text + "?", "not " + text, "不要" + text} {
			if got := choice.Read(spoiled, slots); got.Intent == choice.Pick || got.Intent == choice.Confirm {
				t.Fatalf("Read(%q) = %v", spoiled, got)
			}
		}
	})
}

func FuzzLanguageOf(f *testing.F) {
	for _, list := range languages {
		for _, text := range entries(list) {
			f.Add(text)
		}
	}
	f.Fuzz(func(t *testing.T, text string) {
		if language, ok := choice.LanguageOf(text); ok != (language != "") {
			t.Fatalf("LanguageOf(%q) = %q, %v", text, language, ok)
		}
		if language, _ := choice.LanguageOf(text + " 好"); language != wording.Chinese {
			t.Fatalf("%q with a Han character is %q", text, language)
		}
	})
}

func FuzzSpeakable(f *testing.F) {
	for _, text := range entries(misleading + "|" + harmless) {
		f.Add(text)
	}
	f.Fuzz(func(t *testing.T, text string) {
		got := choice.Speakable(text, slots)
		if utf8.ValidString(text) && !utf8.ValidString(got) {
			t.Fatalf("Speakable(%q) = %q, which splits a character", text, got)
		}
		rest := text
		for i := range len(got) {
			var found bool
			if _, rest, found = strings.Cut(rest, got[i:i+1]); !found {
				t.Fatalf("Speakable(%q) = %q, which adds text", text, got)
			}
		}
	})
}

// Mutating bytes seldom yields whole words, so this splices known utterances, which cuts every rule off midway.
func TestSplicedUtterances(t *testing.T) {
	pool := entries(misleading + "|" + harmless)
	for _, want := range []choice.Reading{pick(1), pick(2), pick(3), unclear, other, resume, otherPerson} {
		pool = append(pool, entries(picks[want]+"|"+everyday[want])...)
	}
	random := rand.New(rand.NewPCG(1, 2))
	for range 20_000 {
		head, tail := []rune(pool[random.IntN(len(pool))]), []rune(pool[random.IntN(len(pool))])
		text := string(head[:random.IntN(len(head)+1)]) + string(tail[random.IntN(len(tail)+1):])
		choice.Speakable(text, slots)
		if got := choice.Read(text, slots); got.Index < 0 || got.Index >= len(slots) {
			t.Fatalf("Read(%q) = %v", text, got)
		}
	}
}
