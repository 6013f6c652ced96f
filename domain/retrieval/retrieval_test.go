package retrieval_test

import (
	"maps"
	"slices"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/countersign-engine/countersign/domain/retrieval"
)

func TestPassagesStandUnderTheirHeadings(t *testing.T) {
	got := retrieval.Split("Intro\n# A\n## B ##\nb\n```\n# code\n```\n## Closed on Sundays\n# C#\n#hashtag")
	want := []retrieval.Passage{{"", "Intro"}, {"A > B", "b\n```\n# code\n```"}, {"A", "Closed on Sundays"}, {"C#", "#hashtag"}}
	if !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestALongSectionIsCutAtTheBestBreak(t *testing.T) {
	for _, unit := range []string{strings.Repeat("One. Two. ", 25) + "End\n\n", "这是一句，很短的话。", "A clause, and another. "} {
		for _, p := range retrieval.Split(strings.Repeat(unit, 100)) {
			if !strings.HasSuffix(p.Text, strings.TrimSpace(unit)) {
				t.Errorf("a passage ends mid-way: %q", p.Text)
			}
		}
	}
}

func TestAQuestionKeepsOnlyWhatItIsAbout(t *testing.T) {
	for question, want := range map[string]string{
		"What are the Doctors' ALLERGIES?": "allergi doctor", "请问王医生擅长什么": "医 医生 擅 擅长 王 王医 生 生擅 长", "ＣＴ在3楼吗": "3 ct 楼 楼吗", "是什么呢？": "",
	} {
		if got := strings.Join(slices.Sorted(maps.Keys(retrieval.Ask(question))), " "); got != want {
			t.Errorf("%s: got %q, want %q", question, got, want)
		}
	}
}

func TestTitlesRepeatsAndBrevityWeighMore(t *testing.T) {
	weigh := func(name, heading, text string) float32 {
		return retrieval.Passage{Heading: heading, Text: text}.Weights(name)["fee"]
	}
	plain, long := weigh("a.md", "", "fee x"), weigh("a.md", "", "fee"+strings.Repeat(" x", 100))
	if least := min(weigh("fees.md", "", "y x"), weigh("a.md", "Fees", "y x"), weigh("a.md", "", "fee fees")); least <= plain || plain <= long || long <= 0 {
		t.Errorf("the weights are %v, %v and %v", least, plain, long)
	}
}

func FuzzSplitLosesNothingAndKeepsItsBound(f *testing.F) {
	for _, seed := range []string{"", "a", strings.Repeat("字", 1300), strings.Repeat("word ", 400), strings.Repeat("é\n\n", 700), strings.Repeat(" ", 900) + "x"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		text = strings.ToValidUTF8(text, "")
		var kept strings.Builder
		for _, p := range retrieval.Split(text) {
			if kept.WriteString(p.Text); p.Text == "" || !utf8.ValidString(p.Text) || utf8.RuneCountInString(p.Text) > retrieval.MaxPassage {
				t.Errorf("a passage is %q", p.Text)
			}
			p.Weights(text)
		}
		retrieval.Ask(text)
		squeeze := func(s string) string { return strings.Join(strings.Fields(s), "") }
		if !strings.Contains(text, "#") && squeeze(kept.String()) != squeeze(text) {
			t.Errorf("%q became %q", text, kept.String())
		}
	})
}
