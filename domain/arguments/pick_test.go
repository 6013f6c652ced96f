package arguments_test

import (
	"errors"
	"testing"

	"github.com/countersign-engine/countersign/domain/arguments"
)

func TestPickKeepsWhatTheSchemaAdmits(t *testing.T) {
	const named = `{"properties":{"id":{},"note":{}}}`
	for name, c := range map[string]struct{ schema, object, want string }{
		"named members":     {named, `{"room": 4, "note": {"b": 1, "a": null}, "id": "b-1"}`, `{"id":"b-1","note":{"a":null,"b":1}}`},
		"exact numbers":     {named, `{"id":18446744073709551617,"note":1.50}`, `{"id":18446744073709551617,"note":1.50}`},
		"names by case":     {named, `{"ID":1}`, `{}`},
		"an open schema":    {`{"additionalProperties":true}`, `{"b":1,"a":2}`, `{"a":2,"b":1}`},
		"no arguments":      {`{"type":"object"}`, `{"a":1}`, `{}`},
		"a composed one":    {`{"allOf":[{"properties":{"a":{}}},{"properties":{"b":{}}}]}`, `{"a":1,"b":2,"c":3}`, `{"a":1,"b":2}`},
		"an unwanted fault": {named, `{"id":1,"huge":1e999999999}`, `{"id":1}`},
	} {
		if got, err := arguments.Pick([]byte(c.object), compile(t, c.schema)); err != nil || string(got) != c.want {
			t.Errorf("%s: got %s, %v; want %s", name, got, err, c.want)
		}
	}
}

func TestPickTakesOnlyAnUnambiguousObject(t *testing.T) {
	schema := compile(t, `{"properties":{"id":{}}}`)
	for _, value := range []string{``, `null`, `"b-1"`, `7`, `[{"id":1}]`, `{"id":1,"id":2}`, `{"id":1e999999999}`} {
		got, err := arguments.Pick([]byte(value), schema)
		if _, ok := errors.AsType[*arguments.Error](err); !ok {
			t.Errorf("%s: got %s, %v", value, got, err)
		}
	}
}
