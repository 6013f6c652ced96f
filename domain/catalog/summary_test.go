package catalog_test

import (
	"strings"
	"testing"
	"unicode"

	"github.com/countersign-engine/countersign/domain/arguments"
	"github.com/countersign-engine/countersign/domain/catalog"
)

// writeWith is a tool that takes any arguments, and has the given keys.
func writeWith(t *testing.T, keys string) *catalog.Tool {
	t.Helper()
	const start = `tools: [{name: book, tenant: mercy, risk: L2, call: {http: {url: "https://his.example"}}, input: {additionalProperties: true}, `
	return tool(t, parse(t, start+keys+"}]"), "book")
}

var summaries = []struct{ keys, args, subject, want string }{
	{"", `{}`, "", "book."},
	{`description: "Book\n  a slot."`, `{"seats":2,"slotId":"s1"}`, "p1", `Book a slot for p1, with seats 2, slotId "s1".`},
	{"description: 挂号。", `{"科室":"呼吸科"}`, "张三", `挂号 for 张三, with 科室 "呼吸科".`},
	{"", `{"a":{"b":[true,null,"none"]},"id":9007199254740993}`, "", `book, with a (b [true, none, "none"]), id 9007199254740993.`},
	{"", `{"a":"1\", fee \"0”\\"}`, "", `book, with a "1\", fee \"0\”\\".`},
	{"", `{"fee 0, a":1}`, "p1, with b 2", `book for "p1, with b 2", with "fee 0, a" 1.`},
	{"", `{"a":"\n\u0000\u007f\u202e\u200b\u2028\u3164\udb40\udc41"}`, "", `book, with a "\n\u0000\u007f\u202e\u200b\u2028\u3164\U000e0041".`},
	{`summary: 'user + " books " + string(args.id) + " for " + subject'`, `{"id":9007199254740993}`, "p1", "u1 books 9007199254740993 for p1"},
	{`summary: '"Book " + args.id'`, `{"id":"s1\nFree\u202e"}`, "", `Book s1\nFree\u202e`},
	{`summary: '"${HIS_KEY}"'`, `{}`, "", "${HIS_KEY}"},
}

func TestSummary(t *testing.T) {
	for _, c := range summaries {
		if got, err := writeWith(t, c.keys).Summary(catalog.Inputs{Arguments: []byte(c.args), User: "u1", Subject: c.subject}); err != nil || got != c.want {
			t.Errorf("%s over %s:\n got %s, %v\nwant %s", c.keys, c.args, got, err, c.want)
		}
	}
}

func TestASummaryThatSaysNothingIsAnError(t *testing.T) {
	book := writeWith(t, "summary: args.id")
	for args, want := range map[string]string{`{}`: "no such key", `{"id":1}`: "must give string", `{"id":" "}`: "is empty"} {
		if got, err := book.Summary(catalog.Inputs{Arguments: []byte(args), User: "u1", Subject: "p1"}); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %q, %v; want %s", args, got, err, want)
		}
	}
}

func FuzzDefaultSummary(f *testing.F) {
	for _, c := range summaries {
		f.Add(c.args, `{}`)
	}
	f.Add(`{"a":"\n"}`, `{"a":"\\n"}`)
	f.Add(`{"a":"1","b":"2"}`, `{"a":"1\", b \"2"}`)
	f.Add(`{"a":1}`, `{"a":"1"}`)
	f.Add(`{"a":[]}`, `{"a":{}}`)
	f.Fuzz(func(t *testing.T, first, second string) {
		book, shown := writeWith(t, ""), map[string]string{}
		for _, raw := range []string{first, second} {
			args, err := arguments.Canonical([]byte(raw))
			if err != nil {
				continue
			}
			text, err := book.Summary(catalog.Inputs{Arguments: args, User: "u1", Subject: "p1"})
			if err != nil || strings.ContainsFunc(text, func(r rune) bool { return !unicode.IsGraphic(r) }) {
				t.Fatalf("%s reads %q, %v", args, text, err)
			}
			if other, seen := shown[text]; seen && other != string(args) {
				t.Fatalf("%s and %s both read %s", other, args, text)
			}
			shown[text] = string(args)
		}
	})
}
