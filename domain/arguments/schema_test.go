package arguments_test

import (
	"errors"
	"fmt"
	"reflect"
	"strings"
	"testing"

	"github.com/countersign-engine/countersign/domain/arguments"
)

func compile(t *testing.T, raw string) *arguments.Schema {
	t.Helper()
	schema, err := arguments.CompileSchema([]byte(raw))
	if err != nil {
		t.Fatalf("%s: %v", raw, err)
	}
	return schema
}

// verdict is the fault in the value, or "" if it passes.
func verdict(schema *arguments.Schema, value string) string {
	canonical, err := arguments.Canonical([]byte(value))
	if err == nil {
		err = schema.Validate(canonical)
	}
	if err != nil {
		return err.Error()
	}
	return ""
}

const unknown = ": is not a known property"

// closings maps a schema to values and their verdicts.
var closings = map[string]map[string]string{
	`{}`: {`{}`: "", `{"x":1}`: "x" + unknown},
	`{"required":["slotId"],"properties":{"slotId":{"type":"string"}}}`: {
		`{"slotId":"s"}`: "", `{}`: "slotId: is required", `{"slotID":"s"}`: "slotID" + unknown,
	},
	`{"properties":{"a":{"properties":{"b":{"type":"object"}}}}}`: {
		`{"a":{"b":{}}}`: "", `{"a":{"x":1}}`: "a.x" + unknown, `{"a":{"b":{"x":1}}}`: "a.b.x" + unknown,
	},
	`{"properties":{"a":{"items":{"properties":{"id":true}}}}}`: {`{"a":[{"id":1},{"x":1}]}`: "a[1].x" + unknown},
	`{"properties":{"a":{"type":"array"}}}`:                     {`{"a":[1,{}]}`: "", `{"a":[{"x":1}]}`: "a[0].x" + unknown},
	`{"properties":{"a":{"type":["array","null"]}}}`:            {`{"a":null}`: "", `{"a":[{"x":1}]}`: "a[0].x" + unknown},
	`{"properties":{"a":{},"b":true,"c":{"const":{"x":1}}}}`:    {`{"a":{"x":1},"b":{"x":1},"c":{"x":1}}`: ""},
	`{"additionalProperties":true,"properties":{"a":{"type":"object"}}}`: {
		`{"x":{"y":1}}`: "", `{"a":{"x":1}}`: "a.x" + unknown,
	},
	`{"patternProperties":{"^n_":{"type":"object"}}}`: {`{"n_1":{}}`: "", `{"n_1":{"x":1}}`: "n_1.x" + unknown, `{"x":1}`: "x" + unknown},
	`{"allOf":[{"properties":{"a":{"type":"string"}}},{"properties":{"b":true}}]}`: {
		`{"a":"","b":1}`: "", `{"a":"","x":1}`: "x" + unknown, `{"a":1,"b":1}`: "a: must be of type string",
	},
	`{"oneOf":[{"required":["a"],"properties":{"a":true}},{"required":["b"],"properties":{"b":true}}]}`: {
		`{"a":1}`: "", `{"a":1,"x":1}`: "x" + unknown, `{"a":1,"b":1}`: "matches more than one of the allowed forms",
		`{}`: "matches none of the allowed forms (a is required; or b is required)",
	},
	`{"properties":{"a":{"$ref":"#/$defs/p"}},"$defs":{"p":{"properties":{"b":{"type":"object"}}}}}`: {
		`{"a":{"b":{}}}`: "", `{"a":{"x":1}}`: "a.x" + unknown, `{"a":{"b":{"x":1}}}`: "a.b.x" + unknown,
	},
	`{"properties":{"kind":true,"p":{"properties":{"a":true,"b":true}}},
		"if":{"properties":{"kind":{"const":1}}},"then":{"properties":{"p":{"required":["a"]}}}}`: {
		`{"kind":1,"p":{"a":1,"b":1}}`: "", `{"kind":2,"p":{"b":1}}`: "", `{"kind":1,"p":{"b":1}}`: "p.a: is required",
	},
}

