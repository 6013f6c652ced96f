package arguments_test

import (
	"encoding/json"
	"errors"
	"reflect"
	"strings"
	"testing"

	"github.com/countersign-engine/countersign/domain/arguments"
)

// nested is an object of that many levels.
func nested(levels int) string {
	return `{"a":` + strings.Repeat("[", levels-1) + strings.Repeat("]", levels-1) + "}"
}

var canonicalForms = map[string]struct{ raw, want string }{
	"key order":         {`{"b":1,"a":{"d":[2,1],"c":null}}`, `{"a":{"c":null,"d":[2,1]},"b":1}`},
	"UTF-16 key order":  {`{"Ａ":1,"😀":2}`, `{"😀":2,"Ａ":1}`},
	"spacing":           {" {\r\n\t\"a\" : [ 1 , true ] }\n", `{"a":[1,true]}`},
	"needless escapes":  {`{"\u0061":"\u6302\/\ud83d\ude00\u003c\u2028"}`, "{\"a\":\"挂/😀<\u2028\"}"},
	"needed escapes":    {`{"a":"\u000A\u0022\u001F"}`, `{"a":"\n\"\u001f"}`},
	"NUL":               {`{"\u0000":"a\u0000b"}`, `{"\u0000":"a\u0000b"}`},
	"2^53":              {`{"id": 9007199254740992}`, `{"id":9007199254740992}`},
	"2^53+1":            {`{"id": 9007199254740993}`, `{"id":9007199254740993}`},
	"beyond 64 bits":    {`{"id": -18446744073709551617}`, `{"id":-18446744073709551617}`},
	"decimals as spelt": {`{"a": [1.50, 1E2, 0.10000000000000000001, 1e400]}`, `{"a":[1.50,1E2,0.10000000000000000001,1e400]}`},
	"keys by case":      {`{"a":1,"A":2}`, `{"A":2,"a":1}`},
	"deepest":           {nested(arguments.MaxDepth), nested(arguments.MaxDepth)},
}

func TestCanonical(t *testing.T) {
	for name, c := range canonicalForms {
		if got, err := arguments.Canonical([]byte(c.raw)); err != nil || string(got) != c.want {
			t.Errorf("%s: got %s, %v; want %s", name, got, err, c.want)
		}
	}
}

var refusedForms = map[string]struct{ raw, field, reason string }{
	"nothing":             {" ", "", "is empty"},
	"a list":              {`[1]`, "", "must be a JSON object"},
	"null":                {`null`, "", "must be a JSON object"},
	"two values":          {`{} "PRIVATE"`, "", "more text"},
	"cut short":           {`{"a":"PRIVATE`, "a", "not well-formed"},
	"trailing comma":      {`{"a":1,}`, "", "not well-formed"},
	"BOM":                 {"\uFEFF{}", "", "byte order mark"},
	"repeated key":        {`{"a":"PRIVATE","a":1}`, "a", "more than once"},
	"repeated by escape":  {`{"a":[0,{"b":1,"\u0062":1}]}`, "a[1].b", "more than once"},
	"repeated odd key":    {`{"a\nb":1,"a\nb":1}`, `["a\nb"]`, "more than once"},
	"raw NUL":             {"{\"a\":\"PRIVATE\x00\"}", "a", "not well-formed"},
	"invalid UTF-8":       {"{\"a\":\"PRIVATE\xff\"}", "a", "not valid UTF-8"},
	"high surrogate":      {`{"a":"PRIVATE\ud83d"}`, "a", "surrogate"},
	"low surrogate":       {`{"a":["\ude00 PRIVATE"]}`, "a[0]", "surrogate"},
	"surrogates reversed": {`{"a":"\ude00\ud83d"}`, "a", "surrogate"},
	"too deep":            {nested(arguments.MaxDepth + 1), "", "more than 64 levels"},
	"far too deep":        {nested(20_000), "", "more than 64 levels"},
	"huge exponent":       {`{"a":[1,1e401]}`, "a[1]", "exponent within"},
	"endless exponent":    {`{"a":1e-99999999999999999999}`, "a", "exponent within"},
	"long number":         {`{"a":` + strings.Repeat("9", 101) + `}`, "a", "at most 100 characters"},
}

func TestCanonicalRefusesWithoutQuoting(t *testing.T) {
	for name, c := range refusedForms {
		_, err := arguments.Canonical([]byte(c.raw))
		fault, ok := errors.AsType[*arguments.Error](err)
		if !ok || fault.Field != c.field || !strings.Contains(fault.Reason, c.reason) || strings.Contains(err.Error(), "PRIVATE") {
			t.Errorf("%s: got %v, want %s: %s", name, err, c.field, c.reason)
		}
	}
}

func TestCheckTakesAnyValueUpToItsDepth(t *testing.T) {
	for raw, valid := range map[string]bool{`1e999`: true, `[[1]]`: true, `[[[1]]]`: false, `{"a":1,"a":1}`: false, `"\ud800"`: false} {
		if err := arguments.Check([]byte(raw), 2); (err == nil) != valid {
			t.Errorf("Check(%s) = %v", raw, err)
		}
	}
}

func TestLenient(t *testing.T) {
	for raw, want := range map[string]string{
		`{ "b": 9007199254740993, "a": 1e999 }`: `{"b":9007199254740993,"a":1e999}`,
		"\uFEFF[1]":                             `[1]`,
		"[\"\xff\", \"\\ud800\"]":               "[\"\uFFFD\",\"\uFFFD\"]",
		`{"a":1,"a":2}`:                         "",
		"{\"\xff\":1,\"\xfe\":2}":               "",
		`<html>`:                                "",
		``:                                      "",
		nested(arguments.MaxDepth + 1):          "",
	} {
		if got, ok := arguments.Lenient([]byte(raw)); string(got) != want || ok != (want != "") {
			t.Errorf("Lenient(%q) = %q, %t; want %q", raw, []byte(got), ok, want)
		}
	}
}

func TestDecodeKeepsNumbersExact(t *testing.T) {
	got, err := arguments.Decode([]byte(`{"a":[9007199254740993,"x",true,null,{}],"b":[]}`))
	want := map[string]any{"a": []any{json.Number("9007199254740993"), "x", true, nil, map[string]any{}}, "b": []any{}}
	if err != nil || !reflect.DeepEqual(got, want) {
		t.Errorf("got %#v, %v", got, err)
	}
}

func TestJoinField(t *testing.T) {
	long := strings.Repeat("挂", 21)
	for _, c := range []struct{ path, name, want string }{
		{"", "slotId", "slotId"},
		{"a[0]", "科室", "a[0].科室"},
		{"a", "", `a[""]`},
		{"a", "b.c", `a["b.c"]`},
		{"a", "\u202e", `a["\u202e"]`},
		{"", long + long, `["` + strings.Repeat(`\u6302`, 21) + `..."]`},
	} {
		if got := arguments.JoinField(c.path, c.name); got != c.want {
			t.Errorf("JoinField(%q, %q) = %s, want %s", c.path, c.name, got, c.want)
		}
	}
}
