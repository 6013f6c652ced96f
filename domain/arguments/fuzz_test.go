package arguments_test

import (
	"bytes"
	"encoding/json"
	"errors"
	"reflect"
	"testing"

	"github.com/countersign-engine/countersign/domain/arguments"
)

func addTexts(f *testing.F) {
	for _, c := range canonicalForms {
		f.Add([]byte(c.raw))
	}
	for _, c := range refusedForms {
		if len(c.raw) < 1000 {
			f.Add([]byte(c.raw))
		}
	}
}

// meaning is what an independent parser reads.
func meaning(t *testing.T, raw []byte) (value any) {
	t.Helper()
	decoder := json.NewDecoder(bytes.NewReader(raw))
	decoder.UseNumber()
	if err := decoder.Decode(&value); err != nil {
		t.Fatalf("accepted %q: %v", raw, err)
	}
	return value
}

func FuzzCanonical(f *testing.F) {
	addTexts(f)
	f.Fuzz(func(t *testing.T, raw []byte) {
		before := string(raw)
		canonical, err := arguments.Canonical(raw)
		if string(raw) != before {
			t.Fatal("the input was changed")
		}
		if _, refused := errors.AsType[*arguments.Error](err); refused {
			return
		}
		want := meaning(t, raw)
		if got, err := arguments.Decode(canonical); err != nil || !reflect.DeepEqual(got, want) {
			t.Fatalf("%q became %s, %v", raw, canonical, err)
		}
		respelt, _ := json.MarshalIndent(want, "", "\t")
		if again, err := arguments.Canonical(respelt); err != nil || !bytes.Equal(again, canonical) {
			t.Fatalf("one value gave both %s and %s, %v", canonical, again, err)
		}
	})
}

func FuzzLenient(f *testing.F) {
	addTexts(f)
	f.Fuzz(func(t *testing.T, raw []byte) {
		value, ok := arguments.Lenient(raw)
		if strict := arguments.Check(raw, arguments.MaxDepth) == nil; strict && (!ok || !reflect.DeepEqual(meaning(t, value), meaning(t, raw))) {
			t.Fatalf("%q is sound, but became %q", raw, []byte(value))
		}
		if err := arguments.Check(value, arguments.MaxDepth); ok && err != nil {
			t.Fatalf("%q became %q, which %v", raw, []byte(value), err)
		}
	})
}

func FuzzSchema(f *testing.F) {
	for schema, values := range closings {
		for value := range values {
			f.Add(schema, value)
		}
	}
	for _, c := range requirements {
		f.Add(withProperty(c.schema), `{"a":`+c.bad+`}`)
	}
	for schema := range faultySchemas {
		f.Add(schema, `{}`)
	}
	f.Fuzz(func(t *testing.T, raw, value string) {
		schema, err := arguments.CompileSchema([]byte(raw))
		if _, refused := errors.AsType[*arguments.SchemaError](err); refused {
			return
		}
		if first, second := verdict(schema, value), verdict(compile(t, raw), value); first != second {
			t.Fatalf("%s got both %q and %q", value, first, second)
		}
	})
}