func TestObjectsAreClosedUnlessTheSchemaSaysOtherwise(t *testing.T) {
	for raw, values := range closings {
		schema := compile(t, raw)
		shown := compile(t, string(schema.JSON()))
		for value, want := range values {
			if got, again := verdict(schema, value), verdict(shown, value); got != want || again != want {
				t.Errorf("%s under %s: got %q, and %q as it is shown; want %q", value, raw, got, again, want)
			}
		}
	}
}

var requirements = []struct{ schema, good, bad, want string }{
	{`{"type":"integer"}`, `1.0`, `1.5`, "a: must be of type integer"},
	{`{"enum":["x",1]}`, `1`, `"PRIVATE"`, `a: must be one of "x", 1`},
	{`{"enum":[0,1,2,3,4,5,6,7,8,9,10,11]}`, `11`, `12`, "a: must be one of 0, 1, 2, 3, 4, 5, 6, 7, 8, 9 and 2 more"},
	{`{"const":9007199254740993}`, `9007199254740993`, `9007199254740992`, "a: must be 9007199254740993"},
	{`{"maximum":9007199254740992}`, `9007199254740992`, `9007199254740993`, "a: must be at most 9007199254740992"},
	{`{"minimum":0.5}`, `0.5`, `0.4`, "a: must be at least 0.5"},
	{`{"exclusiveMinimum":0}`, `1e-400`, `0`, "a: must be more than 0"},
	{`{"exclusiveMaximum":0}`, `-1`, `0`, "a: must be less than 0"},
	{`{"multipleOf":0.01}`, `19.99`, `19.999`, "a: must be a multiple of 0.01"},
	{`{"format":"date"}`, `"2028-02-29"`, `"2030-02-29"`, "a: must be a valid date"},
	{`{"pattern":"^s[0-9]$"}`, `"s1"`, `"s1\n"`, `a: must match the pattern "^s[0-9]$"`},
	{`{"minLength":1}`, `"\u0000"`, `""`, "a: must have at least 1 character"},
	{`{"maxLength":2}`, `"挂😀"`, `"abc"`, "a: must have at most 2 characters"},
	{`{"minItems":1}`, `[1]`, `[]`, "a: must have at least 1 item"},
	{`{"maxItems":0}`, `[]`, `[1]`, "a: must have at most 0 items"},
	{`{"contains":{"const":1}}`, `[2,1]`, `[2]`, "a: must have an item of the required form"},
	{`{"uniqueItems":true}`, `[1,-1,"1",[[1],2],[[1,2]],9007199254740992,9007199254740993]`, `[1,null,1.0]`, "a: must not repeat an item, but items 0 and 2 are equal"},
	{`{"items":true,"uniqueItems":true}`, `[{"x":true},{"x":false}]`, `[{"x":10},{"x":1e1}]`, "a: must not repeat an item, but items 0 and 1 are equal"},
	{`{"properties":{"x/~ %":{"uniqueItems":true}}}`, `{"x/~ %":[1,2]}`, `{"x/~ %":[1,1]}`, `a["x/~ %"]: must not repeat an item, but items 0 and 1 are equal`},
	{`{"items":{"const":0}}`, `[0]`, `[0,0,1,0,0,0,0,0,0,0,1]`, "a[2]: must be 0"},
	{`{"properties":{"0":{"const":0}}}`, `{"0":0}`, `{"0":1}`, "a.0: must be 0"},
	{`{"properties":{"x":true,"y":true},"dependentRequired":{"x":["y"]}}`, `{"y":1}`, `{"x":1}`, "a.y: is required when x is given"},
	{`{"additionalProperties":true,"propertyNames":{"maxLength":1}}`, `{"x":1}`, `{"xy":1}`, "has a property whose name is not allowed: xy"},
	{`{"not":{"const":1}}`, `2`, `1`, "a: is not allowed"},
}

func withProperty(schema string) string { return `{"properties":{"a":` + schema + `}}` }

func TestAFaultNamesTheFieldAndTheRule(t *testing.T) {
	for _, c := range requirements {
		schema := compile(t, withProperty(c.schema))
		if good, bad := verdict(schema, `{"a":`+c.good+`}`), verdict(schema, `{"a":`+c.bad+`}`); good != "" || bad != c.want {
			t.Errorf("%s: got %q and %q, want only %q", c.schema, good, bad, c.want)
		}
	}
}

