package catalog_test

import (
	"encoding/json"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/countersign-engine/countersign/domain/catalog"
)

var awkwardTexts = []string{
	"plain words", "true", "No", "12", "1e3", "5m", "08:00", "a: b", "a #b", "- a", " lead", "trail ", "it's", `say "it's"`, `C:\users`, "*a", "{a}", "[a]", "<<",
	"two\nlines", "two\n\n  lines\n", "ends\n\n", "\nbegins", "a \nb", "a\r\nb", "a\tb", "呼吸科：主任", "a\u2028b", "a\u0085b", "\U0001F600", "$${A}", "# a\n---\nb",
}

// rewritten puts a text in every kind of place, and reports whether the catalog came back as YAML.
func rewritten(t *testing.T, text string) (asYAML bool) {
	t.Helper()
	quoted, _ := json.Marshal(text)
	source := strings.ReplaceAll(`{"tools": [{"name": "a", "tenant": "b", "risk": "L0", "description": TEXT, "call": {"http": {"url": "https://a.example/a"}},
		"input": {"type": "object", "properties": {TEXT: {"enum": [TEXT, 1.5, null]}, "other": {}}, "examples": [[], {}, [[TEXT]], TEXT]}}]}`, "TEXT", string(quoted))
	first, err := catalog.Parse([]byte(source), nil)
	if err != nil {
		t.Log(err)
		return false
	}
	readable := catalog.Readable(first.Published)
	if again, err := catalog.Parse([]byte(readable), nil); err != nil || again.Digest != first.Digest {
		t.Errorf("%q comes back as another catalog (%v):\n%s", text, err, readable)
	}
	return strings.HasPrefix(readable, "tools:\n  - name: a\n")
}

func TestReadableWritesAwkwardTextAsYAML(t *testing.T) {
	for _, text := range awkwardTexts {
		if !rewritten(t, text) {
			t.Errorf("%q is not written as YAML", text)
		}
	}
}

func FuzzReadable(f *testing.F) {
	for _, text := range awkwardTexts {
		f.Add(text)
	}
	f.Fuzz(func(t *testing.T, text string) {
		if utf8.ValidString(text) {
			rewritten(t, text)
		}
	})
}
