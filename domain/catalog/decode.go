package catalog

import (
	"encoding/json"
	"reflect"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"
)

// decode fills a part of File from the value at p. It is written here because no library's errors give
// the line and the path without quoting the value.
func decode(p position, into reflect.Value) error {
	if into.Type() == reflect.TypeFor[json.RawMessage]() {
		return decodeSchema(p, into)
	}
	switch into.Kind() {
	case reflect.Pointer:
		into.Set(reflect.New(into.Type().Elem()))
		return decode(p, into.Elem())
	case reflect.Struct:
		return decodeStruct(p, into)
	case reflect.Slice:
		return decodeList(p, into)
	case reflect.Map:
		return decodeMap(p, into)
	case reflect.Int, reflect.Int64:
		return decodeInt(p, into)
	case reflect.Bool:
		return decodeBool(p, into)
	default:
		return decodeText(p, into)
	}
}

// fieldsOf lists the fields that are keys, with those of an embedded entry in its place.
func fieldsOf(entry reflect.Type) []reflect.StructField {
	return slices.DeleteFunc(reflect.VisibleFields(entry), func(field reflect.StructField) bool { return field.Anonymous })
}

func keysOf(entry reflect.Type) (all, required []string) {
	for _, field := range fieldsOf(entry) {
		key, optional := strings.CutSuffix(field.Tag.Get("json"), ",omitempty")
		all = append(all, key)
		if !optional {
			required = append(required, key)
		}
	}
	return all, required
}

func decodeStruct(p position, into reflect.Value) error {
	keys, required := keysOf(into.Type())
	if p.node.kind != kindMap && p.node.kind != kindNull {
		return p.errorf("expected a mapping with the keys %s", strings.Join(keys, ", "))
	}
	fields := fieldsOf(into.Type())
	for _, m := range p.node.members {
		field := slices.Index(keys, m.key)
		if field < 0 {
			return unknownKey(p, m, keys)
		}
		if err := decode(p.member(m), into.FieldByIndex(fields[field].Index)); err != nil {
			return err
		}
	}
	for _, key := range required {
		if at := p.key(key); at.node == nil {
			return at.errorf("is required; add it")
		}
	}
	return nil
}

func unknownKey(p position, m member, keys []string) error {
	for _, key := range keys {
		if strings.EqualFold(key, strings.NewReplacer("_", "", "-", "").Replace(m.key)) {
			return p.member(m).errorf("unknown key; did you mean %s?", key)
		}
	}
	known := strings.Join(keys, ", ")
	if !m.printable() {
		p.line = m.line
		return p.errorf("unknown key; write each as `key: value`, using %s", known)
	}
	return p.member(m).errorf("unknown key; the keys here are %s", known)
}

// decodeList takes a key with nothing under it as an empty list, which is what commenting out every entry leaves.
func decodeList(p position, into reflect.Value) error {
	if p.node.kind != kindList && p.node.kind != kindNull {
		return p.errorf("must be a list; write [a, b], or start each entry with a dash")
	}
	into.Set(reflect.MakeSlice(into.Type(), len(p.node.items), len(p.node.items)))
	for i := range p.node.items {
		if err := decode(p.index(i), into.Index(i)); err != nil {
			return err
		}
	}
	return nil
}

// decodeMap fills a map whose keys are the author's own.
func decodeMap(p position, into reflect.Value) error {
	if p.node.kind != kindMap && p.node.kind != kindNull {
		return p.errorf("must be a mapping; write each entry as `name: value`")
	}
	into.Set(reflect.MakeMap(into.Type()))
	for _, m := range p.node.members {
		if !m.printable() || !utf8.ValidString(m.key) {
			p.line = m.line
			return p.errorf("has an entry with no value, or with a space, : or = in its name; write each as `name: value`")
		}
		value := reflect.New(into.Type().Elem()).Elem()
		if err := decode(p.member(m), value); err != nil {
			return err
		}
		into.SetMapIndex(reflect.ValueOf(m.key), value)
	}
	return nil
}

func decodeInt(p position, into reflect.Value) error {
	n, err := strconv.ParseInt(p.node.text, 10, 64)
	if err != nil || !isJSONNumber(p.node.text) {
		return p.errorf("must be a whole number, such as 16")
	}
	into.SetInt(n)
	return nil
}

func decodeBool(p position, into reflect.Value) error {
	if p.node.kind != kindBool {
		return p.errorf("must be true or false")
	}
	into.SetBool(strings.EqualFold(p.node.text, "true"))
	return nil
}

// decodeText takes any scalar as it was spelt, so that the tenant 007 stays 007.
func decodeText(p position, into reflect.Value) error {
	switch n := p.node; {
	case n.kind == kindList || n.kind == kindMap:
		return p.errorf("must be text; quote it if it holds a colon or starts with a bracket")
	case strings.TrimSpace(n.text) == "":
		return p.errorf("is empty; give it a value")
	case !utf8.ValidString(n.text):
		return p.errorf("is not valid Unicode; correct its escapes")
	}
	into.SetString(p.node.text)
	return nil
}

func decodeSchema(p position, into reflect.Value) error {
	if p.node.kind != kindMap {
		return p.errorf("must be a JSON Schema, such as {type: object, properties: {id: {type: string}}}")
	}
	raw, err := appendJSON(nil, p)
	into.SetBytes(raw)
	return err
}