func TestTheSameValueAlwaysGetsTheSameFault(t *testing.T) {
	schema := compile(t, `{"additionalProperties":{"type":"string"}}`)
	for range 50 {
		if got := verdict(schema, `{"d":1,"c":1,"b":1,"a":1}`); got != "a: must be of type string" {
			t.Fatalf("got %q", got)
		}
	}
}

// doubling has few definitions, but each refers to the next one twice.
func doubling(levels int) string {
	var definitions strings.Builder
	for i := range levels {
		fmt.Fprintf(&definitions, `"d%d":{"allOf":[{"$ref":"#/$defs/d%[2]d"},{"$ref":"#/$defs/d%[2]d"}]},`, i, i+1)
	}
	return fmt.Sprintf(`{"$defs":{%s"d%d":true}}`, &definitions, levels)
}

var faultySchemas = map[string]string{
	`true`:                 "must be a JSON object",
	`{"type":"string"}`:    "type: must be object",
	`{"Required":[]}`:      "Required: unknown keyword; did you mean required?",
	`{"required":["a"]}`:   `required: names "a", which is not under properties`,
	`{"properties":["a"]}`: "properties: must be of type object",
	`{"$schema":"http://json-schema.org/draft-07/schema#"}`: "$schema: must be https://json-schema.org/draft/2020-12/schema",
	`{"$ref":"other.json"}`:                                 "$ref: must be #/$defs/NAME",
	`{"$ref":"#/$defs/none"}`:                               "$ref: must be #/$defs/NAME",
	`{"$defs":{"a":{"$ref":"#/$defs/a"}}}`:                  "$defs.a.$ref: refers back to itself",
	`{"not":{"$ref":"#/$defs/a"},"$defs":{"a":{}}}`:         "not.$ref: under if, not or contains",
	doubling(40):                             "has more than 5000 subschemas",
	withProperty(`"string"`):                 "properties.a: must be of type",
	withProperty(`{"type":"int"}`):           "properties.a.type: must be object, array, string, integer",
	withProperty(`{"type":["string",null]}`): `properties.a.type: must be object, array, string, integer, number, boolean or "null" in quotes`,
	withProperty(`{"required":true}`):        "properties.a.required: must be of type array",
	withProperty(`{"nullable":true}`):        "properties.a.nullable: unknown or unsupported",
	withProperty(`{"format":"phone"}`):       "properties.a.format: must be one of date,",
	withProperty(`{"pattern":"(?=a)"}`):      "properties.a.pattern: must be an RE2",
	withProperty(`{"minLength":-1}`):         "properties.a.minLength: must be at least 0",
	withProperty(`{"maxLength":1e30}`):       "properties.a.maxLength: is too large",
	`{"patternProperties":{"(?=a)":true}}`:   `patternProperties["(?=a)"]: must be an RE2`,
}

func TestAFaultySchemaIsRefusedWithItsPlace(t *testing.T) {
	for raw, want := range faultySchemas {
		_, err := arguments.CompileSchema([]byte(raw))
		if _, ok := errors.AsType[*arguments.SchemaError](err); !ok || !strings.HasPrefix(err.Error(), want) {
			t.Errorf("%.80s: got %v, want %s", raw, err, want)
		}
	}
}

func TestProperties(t *testing.T) {
	for raw, want := range map[string]map[string]string{
		`{"x-note":1}`: {},
		`{"properties":{"a":{"type":"string"},"b":{"type":["string","null"]}}}`: {"a": "string", "b": ""},
		`{"anyOf":[{"properties":{"a":{"type":"string"}}}]}`:                    {"a": ""},
		`{"properties":{"a":true},"additionalProperties":true}`:                 nil,
		`{"allOf":[{"patternProperties":{"^a":true}}]}`:                         nil,
	} {
		if got := compile(t, raw).Properties(); !reflect.DeepEqual(got, want) {
			t.Errorf("%s: got %#v, want %#v", raw, got, want)
		}
	}
}
