package expression_test

import (
	"strings"
	"testing"

	"github.com/countersign-engine/countersign/domain/expression"
)

var variables = []expression.Variable{
	{Name: "user", Type: expression.String},
	{Name: "any", Type: expression.Object},
	{Name: "none", Type: expression.Object, Fields: map[string]expression.Type{}},
	{Name: "args", Type: expression.Object, Fields: map[string]expression.Type{
		"id": expression.String, "n": expression.Int, "ok": expression.Bool, "list": expression.List, "v": expression.Any,
	}},
}

func values(t *testing.T, args string) expression.Values {
	t.Helper()
	value, err := expression.JSON([]byte(args))
	if err != nil {
		t.Fatal(err)
	}
	return expression.Values{"args": value, "any": value, "user": expression.Text("u1")}
}

func text(t *testing.T, source, args string) (string, error) {
	t.Helper()
	program, err := expression.Compile(source, expression.String, variables...)
	if err != nil {
		t.Fatalf("%s: %v", source, err)
	}
	return program.Text(values(t, args))
}

var texts = []struct{ source, args, want string }{
	{`"Book " + args.id + " for " + user`, `{"id":"挂\u0000"}`, "Book 挂\x00 for u1"},
	{`args.?id.orValue("any") + (has(args.n) ? "!" : "?")`, `{}`, "any?"},
	{`args["id"].upperAscii()`, `{"id":"s1"}`, "S1"},
	{`args.ok ? "yes" : "no"`, `{"ok":true}`, "yes"},
	{`args.v == null ? "none" : "some"`, `{"v":null}`, "none"},
	{`args.list.join(", ")`, `{"list":["a","b"]}`, "a, b"},
	{`args.list.map(x, x.name).join()`, `{"list":[{"name":"a"},{"name":"b"}]}`, "ab"},
	{`any.map(key, key).join()`, `{"e":1,"d":1,"c":1,"b":1,"a":1}`, "abcde"},
	{`"%s".format([args.v])`, `{"v":{"b":[1,null],"a":"x"}}`, "{a: x, b: [1, null]}"},
	{`"%.2f".format([args.v])`, `{"v":19.5}`, "19.50"},
	{`"%.2f".format([args.v])`, `{"v":20.0}`, "20.00"},
	{`string(args.n)`, `{"n":9007199254740993}`, "9007199254740993"},
	{`string(args.n)`, `{"n":9007199254740993.0}`, "9007199254740993"},
	{`string(args.n)`, `{"n":-9223372036854775808}`, "-9223372036854775808"},
	{`string(args.n)`, `{"n":18446744073709551615}`, "18446744073709551615"},
	{`string(args.n + 1)`, `{"n":1e3}`, "1001"},
	{`string(args.n)`, `{"n":0e999999999}`, "0"},
	{`args.id`, `{"id":"unread","n":18446744073709551616}`, "unread"},
}

func TestText(t *testing.T) {
	for _, c := range texts {
		if got, err := text(t, c.source, c.args); err != nil || got != c.want {
			t.Errorf("%s over %s: got %q, %v; want %q", c.source, c.args, got, err, c.want)
		}
	}
}

func TestAnEvaluationFailsRatherThanGuesses(t *testing.T) {
	hundred := `{"list":[` + strings.Repeat("0,", 99) + `0]}`
	for _, c := range []struct{ source, args, want string }{
		{`args.id`, `{}`, "no such key"},
		{`args.v`, `{"v":1}`, "must give string, but gave int"},
		{`string(args.n + 1)`, `{"n":9223372036854775807}`, "overflow"},
		{`string(args.n)`, `{"n":18446744073709551617}`, "too large"},
		{`string(args.n)`, `{"n":18446744073709551617.0}`, "too large"},
		{`string(args.n)`, `{"n":-9223372036854775809}`, "too large"},
		{`string(args.n)`, `{"n":1e999999999}`, "too large"},
		{`args.list.map(x, string(x)).join()`, `{"list":[18446744073709551617]}`, "too large"},
		{`string(args.list.all(a, args.list.all(b, args.list.all(c, true))))`, hundred, "cost limit"},
	} {
		if got, err := text(t, c.source, c.args); err == nil || !strings.Contains(err.Error(), c.want) {
			t.Errorf("%s over %.40s: got %q, %v; want %s", c.source, c.args, got, err, c.want)
		}
	}
}

func TestBool(t *testing.T) {
	for source, want := range map[string]bool{
		`args.n == 9007199254740993`:    true,
		`args.n == 9007199254740992`:    false,
		`args.n in [9007199254740992]`:  false,
		`args.n > 1.5 && args.v < 1`:    true,
		`args == any && "n" in args`:    true,
		`args.list == [{"a": 1}, null]`: true,
	} {
		program, err := expression.Compile(source, expression.Bool, variables...)
		if err != nil {
			t.Fatalf("%s: %v", source, err)
		}
		if got, err := program.Bool(values(t, `{"n":9007199254740993,"v":0.5,"list":[{"a":1.0},null]}`)); err != nil || got != want {
			t.Errorf("%s = %t, %v", source, got, err)
		}
	}
}

var faultySources = map[string]string{
	``:                          "Syntax error",
	"\"a\" +\n  )":              "at 2:3 of the expression: Syntax error",
	`subject`:                   "undeclared reference to 'subject'",
	`args.ID`:                   `args has no property "ID"; it has id, list, n, ok, v`,
	`args["x"]`:                 `args has no property "x"`,
	`args.?x.orValue("")`:       `args has no property "x"`,
	`has(args.x) ? "" : ""`:     `args has no property "x"`,
	`none.x`:                    `none has no property "x", nor any other`,
	`"seats " + args.n`:         "convert with string()",
	`args.n`:                    "must give string, but gives int",
	`user == ""`:                "must give string, but gives bool",
	`string(user.matches("("))`: "invalid matches argument",
	`string(duration("1 day"))`: "invalid duration argument",
	`"` + strings.Repeat("a", expression.MaxLength) + `"`: "exceeds limit",
}

func TestCompileRefusesOnOneLine(t *testing.T) {
	for source, want := range faultySources {
		_, err := expression.Compile(source, expression.String, variables...)
		if err == nil || !strings.Contains(err.Error(), want) || strings.Contains(err.Error(), "\n") {
			t.Errorf("%.40s: got %v, want %s", source, err, want)
		}
	}
}

func FuzzExpression(f *testing.F) {
	for _, c := range texts {
		f.Add(c.source, c.args)
	}
	for source := range faultySources {
		f.Add(source, `{}`)
	}
	f.Fuzz(func(t *testing.T, source, args string) {
		program, err := expression.Compile(source, expression.String, variables...)
		if err != nil {
			if strings.Contains(err.Error(), "\n") {
				t.Fatalf("an error of several lines: %v", err)
			}
			return
		}
		if _, err := expression.JSON([]byte(args)); err != nil {
			return
		}
		first, firstErr := program.Text(values(t, args))
		second, secondErr := program.Text(values(t, args))
		if first != second || (firstErr == nil) != (secondErr == nil) {
			t.Fatalf("got both %q, %v and %q, %v", first, firstErr, second, secondErr)
		}
	})
}
