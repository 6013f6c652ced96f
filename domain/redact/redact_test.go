package redact_test

import (
	"encoding/json"
	"html"
	"net/url"
	"strings"
	"testing"

	"github.com/countersign-engine/countersign/domain/redact"
)

var secrets = redact.Secrets{}.With("12345678", "", `k/+& "é😀`, "12345678-and-more")

func TestTextHidesEverySpelling(t *testing.T) {
	for text, want := range map[string]string{
		"a 12345678 b 12345678":                 "a # b #",
		"12345678-and-more":                     "#",
		`<k/+& "é😀>`:                            "<#>",
		`k\/\u002b\u0026 \"\u00E9\ud83d\ude00.`: "#.",
		"k%2f%2B%26+%22%C3%A9%F0%9F%98%80":      "#",
		"k&#47;+&amp; &quot;&#xe9;😀":            "#",
		`1234567 100% \u12 &x k/+`:              `1234567 100% \u12 &x k/+`,
	} {
		if got := strings.ReplaceAll(secrets.Text(text), redact.Mark, "#"); got != want {
			t.Errorf("%s became %s, want %s", text, got, want)
		}
	}
}

func TestJSONStaysValid(t *testing.T) {
	for value, want := range map[string]string{
		`{"a":[12345678,1.50,"x\u00312345678"],"12345678":null}`: `{"a":["#",1.50,"x#"],"#":null}`,
		`{"12345678":1,"12345678-and-more":2}`:                   `"#"`,
		`12345678`:                                               `"#"`,
		`{"a":9007199254740993}`:                                 `{"a":9007199254740993}`,
	} {
		if got := strings.ReplaceAll(string(secrets.JSON([]byte(value))), redact.Mark, "#"); got != want {
			t.Errorf("%s became %s, want %s", value, got, want)
		}
	}
}

func FuzzAnEchoIsHidden(f *testing.F) {
	for _, seed := range []string{"a+b c", "100%41", `\u0041\`, "&amp;<>", `\\"`, "密钥"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, tail string) {
		secret := "PRIVATE" + strings.ToValidUTF8(tail, "")
		quoted, _ := json.Marshal(secret)
		for _, echo := range []string{secret, string(quoted), url.QueryEscape(secret), url.PathEscape(secret), html.EscapeString(secret)} {
			if got := (redact.Secrets{secret}).Text(echo); !strings.HasPrefix(strings.TrimPrefix(got, `"`), redact.Mark) {
				t.Fatalf("%q became %q", echo, got)
			}
		}
	})
}
