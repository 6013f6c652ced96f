package retrieval

import (
	"slices"
	"strings"
	"testing"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"
)

func FuzzTerms(f *testing.F) {
	for _, seed := range []string{"", "Who treats coughs?", "Ｄｒ．ＷＡＮＧ's clinic", "请问哪位医生看哮喘", "COPD门诊8点", "e\u0301 \u0301", "a & b | !c:*", "\x00\xff", "İstanbul", strings.Repeat("a", maxWord+1)} {
		f.Add(seed, "王医生 asthma")
	}
	f.Fuzz(func(t *testing.T, text, other string) {
		found := slices.Collect(terms(text))
		for _, term := range found {
			if !utf8.ValidString(term) || len(term) > maxWord || strings.ContainsFunc(term, func(r rune) bool {
				return unicode.IsSpace(r) || unicode.IsControl(r) || strings.ContainsRune(`'"\&|!:*`, r)
			}) {
				t.Errorf("%q has the term %q", text, term)
			}
		}
		if joined := slices.Collect(terms(text + "\n" + other)); !slices.Equal(joined, slices.AppendSeq(slices.Clone(found), terms(other))) {
			t.Errorf("%q and %q together have the terms %q", text, other, joined)
		}
		if apart := slices.Collect(terms(norm.NFD.String(text))); !slices.Equal(apart, found) && utf8.ValidString(text) && len(text) < 60 {
			t.Errorf("%q has the terms %q, and %q with its accents apart", text, found, apart)
		}
		// A passage that is the question itself has every term that is asked for.
		for term, evidence := range Ask(text) {
			if evidence < 0 || evidence > whole || !slices.Contains(found, term) && utf8.RuneCountInString(plain(text)) <= MaxQuestion {
				t.Errorf("%q asks for %q at %v, and has the terms %q", text, term, evidence, found)
			}
		}
	})
}
