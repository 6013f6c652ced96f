package textfile_test

import (
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/countersign-engine/countersign/domain/textfile"
)

func FuzzClean(f *testing.F) {
	for _, seed := range []string{"", " \n", "a\nb\n", "a\r\n\r\nb\r", "\uFEFFa", "a\x00", "\xff\xfea", "字\n\n"} {
		f.Add(seed)
	}
	const limit = 1 << 30
	f.Fuzz(func(t *testing.T, saved string) {
		text, err := textfile.Clean(saved, limit)
		if err != nil {
			return
		}
		if text == "" || !utf8.ValidString(text) || strings.ContainsAny(text, "\r\x00") {
			t.Fatalf("%q became %q", saved, text)
		}
		if got, want := strings.Fields(text), strings.Fields(strings.TrimPrefix(saved, "\uFEFF")); strings.Join(got, " ") != strings.Join(want, " ") {
			t.Errorf("%q became %q", saved, text)
		}
		if again, err := textfile.Clean("\uFEFF"+strings.ReplaceAll(text+"\n\n", "\n", "\r\n"), limit); again != text {
			t.Errorf("%q, as Windows saves it, became %q, %v", text, again, err)
		}
	})
}
