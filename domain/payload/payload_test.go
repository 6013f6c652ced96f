package payload_test

import (
	"strings"
	"testing"

	"github.com/countersign-engine/countersign/domain/arguments"
	"github.com/countersign-engine/countersign/domain/expression"
	"github.com/countersign-engine/countersign/domain/payload"
)

const (
	formType = "application/x-www-form-urlencoded"
	// fullInGBK is 满.
	fullInGBK = "\xc2\xfa"
)

// An answer's value is "text" if it must be left as a string.
var answers = map[string]struct{ charset, contentType, body, value string }{
	"JSON":                     {"UTF-8", "", `{"a": 1}`, `{"a":1}`},
	"blank":                    {"GBK", "", " \r\n", ""},
	"the endpoint's charset":   {"GBK", "text/html", `"` + fullInGBK + `"`, `"满"`},
	"a declared charset":       {"UTF-8", `application/json; charset="gb2312"`, `"` + fullInGBK + `"`, `"满"`},
	"declared as UTF-8":        {"GBK", "application/json;charset=utf8", `"满"`, `"满"`},
	"an unknown charset":       {"GBK", "text/plain; charset=x", `"` + fullInGBK + `"`, `"满"`},
	"a byte order mark":        {"GBK", "text/plain; charset=gbk", "\uFEFF\"满\"", `"满"`},
	"UTF-16":                   {"UTF-8", "", "\xff\xfe[\x00]\x00", `[]`},
	"a backslash in a GBK end": {"GBK", "", "[\"\xd5\x5c\"]", `["誠"]`},
	"XML":                      {"UTF-8", "text/xml", "\n<r id='1'>\n <a> 0 </a><b/><a>x&amp;<![CDATA[<y>]]></a><!-- c --><c u='m'>2</c></r>\n", `{"r":{"@id":"1","a":["0","x&<y>"],"b":"","c":{"@u":"m","#text":"2"}}}`},
	"namespaces":               {"UTF-8", "application/soap+xml", `<s:E xmlns:s="u" xmlns="v"><s:B>1</s:B></s:E>`, `{"E":{"B":"1"}}`},
	"an XML declaration":       {"UTF-8", "", `<?xml version="1.0" encoding="GBK"?><r>` + fullInGBK + `</r>`, `{"r":"满"}`},
	"a false UTF-16":           {"UTF-8", "", `<?xml version="1.0" encoding="utf-16"?><r>满</r>`, `{"r":"满"}`},
	"broken text in XML":       {"UTF-8", "text/xml", "<r>\xff</r>", "{\"r\":\"\uFFFD\"}"},
	"JSON labelled as XML":     {"UTF-8", "text/xml", `{"a":1}`, `{"a":1}`},
	"a page":                   {"UTF-8", "text/html", `<html></html>`, "text"},
	"a DOCTYPE":                {"UTF-8", "text/xml", `<!DOCTYPE r [<!ENTITY e "0">]><r>&e;</r>`, "text"},
	"an unknown entity":        {"UTF-8", "text/xml", `<r>&e;</r>`, "text"},
	"two roots":                {"UTF-8", "text/xml", `<r>0</r><r>1</r>`, "text"},
	"text after the root":      {"UTF-8", "text/xml", `<r>0</r>Error`, "text"},
	"unclosed":                 {"UTF-8", "text/xml", `<r><a>0</a>`, "text"},
	"too deep":                 {"UTF-8", "text/xml", strings.Repeat("<a>", 40) + strings.Repeat("</a>", 40), "text"},
	"a form":                   {"GBK", formType, "a=1&m=%C2%FA+x&a=2&n=" + fullInGBK + "\n", `{"a":["1","2"],"m":"满 x","n":"满"}`},
	"no form":                  {"UTF-8", formType, "OK", "text"},
}

func charset(t testing.TB, name string) payload.Charset {
	t.Helper()
	found, err := payload.CharsetNamed(name)
	if err != nil {
		t.Fatal(err)
	}
	return found
}

func TestAnswersAreRead(t *testing.T) {
	for name, c := range answers {
		value := payload.Dialect{Charset: charset(t, c.charset)}.Read(c.contentType, []byte(c.body)).Value()
		if c.value == "text" && value.Kind() != '"' || c.value != "text" && string(value) != c.value {
			t.Errorf("%s: got %s, want %s", name, value, c.value)
		}
	}
}

func FuzzAnyAnswerBecomesJSON(f *testing.F) {
	for _, c := range answers {
		f.Add(c.contentType, []byte(c.body))
	}
	f.Add(formType, []byte("%ff=1&%fe=2&%23text=3"))
	f.Fuzz(func(t *testing.T, contentType string, body []byte) {
		if value := (payload.Dialect{}).Read(contentType, body).Value(); value != nil {
			if err := arguments.Check(value, arguments.MaxDepth); err != nil {
				t.Fatalf("got %s: %v", value, err)
			}
		}
	})
}

func FuzzTextStaysText(f *testing.F) {
	for _, seed := range []string{"</a><b>", "]]>", `" x="`, "a&b=c", "满", "a\r\nb", "\x00"} {
		f.Add(seed)
	}
	gbk := charset(f, "GBK")
	f.Fuzz(func(t *testing.T, text string) {
		fields := expression.Node{Shape: expression.Mapping, Name: "r", Children: []expression.Node{{Shape: expression.Leaf, Name: "a", Text: text}}}
		expect := func(contentType string, body []byte, want string) {
			tree, _ := arguments.Decode(payload.Dialect{Charset: gbk}.Read(contentType, body).Value())
			members, _ := tree.(map[string]any)
			if inner, ok := members["r"].(map[string]any); ok {
				members = inner
			}
			if len(members) != 1 || members["a"] != want {
				t.Fatalf("%q came back as %v", text, tree)
			}
		}
		form, err := payload.EncodeForm(fields, gbk)
		if err != nil {
			return
		}
		expect(formType, []byte(form), text)
		if document, err := payload.EncodeXML(expression.Node{Shape: expression.Mapping, Children: []expression.Node{fields}}, payload.Charset{}); err == nil {
			expect("", document, strings.TrimSpace(text))
		}
	})
}

func TestOnlyCharsetsThatKeepASCIICanBeSent(t *testing.T) {
	for name, want := range map[string]string{
		"utf-8": "UTF-8", "gbk": "GBK", "GB18030": "GB18030", "big5": "Big5", "Shift_JIS": "Shift_JIS", "latin1": "ISO-8859-1",
		"UTF-16": "", "ISO-2022-JP": "", "HZ-GB-2312": "", "IBM037": "", "GB2312": "", "klingon": "",
	} {
		if got, err := payload.CharsetNamed(name); (err != nil) != (want == "") || err == nil && got.Name() != want {
			t.Errorf("%s: got %s, %v", name, got.Name(), err)
		}
	}
}
