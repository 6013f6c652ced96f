package chat

import (
	"slices"
	"strings"
	"testing"

	"golang.org/x/text/encoding/unicode"
)

func FuzzLines(f *testing.F) {
	for _, seed := range []string{"", "yes", "one\n\n two \n", "确认\n", "，好\n", "a\r\nb\rc"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, typed string) {
		typed = strings.TrimLeft(strings.ToValidUTF8(typed[:min(len(typed), 1000)], ""), "\uFEFF")
		var want []string
		for line := range strings.FieldsFuncSeq(typed, func(r rune) bool { return r == '\r' || r == '\n' }) {
			want = append(want, strings.TrimSpace(line))
		}
		blank := func(line string) bool { return line == "" }
		want = slices.DeleteFunc(want, blank)
		wide, _ := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(typed)
		for _, saved := range []string{typed, "\uFEFF" + strings.ReplaceAll(typed, "\n", "\r\n"), wide} {
			var got []string
			for source, ended := decoded(strings.NewReader(saved)), false; !ended; {
				line, err := readLine(source)
				got, ended = append(got, line), err != nil
			}
			if got = slices.DeleteFunc(got, blank); !slices.Equal(got, want) {
				t.Errorf("%q reads as %q, want %q", saved, got, want)
			}
		}
	})
}
